//! Resolves an import specifier to the files that it may refer to, without the runners' aliases. Start at
//! [`Resolver::resolve`].
//!
//! `files` wraps oxc's resolver, `packages` reads each `package.json`, `exports` interprets its export maps,
//! `tsconfig` reads TypeScript's configs, and `built` maps build output back to its source.

mod built;
mod exports;
mod files;
mod packages;
mod tsconfig;

use std::sync::Arc;

pub use built::is_output_name;
use files::Files;
pub use packages::{DEPENDENCY_KEYS, Manifest, Packages, split_name};
pub use tsconfig::Tsconfigs;

use base::path;

use super::data::upward;
use super::syntax::{ANCHOR, CWD, SCRIPTS};
use crate::scan::memo::Memo;
use crate::scan::{FileId, Sources, Via, mentions_generating};

const ENTRY_FIELDS: [&str; 7] = ["main", "module", "source", "browser", "svelte", "react-native", "types"];
const PLATFORMS: [&str; 4] = ["ios.", "android.", "native.", "web."];

/// The result of resolving a specifier.
#[derive(Debug, Default)]
pub struct Found {
    /// The files that the specifier may load, each with the cause of the link.
    pub files: Vec<(FileId, Via)>,
    /// The project paths that the specifier leads to, and that have neither a file nor a known source.
    pub absent: Vec<String>,
    /// The folders of the packages whose build output the specifier uses.
    pub built: Vec<String>,
    /// The paths without a file that a runner would load, whether their source is known or not.
    pub outputs: Vec<String>,
}

impl Found {
    /// Returns the ids of the files that were found.
    pub fn ids(&self) -> impl Iterator<Item = FileId> {
        self.files.iter().map(|&(file, _)| file)
    }
}

/// Resolves specifiers using files, manifests and tsconfigs. Where tools disagree, it returns every answer.
pub struct Resolver<'a> {
    files: Files<'a>,
    tsconfigs: Memo<Tsconfigs>,
}

