//! Links code to the files that it names by path instead of importing them, such as data, workers and
//! scripts. Scanners extract a [`PathLiteral`] for each such path, and [`PathLiteral::link`] finds the
//! matching files.

use base::path;
use serde::{Deserialize, Serialize};

use super::{FileId, Links, Sources, Via, is_schema};
use crate::conventions::{self, Language};

/// Longer strings are never guessed to be paths, whatever they look like.
const MAX_LENGTH: usize = 260;

/// A path that code spells out, in one string or by joining several.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PathLiteral {
    /// The path's segments joined by `/`, with `*` for each part that is computed.
    pub pattern: String,
    /// What the path is relative to.
    pub base: Base,
    /// The line that the path is written on.
    pub line: u32,
}

/// What a [`PathLiteral`] is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Base {
    /// The path starts at the file's own folder, as with `__dirname`, `import.meta.url` or
    /// `Path(__file__).parent`.
    Here,
    /// The string is used as a path, and starts at the working directory or at a computed folder.
    Somewhere,
    /// The string only looks like a path, so the rules for matching a whole folder are stricter.
    Guess,
}

impl PathLiteral {
    /// Returns a literal if `text` looks like a relative file path: one line with a slash or an extension.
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

    /// Links `file`, which contains this literal, to every file that the literal may refer to.
    pub fn link(&self, sources: &Sources, file: FileId, links: &mut Links) {
        self.link_from(sources, sources.path(file), links);
    }

    /// Like [`Self::link`], but treats the literal as if it were written in a file at `own_path`.
    pub fn link_from(&self, sources: &Sources, own_path: &str, links: &mut Links) {
        let pattern = self.pattern.replace('\\', "/");
        let (fixed, computed) = split_at_wildcard(&pattern);
        // Most strings name nothing, and their last segment shows it at once.
        if self.base == Base::Guess && computed.is_empty() && sources.named(path::name(fixed)).is_empty() {
            return;
        }

        // The working directory can be any folder above the file.
        let starts = path::ancestors(own_path).take(if self.base == Base::Here { 1 } else { usize::MAX });
        let mut has_match = false;
        for target in starts.filter_map(|start| path::join(start, fixed)) {
            if computed.is_empty()
                && let Some(found) = if self.base == Base::Here {
                    sources.find_case_insensitive(&target)
                } else {
                    sources.find(&target)
                }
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

    /// Whether the literal is specific enough to refer to the files in `folder`. A path that only goes up,
    /// such as `join(__dirname, '..')`, is just the start of other paths, unless it ends in an extension.
    fn names_contents(&self, folder: &str, fixed: &str, computed: &str, own_path: &str) -> bool {
        let has_ending = path::extension(computed).starts_with(char::is_alphanumeric);
        let only_climbs = path::beneath(own_path, folder).is_some();
        // For example `packages/*/README.md` or `../*/package.json`: the same file in each sibling folder.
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
        // A schema is often shared, and found through a search path.
        let is_in_package = |&file: &FileId| path::beneath(sources.path(file), package).is_some();
        let is_schema_elsewhere =
            |path: &str| is_schema(path) && !sources.named(path::name(path)).iter().any(is_in_package);
        let is_for_a_tool = |path: &str| {
            let mut folders = path::folders(path);
            folders.any(|name| {
                conventions::is_tools_folder(name) && !own_path.contains(name) && !ending.contains(name)
            })
        };
        let is_meant = |path: &str| {
            let is_code = Language::of(path).is_some();
            // A bare `index.js` in a message would match half the package.
            let is_specific =
                self.base != Base::Guess || ending.contains('/') || conventions::is_support_name(path);
            (if is_code {
                is_specific && !is_for_a_tool(path)
            } else {
                conventions::governs(path::name(path)).is_none()
            }) && (path::beneath(path, package).is_some() || is_schema_elsewhere(path))
                && path.strip_suffix(ending).is_some_and(|start| start.is_empty() || start.ends_with('/'))
        };
        let namesakes = sources.named(path::name(ending)).iter().copied();
        links.to_all(namesakes.filter(|&file| is_meant(sources.path(file))), Via::SameName, self.line);
    }
}

/// Splits `pattern` before the first segment that has a `*`. The second part is empty if there is none.
pub fn split_at_wildcard(pattern: &str) -> (&str, &str) {
    match pattern.find('*') {
        Some(star) => pattern.split_at(pattern[..star].rfind('/').map_or(0, |slash| slash + 1)),
        None => (pattern, ""),
    }
}

/// Whether `path`, or a folder above it, fits `pattern`. A `*` is any text, slashes included.
pub fn matches(pattern: &str, path: &str) -> bool {
    let pattern = pattern.replace("**/", "*");
    std::iter::once(path).chain(path::ancestors(path)).any(|path| fits_around('*', &pattern, path))
}

/// Whether `text` matches `pattern`, in which each `gap` is a wildcard. `pattern` must contain a `gap`.
pub fn fits_around(gap: char, pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split(gap);
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back().unwrap_or_default());
    let middle = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.is_some_and(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)).is_some())
}
