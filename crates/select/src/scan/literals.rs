//! Files that code names by path instead of importing them: data, workers and scripts.

use base::path;
use serde::{Deserialize, Serialize};

use super::{FileId, Links, Sources, Via};
use crate::conventions::{self, Language};

/// Longer strings are text, whatever they look like.
const MAX_LENGTH: usize = 260;

/// A path that code spells out, in one string or by joining several.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PathLiteral {
    /// Segments joined by `/`, with `*` for each part that is computed.
    pub pattern: String,
    /// What it is relative to.
    pub base: Base,
    /// Where it stands.
    pub line: u32,
}

/// Where a [`PathLiteral`] starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Base {
    /// At the file's own folder: `__dirname`, `import.meta.url`, `Path(__file__).parent`.
    Here,
    /// It is used as a path, from the working directory or from a folder that is computed.
    Somewhere,
    /// It is only a string that looks like a path, so it can name a file but no folder.
    Guess,
}

impl PathLiteral {
    /// Any string, if it has the look of a file's path: a slash or an extension, on one line.
    pub fn guess(text: &str, line: u32) -> Option<Self> {
        let extension = path::extension(text);
        let has_extension = extension.starts_with(|first: char| first.is_ascii_alphabetic())
            && extension.len() <= 10
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_dotfile = text.len() > 3 && text.starts_with('.');
        let is_path = text.len() <= MAX_LENGTH
            && (has_extension || is_dotfile || text.contains('/'))
            && !text.contains(['\n', '<', '>', '"', '|', ':'])
            && !text.starts_with('/');
        is_path.then(|| Self { pattern: text.to_owned(), base: Base::Guess, line })
    }

    /// Links `file`, which holds this literal, to whatever the literal can name.
    pub fn link(&self, sources: &Sources, file: FileId, links: &mut Links) {
        self.link_from(sources, sources.path(file), links);
    }

    /// As [`Self::link`], for a literal that is taken to stand in a file at `own_path`.
    pub fn link_from(&self, sources: &Sources, own_path: &str, links: &mut Links) {
        let pattern = self.pattern.replace('\\', "/");
        let (fixed, computed) = match pattern.find('*') {
            Some(star) => pattern.split_at(pattern[..star].rfind('/').map_or(0, |slash| slash + 1)),
            None => (&*pattern, ""),
        };
        // Most strings name nothing, and their last segment shows it at once.
        if self.base == Base::Guess && computed.is_empty() && sources.named(path::name(fixed)).is_empty() {
            return;
        }

        // The working directory can be any folder above the file.
        let starts = path::ancestors(own_path).take(if self.base == Base::Here { 1 } else { usize::MAX });
        let mut has_match = false;
        for target in starts.filter_map(|start| path::join(start, fixed)) {
            if computed.is_empty()
                && let Some(found) =
                    if self.base == Base::Here { sources.find_alike(&target) } else { sources.find(&target) }
            {
                links.to(found, Via::Path, self.line);
                has_match = true;
            } else if self.names_contents(&target, fixed, computed, own_path) && sources.is_folder(&target) {
                let folder = sources.real_path(&target).unwrap_or(target);
                let inside = |file| path::beneath(sources.path(file), &folder).unwrap_or_default();
                let matching = sources
                    .beneath(&folder)
                    .filter(|&file| computed.is_empty() || matches(computed, inside(file)));
                links.to_all(matching, Via::Pattern, self.line);
                has_match = true;
            }
        }
        if !has_match {
            self.link_by_ending(sources, own_path, &pattern, links);
        }
    }

    /// Whether the literal says enough to stand for files in `folder`. One that only climbs, such as
    /// `join(__dirname, '..')`, is a starting point for other paths, unless it has an ending too.
    fn names_contents(&self, folder: &str, fixed: &str, computed: &str, own_path: &str) -> bool {
        let has_ending = path::extension(computed).starts_with(char::is_alphanumeric);
        let only_climbs = path::beneath(own_path, folder).is_some();
        // As `packages/*/README.md` or `../*/package.json`, which mean the same file in each sibling.
        let is_across = has_ending && !fixed.is_empty() && !path::name(computed).contains('*');
        match self.base {
            _ if is_across => true,
            Base::Here => !only_climbs || has_ending,
            Base::Somewhere => !only_climbs,
            Base::Guess => {
                !only_climbs && (has_ending || fixed.starts_with("./") || fixed.starts_with("../"))
            }
        }
    }

    /// With an unknown start, any file in the package whose path ends the same way may be meant.
    fn link_by_ending(&self, sources: &Sources, own_path: &str, pattern: &str, links: &mut Links) {
        let ending = pattern.rsplit('*').next().unwrap_or_default().trim_start_matches(['.', '/']);
        let package = sources.package_of(own_path);
        let is_meant = |path: &str| {
            let is_code = Language::of(path).is_some();
            // A bare `index.js` in a message would match half the package.
            let is_specific =
                self.base != Base::Guess || ending.contains('/') || conventions::is_support_name(path);
            (if is_code { is_specific } else { conventions::governs(path::name(path)).is_none() })
                && path::beneath(path, package).is_some()
                && path.strip_suffix(ending).is_some_and(|start| start.is_empty() || start.ends_with('/'))
        };
        let namesakes = sources.named(path::name(ending)).iter().copied();
        links.to_all(namesakes.filter(|&file| is_meant(sources.path(file))), Via::SameName, self.line);
    }
}

/// Whether `path`, or a folder above it, fits `pattern`. A `*` is any text, slashes included.
fn matches(pattern: &str, path: &str) -> bool {
    let pattern = pattern.replace("**/", "*");
    std::iter::once(path).chain(path::ancestors(path)).any(|path| fits_around('*', &pattern, path))
}

/// Whether `text` is `pattern` with some text in place of each `gap`, of which there is at least one.
pub fn fits_around(gap: char, pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split(gap);
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back().unwrap_or_default());
    let middle = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.is_some_and(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)).is_some())
}
