//! The Python scanner. It follows the import system, and what pytest, unittest and Django load on top of it.
//!
//! `extract` parses a file into `facts`, and `linker` turns those into links, helped by `django`,
//! `entry_points`, `generated` and `setup`. `modules` and `resolve` find modules by name. `projects`, `project`, `config`,
//! `pytest` and `command` read the projects' configs, and `runner` decides which files are tests and how they
//! are run. `meaning` hashes a file's syntax tree.

mod command;
mod config;
mod django;
mod entry_points;
mod extract;
mod facts;
mod generated;
mod linker;
mod meaning;
mod modules;
mod project;
mod projects;
mod pytest;
mod resolve;
mod runner;
mod setup;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub use command::Call;
pub use linker::is_native_source;
pub(crate) use meaning::{WithoutDocstrings, meaning};
pub use projects::Projects;
pub use resolve::is_standard;

use base::path;

use self::facts::Facts;
use self::linker::Linker;
use self::modules::{Found, Modules};
use self::project::EntryPoint;
use self::pytest::Patterns;
use self::resolve::Resolver;
use super::memo::Memo;
use super::{FileId, Links, Scanner, Sources, Unknown, WrittenImport, guarded};
use crate::conventions::Language;

/// A file that contains none of these does not change where modules are searched for.
const SEARCH_PATH_SIGNS: [&str; 4] = ["sys.path", "syspath", "addsitedir", "PYTHONPATH"];

/// Returns the dotted names that a file imports at run time. `name` is the file's name without its folder.
pub fn imported_names(name: &str, text: &str) -> Vec<String> {
    let imports = guarded(text, || extract::extract(name, text)).unwrap_or_default().imports;
    let names = |import: facts::Import| {
        let inner: Vec<_> = import.names.iter().map(|name| facts::child_of(&import.module, name)).collect();
        inner.into_iter().chain([import.module])
    };
    imports.into_iter().filter(|import| import.runs == facts::Runs::Normally).flat_map(names).collect()
}

/// The scanner for Python.
pub struct Python<'a> {
    sources: &'a Sources<'a>,
    modules: OnceLock<Modules<'a>>,
    projects: OnceLock<Projects<'a>>,
    others: Memo<Facts>,
    /// The facts of importing files that change the search path, by their text.
    importers: Memo<Facts>,
    entry_points: OnceLock<Vec<EntryPoint>>,
    renamed: OnceLock<Vec<(String, String)>>,
    native_sources: OnceLock<Vec<FileId>>,
}

impl<'a> Scanner<'a> for Python<'a> {
    type Facts = Facts;

    fn new(sources: &'a Sources<'a>) -> Self {
        Self {
            sources,
            modules: OnceLock::new(),
            projects: OnceLock::new(),
            others: Memo::default(),
            importers: Memo::default(),
            entry_points: OnceLock::new(),
            renamed: OnceLock::new(),
            native_sources: OnceLock::new(),
        }
    }

    fn reads(name: &str) -> bool {
        matches!(path::extension(name), "py" | "pyi" | "pyw")
    }

    fn extract(name: &str, text: &str) -> Option<Facts> {
        extract::extract(name, text)
    }

    fn link(&self, file: FileId, facts: &Facts, links: &mut Links) {
        let path = self.sources.path(file);
        let is_test = (self.projects().collects(path, facts) && !self.is_left_out_by_conftest(path))
            || self.sources.answers().listing_of(path).is_some();
        links.set_is_test(is_test);
        let mut linker = Linker { python: self, resolver: Resolver::new(self, path, facts), links };
        let is_run = is_test || self.sources.settings.tests.include.matches(path);
        linker.link(file, facts, is_run);
        if is_run {
            linker.set_up_test();
        }
    }

    fn adopt(&self, file: FileId, links: &mut Links) {
        let path = self.sources.path(file);
        let text = self.projects().collects_as_text(path).then(|| self.sources.read_source(file)).flatten();
        let code = examples_in(&text.unwrap_or_default());
        if code.trim().is_empty() {
            return;
        }
        let facts = facts_of("examples.py", &code).unwrap_or_else(|| {
            links.to_unknown(Unknown::Unparsed, 0);
            Facts::default()
        });
        links.set_is_test(true);
        links.language = Some(Language::Python);
        let mut linker = Linker { python: self, resolver: Resolver::new(self, path, &facts), links };
        linker.link(file, &facts, true);
        linker.set_up_test();
    }

    fn resolve(&self, WrittenImport { path, text, module, member }: WrittenImport) -> Vec<FileId> {
        // Most imports lead to a file from the importer's own folders, and need no index or config.
        let modules = Modules::unindexed(self.sources);
        let named = |found: &Found| {
            let submodule = member.and_then(|member| modules.inside(found, member)?.file);
            submodule.or(found.last.file).filter(|_| found.left == 0)
        };
        if let Some(file) =
            Resolver::of_own_folders(self, &modules, path).nearby(module).iter().find_map(named)
        {
            return vec![file];
        }
        let facts = if SEARCH_PATH_SIGNS.iter().any(|sign| text.contains(sign)) {
            self.importers.get(text, || facts_of(path::name(path), text).unwrap_or_default())
        } else {
            Arc::default()
        };
        let all = Resolver::new(self, path, &facts).import(module, member.map(String::from).as_slice());
        // A module that is not written yet belongs to the innermost package that exists.
        let files = all.iter().filter_map(|found| named(found).or_else(|| found.files.last().copied()));
        let innermost =
            files.max_by_key(|&file| self.sources.path(file).trim_end_matches("__init__.py").len());
        innermost.into_iter().collect()
    }
}

