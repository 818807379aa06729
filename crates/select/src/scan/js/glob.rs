//! Matches project paths against globs in the syntax of JavaScript's tools, including extended globs such as
//! `+(a|b)`.

use base::path;

use crate::scan::{FileId, Sources};

const MAGIC: [char; 5] = ['*', '?', '[', '{', '('];

/// A pattern for the paths beneath one folder.
#[derive(Clone, Debug)]
pub struct Glob {
    /// The part before the first wildcard.
    folder: String,
    rest: String,
}

impl Glob {
    /// Parses `pattern` relative to `folder`. Returns `None` if it points outside the project.
    pub fn new(folder: &str, pattern: &str) -> Option<Self> {
        let fixed =
            pattern.find(MAGIC).map_or(pattern.len(), |at| pattern[..at].rfind('/').map_or(0, |at| at + 1));
        let (fixed, rest) = pattern.split_at(fixed);
        Some(Self { folder: path::join(folder, fixed)?, rest: with_braces(rest.trim_end_matches('/')) })
    }

    /// Whether `text` has a wildcard.
    pub fn is_pattern(text: &str) -> bool {
        text.contains(MAGIC)
    }

    /// Whether `path` matches the glob.
    pub fn matches(&self, path: &str) -> bool {
        if self.rest.is_empty() {
            return path == self.folder;
        }
        path::beneath(path, &self.folder).is_some_and(|inside| fast_glob::glob_match(&self.rest, inside))
    }

    /// Whether `path` or a folder above it matches the glob.
    pub fn covers(&self, path: &str) -> bool {
        self.matches(path) || path::ancestors(path).any(|folder| self.matches(folder))
    }

    /// Returns the files under the glob's fixed prefix, which are the only ones that can match or be covered.
    pub fn candidates(&self, sources: &Sources) -> impl Iterator<Item = FileId> + use<> {
        let folder = sources.real_path(&self.folder).unwrap_or_default();
        sources.beneath(&folder).chain(sources.find(&self.folder))
    }
}

/// Rewrites extended globs, such as `?(x)` and `+(a|b)`, as braces. `!(a)` is taken for any text.
fn with_braces(pattern: &str) -> String {
    let Some((before, group, after)) = pattern.split_once(')').and_then(|(start, after)| {
        let (before, group) = start.rsplit_once('(')?;
        Some((before, group, after))
    }) else {
        return pattern.to_owned();
    };
    let choices = group.replace('|', ",");
    let (before, braces) = match before.split_at_checked(before.len().saturating_sub(1)) {
        Some((before, "?" | "*")) => (before, format!("{{{choices},}}")),
        Some((before, "+" | "@")) => (before, format!("{{{choices}}}")),
        Some((before, "!")) => (before, "*".to_owned()),
        _ if group.contains('|') => (before, format!("{{{choices}}}")),
        // Plain parentheses are part of a name, as in the route `(shop)/page.ts`.
        _ => return format!("{before}({group}){}", with_braces(after)),
    };
    with_braces(&format!("{before}{braces}{after}"))
}

#[cfg(test)]
mod tests {
    use super::Glob;

    #[test]
    fn reads_extended_globs() {
        let jest = "**/?(*.)+(spec|test).[jt]s?(x)";
        for (pattern, path, fits) in [
            (jest, "app/a.test.js", true),
            (jest, "app/deep/spec.tsx", true),
            (jest, "app/latest.js", false),
            ("**/*.{test,spec}.?(c|m)[jt]s?(x)", "app/a/b.spec.mts", true),
            ("./test/*.js", "app/test/deep/a.js", false),
            ("../lib/**", "lib/a/b.js", true),
            ("(shop)/*.ts", "app/(shop)/a.ts", true),
            ("*.(test|spec).js", "app/a.spec.js", true),
            ("!(helper).js", "app/a.js", true),
            ("test.js", "app/test.js", true),
        ] {
            assert_eq!(Glob::new("app", pattern).unwrap().matches(path), fits, "{pattern} on {path}");
        }
    }
}
