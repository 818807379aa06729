//! Evaluates a runner's config file and the modules that it imports into a [`Config`], without running them.
//! [`Config::govern`] then links a suite's tests to the files that the config loads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use base::path;
use indexmap::IndexMap;

use super::table::Conventions;
use super::{Invocation, Suite};
use crate::conventions::Language;
use crate::scan::js::data;
use crate::scan::js::resolve::Resolver;
use crate::scan::js::syntax::{self, Load, SCRIPTS, Value};
use crate::scan::{Base, FileId, Via, is_among};

/// The most modules that are read for one config, which is more than a real config has.
const MAX_MODULES: usize = 24;
/// Keys that name files for some other purpose than to load them for every test.
const NOT_LOADED: &str = "alias moduleNameMapper coverage collectCoverageFrom coverageThreshold forceCoverageMatch \
    coveragePathIgnorePatterns include exclude includeSource testMatch testRegex testPathIgnorePatterns \
    transformIgnorePatterns modulePathIgnorePatterns watchPathIgnorePatterns roots root rootDir dir modulePaths \
    moduleDirectories projects workspace build optimizeDeps server typecheck benchmark files spec ignore watch-files \
    watchFiles watch-ignore watchMode name displayName extension extensions moduleFileExtensions entry rewritePaths";

/// A runner's config, as far as it could be evaluated.
#[derive(Default)]
pub struct Config {
    /// The config's content, which is [`Value::Absent`] if there is no config.
    pub value: Value,
    /// The files that the config was read from, starting with its own.
    pub files: Vec<FileId>,
}

impl Config {
    /// Reads the config at `file`.
    pub fn read(resolver: &Resolver, file: FileId) -> Self {
        let reader = Reader { resolver, modules: Mutex::default() };
        let exports = reader.exports(file);
        let files = reader.modules().keys().copied().collect();
        Self { value: exports.get("default").or(exports), files }
    }

    /// Reads the config file that `runner` would find in `folder`, if there is one.
    pub fn in_folder(resolver: &Resolver, runner: super::RunnerName, folder: &str) -> Option<Self> {
        let file = Conventions::of(runner)
            .config_names()
            .find_map(|name| data::first_in(resolver.sources(), folder, [&*name]));
        file.map(|file| Self::read(resolver, file))
    }

    /// Reads the config under `key` in the `package.json` in `folder`, or in the file that the key names.
    /// Returns `None` if there is no such key.
    pub fn in_manifest(resolver: &Resolver, key: &str, folder: &str) -> Option<Self> {
        match resolver.packages().at(folder)?.json.get(key)? {
            serde_json::Value::String(name) => Some(Self::at(resolver, folder, name)),
            json => Some(Self { value: json.into(), files: Vec::new() }),
        }
    }

    /// Reads the config that `call` passes with one of `flags`, as a path or as inline JSON, if it passes
    /// one.
    pub fn given(resolver: &Resolver, call: &Invocation, flags: &str, folder: &str) -> Option<Self> {
        let name = call.values(flags).pop()?;
        let inline = serde_json::from_str::<serde_json::Value>(name).ok();
        Some(inline.map_or_else(
            || Self::at(resolver, folder, name),
            |json| Self { value: (&json).into(), files: Vec::new() },
        ))
    }

    /// Reads the config at `name`, relative to `folder`. Its value is unknown if the file does not exist.
    pub fn at(resolver: &Resolver, folder: &str, name: &str) -> Self {
        let file = resolver.resolve(folder, &format!("./{name}")).ids().next();
        file.map_or(Self { value: Value::Unknown, files: Vec::new() }, |file| Self::read(resolver, file))
    }

    /// Makes the tests of `suite` depend on this config, and on the files that `settings`, a part of it, loads.
    pub fn govern(&self, resolver: &Resolver, settings: &Value, suite: &mut Suite) {
        let mut loaded = Vec::new();
        gather(settings, &|key| !is_among(key, NOT_LOADED), &mut loaded);
        // Several runners take flags for Node, such as `--import=./setup.js`.
        let values = loaded.iter().filter_map(|text| Some(text.split_once(['=', ' '])?.1));
        let texts = loaded.iter().copied().chain(values);
        let setup: Vec<_> = texts.flat_map(|text| files_named(resolver, suite, text)).collect();
        let strays = self.strays(resolver, suite);
        suite.needs.extend(setup.into_iter().chain(strays).map(|file| (file, Via::Setup)));
        suite.needs.extend(self.files.first().map(|&file| (file, Via::Config)));
    }

