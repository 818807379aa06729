//! The Rust scanner. It works by crate: a crate's root depends on its modules and on other crates, and each
//! file with tests depends on the root, so a change anywhere in a crate reaches all of its tests.
//!
//! `facts` parses one file, and `cargo` reads the manifests. [`modules`] and [`attributes`] hold the rules of the
//! language that the other crates need too.

pub mod attributes;
mod cargo;
mod facts;
pub mod modules;
#[cfg(test)]
mod tests;

use base::path::{self, module_name};

use self::cargo::{Cargo, Dependency, Kind, Package, Stage};
use self::facts::Facts;
pub use self::facts::Module;
use super::memo::Memo;
use super::{FileId, Links, Mention, Scanner, Sources, Unknown, Via, guarded};
use crate::conventions;

/// Under `#[cfg(test)]`, a module with such a name contains tests and is not part of what other code uses.
const TEST_MODULES: &[&str] = &["tests", "test"];

/// The scanner for Rust.
pub struct Rust<'a> {
    sources: &'a Sources<'a>,
    cargo: Cargo<'a>,
    roots: Memo<Option<Facts>>,
}

impl<'a> Scanner<'a> for Rust<'a> {
    type Facts = Facts;

    fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, cargo: Cargo::new(sources), roots: Memo::default() }
    }

    fn reads(name: &str) -> bool {
        path::extension(name) == "rs"
    }

    fn extract(name: &str, text: &str) -> Option<Facts> {
        facts::extract(name, text)
    }

    fn link(&self, file: FileId, facts: &Facts, links: &mut Links) {
        let (sources, path) = (self.sources, self.sources.path(file));
        let package = self.cargo.package_of(path);
        let kind = package.targets.iter().find(|target| target.0 == file).map(|target| target.1);
        self.link_modules(file, kind.is_some(), facts, &package, links);
        facts.paths.iter().for_each(|literal| literal.link(sources, file, links));
        if let Some(kind) = kind {
            self.link_crate(kind, &package, links);
        }
        // Most of these names are modules. Those that are dependencies count as imported.
        facts.qualifiers.iter().for_each(|name| links.to_package(name, Mention::Local, 0));
        facts.strings.iter().for_each(|name| links.to_package(name, Mention::Named, 0));
        // The crate's users inherit these links, so a dev-dependency is only linked from files that name it.
        for dependency in package.dependencies.iter().filter(|it| it.stage == Stage::Dev) {
            let lib_name = || self.cargo.package(&dependency.folder).lib_name.clone();
            if facts.qualifiers.contains(&dependency.name)
                || lib_name().is_some_and(|it| facts.qualifiers.contains(&it))
            {
                self.link_dependency(dependency, links);
            }
        }

        let has_doctests =
            package.runs_doctests && (facts.has_doctests || self.includes_doctests(path, facts));
        let gathers_tests = kind == Some(Kind::Test) && (facts.may_hide_modules || !facts.modules.is_empty());
        let may_hide_tests = facts.may_hide_tests || !facts.is_parsed;
        let may_be_test = facts.has_tests || may_hide_tests || has_doctests;
        let crates = match kind {
            Some(kind) => vec![(file, kind)],
            None if may_be_test => self.crates_of(path, &package),
            None => Vec::new(),
        };
        let is_in = |wanted| crates.iter().any(|&(_, kind)| kind == wanted);
        let is_named = || conventions::is_test_name(path) || is_in(Kind::Test);
        let has_tests = facts.has_tests || (may_hide_tests && is_named());
        let is_test = gathers_tests
            || (has_tests && [Kind::Lib, Kind::Bin, Kind::Test].into_iter().any(is_in))
            || (has_doctests && is_in(Kind::Lib));
        let is_fixture = conventions::is_support_name(&format!("{}/Cargo.toml", package.folder));
        links.set_is_test(is_test && !is_fixture);
        if is_test {
            links.to_all(crates.iter().map(|&(root, _)| root).filter(|&root| root != file), Via::Package, 0);
            self.link_surroundings(path, &package, links);
        }
    }
}

