//! The Go scanner. It works by package: a file depends on the rest of its folder and on the packages that it
//! imports. `facts` parses one file, and `modules` resolves import paths with `go.mod` and `go.work`.

mod facts;
mod modules;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use base::path;
use globset::GlobBuilder;

use self::facts::Facts;
use self::modules::Modules;
use super::memo::Memo;
use super::{FileId, Links, Mention, Scanner, Sources, Unknown, Via, WrittenImport};
use crate::conventions::Language;

/// What `go build` takes from a package's folder besides Go and C.
const OTHER_SOURCES: &[&str] = &["s", "S", "sx", "syso", "swig", "swigcxx", "f", "F", "f90", "for", "hxx"];

/// The scanner for Go.
pub struct Go<'a> {
    sources: &'a Sources<'a>,
    modules: Modules<'a>,
    packages: Memo<Package>,
}

/// The files of one folder.
struct Package {
    built: Vec<FileId>,
    tests: Vec<FileId>,
}

impl<'a> Scanner<'a> for Go<'a> {
    type Facts = Facts;

    fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, modules: Modules::new(sources), packages: Memo::default() }
    }

    fn reads(name: &str) -> bool {
        path::extension(name) == "go"
    }

    fn extract(_: &str, text: &str) -> Option<Facts> {
        facts::extract(text)
    }

    fn link(&self, file: FileId, facts: &Facts, links: &mut Links) {
        let (sources, path) = (self.sources, self.sources.path(file));
        let folder = path::parent(path);
        let package = self.package(folder);
        links.to_all(package.built.iter().copied(), Via::Package, 0);
        for (import, line) in &facts.imports {
            self.import(path, import, *line, links);
        }
        for (target, line) in &facts.built {
            self.build(path, target, *line, links);
        }
        for (pattern, line) in &facts.embedded {
            links.to_all(self.embedded(folder, pattern), Via::Pattern, *line);
        }
        facts.paths.iter().for_each(|literal| literal.link(sources, file, links));

        let is_test_file = package.tests.contains(&file);
        if is_test_file {
            // A package's test files become one program, in which any `init` or `TestMain` runs for all.
            links.to_all(package.tests.iter().copied(), Via::Package, 0);
            links.to_all(
                sources.beneath(&path::join(folder, "testdata").unwrap_or_default()),
                Via::Pattern,
                0,
            );
        }
        links.set_is_test(is_test_file && !facts.declares_no_tests && self.is_listed(path));
    }

    fn resolve(&self, WrittenImport { path, module, .. }: WrittenImport) -> Vec<FileId> {
        let is_vendored = |folder: &str| folder.split('/').any(|name| name == "vendor");
        // Outside a module, every import may also be a folder above the file, which is only a guess.
        let is_certain =
            |folder: &str| self.modules.is_in_module(path) || module.ends_with(&format!("/{folder}"));
        let folders = self.modules.resolve(path, module).unwrap_or_default();
        let folder = folders.iter().find(|folder| !is_vendored(folder) && is_certain(folder));
        let mut files = folder.map(|folder| self.package(folder).built.clone()).unwrap_or_default();
        files.retain(|&file| path::extension(self.sources.path(file)) == "go");
        files
    }
}

impl Go<'_> {
    fn package(&self, folder: &str) -> Arc<Package> {
        self.packages.get(folder, || {
            let is_source = |&file: &FileId| {
                let name = path::name(self.sources.path(file));
                let is_code = matches!(Language::of(name), Some(Language::Go | Language::Native));
                (is_code || OTHER_SOURCES.contains(&path::extension(name))) && !name.starts_with(['_', '.'])
            };
            let folder = self.sources.real_path(folder).unwrap_or_else(|| folder.to_owned());
            let files = self.sources.children(&folder).filter(is_source);
            let (tests, mut built): (_, Vec<_>) =
                files.partition(|&it| self.sources.path(it).ends_with("_test.go"));
            // If the folder is in a git submodule, the whole submodule is a single entry of the tree.
            built.extend(self.sources.find(&folder));
            Package { built, tests }
        })
    }

    fn import(&self, path: &str, import: &str, line: u32, links: &mut Links) {
        if import == "C" {
            // C's own includes are not read, and its search path may lead anywhere in the module.
            let is_native = |&file: &FileId| Language::of(self.sources.path(file)) == Some(Language::Native);
            return links.to_all(
                self.sources.beneath(self.root_of(path)).filter(is_native),
                Via::BuiltFrom,
                line,
            );
        }
        let Some(folders) = self.modules.resolve(path, import) else {
            return links.to_unknown(Unknown::Missing(import.to_owned()), line);
        };
        // The path of a standard package has no dot in its first part.
        if import.split('/').next().is_some_and(|host| host.contains('.')) || !folders.is_empty() {
            let is_own = folders.iter().any(|folder| !path::is_in(&format!("{folder}/_"), &["vendor"]));
            links.to_package(import, if is_own { Mention::Local } else { Mention::Imported }, line);
        } else {
            links.to_package(import, Mention::Named, line);
        }
        for folder in folders {
            links.to_all(self.package(&folder).built.iter().copied(), Via::Import, line);
        }
    }

    /// Links to `target`, which may be passed to `go run` or `go build` in the file's folder or one above it.
    fn build(&self, path: &str, target: &str, line: u32, links: &mut Links) {
        let start = target.trim_end_matches("/...");
        links.to_package(start, Mention::Named, line);
        let folders = if start.starts_with('.') {
            path::ancestors(path).filter_map(|folder| path::join(folder, start)).collect()
        } else {
            self.modules.resolve(path, start).unwrap_or_default()
        };
        for folder in folders {
            if start == target {
                links.to_all(self.package(&folder).built.iter().copied(), Via::Process, line);
            } else {
                let is_built = |&file: &FileId| {
                    self.sources.path(file).strip_suffix(".go").is_some_and(|it| !it.ends_with("_test"))
                };
                links.to_all(self.sources.beneath(&folder).filter(is_built), Via::Process, line);
            }
        }
    }

    /// Returns the files that a `//go:embed` pattern matches, including everything in a matching folder.
    fn embedded(&self, folder: &str, pattern: &str) -> Vec<FileId> {
        let glob = GlobBuilder::new(pattern.trim_start_matches("all:")).literal_separator(true).build();
        let Ok(glob) = glob.map(|glob| glob.compile_matcher()) else { return Vec::new() };
        let is_embedded = |&file: &FileId| {
            let inside = path::beneath(self.sources.path(file), folder).unwrap_or_default();
            glob.is_match(inside) || path::ancestors(inside).any(|way| !way.is_empty() && glob.is_match(way))
        };
        self.sources.beneath(folder).filter(is_embedded).collect()
    }

    fn root_of(&self, path: &str) -> &str {
        self.modules.manifest_of(path).map_or("", |manifest| path::parent(self.sources.path(manifest)))
    }

    /// Whether `./...` in the file's module includes it.
    fn is_listed(&self, path: &str) -> bool {
        let inside = path::beneath(path, self.root_of(path)).unwrap_or(path);
        let is_hidden = inside.split('/').any(|name| name.starts_with(['_', '.']));
        !is_hidden
            && !self.modules.ignores(path)
            && !path.split('/').any(|name| matches!(name, "testdata" | "vendor"))
    }
}