    /// Code that the config's text names where evaluation did not reach. It may be a setup file.
    fn strays(&self, resolver: &Resolver, suite: &Suite) -> Vec<FileId> {
        let sources = resolver.sources();
        let mut seen = Vec::new();
        gather(&self.value, &|_| true, &mut seen);
        let mut strays = Vec::new();
        for (file, path) in
            self.files.iter().map(|&file| (file, sources.path(file))).filter(|(_, path)| syntax::reads(path))
        {
            let text = sources.text(file).unwrap_or_default();
            let facts =
                crate::scan::guarded(&text, || syntax::extract(path::name(path), &text)).unwrap_or_default();
            let is_stray = |pattern: &str| {
                !pattern.contains('*')
                    && !seen.iter().any(|text| text.ends_with(pattern.trim_start_matches(['.', '/'])))
            };
            let located = facts
                .imports
                .iter()
                .filter(|import| import.load == Load::Located && is_stray(&import.specifier));
            strays.extend(
                located
                    .flat_map(|import| resolver.resolve(path::parent(path), &import.specifier).files)
                    .map(|(file, _)| file),
            );
            for literal in facts.paths.iter().filter(|literal| is_stray(&literal.pattern)) {
                let start = if literal.base == Base::Here { path::parent(path) } else { &suite.root };
                strays.extend(
                    path::join(start, &literal.pattern).into_iter().flat_map(|path| file_at(resolver, &path)),
                );
            }
        }
        strays.retain(|&file| Language::of(sources.path(file)).is_some());
        strays
    }
}

/// Returns the files that `text` in a config or on a command line names, as a path or as a module.
pub fn files_named(resolver: &Resolver, suite: &Suite, text: &str) -> Vec<FileId> {
    let Some(path) = suite.path(text).filter(|path| *path != suite.root) else { return Vec::new() };
    let mut files = file_at(resolver, &path);
    if files.is_empty() && text.contains('/') {
        let is_path = text.starts_with(['.', '<', syntax::ANCHOR, syntax::CWD]);
        let is_source_root = matches!(path::name(&path), "src" | "lib" | "app")
            || !path.contains('/') && !text.contains("setup");
        if !is_path {
            files.extend(resolver.resolve(&suite.root, text).ids());
        } else if !is_source_root {
            files.extend(resolver.resolve("", &format!("./{path}")).ids());
        }
    }
    files
}

/// The file at `path`, with or without its extension, but no folder's index.
fn file_at(resolver: &Resolver, path: &str) -> Vec<FileId> {
    let found = resolver.resolve("", &format!("./{path}"));
    let is_inside = |&file: &FileId| path::beneath(resolver.sources().path(file), path).is_some();
    found.ids().filter(|file| !is_inside(file)).collect()
}

fn gather<'v>(value: &'v Value, is_wanted: &dyn Fn(&str) -> bool, texts: &mut Vec<&'v str>) {
    texts.extend(value.texts());
    for (_, inner) in value.entries().filter(|(key, _)| is_wanted(key)) {
        gather(inner, is_wanted, texts);
    }
}

struct Reader<'r, 'a> {
    resolver: &'r Resolver<'a>,
    /// A module is unknown while it is being read, which ends cycles.
    modules: Mutex<IndexMap<FileId, Value>>,
}

impl Reader<'_, '_> {
    fn modules(&self) -> MutexGuard<'_, IndexMap<FileId, Value>> {
        self.modules.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn exports(&self, file: FileId) -> Value {
        {
            let mut modules = self.modules();
            if modules.contains_key(&file) || modules.len() >= MAX_MODULES {
                return modules.get(&file).cloned().unwrap_or(Value::Unknown);
            }
            modules.insert(file, Value::Unknown);
        }
        let sources = self.resolver.sources();
        let path = sources.path(file);
        let exports = if SCRIPTS.contains(&path::extension(path)) {
            let load = |specifier: &str| {
                let module = self.resolver.resolve(path::parent(path), specifier).ids().next();
                module.map_or(Value::Unknown, |module| self.exports(module))
            };
            syntax::exports_of(path, &sources.text(file).unwrap_or_default(), &load)
        } else {
            data::read(sources, file).map_or(Value::Unknown, |json| (&json).into())
        };
        self.modules().insert(file, exports.clone());
        exports
    }
}
