//! Resolves a Python file's facts into links: its imports, its paths, and the modules that its strings name.
//! Start at [`Linker::link`].

use base::path;

use super::Python;
use super::facts::{Facts, Import, Kind, Reference, Runs, child_of};
use super::modules::Found;
use super::resolve::{Resolver, is_standard, top_of};
use crate::conventions::{self, Language};
use crate::scan::packages::names;
use crate::scan::{FileId, Interest, Links, Mention, PathLiteral, Unknown, Via, interests, tool_users};

/// A string with one of these extensions is a file name: `config.json` does not name the module `config`.
const DATA_EXTENSIONS: &[&str] = &[
    "py", "pyc", "pyi", "json", "yaml", "yml", "toml", "ini", "cfg", "txt", "csv", "md", "rst", "html",
    "xml", "js", "css", "sql", "db", "log", "png", "zip", "exe", "com", "org",
];

/// Adds the links of one Python file.
pub struct Linker<'r, 'a> {
    /// The scanner, which holds what all files share.
    pub python: &'r Python<'a>,
    /// Resolves module names as the file would.
    pub resolver: Resolver<'r, 'a>,
    /// The links that have been found so far.
    pub links: &'r mut Links,
}

impl Linker<'_, '_> {
    /// Adds the links for everything in `facts`. Imports in doctests only count if the file is a test.
    pub fn link(&mut self, file: FileId, facts: &Facts, is_test: bool) {
        let (sources, modules, own_path) = (self.python.sources, self.resolver.modules, self.resolver.path);
        for import in &facts.imports {
            match import.runs {
                Runs::InTypeCheckers if !sources.settings.type_imports => {
                    self.package(&import.module, Mention::Erased, import.line);
                }
                Runs::InDoctests if !is_test => {}
                _ => self.import(import),
            }
        }
        facts.references.iter().for_each(|reference| self.reference(reference));
        facts.paths.iter().for_each(|literal| literal.link(sources, file, self.links));
        facts.resources.iter().for_each(|(module, literal)| self.resource(module, literal));
        if let Some(line) = facts.computed {
            self.links.to_unknown(Unknown::Computed, line);
        }

        self.links.folders = facts.folders.resolve(sources, file, &facts.words, &facts.paths);
        if self.links.interests.contains(&Interest::Version) {
            facts.words.iter().for_each(|word| self.package(word, Mention::Named, 0));
        }
        self.spelled_entry_points(&facts.words);
        if is_test {
            self.links.to_spelled(facts.words.modules(sources, Language::Python));
        }

        // `lazy_loader` reads the names of a package's modules from its stub.
        if sources.settings.type_imports || (facts.computed.is_some() && path::stem(own_path) == "__init__") {
            self.links.to_all(sources.find(&format!("{own_path}i")), Via::TypeImport, 0);
        }
        // pytest sets up every package above a test, even across a folder that is not a package.
        let own_depth = if path::stem(own_path) == "__init__" { 2 } else { 1 };
        let packages = path::ancestors(own_path).take(if is_test { usize::MAX } else { own_depth });
        let inits = packages.filter_map(|folder| modules.init(folder));
        self.links.to_all(inits.filter(|&init| init != file), Via::Package, 0);
    }

    fn resource(&mut self, module: &str, literal: &PathLiteral) {
        let sources = self.python.sources;
        // A folder of nothing but data is a package too.
        let folder = |found: &Found| {
            let inner = module.split('.').skip(module.split('.').count() - found.left);
            path::join(found.folder(), &inner.collect::<Vec<_>>().join("/"))
                .filter(|it| sources.is_folder(it))
        };
        let all = self.resolver.anywhere(module, |found| folder(found).is_some());
        for inside in all.iter().filter_map(|found| path::join(&folder(found)?, "__init__.py")) {
            literal.link_from(sources, &inside, self.links);
        }
    }

    fn import(&mut self, import: &Import) {
        let Import { module, names, runs, line } = import;
        let via = match runs {
            Runs::InTypeCheckers => Via::TypeImport,
            Runs::Perhaps => Via::ModuleName,
            Runs::Normally | Runs::InDoctests => Via::Import,
        };
        let modules = self.resolver.modules;
        let all = self.resolver.import(module, names);
        for found in &all {
            found.files.iter().for_each(|&file| self.links.to(file, via, *line));
            for name in names.iter().filter(|_| found.left == 0 && found.last.is_package) {
                if name == "*" {
                    self.exports(found, via, *line);
                } else if let Some(inner) = modules.inside(found, name) {
                    self.links.to_all(inner.file, via, *line);
                } else {
                    self.extension(&found.place, name, *line);
                }
            }
        }
        let mention = match runs {
            _ if all.iter().any(|found| !found.files.is_empty()) => Mention::Local,
            Runs::Perhaps => Mention::Named,
            _ => Mention::Imported,
        };
        self.package(module, mention, *line);
        self.schemas(import);
        self.tool(top_of(module), *line);
        if *runs == Runs::Normally && !all.iter().any(|found| modules.satisfies(found, names)) {
            self.unresolved(import, &all);
        }
    }

