//! Which runner a Python project uses, from where, and which files it takes for tests.

use super::facts::Facts;
use super::projects::Projects;
use crate::scan::FileId;
use crate::{conventions, path};

/// A test runner for Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Runner {
    /// The project configures pytest, has a `conftest.py` or lists pytest as a dependency.
    Pytest,
    /// `manage.py test`. The script is in the root.
    Django,
    /// Nothing speaks of another.
    Unittest,
}

/// How a test file is run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    /// What runs it.
    pub runner: Runner,
    /// The folder to start the runner in.
    pub root: String,
}

impl Projects<'_> {
    /// How the test file at `test` is run.
    pub fn run_of(&self, test: &str) -> Run {
        let nearest = self.above(test).find(|project| project.pytest.is_some() || project.is_installable);
        let root = nearest.map_or("", |project| &project.folder);
        let uses_pytest = self.conftests(test).next().is_some()
            || self.above(test).any(|project| {
                project.pytest.is_some()
                    || project.mentions("pytest")
                    || self.requires_pytest(&project.folder)
            });
        let (runner, root) = match self.manage_script(test) {
            _ if uses_pytest => (Runner::Pytest, root),
            Some(script) => (Runner::Django, path::parent(self.sources.path(script))),
            None => (Runner::Unittest, root),
        };
        Run { runner, root: root.to_owned() }
    }

    fn requires_pytest(&self, folder: &str) -> bool {
        let listed = path::join(folder, "requirements").unwrap_or_default();
        let is_list = |&file: &FileId| {
            let path = self.sources.path(file);
            path::name(path) == "Pipfile" || (path.contains("requirements") && path::extension(path) != "py")
        };
        let mut lists = self.sources.children(folder).chain(self.sources.children(&listed)).filter(is_list);
        lists.any(|file| self.sources.text(file).is_some_and(|text| text.contains("pytest")))
    }

    /// The files called `name` in the folders above `path`, nearest first.
    pub(super) fn files_above(&self, path: &str, name: &str) -> impl Iterator<Item = FileId> {
        path::ancestors(path).filter_map(move |folder| self.sources.find(&path::join(folder, name)?))
    }

    pub(super) fn conftests(&self, path: &str) -> impl Iterator<Item = FileId> {
        self.files_above(path, "conftest.py")
    }

    pub(super) fn manage_script(&self, path: &str) -> Option<FileId> {
        self.files_above(path, "manage.py").next()
    }

    /// Whether a runner collects the file at `file`, leaving aside what conftests exclude.
    pub(super) fn collects(&self, file: &str, facts: &Facts) -> bool {
        let name = path::name(file);
        let by_pytest = name.starts_with("test_") || name.ends_with("_test.py");
        let by_unittest = name == "tests.py" || (name.starts_with("test") && !facts.declares_no_tests);
        if path::extension(name) != "py" || name == "conftest.py" {
            return false;
        }
        let Some((project, pytest)) = self.above(file).find_map(|it| Some((it, it.pytest.as_ref()?))) else {
            // Names alone decide, so those that lie among data do not count.
            let is_data = || !conventions::is_test_name(&format!("{}/test_.py", path::parent(file)));
            return (by_pytest || by_unittest) && !is_data();
        };
        let inside = path::beneath(file, &project.folder).unwrap_or(file);
        let is_named = match &pytest.names {
            Some(names) => names.matches(inside),
            None => by_pytest || (by_unittest && self.manage_script(file).is_some()),
        };
        let is_start = pytest.test_paths.iter().any(|start| start.trim_start_matches("./") == inside);
        if !(is_named || is_start || (pytest.collects_doctests && facts.has_doctests)) {
            return false;
        }
        // A project inside the configured one is tested from its own folder too.
        let is_nested =
            self.above(file).take_while(|it| it.folder != project.folder).any(|it| it.is_installable);
        let exists = |start: &String| {
            let start = path::join(&project.folder, start).unwrap_or_default();
            start.contains('*') || self.sources.is_folder(&start) || self.sources.find(&start).is_some()
        };
        pytest.visits(inside, !is_nested && pytest.test_paths.iter().any(exists))
    }
}
