//! Decides which runner a Python test uses and from which folder, and which files count as tests. Start at
//! [`Projects::call_of`] for the first, and at `collects` for the second.

use base::config::RunnerName;
use base::path;

use super::command::Call;
use super::facts::Facts;
use super::project::Project;
use super::projects::Projects;
use super::pytest::{self, Pytest};
use crate::conventions;
use crate::scan::FileId;

/// The script with which Django itself, and many other projects, run their tests.
const SCRIPT: &str = "runtests.py";

impl Projects<'_> {
    /// Returns the call that runs `test`: the project's own command, or else one inferred from its files.
    pub fn call_of(&self, test: &str) -> Call {
        let project = self.running(test);
        let root = project.map_or("", |project| &project.folder);
        // The pytest of a project around a Django site would load the wrong settings for it.
        let is_django_project = self.manage_script(test).is_some_and(|script| self.folder_of(script) == root);
        let counts = |folder: &str| {
            !is_django_project
                || folder == root
                || path::beneath(folder, root).is_some()
                || self.needs_pytest(root)
        };
        let around = || self.above(test).filter(|it| counts(&it.folder));
        let configures_pytest = self.conftests(test).any(|file| counts(self.folder_of(file)))
            || around().any(|it| it.pytest.is_some());
        let mentions_pytest = || around().any(|it| it.mentions("pytest") || self.requires_pytest(&it.folder));

        let own = self.own_calls(test);
        let is_module = path::extension(test) == "py" && !conventions::is_test_name(test);
        let has_doctests = |call: &Call| pytest::collects_doctests(&call.flags, path::name(test));
        let best = own.iter().min_by_key(|call| (!call.covers(test), is_module && !has_doctests(call)));
        match best {
            // Django's runner may be the only one that knows the settings.
            Some(call) if call.runner == RunnerName::Pytest || !call.program.is_empty() => call.clone(),
            _ if configures_pytest => Call::new(RunnerName::Pytest, root, &[]),
            Some(call) if !self.needs_pytest(root) => call.clone(),
            _ if mentions_pytest() => Call::new(RunnerName::Pytest, root, &[]),
            _ => self.call_through_script(test).unwrap_or_else(|| {
                Call::new(
                    if self.needs_pytest(root) { RunnerName::Pytest } else { RunnerName::Unittest },
                    root,
                    &[],
                )
            }),
        }
    }

    /// Returns the project from whose folder `test` is run, if any. An example is run by the project around
    /// it.
    pub(super) fn running(&self, test: &str) -> Option<&Project> {
        let is_run = |it: &&Project| it.pytest.is_some() || it.is_installable || it.command.is_some();
        let mut projects = self.above(test).filter(is_run);
        let nearest = projects.next()?;
        let shows = |outer: &&Project| {
            path::beneath(&nearest.folder, &outer.folder).is_some_and(conventions::is_example_folder)
        };
        projects.find(shows).or(Some(nearest))
    }

    /// Returns the runner calls in the test command of the project that runs `test`, if it has such a
    /// command.
    pub fn own_calls(&self, test: &str) -> &[Call] {
        self.running(test).and_then(|project| project.command.as_ref()).map_or(&[], |command| &command.calls)
    }

    fn call_through_script(&self, test: &str) -> Option<Call> {
        if let Some(script) = self.manage_script(test) {
            return Some(Call::new(RunnerName::Unittest, self.folder_of(script), &["manage.py", "test"]));
        }
        let folder = self.folder_of(self.files_above(test, SCRIPT).next()?);
        Option::clone(&self.scripts.get(folder, || Call::through_script(self.sources, folder, SCRIPT)))
    }

    fn folder_of(&self, file: FileId) -> &str {
        path::parent(self.sources.path(file))
    }

    /// Whether any test beneath `folder` is written for pytest, and unittest would pass over it.
    fn needs_pytest(&self, folder: &str) -> bool {
        let is_test = |path| path::extension(path) == "py" && conventions::is_test_name(path);
        let is_for_pytest = |text: String| {
            let starts = ["def test", "async def test", "import pytest", "from pytest"];
            let is_bare_class = |line: &str| line.starts_with("class Test") && !line.contains('(');
            text.lines().any(|line| is_bare_class(line) || starts.iter().any(|start| line.starts_with(start)))
        };
        let tests = self.sources.beneath(folder).filter(|&file| is_test(self.sources.path(file)));
        *self.pytest_needs.get(folder, || tests.filter_map(|file| self.sources.text(file)).any(is_for_pytest))
    }

    fn requires_pytest(&self, folder: &str) -> bool {
        *self.pytest_requirements.get(folder, || self.lists_pytest(folder))
    }

    fn lists_pytest(&self, folder: &str) -> bool {
        let listed = path::join(folder, "requirements").unwrap_or_default();
        let is_list = |&file: &FileId| {
            let path = self.sources.path(file);
            path::name(path) == "Pipfile" || (path.contains("requirements") && path::extension(path) != "py")
        };
        let mut lists = self.sources.children(folder).chain(self.sources.children(&listed)).filter(is_list);
        lists.any(|file| self.sources.text(file).is_some_and(|text| text.contains("pytest")))
    }

    /// Returns the files called `name` in the folders above `path`, nearest first.
    pub(super) fn files_above(&self, path: &str, name: &str) -> impl Iterator<Item = FileId> {
        path::ancestors(path).filter_map(move |folder| self.sources.find(&path::join(folder, name)?))
    }

    /// Returns the `conftest.py` files that apply to `path`, nearest first.
    pub(super) fn conftests(&self, path: &str) -> impl Iterator<Item = FileId> {
        self.files_above(path, "conftest.py")
    }

    /// Returns the nearest Django `manage.py` above `path`, if there is one.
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
        } else if self.own_calls(file).iter().any(|call| adds(call, file, facts)) {
            return true;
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
        let has_doctests = facts.has_doctests && pytest::collects_doctests(&pytest.flags, name);
        (is_named || is_start || has_doctests) && self.visits(project, pytest, file)
    }

    /// Whether pytest would collect doctests from `file`, which is not a Python file.
    pub fn collects_as_text(&self, file: &str) -> bool {
        let name = path::name(file);
        let configured = self.above(file).find_map(|it| Some((it, it.pytest.as_ref()?)));
        let options = configured.map_or(&[][..], |(_, pytest)| &pytest.flags);
        // pytest takes a text file that it is given by name, whatever its globs say.
        let is_given = |paths: &[String], folder: &str| {
            matches!(path::extension(name), "txt" | "rst")
                && paths.iter().any(|given| path::join(folder, given).is_some_and(|given| given == file))
        };
        let by_command = |call: &Call| {
            let is_named = [&call.flags, options].iter().any(|flags| pytest::collects_doctests(flags, name));
            call.runner == RunnerName::Pytest
                && (is_given(&call.paths, &call.folder) || (is_named && call.covers(file)))
        };
        self.own_calls(file).iter().any(by_command)
            || configured.is_some_and(|(project, pytest)| {
                (pytest::collects_doctests(options, name) || is_given(&pytest.test_paths, &project.folder))
                    && self.visits(project, pytest, file)
            })
    }

    fn visits(&self, project: &Project, pytest: &Pytest, file: &str) -> bool {
        let inside = path::beneath(file, &project.folder).unwrap_or(file);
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

/// Whether the arguments of the project's own `call` make a test of the Python file at `file`.
fn adds(call: &Call, file: &str, facts: &Facts) -> bool {
    let name = path::name(file);
    let is_given =
        call.paths.iter().any(|given| path::join(&call.folder, given).is_some_and(|given| given == file));
    let is_found = match call.runner {
        RunnerName::Pytest => {
            (facts.has_doctests && pytest::collects_doctests(&call.flags, name))
                || (!call.paths.is_empty() && conventions::is_test_name(file))
        }
        RunnerName::Unittest => {
            let mut patterns =
                ["-p", "--pattern"].into_iter().flat_map(|flag| pytest::values_of(&call.flags, flag));
            !facts.declares_no_tests && patterns.any(|pattern| fast_glob::glob_match(pattern, name))
        }
        _ => false,
    };
    is_given || (is_found && call.covers(file))
}
