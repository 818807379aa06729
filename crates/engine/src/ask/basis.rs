//! Tells whether a runner's stored list of tests is still valid. A [`Basis`] records what the list depends
//! on: which files exist, and the content of the configs.

use std::hash::Hash;

use base::git::{BlobId, Tree};
use base::path;
use select::conventions;
use select::scan::Sources;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

/// The state of the project at the time when a runner was asked for its tests.
#[derive(Serialize, Deserialize)]
pub struct Basis {
    folder: String,
    /// A hash of the paths beneath the folder.
    names: u128,
    read: Vec<(String, BlobId)>,
}

impl Basis {
    /// Records the state of `tree` for a runner that starts in `folder`, and may read any of the files
    /// `read`.
    pub fn new(tree: &Tree, folder: &str, read: &[&str]) -> Self {
        let read = read.iter().filter_map(|&file| Some((file.to_owned(), tree.get(file)?.id)));
        Self { folder: folder.to_owned(), names: names(tree, folder), read: read.collect() }
    }

    /// Whether the runner would still give the same answer in `tree`.
    pub fn holds(&self, tree: &Tree) -> bool {
        self.read.iter().all(|(file, id)| tree.get(file).is_some_and(|entry| entry.id == *id))
            && names(tree, &self.folder) == self.names
    }
}

/// The files that can change which tests a runner finds: those that detection has read, which include what
/// configs import, and the manifests, lockfiles, configs and conftests.
pub fn files_read<'a>(sources: &Sources<'a>, tests: &[String]) -> Vec<&'a str> {
    let consulted = sources.consulted();
    let matters = |&file: &_| {
        let path = sources.path(file);
        (consulted.contains(&file) && tests.binary_search_by(|test| test.as_str().cmp(path)).is_err())
            || path::name(path) == "conftest.py"
            || conventions::governs(path::name(path)).is_some()
    };
    sources.files().filter(matters).map(|file| sources.path(file)).collect()
}

fn names(tree: &Tree, folder: &str) -> u128 {
    let mut hasher = Xxh3::new();
    tree.entries()[tree.beneath(folder)].iter().for_each(|entry| entry.path.hash(&mut hasher));
    hasher.digest128()
}
