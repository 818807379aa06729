//! Decides what to assume about an import that resolves to no file. It may be an installed package, build
//! output, a generated file or an unknown alias.

use base::path;

use super::resolution::Resolution;
use super::{Folder, Linker};
use crate::scan::js::resolve::{Found, is_builtin, is_relative, split_name};
use crate::scan::js::runners::is_among;
use crate::scan::js::syntax::{CWD, SCRIPTS};
use crate::scan::{FileId, Unknown, Via};

/// Often installed for a whole workspace, or provided by the host, and so declared nowhere.
const PROVIDED: &str = "vite vitest jest @jest/globals mocha ava tap tape chai sinon should expect typescript bun vscode k6 \
    $app $env $service-worker";

impl Linker<'_> {
    /// Returns the guessed files and the doubts for `specifier`, for which `found` has no file.
    pub(super) fn doubt(&self, folder: &Folder, specifier: &str, found: &Found) -> Resolution {
        let mut resolution = Resolution::default();
        let anything_in = |package: &str| Unknown::Unresolved {
            specifier: specifier.to_owned(),
            folder: package.to_owned(),
        };
        let is_local = is_relative(specifier) || specifier.starts_with([CWD, '/']);
        for path in found.absent.iter().filter(|path| !path.contains("node_modules/")) {
            let package = self.resolver.package_folder(&format!("{path}/_")).to_owned();
            if let Some(file) = self.in_other_case(path) {
                resolution.files.push((file, Via::Import));
            } else if package != folder.package
                || self.resolver.is_output(path)
                || self.sources.is_folder(path)
            {
                // A bundle can hold anything in its package.
                resolution.doubts.push(anything_in(&package));
                let builders = self.builders(&package);
                let is_outside =
                    |&&file: &&FileId| path::beneath(self.sources.path(file), &package).is_none();
                resolution
                    .files
                    .extend(builders.iter().filter(is_outside).map(|&file| (file, Via::BuiltFrom)));
            } else {
                resolution.doubts.push(Unknown::Missing(specifier.to_owned()));
                resolution.files.extend(self.builders(&package).iter().map(|&file| (file, Via::BuiltFrom)));
            }
        }
        let (packages, (name, _)) = (self.resolver.packages(), split_name(specifier));
        let is_mapped = specifier.starts_with('#')
            && packages.above(&folder.path).any(|package| package.json["imports"].get(specifier).is_some());
        if is_local
            || is_mapped
            || !found.absent.is_empty()
            || is_builtin(specifier)
            || Self::rewrite(folder, specifier)
                .iter()
                .any(|address| is_builtin(address) && address.contains(':'))
            || is_among(name, PROVIDED)
            || packages.is_declared(&folder.path, name)
        {
            return resolution;
        }

        // It is an alias that could not be read, or a package that is not declared.
        resolution.is_guess = true;
        let segments: Vec<_> = specifier.split('/').collect();
        let endings = (0..segments.len().min(3)).map(|skipped| segments[skipped..].join("/"));
        let endings = endings.map(|ending| ending.trim_start_matches(['@', '~', '#', '$']).to_owned());
        let namesakes =
            endings.map(|ending| self.modules_ending_in(folder, &ending)).find(|files| !files.is_empty());
        let could_be_published =
            name.trim_start_matches('@').starts_with(|first: char| first.is_ascii_alphanumeric())
                && !name.contains(':');
        if let Some(files) = namesakes {
            resolution.files.extend(files.into_iter().map(|file| (file, Via::SameName)));
        } else if could_be_published && packages.is_locked(&folder.path, name) {
            return Resolution::default();
        } else if could_be_published && !self.may_have_aliases(folder) {
            resolution.doubts.push(Unknown::Missing(specifier.to_owned()));
        } else {
            resolution.doubts.push(anything_in(folder.package));
        }
        resolution
    }

    /// Returns the module that macOS or Windows would find at `path`.
    pub(super) fn in_other_case(&self, path: &str) -> Option<FileId> {
        let completed =
            SCRIPTS.iter().flat_map(|end| [format!("{path}.{end}"), format!("{path}/index.{end}")]);
        std::iter::once(path.to_owned())
            .chain(completed)
            .find_map(|path| self.sources.find_case_insensitive(&path))
    }

    /// An alias needs a config, a setup file or a tool to define it.
    fn may_have_aliases(&self, folder: &Folder) -> bool {
        let has_tools = |package: std::sync::Arc<crate::scan::js::resolve::Manifest>| {
            ["devDependencies", "_moduleAliases", "babel", "jest"]
                .iter()
                .any(|key| package.json.get(key).is_some())
        };
        folder.suites().any(|suite| !suite.needs.is_empty())
            || self.resolver.packages().above(&folder.path).any(has_tools)
    }

    /// Returns the files whose path ends in `ending`, also with an extension or an index file added.
    pub(super) fn modules_ending_in(&self, folder: &Folder, ending: &str) -> Vec<FileId> {
        let stem = ending.strip_suffix(".js").unwrap_or(ending);
        let extensions = SCRIPTS.iter().chain(&["json", "vue", "svelte"]);
        let names = extensions.flat_map(|end| {
            [format!("{stem}.{end}"), format!("{stem}/index.{end}"), format!("{stem}/src/index.{end}")]
        });
        names.chain([ending.to_owned()]).flat_map(|name| self.ending_in(folder, &name)).collect()
    }

    /// Returns the files whose path ends in `ending`: those in the folder's package, or if there are none,
    /// all.
    pub(super) fn ending_in(&self, folder: &Folder, ending: &str) -> Vec<FileId> {
        let fits = |&file: &FileId| {
            self.sources
                .path(file)
                .strip_suffix(ending)
                .is_some_and(|start| start.is_empty() || start.ends_with('/'))
        };
        let all = self.sources.named(path::name(ending)).iter().copied().filter(fits);
        let (near, far): (Vec<_>, Vec<_>) =
            all.partition(|&file| path::beneath(self.sources.path(file), folder.package).is_some());
        if near.is_empty() { far } else { near }
    }
}