impl Rust<'_> {
    fn link_modules(&self, file: FileId, is_root: bool, facts: &Facts, package: &Package, links: &mut Links) {
        let (sources, path) = (self.sources, self.sources.path(file));
        let beside = path::parent(path);
        let own = modules::folder_of(path, is_root);
        for module in &facts.modules {
            // A file that is itself loaded by `#[path]` or `include!` has its modules beside it.
            let found = [own, beside]
                .into_iter()
                .map(|folder| self.module_files(folder, module))
                .find(|it| !it.is_empty());

            match found {
                Some(_) if module.is_for_tests && is_test_module(&module.name) && module.paths.is_empty() => {
                }
                Some(files) => links.to_all(files, Via::Import, module.line),
                None => links.to_unknown(Unknown::Missing(module.name.clone()), module.line),
            }
        }
        let is_rust = |&other: &FileId| Self::reads(sources.path(other));
        if facts.may_hide_modules {
            let is_module = |other: &FileId| package.targets.iter().all(|target| target.0 != *other);
            links.to_all(sources.beneath(own).filter(is_rust).filter(is_module), Via::Pattern, 0);
            links.to_unknown(Unknown::Computed, 0);
        }
        // The file uses helpers from a test module, which that module's parent does not link to.
        for name in facts.qualifiers.iter().filter(|name| is_test_module(name)) {
            let files = sources.beneath(&package.folder).filter(is_rust);
            let is_it = |&other: &FileId| module_name(sources.path(other)) == *name;
            links.to_all(files.filter(is_it), Via::Import, 0);
        }
    }

    fn module_files(&self, folder: &str, Module { folder: inline, name, paths, .. }: &Module) -> Vec<FileId> {
        let usual = modules::files_of(name);
        let find =
            |relative: &String| self.sources.find(&path::join(&path::join(folder, inline)?, relative)?);
        paths.iter().chain(&usual).filter_map(find).collect()
    }

    /// Links what Cargo builds before a target of this kind.
    fn link_crate(&self, kind: Kind, package: &Package, links: &mut Links) {
        let (stages, own): (&[_], &[_]) = match kind {
            Kind::Build => (&[Stage::Build], &[]),
            Kind::Lib => (&[Stage::Normal], &[Kind::Build]),
            Kind::Bin => (&[Stage::Normal], &[Kind::Build, Kind::Lib]),
            Kind::Test | Kind::Other => (&[Stage::Normal, Stage::Dev], &[Kind::Build, Kind::Lib, Kind::Bin]),
        };
        links.to_all(own.iter().flat_map(|&kind| package.roots(kind)), Via::BuiltFrom, 0);
        for dependency in package.dependencies.iter().filter(|it| stages.contains(&it.stage)) {
            self.link_dependency(dependency, links);
        }
        if package.is_broken {
            links
                .to_unknown(Unknown::Unresolved { specifier: "Cargo.toml".into(), folder: String::new() }, 0);
        }
    }

    fn link_dependency(&self, dependency: &Dependency, links: &mut Links) {
        let package = self.cargo.package(&dependency.folder);
        if let Some(lib) = package.roots(Kind::Lib).next() {
            links.to(lib, Via::Import, 0);
        } else {
            // The dependency has only binaries, or a broken manifest, or is in a git submodule.
            let files = self.sources.beneath(&dependency.folder).chain(self.sources.find(&dependency.folder));
            links.to_all(files, Via::Import, 0);
        }
    }

    /// The crates that the module at `path` is part of.
    fn crates_of(&self, path: &str, package: &Package) -> Vec<(FileId, Kind)> {
        let folder_of = |&(root, _): &(FileId, Kind)| path::parent(self.sources.path(root));
        let targets = || package.targets.iter().copied().filter(|target| target.1 != Kind::Build);
        for folder in path::ancestors(path) {
            let beside: Vec<_> = targets().filter(|target| folder_of(target) == folder).collect();
            let top =
                path::beneath(path, folder).and_then(|it| it.split(['/', '.']).next()).unwrap_or_default();
            let is_sole = matches!(beside[..], [(_, Kind::Lib | Kind::Bin)]);
            let declaring: Vec<_> =
                beside.iter().copied().filter(|it| is_sole || self.may_declare(it.0, top)).collect();
            if !declaring.is_empty() {
                return declaring;
            }
        }
        // Only `#[path]` or `include!` can load the file. Under `tests/`, it is input for a compile test.
        let is_case = path::beneath(path, &package.folder).is_some_and(|inside| inside.starts_with("tests/"));
        targets().filter(|&(_, kind)| !is_case && matches!(kind, Kind::Lib | Kind::Bin)).collect()
    }

    fn may_declare(&self, root: FileId, name: &str) -> bool {
        let path = self.sources.path(root);
        let facts = self.roots.get(path, || {
            let text = self.sources.text(root)?;
            guarded(&text, || facts::extract(path::name(path), &text))
        });
        let starts_with_it =
            |path: &str| path.trim_start_matches("./").split(['/', '.']).next() == Some(name);
        (*facts).as_ref().is_none_or(|facts| {
            let mut names =
                facts.modules.iter().flat_map(|it| [&it.name, &it.folder].into_iter().chain(&it.paths));
            facts.may_hide_modules || names.any(|it| starts_with_it(it))
        })
    }

    fn includes_doctests(&self, path: &str, facts: &Facts) -> bool {
        let text =
            |doc: &String| self.sources.text(self.sources.find(&path::join(path::parent(path), doc)?)?);
        facts.docs.iter().filter_map(text).any(|text| facts::has_doctests(&text))
    }

    /// Links a file of tests to the modules of tests around it, and to its `insta` snapshots.
    fn link_surroundings(&self, path: &str, package: &Package, links: &mut Links) {
        let sources = self.sources;
        let folders = path::ancestors(path).take_while(|&folder| folder != package.folder);
        let parents = folders.filter(|folder| is_test_module(path::name(folder)));
        let parents = parents.flat_map(modules::files_of);
        links.to_all(parents.filter_map(|parent| sources.find(&parent)), Via::Package, 0);

        let (name, snapshots) =
            (module_name(path), path::join(path::parent(path), "snapshots").unwrap_or_default());
        let is_own = |&file: &FileId| {
            matches!(name, "lib" | "main")
                || path::name(sources.path(file)).split("__").any(|part| part == name)
        };
        links.to_all(sources.beneath(&snapshots).filter(is_own), Via::Snapshot, 0);
    }
}

fn is_test_module(name: &str) -> bool {
    name.rsplit('_').next().is_some_and(|word| TEST_MODULES.contains(&word))
}