    /// Records the package that `module` is in, unless that is Python's own or the import is relative.
    fn package(&mut self, module: &str, mention: Mention, line: u32) {
        let top = top_of(module_part(module));
        if mention == Mention::Imported && interests::reads_docstrings(top) {
            self.links.add_interest(Interest::Docstrings);
        }
        if !top.is_empty() && !is_standard(top) {
            self.links.to_package(&names::normalized(top), mention, line);
        }
    }

    /// `from package import *` imports the modules in the package's `__all__`.
    fn exports(&mut self, package: &Found, via: Via, line: u32) {
        let (Some(init), modules) = (package.last.file, self.resolver.modules) else { return };
        if modules.beneath(&package.place).nth(1).is_none() {
            return;
        }
        for name in &self.python.facts_of_other(init).declared.exports {
            if name.contains('*') {
                self.members(&package.place, "", line);
            } else {
                self.links.to_all(modules.follow(&package.place, name).files, via, line);
            }
        }
    }

    fn unresolved(&mut self, import: &Import, partly: &[Found]) {
        let top = top_of(&import.module);
        let is_project = || self.resolver.projects.iter().any(|project| project.name.as_deref() == Some(top));
        let is_local = top.is_empty() || partly.iter().any(|found| !found.files.is_empty()) || is_project();
        let is_bare_namespace = import.names.is_empty() && partly.iter().any(|found| found.left == 0);
        let is_built = || {
            ["c", "cpp", "pyx"].iter().any(|it| !self.python.sources.named(&format!("{top}.{it}")).is_empty())
        };
        if is_standard(top) || is_bare_namespace {
            return;
        }
        if is_local {
            self.links.to_unknown(Unknown::Missing(import.module.clone()), import.line);
        }
        if is_local || is_built() {
            self.native_sources(import.line);
        }
    }

    /// An imported name that is not a module may be an attribute, or a compiled module. Assumes the latter if
    /// the name is private, or has a source or stub file in the package.
    fn extension(&mut self, package: &str, name: &str, line: u32) {
        let has = |extension| self.python.sources.find(&format!("{package}/{name}.{extension}")).is_some();
        if (name.starts_with('_') && !name.ends_with('_')) || ["pyi", "pyx", "c", "cpp"].into_iter().any(has)
        {
            self.native_sources(line);
        }
    }

    /// Only the build knows which of the project's native files go into a compiled module.
    fn native_sources(&mut self, line: u32) {
        let sources = self.python.sources;
        let project = self.resolver.projects.iter().find(|project| project.is_installable);
        let files = sources.beneath(project.map_or("", |project| &project.folder));
        let native = self.python.native_sources().iter().copied().filter(|file| files.contains(file));
        self.links.to_all(native, Via::BuiltFrom, line);
    }

    fn reference(&mut self, reference: &Reference) {
        let Reference { name, kind, line } = reference;
        if matches!(kind, Kind::Main | Kind::Command) {
            self.tool(name, *line);
        }
        match kind {
            Kind::EntryPoints => self.links.add_interest(Interest::AnyPackage),
            Kind::Command => {
                // A package's command need not have the package's name.
                self.links.add_interest(Interest::AnyPackage);
                self.package(name, Mention::Named, *line);
            }
            _ => self.package(name, Mention::Named, *line),
        }
        match kind {
            Kind::Module | Kind::Mention if name.contains('*') => self.pattern(name, *kind, *line),
            Kind::Module => self.module(name, Via::ModuleName, *line),
            Kind::Mention => self.mention(name, *line),
            Kind::Candidate => {
                let beside = format!(".{name}");
                let found = [name, &beside].map(|name| self.resolver.nearby(module_part(name)));
                for found in found.into_iter().flatten().filter(|found| found.depth > 0 && found.is_code()) {
                    self.links.to_all(found.files, Via::ModuleName, *line);
                }
            }
            Kind::Main if name.contains('*') => self.pattern(name, Kind::Module, *line),
            Kind::Main => self.module(&child_of(name, "__main__"), Via::Process, *line),
            Kind::Command => {
                self.console_script(name, *line);
                self.django_command(name, *line);
            }
            Kind::EntryPoints => self.entry_points(name, *line),
            Kind::DjangoApp => self.django_app(name, *line),
            Kind::DjangoCommand => self.django_command(name, *line),
        }
    }

