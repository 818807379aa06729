//! Links an import to the files that it resolves to, taking the runners' aliases and manual mocks into
//! account. Start at `link_import`.

use base::config::RunnerName;
use base::path;

use super::resolution::Resolution;
use super::{Folder, Linker};
use crate::scan::js::data::upward;
use crate::scan::js::resolve::{Found, is_builtin, is_relative, split_name};
use crate::scan::js::runners::Types;
use crate::scan::js::syntax::{ANCHOR, GAP, Import, Load, SCRIPTS, STYLES};
use crate::scan::{FileId, Links, Output, Via, prisma_schemas, tool_users};

impl Linker<'_> {
    /// Adds the links for one import in `file`.
    pub(super) fn link_import(
        &self,
        folder: &Folder,
        file: FileId,
        import: &Import,
        is_test: bool,
        links: &mut Links,
    ) {
        let Import { specifier, load, line } = import;
        let is_erased = folder.erases(load);
        if is_erased && !self.checks_types(folder) {
            return;
        }
        // In facts, an anchor is the file's own folder.
        let relative = specifier.strip_prefix(ANCHOR).map(|rest| format!(".{rest}"));
        let specifier = relative.as_deref().unwrap_or(specifier);
        match load {
            Load::Glob { except } => return self.link_glob(folder, specifier, except, *line, links),
            Load::Style => {
                return self.link_style(
                    folder,
                    path::extension(self.sources.path(file)),
                    specifier,
                    *line,
                    links,
                );
            }
            _ if specifier.contains(GAP) => {
                return self.link_computed(folder, file, specifier, is_test, *line, links);
            }
            _ => {}
        }
        let resolution = folder.imports.get(specifier, || self.resolution(folder, specifier));
        if let [(manifest, Via::Import)] = resolution.files[..]
            && let Some(keys) = self.keys_read(file, import, manifest)
        {
            return links.to_keys(manifest, keys, *line);
        }
        if resolution.files.is_empty() && !is_erased {
            tool_users::link(self.sources, &folder.path, split_name(specifier).0, *line, links);
        }
        let is_optional = is_erased || matches!(load, Load::Maybe | Load::Guess);
        links.to_outputs(
            resolution
                .outputs
                .iter()
                .map(|it| Output { is_optional: is_optional || it.is_optional, ..it.clone() }),
        );
        if !(resolution.is_guess && matches!(load, Load::Maybe | Load::Guess)) {
            // A query or a loader can give a module's text, and so can reading it from its path.
            let may_be_text = matches!(load, Load::Located | Load::Text) || specifier.contains(['?', '!']);
            for &(target, via) in &resolution.files {
                links.to(target, if is_erased { Via::TypeImport } else { via }, *line);
                links.to_all(may_be_text.then_some(target), Via::Path, *line);
            }
            for doubt in resolution.doubts.iter().filter(|_| *load != Load::Guess) {
                links.to_unknown(doubt.clone(), *line);
            }
        }
        if *load == Load::Mock || folder.resolving_suites().any(|suite| suite.mocks_all) {
            let beside = resolution.files.iter().map(|&(target, _)| self.sources.path(target));
            let beside =
                beside.map(|path| format!("./{}/__mocks__/{}", path::parent(path), path::stem(path)));
            let mocks = beside.flat_map(|mock| self.resolver.resolve("", &mock).files).map(|(mock, _)| mock);
            links.to_all(mocks.chain(self.root_mocks(folder, specifier)), Via::Mock, *line);
        }
    }

    /// Returns the file that `written` names in the file at `importer`, which need not exist.
    pub fn file_of(&self, importer: &str, written: &str) -> Option<FileId> {
        let (folder, specifier) = (path::parent(importer), &without_query(written));
        // A script goes before any other kind of file, and before a declaration file, which has no code.
        let rank = |&file: &FileId| {
            let path = self.sources.path(file);
            (!SCRIPTS.contains(&path::extension(path)), path::extension(path::stem(path)) == "d")
        };
        let best = |found: &Found| found.ids().min_by_key(rank);
        // Most imports are relative, and resolve without reading the runners' configs.
        let nearby = is_relative(specifier).then(|| self.resolver.resolve(folder, specifier));
        nearby.as_ref().and_then(best).or_else(|| {
            let found = self.find(&self.folder(folder), specifier);
            best(&found).or_else(|| found.absent.iter().find_map(|path| self.in_other_case(path)))
        })
    }

    /// Whether a type error fails the tests of the code in `folder`.
    pub(super) fn checks_types(&self, folder: &Folder) -> bool {
        self.sources.settings.type_imports
            || folder.resolving_suites().any(|suite| suite.types == Types::Checked)
    }

    pub(super) fn resolution(&self, folder: &Folder, written: &str) -> Resolution {
        let specifier = &without_query(written);
        let mut found = self.find(folder, specifier);
        if found.files.is_empty() && specifier != written {
            found.files = self.find(folder, written).files;
        }
        let mut resolution = if found.files.is_empty() {
            self.doubt(folder, specifier, &found)
        } else {
            Resolution::default()
        };
        resolution.files.extend(&found.files);
        resolution.files.extend(self.builders_of(&found));
        // The npm package `config` reads the files in the `config` folder.
        if specifier == "config" && found.files.is_empty() {
            let files = path::join(folder.package, "config").map(|configs| self.sources.beneath(&configs));
            resolution.files.extend(files.into_iter().flatten().map(|file| (file, Via::Pattern)));
        }
        if matches!(split_name(specifier), ("@prisma/client" | ".prisma", _)) {
            let schemas = prisma_schemas(self.sources, folder.package);
            resolution.files.extend(schemas.into_iter().map(|schema| (schema, Via::Schema)));
        }
        // Jest gives a package its mock without being asked, except for Node's own modules.
        if folder.resolving_suites().any(|suite| suite.runner == RunnerName::Jest) && !is_builtin(specifier) {
            let mocks: Vec<_> = self.root_mocks(folder, specifier).map(|mock| (mock, Via::Mock)).collect();
            if !mocks.is_empty() && resolution.is_guess {
                resolution = Resolution::default();
            }
            resolution.files.extend(mocks);
        }
        resolution.outputs = self.outputs_of(folder, specifier, &found);
        resolution
    }

    /// Returns the links to the build scripts and configs of each package whose output `found` uses.
    pub(super) fn builders_of(&self, found: &Found) -> Vec<(FileId, Via)> {
        found
            .built
            .iter()
            .flat_map(|package| self.builders(package).to_vec())
            .map(|file| (file, Via::BuiltFrom))
            .collect()
    }

    /// Resolves `specifier` both as it is written and through each alias.
    pub(super) fn find(&self, folder: &Folder, specifier: &str) -> Found {
        let mut found = self.resolver.resolve(&folder.path, specifier);
        for rewritten in Self::rewrite(folder, specifier) {
            let more = self.resolver.resolve(&folder.path, &rewritten);
            self.resolver.add_mapped(specifier, more, &mut found);
        }
        found
    }

    /// Returns the specifiers that the runners' aliases and module folders turn `specifier` into.
    pub(super) fn rewrite(folder: &Folder, specifier: &str) -> Vec<String> {
        let mut rewritten = Vec::new();
        for suite in folder.resolving_suites().chain(folder.aliases.iter().map(AsRef::as_ref)) {
            let fitting = suite.aliases.iter().map(|alias| alias.apply(specifier, suite.runner));
            rewritten.extend(fitting.flatten());
            let starts = suite.module_folders.iter().filter(|_| !is_relative(specifier));
            rewritten.extend(starts.map(|start| format!("{ANCHOR}/{start}/{specifier}")));
        }
        rewritten.sort();
        rewritten.dedup();
        rewritten
    }

    /// The manual mocks of a package. Jest finds them in any `__mocks__` folder.
    fn root_mocks(&self, folder: &Folder, specifier: &str) -> impl Iterator<Item = FileId> {
        let name = specifier.trim_start_matches("node:");
        let stems =
            [name.to_owned(), format!("{name}/index")].into_iter().filter(|_| !is_relative(specifier));
        let endings = stems.flat_map(|stem| SCRIPTS.map(|extension| format!("__mocks__/{stem}.{extension}")));
        let mut mocks = Vec::new();
        for ending in endings {
            let is_meant = |path: &str| {
                path.ends_with(&ending)
                    && upward(folder.package).any(|package| package == self.resolver.package_folder(path))
            };
            mocks.extend(
                self.sources
                    .named(path::name(&ending))
                    .iter()
                    .filter(|&&file| is_meant(self.sources.path(file))),
            );
        }
        mocks.into_iter()
    }

    /// A style sheet's import is relative first, and may leave out a partial's `_` and its extension. `own` is
    /// the extension of the importing file.
    pub(super) fn link_style(&self, folder: &Folder, own: &str, written: &str, line: u32, links: &mut Links) {
        let specifier = without_query(written.trim_start_matches("pkg:"));
        let specifier =
            specifier.strip_prefix('~').filter(|rest| !rest.starts_with('/')).unwrap_or(&specifier);
        if specifier.contains(':') || specifier.starts_with('#') || specifier.is_empty() {
            return;
        }
        let (start, name) = specifier.split_at(specifier.len() - path::name(specifier).len());
        let extensions = STYLES.into_iter().filter(|&other| {
            other == own || matches!(other, "css" | "scss" | "sass") || !STYLES.contains(&own)
        });
        let mut names = vec![specifier.to_owned(), format!("{start}_{name}")];
        if !STYLES.contains(&path::extension(name)) {
            let stems = [
                specifier.to_owned(),
                format!("{start}_{name}"),
                format!("{specifier}/index"),
                format!("{specifier}/_index"),
            ];
            names.extend(
                extensions.flat_map(|extension| stems.clone().map(|stem| format!("{stem}.{extension}"))),
            );
        }
        let beside: Vec<_> =
            names.iter().filter_map(|name| self.sources.find(&path::join(&folder.path, name)?)).collect();
        if !beside.is_empty() {
            return links.to_all(beside, Via::Import, line);
        }
        let is_named = |&file: &FileId| {
            !SCRIPTS.contains(&path::extension(self.sources.path(file)))
                || SCRIPTS.contains(&path::extension(name))
        };
        let load_paths = self.style_options(folder).into_iter().flat_map(|options| &options.load_paths);
        let on_load_paths = load_paths
            .flat_map(|start| names.iter().filter_map(|name| self.sources.find(&path::join(start, name)?)));
        let resolved = names.iter().flat_map(|name| self.find(folder, name).files).map(|(file, _)| file);
        let elsewhere: Vec<_> = resolved.chain(on_load_paths).filter(is_named).collect();
        if elsewhere.is_empty() && !is_relative(specifier) {
            // A load path that could not be read can be anywhere.
            links.to_all(names.iter().flat_map(|name| self.ending_in(folder, name)), Via::SameName, line);
        }
        links.to_all(elsewhere, Via::Import, line);
    }
}

impl Folder<'_> {
    /// Whether the compiler removes an import of this kind.
    pub(super) fn erases(&self, load: &Load) -> bool {
        match load {
            Load::Types => true,
            Load::InlineTypes => {
                !self.tsconfigs.keeps_inline_types
                    && !self.resolving_suites().any(|suite| suite.types == Types::Stripped)
            }
            _ => false,
        }
    }
}

/// The path in a specifier, without a loader before it, a query or fragment after it, or URL escapes.
fn without_query(specifier: &str) -> String {
    let last = specifier.rsplit('!').find(|part| !part.is_empty()).unwrap_or(specifier);
    let end = last.char_indices().skip(1).find(|(_, character)| matches!(character, '?' | '#'));
    percent_encoding::percent_decode_str(&last[..end.map_or(last.len(), |(at, _)| at)])
        .decode_utf8_lossy()
        .into_owned()
}