impl<'a> Resolver<'a> {
    /// Creates a resolver without reading any file.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { files: Files::new(Packages::new(sources)), tsconfigs: Memo::default() }
    }

    /// Returns the version of the project that specifiers are resolved in.
    pub fn sources(&self) -> &'a Sources<'a> {
        self.files.packages.sources
    }

    /// Returns the project's `package.json` files.
    pub fn packages(&self) -> &Packages<'a> {
        &self.files.packages
    }

    /// Returns the tsconfigs that are directly in `folder`.
    pub fn tsconfigs(&self, folder: &str) -> Arc<Tsconfigs> {
        self.tsconfigs.get(folder, || Tsconfigs::read(&self.files, folder))
    }

    /// Resolves `specifier` as imported from `folder`. After an [`ANCHOR`], it is relative to the root.
    pub fn resolve(&self, folder: &str, specifier: &str) -> Found {
        let mut found = Found::default();
        self.add(folder, specifier, &mut found);
        found
    }

    /// Adds what [`Self::resolve`] gives to `found`.
    pub fn add(&self, folder: &str, specifier: &str, found: &mut Found) {
        if let Some(rest) = specifier.strip_prefix(ANCHOR) {
            self.add_relative("", rest, found);
        } else if is_relative(specifier) {
            self.add_relative(folder, specifier, found);
        } else if let Some(rest) = specifier.strip_prefix([CWD, '/']) {
            // From the working directory or Vite's root, which can be any folder above.
            for start in upward(folder) {
                self.add_relative(start, rest, found);
            }
        } else {
            self.add_by_tsconfig(folder, specifier, found);
            if specifier.starts_with('#') {
                self.add_by_imports(folder, specifier, found);
            } else {
                self.add_package(folder, specifier, found);
            }
        }
    }

    fn add_relative(&self, folder: &str, relative: &str, found: &mut Found) {
        let Some(path) = path::join(folder, relative) else { return };
        let is_folder = matches!(path::name(relative), "" | "." | "..");
        if !self.add_path(&path, is_folder, found) {
            for merged in upward(folder).flat_map(|above| self.tsconfigs(above).merged_with(&path)) {
                self.add_file(&merged, found);
            }
        }
    }

    /// Adds the module at `path`, or else its source. Returns `false` if there is neither.
    pub fn add_path(&self, path: &str, is_folder: bool, found: &mut Found) -> bool {
        let before = found.files.len();
        if let Some(package) = self.sources().is_folder(path).then(|| self.packages().at(path)).flatten() {
            self.add_entries(&package, found);
        }
        if found.files.len() == before || !is_folder {
            self.add_module(&if is_folder { format!("{path}/") } else { path.to_owned() }, found);
        }
        found.files.len() > before
    }

    fn add_module(&self, path: &str, found: &mut Found) {
        if self.add_file(path, found) {
            return;
        }
        let path = path.trim_end_matches('/');
        let mut sources = self.sources_of(path);
        if sources.is_empty() && path::extension(path).is_empty() {
            sources = self.sources_of(&format!("{path}/index.js"));
        }
        found.outputs.push(path.to_owned());
        if sources.is_empty() {
            found.absent.push(path.to_owned());
        } else {
            found.files.extend(sources.into_iter().map(|source| (source, Via::BuiltFrom)));
            found.built.push(self.package_folder(path).to_owned());
        }
    }

    /// Adds the file that `path` resolves to, and any that another tool would pick instead, such as its `.ts`
    /// or `.ios.js` variant. Returns `false` if there is no such file.
    pub fn add_file(&self, path: &str, found: &mut Found) -> bool {
        let Some(file) = self.files.module(path) else { return false };
        found.files.push((file, Via::Import));
        let (sources, real) = (self.sources(), self.sources().path(file));
        if !real.starts_with(path::parent(path)) {
            found.files.extend(
                path::ancestors(path).filter_map(|way| sources.find(way)).map(|link| (link, Via::Import)),
            );
        }
        let Some((stem, extension)) =
            real.rsplit_once('.').filter(|(_, extension)| SCRIPTS.contains(extension))
        else {
            return true;
        };
        let is_named_in_full = path::name(path).contains('.') && SCRIPTS.contains(&path::extension(path));
        let stem = PLATFORMS
            .iter()
            .find_map(|name| real[..=stem.len()].strip_suffix(name))
            .unwrap_or(&real[..=stem.len()]);
        let is_twin = |rest: &str| {
            let of_any_platform = PLATFORMS.iter().find_map(|name| rest.strip_prefix(name)).unwrap_or(rest);
            (rest.starts_with("d.") && sources.settings.type_imports)
                || rest.replace("ts", "js").trim_end_matches('x') == extension
                || (!is_named_in_full && SCRIPTS.contains(&of_any_platform))
        };
        // Files are sorted, so those of one stem are neighbours.
        let rest_of = |other| Some((other, sources.path(other).strip_prefix(stem)?));
        let near =
            (0..file).rev().map_while(rest_of).chain((file + 1..sources.files().end).map_while(rest_of));
        found.files.extend(near.filter(|(_, rest)| is_twin(rest)).map(|(twin, _)| (twin, Via::Import)));
        true
    }

    /// Adds what `specifier` resolves to through the `paths` and `baseUrl` of the nearest tsconfigs.
    pub fn add_by_tsconfig(&self, folder: &str, specifier: &str, found: &mut Found) {
        let before = found.files.len();
        for tsconfigs in upward(folder).map(|folder| self.tsconfigs(folder)) {
            for places in tsconfigs.places(specifier) {
                let mut tried = Found::default();
                places.iter().any(|place| self.add_path(place, false, &mut tried));
                self.add_mapped(specifier, tried, found);
            }
            if found.files.len() > before {
                break;
            }
        }
    }

    /// Adds `mapped`, which is what an alias resolved `specifier` to. An alias may lead nowhere, so of its
    /// absent paths only build output is kept.
    pub fn add_mapped(&self, specifier: &str, mapped: Found, found: &mut Found) {
        // An alias that leads to source wins, so the package's build output is not loaded.
        if mapped.built.is_empty() && !mapped.files.is_empty() {
            found
                .files
                .iter_mut()
                .filter(|(_, via)| *via == Via::BuiltFrom)
                .for_each(|(_, via)| *via = Via::Import);
            found.outputs.clear();
        } else {
            let is_meant = |path: &String| {
                !mapped.built.is_empty() || !path.ends_with(specifier) || mentions_generating(path)
            };
            found.outputs.extend(mapped.outputs.into_iter().filter(is_meant));
        }
        found.files.extend(mapped.files);
        found.built.extend(mapped.built);
        // A base folder is tried for every package, also one with a name such as `es-toolkit`.
        found.absent.extend(
            mapped.absent.into_iter().filter(|path| !path.ends_with(specifier) && self.is_output(path)),
        );
    }

    fn add_by_imports(&self, folder: &str, specifier: &str, found: &mut Found) {
        let Some(package) = self.packages().above(folder).find(|package| package.json["imports"].is_object())
        else {
            return;
        };
        for target in exports::targets(&package.json["imports"], specifier) {
            if is_relative(&target) {
                self.add_target(&package, &target, found);
            } else {
                self.add_package(package.folder, &target, found);
            }
        }
    }

    fn add_package(&self, folder: &str, specifier: &str, found: &mut Found) {
        let (name, rest) = split_name(specifier);
        // Fixtures commit their own `node_modules`.
        let committed = upward(folder).filter_map(|above| path::join(above, "node_modules"));
        let mut places = self.packages().locate(folder, name);
        for modules in committed.filter(|modules| self.sources().is_folder(modules)) {
            self.add_file(&format!("{modules}/{specifier}"), found);
            places.extend(Some(format!("{modules}/{name}")).filter(|place| self.sources().is_folder(place)));
        }
        for place in places {
            let before = found.files.len();
            if let Some(package) = self.packages().at(&place).filter(|_| !rest.is_empty()) {
                for target in exports::targets(&package.json["exports"], &format!("./{rest}")) {
                    self.add_target(&package, &target, found);
                }
            }
            if found.files.len() == before
                && let Some(path) = path::join(&place, rest)
            {
                self.add_path(&path, rest.is_empty(), found);
            }
        }
    }

    fn add_entries(&self, package: &Manifest, found: &mut Found) {
        let fields = ENTRY_FIELDS.iter().filter_map(|field| package.json[field].as_str().map(String::from));
        for target in exports::targets(&package.json["exports"], ".").into_iter().chain(fields) {
            self.add_target(package, &target, found);
        }
    }

    fn add_target(&self, package: &Manifest, target: &str, found: &mut Found) {
        if (self.sources().settings.type_imports || path::extension(path::stem(target)) != "d")
            && let Some(path) = path::join(package.folder, target)
        {
            self.add_module(&path, found);
        }
    }
}

/// Whether `specifier` starts at the importer's folder.
pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split(['/', '\\']).next(), Some("." | ".."))
}

/// Whether `specifier` names a module that the runtime provides or fetches, such as `node:fs` or a URL.
pub fn is_builtin(specifier: &str) -> bool {
    nodejs_built_in_modules::is_nodejs_builtin_module(specifier)
        || (specifier.contains(':') && !specifier.starts_with("virtual:"))
}
