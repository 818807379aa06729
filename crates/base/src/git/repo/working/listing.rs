//! Lists one folder's untracked files and subfolders. [`Children`] on disk are compared with the [`Tracked`]
//! names and the ignore rules, which gives a [`Listing`] that can be cached.

use std::path::Path;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::filters::ATTRIBUTE_FILE;
use super::ignores::{IGNORE_FILE, Ignores};
use super::{if_present, read_rules};
use crate::error::Result;
use crate::git::index::Record;
use crate::git::memo::Key;
use crate::git::{Mode, Repo, names};
use crate::path::fold;

/// Outside a repository, these mark a virtualenv, a conda environment and a tool's cache.
const TOOL_FOLDER_MARKS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

/// The children of a folder that the index knows, by name.
#[derive(Default)]
pub struct Tracked<'a> {
    pub files: Vec<(&'a str, &'a Record)>,
    pub folders: Vec<(&'a str, &'a [Record])>,
}

impl<'a> Tracked<'a> {
    /// Groups the `records` beneath a folder by child. The folder's path, with its slash, is `start` bytes
    /// long.
    pub fn among(mut records: &'a [Record], start: usize) -> Self {
        let mut tracked = Self::default();
        while let [first, ..] = records {
            let (path, mut taken) = (&first.entry.path, 1);
            if let Some((name, _)) = path[start..].split_once('/') {
                let folder = &path[..=start + name.len()];
                taken = records.partition_point(|record| record.entry.path.starts_with(folder));
                tracked.folders.push((name, &records[..taken]));
            } else {
                tracked.files.push((&path[start..], first));
            }
            records = &records[taken..];
        }
        tracked
    }

    /// Every name, with whether it should be a folder on disk.
    fn names(&self) -> impl Iterator<Item = (&'a str, bool)> {
        let files = self.files.iter().map(|(name, record)| (*name, record.entry.mode == Mode::Submodule));
        files.chain(self.folders.iter().map(|(name, _)| (*name, true)))
    }

    /// The folder's ignore file. If a sparse checkout left it out, git takes it from the index.
    pub fn read_ignore_file(&self, repo: &Repo, folder: &Path) -> Option<Vec<u8>> {
        read_rules(&folder.join(IGNORE_FILE)).or_else(|| repo.read(&self.sparse_ignore_file()?.entry).ok())
    }

    fn sparse_ignore_file(&self) -> Option<&Record> {
        let file = self.files.iter().find(|(name, _)| *name == IGNORE_FILE);
        file.map(|(_, record)| *record).filter(|record| record.skips_worktree())
    }
}

/// Hashes everything from the index that a [`Listing`] depends on.
impl std::hash::Hash for Tracked<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.names().for_each(|name| name.hash(state));
        self.sparse_ignore_file().is_some().hash(state);
    }
}

/// What the walk needs to know about one folder. It is valid while the folder's stamp, its tracked names and
/// the ignore rules are unchanged.
#[derive(Clone, Default, Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "they are separate facts, and no state")]
pub struct Listing {
    pub has_ignore_file: bool,
    pub has_attribute_file: bool,
    pub has_git: bool,
    /// Whether every tracked name is there, and the folder has no symlink that one of them could have become.
    pub is_as_tracked: bool,
    /// The hash of the ignore rules that this listing was made with.
    pub rules: Key,
    pub untracked_files: Vec<String>,
    pub untracked_folders: Vec<String>,
    /// Tracked folders that a rule ignores, so that new files in them are ignored too.
    pub ignored_folders: Vec<String>,
}

/// What is in a folder. Git sees no pipe, socket or device.
#[derive(Default)]
pub struct Children {
    /// Each with whether it is a folder.
    names: Vec<(String, bool)>,
    has_symlink: bool,
}

impl Children {
    /// Reads `folder` from disk. Returns `None` if it is gone or not accessible.
    pub fn read(repo: &Repo, folder: &Path) -> Result<Option<Self>> {
        let Some(entries) = if_present(folder.read_dir(), folder)? else { return Ok(None) };
        let mut children = Self::default();
        for child in entries {
            let child = child.and_then(|child| Ok((child.file_name(), child.file_type()?)));
            let Some((name, kind)) = if_present(child, folder)? else { continue };
            if kind.is_dir() || kind.is_file() || kind.is_symlink() {
                let name = names::to_text(name.as_encoded_bytes());
                children.has_symlink |= kind.is_symlink();
                children.names.push((
                    if repo.settings.precomposes_unicode { name.nfc().collect() } else { name },
                    kind.is_dir(),
                ));
            }
        }
        Ok(Some(children))
    }

    fn has(&self, wanted: &str) -> bool {
        self.names.iter().any(|(name, _)| name.eq_ignore_ascii_case(wanted))
    }

    /// Whether the folder has an ignore file, on disk or left out by a sparse checkout.
    pub fn has_ignore_file(&self, tracked: &Tracked) -> bool {
        self.has(IGNORE_FILE) || tracked.sparse_ignore_file().is_some()
    }

    /// Classifies the children as tracked, ignored or untracked. `folder` is empty or ends with a slash.
    pub fn list(self, repo: &Repo, folder: &str, tracked: &Tracked, rules: &Ignores) -> Listing {
        let mut listing = Listing {
            has_ignore_file: self.has_ignore_file(tracked),
            has_attribute_file: self.has(ATTRIBUTE_FILE),
            has_git: self.has(".git"),
            rules: rules.key,
            ..Listing::default()
        };
        if !repo.is_repository() && !folder.is_empty() && TOOL_FOLDER_MARKS.iter().any(|mark| self.has(mark))
        {
            return listing;
        }
        let prefix = repo.location().map_or("", |location| &location.prefix);
        let is_ignored = |name: &str, is_folder| rules.ignores(&[prefix, folder, name].concat(), is_folder);
        let ignored = tracked.folders.iter().filter(|(name, _)| is_ignored(name, true));
        listing.ignored_folders = ignored.map(|(name, _)| (*name).to_owned()).collect();

        let mut unseen: HashSet<_> = tracked.names().collect();
        let others: Vec<_> = self
            .names
            .iter()
            .filter(|(name, is_folder)| !unseen.remove(&(name.as_str(), *is_folder)))
            .collect();
        listing.is_as_tracked = unseen.is_empty() && !self.has_symlink;
        // On macOS and Windows, a tracked name still opens a file whose spelling has changed.
        let respelled: HashSet<_> = unseen
            .into_iter()
            .filter(|(name, is_folder)| {
                let found = || repo.on_disk(&[folder, name].concat()).symlink_metadata();
                !others.is_empty() && found().is_ok_and(|found| found.is_dir() == *is_folder)
            })
            .map(|(name, is_folder)| (fold(name), is_folder))
            .collect();
        for (name, is_folder) in others {
            let is_git = name == ".git" || (repo.settings.ignores_case && name.eq_ignore_ascii_case(".git"));
            if !is_git && !respelled.contains(&(fold(name), *is_folder)) && !is_ignored(name, *is_folder) {
                let list =
                    if *is_folder { &mut listing.untracked_folders } else { &mut listing.untracked_files };
                list.push(name.clone());
            }
        }
        listing
    }
}