impl<'a> Python<'a> {
    fn modules(&self) -> &Modules<'a> {
        self.modules.get_or_init(|| Modules::new(self.sources))
    }

    fn projects(&self) -> &Projects<'a> {
        self.projects.get_or_init(|| Projects::new(self.sources))
    }

    /// Returns the facts of a module such as a conftest, or empty facts if nothing in it affects other files.
    fn facts_of_other(&self, file: FileId) -> Arc<Facts> {
        const SIGNS: [&str; 3] = ["__all__", "collect_ignore", ".load()"];
        let path = self.sources.path(file);
        self.others.get(path, || {
            let text = self
                .sources
                .text(file)
                .filter(|text| SIGNS.iter().chain(&SEARCH_PATH_SIGNS).any(|sign| text.contains(sign)));
            text.and_then(|text| facts_of(path::name(path), &text)).unwrap_or_default()
        })
    }

    fn is_left_out_by_conftest(&self, test: &str) -> bool {
        self.projects().conftests(test).any(|conftest| {
            let facts = self.facts_of_other(conftest);
            // A pattern that starts with a computed part may not match at all.
            let patterns = facts.declared.uncollected.iter().map(String::as_str).filter(|it| *it != "*");
            let patterns = Patterns::of_paths(patterns);
            let inside = path::beneath(test, path::parent(self.sources.path(conftest))).unwrap_or(test);
            std::iter::once(inside).chain(path::ancestors(inside)).any(|way| patterns.matches(way))
        })
    }

    /// Every project's entry points.
    fn entry_points(&self) -> &[EntryPoint] {
        self.entry_points
            .get_or_init(|| self.projects().all().flat_map(|it| it.entry_points.clone()).collect())
    }

    /// Every project's packages whose folder has another name.
    fn renamed(&self) -> &[(String, String)] {
        self.renamed.get_or_init(|| self.projects().all().flat_map(|it| it.renamed.iter().cloned()).collect())
    }

    fn native_sources(&self) -> &[FileId] {
        let is_native = |&file: &FileId| linker::is_native_source(self.sources.path(file));
        self.native_sources.get_or_init(|| self.sources.files().filter(is_native).collect())
    }
}

fn facts_of(name: &str, text: &str) -> Option<Facts> {
    guarded(text, || extract::extract(name, text))
}

/// Returns the code of the doctests in `text`, with other lines left empty so that line numbers are kept.
fn examples_in(text: &str) -> String {
    let mut is_in_example = false;
    let lines = text.lines().map(str::trim_start).map(|line| {
        let code = line.strip_prefix(">>> ").or_else(|| line.strip_prefix("... ").filter(|_| is_in_example));
        is_in_example = code.is_some();
        code.unwrap_or_default()
    });
    lines.collect::<Vec<_>>().join("\n")
}