    fn tool(&mut self, name: &str, line: u32) {
        tool_users::link(self.python.sources, path::parent(self.resolver.path), name, line, self.links);
    }

    /// Links what runs when `name`, a module or something in one, is loaded.
    pub fn module(&mut self, name: &str, via: Via, line: u32) {
        let name = module_part(name);
        let mut all = self.resolver.anywhere(name, Found::is_code);
        if all.iter().all(|found| found.files.is_empty()) {
            all = self.resolver.anywhere(name, |found| !found.files.is_empty());
        }
        for found in all {
            self.links.to_all(found.files, via, line);
        }
    }

    fn mention(&mut self, text: &str, line: u32) {
        let name = module_part(text);
        let is_file_name = DATA_EXTENSIONS.contains(&path::extension(name));
        let is_clear = |found: &Found| !found.files.is_empty() && (found.depth > 1 || name != text);
        let near = self.resolver.nearby(name);
        let is_near = |found: &Found| !found.files.is_empty() && (found.left == 0 || !is_file_name);
        let all = if near.iter().any(is_near) { near } else { self.resolver.anywhere(name, is_clear) };
        for found in all.into_iter().filter(is_near) {
            self.links.to_all(found.files, Via::ModuleName, line);
        }
    }

    /// Links to the modules that match a partly computed name: `plugins.*`, `plugins.*.hooks` or `*.hooks`.
    fn pattern(&mut self, name: &str, kind: Kind, line: u32) {
        let name = module_part(name);
        let Some((before, _)) = name.split_once('*') else { return self.module(name, Via::ModuleName, line) };
        let (package, pattern) = name.split_at(before.rfind('.').map_or(0, |dot| dot + 1));
        if package.is_empty() && before.is_empty() {
            return self.by_ending(pattern, line);
        }
        let start = before[package.len()..].to_owned();
        let all = if package.is_empty() {
            self.resolver.roots().map(|root| self.resolver.modules.follow(root, "")).collect()
        } else {
            self.resolver.anywhere(package, |found| found.left == 0 || found.is_code())
        };
        // `f"shop.{name}"` is as likely to be a key or a logger's name.
        let is_sure = kind == Kind::Module || package.trim_matches('.').contains('.');
        for found in all {
            self.links.to_all(found.files, Via::ModuleName, line);
            if is_sure && found.left == 0 && found.last.is_package {
                self.members(&found.place, &start, line);
            }
        }
    }

    /// Links to every module in the package at `place` whose path inside it begins with `start`.
    pub fn members(&mut self, place: &str, start: &str, line: u32) {
        let sources = self.python.sources;
        let fits = |&file: &FileId| {
            let path = sources.path(file);
            let inside = path::beneath(path, place).unwrap_or(path);
            inside.starts_with(start) && self.may_load(inside)
        };
        let members: Vec<_> = self.resolver.modules.beneath(place).filter(fits).collect();
        self.links.to_all(members, Via::Pattern, line);
    }

    fn by_ending(&mut self, pattern: &str, line: u32) {
        let Some((_, ending)) = pattern.rsplit_once('*').and_then(|(_, rest)| rest.split_once('.')) else {
            return;
        };
        let (sources, modules) = (self.python.sources, self.resolver.modules);
        let found = modules.holders(top_of(ending)).iter().map(|folder| modules.follow(folder, ending));
        let files = found.filter(Found::is_code).flat_map(|found| found.files);
        let files: Vec<_> = files.filter(|&file| self.may_load(sources.path(file))).collect();
        self.links.to_all(files, Via::Pattern, line);
    }

    /// Product code does not load tests by a computed name, unless a test gives it that name.
    fn may_load(&self, path: &str) -> bool {
        let is_for_tests = |path| conventions::is_in_test_folder(path) || conventions::is_test_name(path);
        !is_for_tests(path) || is_for_tests(self.resolver.path)
    }
}

/// Whether a compiled module may be built from the file at `path`.
pub fn is_native_source(path: &str) -> bool {
    let is_native = matches!(Language::of(path), Some(Language::Native | Language::Rust))
        || matches!(path::extension(path), "pyx" | "pxd" | "pxi" | "f90" | "cu");
    is_native && !conventions::is_in_test_folder(path)
}

/// Returns the `module` part of `module:object`.
pub fn module_part(name: &str) -> &str {
    name.split(':').next().unwrap_or(name)
}
