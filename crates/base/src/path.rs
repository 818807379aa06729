//! Helpers for project paths, which are strings relative to the root, with `/`, and `""` for the root itself.
//! [`Root`] converts between those and paths on disk.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};

/// The folder that holds `path`.
pub fn parent(path: &str) -> &str {
    &path[..last(b'/', path).unwrap_or(0)]
}

/// The last segment of `path`.
pub fn name(path: &str) -> &str {
    &path[last(b'/', path).map_or(0, |slash| slash + 1)..]
}

/// What follows the last dot of the name; empty for `Makefile` and `.env`.
pub fn extension(path: &str) -> &str {
    let name = name(path);
    &name[last(b'.', name).filter(|&dot| dot > 0).map_or(name.len(), |dot| dot + 1)..]
}

/// The name without its extension.
pub fn stem(path: &str) -> &str {
    let name = name(path);
    &name[..last(b'.', name).filter(|&dot| dot > 0).unwrap_or(name.len())]
}

/// The place of the last `byte` in `text`. On text as short as a path, this is several times as fast as `rfind`.
fn last(byte: u8, text: &str) -> Option<usize> {
    text.bytes().rposition(|other| other == byte)
}

/// The name that a module is imported by: its stem, or its folder's name for an entry file such as
/// `index.js`, `mod.rs` or `__init__.py`.
pub fn module_name(path: &str) -> &str {
    let is_entry = match extension(path) {
        "rs" => stem(path) == "mod",
        "py" | "pyi" => stem(path) == "__init__",
        _ => stem(path) == "index",
    };
    if is_entry { name(parent(path)) } else { stem(path) }
}

/// Every folder above `path`, nearest first, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path))).skip(1)
}

/// Whether a folder above `path` has one of these names.
#[inline]
pub fn is_in(path: &str, folders: &[&str]) -> bool {
    self::folders(path).any(|name| folders.contains(&name))
}

/// The name of each folder above `path`, outermost first.
#[inline]
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    let mut rest = path;
    std::iter::from_fn(move || {
        let (name, after) = rest.split_at(rest.bytes().position(|byte| byte == b'/')?);
        rest = &after[1..];
        Some(name)
    })
}

/// `path` relative to `folder`, if it lies beneath it.
pub fn beneath<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// Joins `relative`, with either kind of slash, to `folder` and resolves `.` and `..`. Returns `None` if the
/// path leaves the root.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut joined = String::with_capacity(folder.len() + relative.len() + 1);
    joined.push_str(folder);
    for segment in relative.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(parent(&joined).len()),
            _ => {
                if !joined.is_empty() {
                    joined.push('/');
                }
                joined.push_str(segment);
            }
        }
    }
    Some(joined)
}

/// The relative path from `folder` to `target`, which is `.` if they are the same.
pub fn relative(folder: &str, target: &str) -> String {
    let mut ways = std::iter::once(folder).chain(ancestors(folder)).enumerate();
    let rest = |way| if way == target { Some(".") } else { beneath(target, way) };
    let (climbs, rest) = ways.find_map(|(climbs, way)| Some((climbs, rest(way)?))).unwrap_or((0, target));
    format!("{}{rest}", "../".repeat(climbs))
}

/// Whether `path` is absolute on any platform.
pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
}

/// Normalizes letter case and Unicode form, so that two paths that macOS treats as one file become equal.
pub fn fold(path: &str) -> String {
    if path.is_ascii() {
        path.to_ascii_lowercase()
    } else {
        path.nfc().flat_map(char::to_lowercase).collect()
    }
}

/// Whether two paths are equal apart from letter case and Unicode form.
pub fn alike(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { fold(a) == fold(b) }
}

/// The project's folder, with symlinks resolved.
#[derive(Clone, Debug)]
pub struct Root(PathBuf);

impl Root {
    /// Uses `folder` as the root. Fails unless it is an existing folder.
    pub fn at(folder: &Path) -> Result<Self> {
        let real = dunce::canonicalize(folder).map_err(|cause| Error::io(folder, &cause))?;
        if real.is_dir() {
            Ok(Self(real))
        } else {
            Err(Error::io(folder, &std::io::ErrorKind::NotADirectory.into()))
        }
    }

