//! Resolves a module name in one file to the modules that it may refer to. [`Resolver::nearby`] searches the
//! folders that are known to be on `sys.path`, and [`Resolver::anywhere`] falls back to any that could be.

use base::path;
use ruff_python_stdlib::sys::is_known_standard_library;

use super::Python;
use super::facts::Facts;
use super::modules::{Found, Modules};
use super::project::Project;
use crate::scan::{Base, PathLiteral};

/// A module only counts as standard if it is in both of these versions of Python 3. One that was added or
/// removed between them may also exist as a backport.
const PYTHON_VERSIONS: [u8; 2] = [9, 14];

/// The module search path of one file.
pub struct Resolver<'r, 'a> {
    /// The index of all modules in the repository.
    pub modules: &'r Modules<'a>,
    /// The path of the file whose imports are resolved.
    pub path: &'r str,
    /// The projects around the file, nearest first.
    pub projects: Vec<&'r Project>,
    python: &'r Python<'a>,
    /// The folders that are known to be on `sys.path` in some way of running the file.
    roots: Vec<String>,
}

impl<'r, 'a> Resolver<'r, 'a> {
    /// The part of the search path that is known without reading any file: the folders above `path` that are
    /// not packages, nearest first.
    pub fn of_own_folders(python: &'r Python<'a>, modules: &'r Modules<'a>, path: &'r str) -> Self {
        // Scripts, pytest's rootdir and conftest insertion and `python -m` each add one of these.
        let outside_packages = path::ancestors(path).filter(|folder| modules.init(folder).is_none());
        Self {
            modules,
            path,
            projects: Vec::new(),
            python,
            roots: outside_packages.map(String::from).collect(),
        }
    }

    /// Works out the search path of the file at `path` from its folders, its projects, its conftests and its
    /// own `facts`.
    pub fn new(python: &'r Python<'a>, path: &'r str, facts: &Facts) -> Self {
        let Self { modules, mut roots, .. } = Self::of_own_folders(python, python.modules(), path);
        let projects: Vec<_> = python.projects().above(path).collect();
        roots.extend(projects.iter().flat_map(|project| project.roots.iter().cloned()));
        roots.extend(folders(&facts.search_paths, path));
        for conftest in python.projects().conftests(path) {
            roots.extend(folders(
                &python.facts_of_other(conftest).search_paths,
                python.sources.path(conftest),
            ));
        }
        roots.sort_unstable();
        roots.dedup();
        roots.retain(|root| modules.get(root).is_some() || python.sources.is_folder(root));
        Self { modules, path, projects, python, roots }
    }

    /// Returns the folders that are known to be on the file's search path.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        self.roots.iter().map(String::as_str)
    }

    /// Follows `name` from each known root. It returns every match, since any root may come first at run
    /// time.
    pub fn nearby(&self, name: &str) -> Vec<Found> {
        let inner = name.trim_start_matches('.');
        if let Some(climb) = (name.len() - inner.len()).checked_sub(1) {
            let Some(package) = path::ancestors(self.path).nth(climb) else { return Vec::new() };
            let mut found = self.modules.follow(package, inner);
            found.files.splice(..0, self.modules.init(package));
            return vec![found];
        }
        let holders = self.modules.holders(top_of(name));
        let may_hold = |root: &&String| self.modules.may_be_among(holders, root);
        let found = self.roots.iter().filter(may_hold).map(|root| self.modules.follow(root, name));
        let mut found: Vec<_> = found.filter(|found| found.depth > 0).collect();
        let renamed = self.projects.iter().flat_map(|project| &project.renamed);
        found.extend(renamed.filter_map(|package| self.renamed(package, name)));
        found
    }

    /// Like [`Self::nearby`], but if no result passes `is_enough`, also searches every folder that an
    /// editable install or `PYTHONPATH` could have added.
    pub fn anywhere(&self, name: &str, is_enough: impl Fn(&Found) -> bool) -> Vec<Found> {
        let mut found = self.nearby(name);
        let top = top_of(name);
        if top.is_empty() || found.iter().any(&is_enough) || is_standard(top) {
            return found;
        }
        // A file in a package can be run as a script, unless the name is plainly a dependency's.
        let is_script_folder =
            |folder| folder == path::parent(self.path) && !self.projects.iter().any(|it| it.mentions(top));
        let holders = self.modules.holders(top).iter();
        let roots =
            holders.filter(|&&folder| self.modules.init(folder).is_none() || is_script_folder(folder));
        let mut further: Vec<_> = roots.map(|root| self.modules.follow(root, name)).collect();
        // A repository that is itself a package goes by the name of its checkout.
        if self.modules.init("").is_some() {
            let mut inside = self.modules.follow("", &name[top.len()..]);
            inside.files.extend(self.modules.init(""));
            further.push(inside);
        }
        found.extend(further.into_iter().filter(is_enough));
        found
    }

    /// Returns what `from module import names` may refer to, searching no further than necessary.
    pub fn import(&self, module: &str, names: &[String]) -> Vec<Found> {
        let nearby = self.nearby(module);
        if nearby.iter().any(|found| self.modules.satisfies(found, names)) {
            return nearby;
        }
        let is_new = |found: &Found| nearby.iter().all(|near| near.place != found.place);
        let has_a_name = |found: &Found| names.iter().any(|name| self.modules.holds(found, name));
        let all = self.anywhere(module, |found| is_new(found) && (found.is_code() || has_a_name(found)));
        if all.is_empty() && !is_standard(top_of(module)) { self.renamed_elsewhere(module) } else { all }
    }

    /// Follows `name` in any project that keeps the package in a folder with a different name.
    pub fn renamed_elsewhere(&self, name: &str) -> Vec<Found> {
        self.python.renamed().iter().filter_map(|package| self.renamed(package, name)).collect()
    }

    fn renamed(&self, (package, folder): &(String, String), name: &str) -> Option<Found> {
        let inner = name.strip_prefix(package).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
        let mut found = self.modules.follow(folder, inner);
        found.files.splice(..0, self.modules.init(folder));
        found.depth += 1;
        Some(found)
    }
}

/// Returns the first part of a dotted name, which is empty if the name is relative.
pub fn top_of(name: &str) -> &str {
    name.split('.').next().unwrap_or_default()
}

/// Whether a top-level module comes with Python.
pub fn is_standard(top: &str) -> bool {
    PYTHON_VERSIONS.iter().all(|&minor| is_known_standard_library(minor, top))
}

/// Returns the folders that `literals`, which are written in the file at `path`, may refer to.
fn folders<'l>(literals: &'l [PathLiteral], path: &'l str) -> impl Iterator<Item = String> + 'l {
    literals.iter().flat_map(move |literal| {
        let starts = path::ancestors(path).take(if literal.base == Base::Here { 1 } else { usize::MAX });
        starts.filter_map(|start| path::join(start, &literal.pattern))
    })
}
