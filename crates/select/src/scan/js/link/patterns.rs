//! Links imports that can load many modules: globs, and specifiers with a computed part.

use base::path;

use super::{Folder, Linker};
use crate::conventions::{self, Language};
use crate::scan::js::data::upward;
use crate::scan::js::glob::Glob;
use crate::scan::js::resolve::{is_relative, split_name};
use crate::scan::js::syntax::{ANCHOR, CWD, GAP, SCRIPTS};
use crate::scan::literals::fits_around;
use crate::scan::{FileId, Interest, Links, Unknown, Via};

impl Linker<'_> {
    /// Each folder that `pattern` may start from, with the pattern from there.
    fn starts(&self, folder: &Folder, pattern: &str) -> Vec<(String, String)> {
        let mut starts = Vec::new();
        for pattern in std::iter::once(pattern.to_owned()).chain(Self::rewrite(folder, pattern)) {
            if let Some(rest) = pattern.strip_prefix(ANCHOR) {
                starts.push((String::new(), rest.to_owned()));
            } else if is_relative(&pattern) {
                starts.push((folder.path.clone(), pattern));
            } else if let Some(rest) = pattern.strip_prefix([CWD, '/']) {
                starts.extend(upward(folder.package).map(|start| (start.to_owned(), rest.to_owned())));
            } else {
                let tsconfigs: Vec<_> =
                    upward(&folder.path).map(|above| self.resolver.tsconfigs(above)).collect();
                let places = tsconfigs.iter().flat_map(|tsconfigs| tsconfigs.places(&pattern).flatten());
                starts.extend(places.map(|place| (String::new(), place)));
            }
        }
        starts
    }

    /// Links to the files that match the glob `pattern` and none of the globs in `except`.
    pub(super) fn link_glob(
        &self,
        folder: &Folder,
        pattern: &str,
        except: &[String],
        line: u32,
        links: &mut Links,
    ) {
        let globs = |pattern: &str| -> Vec<_> {
            let starts = if pattern.starts_with("**") {
                vec![(String::new(), pattern.to_owned())]
            } else {
                self.starts(folder, pattern)
            };
            starts.iter().filter_map(|(start, pattern)| Glob::new(start, pattern)).collect()
        };
        let except: Vec<_> =
            except.iter().filter(|glob| !glob.contains('!')).flat_map(|glob| globs(glob)).collect();
        let wanted = globs(pattern);
        if wanted.is_empty() || pattern.contains(GAP) {
            links.to_unknown(
                Unknown::Unresolved {
                    specifier: pattern.replace(GAP, "*"),
                    folder: folder.package.to_owned(),
                },
                line,
            );
        }
        for glob in wanted {
            let fits = |path| glob.matches(path) && !except.iter().any(|glob| glob.matches(path));
            links.to_all(
                glob.candidates(self.sources).filter(|&file| fits(self.sources.path(file))),
                Via::Pattern,
                line,
            );
        }
    }

    /// Links to the files that match a partly computed `specifier`, or adds doubts if none do.
    pub(super) fn link_computed(
        &self,
        folder: &Folder,
        file: FileId,
        specifier: &str,
        is_test: bool,
        line: u32,
        links: &mut Links,
    ) {
        // A query that only defeats the module cache leaves the path known.
        if let Some((known, _)) = specifier.split_once('?').filter(|(known, _)| !known.contains(GAP)) {
            return self
                .find(folder, known)
                .files
                .into_iter()
                .for_each(|(target, via)| links.to(target, via, line));
        }
        let specifier = specifier.split('?').next().unwrap_or_default();
        let anything_in = |package: &str| Unknown::Unresolved {
            specifier: specifier.replace(GAP, "*"),
            folder: package.to_owned(),
        };
        let is_open = specifier.trim_start_matches([CWD, '/']).starts_with(GAP);
        let mut has_match = false;
        for (start, pattern) in if is_open { Vec::new() } else { self.starts(folder, specifier) } {
            let Some(gap) = pattern.find(GAP) else { continue };
            let (fixed, computed) = pattern.split_at(pattern[..gap].rfind('/').map_or(0, |slash| slash + 1));
            let Some(start) = path::join(&start, fixed).and_then(|start| self.sources.real_path(&start))
            else {
                continue;
            };
            // Only a test loads other tests.
            let fits = |path| {
                (is_test || !conventions::is_test_name(path))
                    && fits(computed, path::beneath(path, &start).unwrap_or_default())
            };
            let files: Vec<_> = self
                .sources
                .beneath(&start)
                .filter(|&other| other != file && fits(self.sources.path(other)))
                .collect();
            if files.is_empty() && self.resolver.is_output(&format!("{start}/_")) {
                links.to_unknown(anything_in(self.resolver.package_folder(&start)), line);
            }
            has_match |= !files.is_empty();
            links.to_all(files, Via::Pattern, line);
        }
        if has_match {
            return;
        }
        if self.is_surely_not_own_code(folder, specifier) {
            links.add_interest(Interest::AnyPackage);
        } else {
            links.to_unknown(Unknown::Computed, line);
        }
        if let Some((_, ending)) = specifier.rsplit_once(GAP).filter(|(_, ending)| ending.starts_with('/')) {
            links.to_all(
                self.modules_ending_in(folder, ending.trim_start_matches(['/', '.'])),
                Via::SameName,
                line,
            );
        }
        // It may name a file in a workspace package, or one of several packages with the same prefix.
        let (name, _) = split_name(specifier);
        if !is_open && !is_relative(specifier) {
            let start = name.split(GAP).next().unwrap_or_default();
            let is_meant = |other: &str| if name == start { other == name } else { other.starts_with(start) };
            for package in
                self.resolver.packages().all().filter(|package| package.name().is_some_and(is_meant))
            {
                links.to_unknown(anything_in(package.folder), line);
            }
        }
    }

    /// Whether the known parts of `specifier` show that it is a manifest, or a module of another package, as with
    /// `eslint-plugin-${name}` and `dayjs/locale/${name}`.
    fn is_surely_not_own_code(&self, folder: &Folder, specifier: &str) -> bool {
        let (name, _) = split_name(specifier);
        let start = name.split(GAP).next().unwrap_or_default();
        let is_declared = || {
            let is_meant = |other: &str| if name == start { other == name } else { other.starts_with(start) };
            self.resolver.packages().above(&folder.path).any(|manifest| manifest.dependencies().any(is_meant))
        };
        let is_named = start.trim_start_matches('@').starts_with(|first: char| first.is_ascii_alphanumeric());
        specifier.ends_with("/package.json")
            || (is_named && (start.starts_with("node:") || start.ends_with('-') || is_declared()))
    }
}

/// Whether `path` is a module that a specifier of the form `pattern` can load.
fn fits(pattern: &str, path: &str) -> bool {
    let matches = |pattern: &str, text: &str| fits_around(GAP, pattern, text);
    let is_module = Language::of(path) == Some(Language::JavaScript) || path::extension(path) == "json";
    if !is_module {
        return !pattern.ends_with(GAP) && matches(pattern, path);
    }
    let bare = |text: &'_ str| {
        text.rsplit_once('.').filter(|(_, end)| SCRIPTS.contains(end)).map(|(bare, _)| bare.to_owned())
    };
    let stem = bare(path)
        .or_else(|| (path::extension(pattern).is_empty()).then(|| path.trim_end_matches(".json").to_owned()));
    let pattern_stem = bare(pattern).unwrap_or_else(|| pattern.to_owned());
    matches(pattern, path)
        || stem.is_some_and(|stem| {
            matches(&pattern_stem, &stem) || matches(&pattern_stem, stem.trim_end_matches("/index"))
        })
}
