//! A [`Tree`] is one version of the project: the working tree, the index or a commit. It is a flat, sorted
//! list of paths with their blob ids, and holds no content.

use std::cmp::Ordering;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::BlobId;

/// What kind of file an [`Entry`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mode {
    /// An ordinary file.
    File,
    /// A file that may be run.
    Executable,
    /// A symlink, whose content is the path that it points to.
    Symlink,
    /// A submodule or other nested repository, which has no content to read.
    Submodule,
}

impl Mode {
    /// Converts git's mode number. Returns `None` for a folder.
    pub(super) fn from_bits(bits: u32) -> Option<Self> {
        match bits & 0o170_000 {
            0o100_000 if bits & 0o100 == 0 => Some(Self::File),
            0o100_000 => Some(Self::Executable),
            0o120_000 => Some(Self::Symlink),
            0o160_000 => Some(Self::Submodule),
            _ => None,
        }
    }

    /// The number that git writes, in octal, for this mode.
    pub fn bits(self) -> u32 {
        match self {
            Self::File => 0o100_644,
            Self::Executable => 0o100_755,
            Self::Symlink => 0o120_000,
            Self::Submodule => 0o160_000,
        }
    }
}

/// A file of a [`Tree`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    /// The path relative to the root, with `/`. For a name that is not UTF-8, see [`super::native_path`].
    pub path: String,
    /// The id of the content, which is equal for files that git considers to have equal content.
    pub id: BlobId,
    /// The kind of file.
    pub mode: Mode,
}

/// Every file of one version, sorted by the bytes of its path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tree(Vec<Entry>);

impl Tree {
    /// Makes a tree by sorting `entries`. If two have the same path, the first is kept.
    pub fn new(mut entries: Vec<Entry>) -> Self {
        if !entries.is_sorted_by(|a, b| a.path < b.path) {
            entries.sort_by(|a, b| a.path.cmp(&b.path));
            entries.dedup_by(|a, b| a.path == b.path);
        }
        Self(entries)
    }

    /// The files, in order.
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// The files, in order, without a copy.
    pub fn into_entries(self) -> Vec<Entry> {
        self.0
    }

    /// The file at `path`.
    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.position(path).map(|at| &self.0[at])
    }

    /// The index of `path` in [`Self::entries`], if the tree has that file.
    pub fn position(&self, path: &str) -> Option<usize> {
        self.0.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()
    }

    /// The range of [`Self::entries`] that holds the files beneath `folder`, at any depth.
    pub fn beneath(&self, folder: &str) -> Range<usize> {
        if folder.is_empty() {
            return 0..self.0.len();
        }
        let prefix = [folder, "/"].concat();
        let start = self.0.partition_point(|entry| entry.path < prefix);
        start..start + self.0[start..].partition_point(|entry| entry.path.starts_with(&prefix))
    }

    /// The sorted paths that only one tree has, or whose content or mode differs.
    pub fn diff(&self, other: &Self) -> Vec<String> {
        let (mut ours, mut theirs) = (self.entries(), other.entries());
        let mut paths = Vec::new();
        while let ([a, after_a @ ..], [b, after_b @ ..]) = (ours, theirs) {
            let changed;
            (changed, ours, theirs) = match a.path.cmp(&b.path) {
                Ordering::Less => (Some(a), after_a, theirs),
                Ordering::Greater => (Some(b), ours, after_b),
                Ordering::Equal => (((a.id, a.mode) != (b.id, b.mode)).then_some(a), after_a, after_b),
            };
            paths.extend(changed.map(|entry| entry.path.clone()));
        }
        paths.extend(ours.iter().chain(theirs).map(|entry| entry.path.clone()));
        paths
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(files: &[(&str, &str)]) -> Tree {
        let entry = |(path, content): &(&str, &str)| Entry {
            path: (*path).to_owned(),
            id: BlobId::of(content.as_bytes()),
            mode: Mode::File,
        };
        Tree::new(files.iter().map(entry).collect())
    }

    #[test]
    fn a_folder_excludes_its_namesakes() {
        let tree = tree(&["a0", "a/z", "a.b", "a/b/c", "a-b/c"].map(|path| (path, "")));
        assert_eq!((tree.beneath("a"), tree.beneath(""), tree.beneath("a.b").len()), (2..4, 0..5, 0));
    }

    #[test]
    fn a_diff_lists_additions_deletions_and_edits() {
        let before = tree(&[("edited", "1"), ("gone", ""), ("same", "")]);
        let after = tree(&[("added", ""), ("edited", "2"), ("same", ""), ("z", "")]);
        assert_eq!(before.diff(&after), ["added", "edited", "gone", "z"]);
    }

    #[test]
    fn survives_json_and_the_cache_format() {
        let tree = tree(&[("a", "")]);
        let json = serde_json::to_string(&tree).unwrap();
        assert!(json.contains("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"));
        assert_eq!(serde_json::from_str::<Tree>(&json).unwrap(), tree);
        assert_eq!(postcard::from_bytes::<Tree>(&postcard::to_stdvec(&tree).unwrap()).unwrap(), tree);
    }
}