    /// The git root at or above `folder`, or else `folder` itself.
    pub fn above(folder: &Path) -> Result<Self> {
        let start = Self::at(folder)?;
        let top = start.0.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
        Ok(top.map_or(start, Self))
    }

    /// The root's absolute path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The absolute path of a file in the project.
    pub fn join(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.join(relative)
    }

    /// Formats `file` for a message: relative to the root if it lies beneath it, and otherwise in full.
    pub fn shown(&self, file: &Path) -> String {
        let inside = file.strip_prefix(&self.0).map(|rest| rest.to_string_lossy().replace('\\', "/"));
        inside.unwrap_or_else(|_| file.display().to_string())
    }

    /// Converts a path from a user or another tool to a project path. Returns `None` if it is outside the
    /// root.
    ///
    /// The file need not exist. Symlinks are only resolved if the path as written leaves the root.
    pub fn relative(&self, spelled: &str) -> Option<String> {
        if !is_absolute(spelled)
            && let Some(path) = join("", spelled)
        {
            return Some(path);
        }
        let slashed = spelled.replace('\\', "/");
        if is_absolute(spelled) && !Path::new(&slashed).has_root() {
            return None;
        }
        let absolute = self.0.join(slashed);
        let inside = |root: &Path| join("", absolute.strip_prefix(root).ok()?.to_str()?);
        // Only the part up to the root is resolved: a symlink inside the project keeps its own name.
        inside(&self.0).or_else(|| {
            let ways: Vec<&Path> = absolute.ancestors().collect();
            ways.into_iter().rev().find_map(|way| {
                let real = dunce::canonicalize(way).ok()?;
                let folder = join("", real.strip_prefix(&self.0).ok()?.to_str()?)?;
                join(&folder, absolute.strip_prefix(way).ok()?.to_str()?)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_paths() {
        assert_eq!((parent("a/b/c.d.ts"), stem("a/b/c.d.ts"), extension("a/b/c.d.ts")), ("a/b", "c.d", "ts"));
        assert_eq!((parent(".env"), stem(".env"), extension(".env")), ("", ".env", ""));
        assert_eq!(ancestors("a/b/c").collect::<Vec<_>>(), ["a/b", "a", ""]);
        assert_eq!((folders("a/é/c").collect::<Vec<_>>(), folders("a").count()), (vec!["a", "é"], 0));
        assert_eq!((beneath("ab/c", "a"), beneath("a/c", "a")), (None, Some("c")));
    }

    #[test]
    fn joins_without_leaving_the_root() {
        assert_eq!(join("a/b", r"..\c/./d").as_deref(), Some("a/c/d"));
        assert_eq!(join("a", "../..").as_deref(), None);
    }

    #[test]
    fn folds_case_and_unicode_form() {
        assert_eq!(fold("Cafe\u{301}.TS"), fold("caf\u{e9}.ts"));
    }

    #[cfg(unix)]
    #[test]
    fn every_spelling_of_a_path_gives_the_same_file() {
        let outer = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(outer.path().join("real/src")).unwrap();
        std::os::unix::fs::symlink("real", outer.path().join("link")).unwrap();
        std::os::unix::fs::symlink("real/src", outer.path().join("deep")).unwrap();
        let root = Root::at(&outer.path().join("link")).unwrap();
        let absolute = |rest| format!("{}/{rest}", outer.path().display());
        let spellings =
            ["./src/new.ts", r"src\new.ts", "../real/src/new.ts", "src/x/../new.ts"].map(String::from);
        for spelled in
            spellings.into_iter().chain(["real/src/new.ts", "link/src/new.ts", "deep/new.ts"].map(absolute))
        {
            assert_eq!(root.relative(&spelled).as_deref(), Some("src/new.ts"), "{spelled}");
        }
        for outside in ["../other.ts", r"C:\other.ts", &absolute("real/../other.ts")] {
            assert_eq!(root.relative(outside), None, "{outside}");
        }
    }
}
