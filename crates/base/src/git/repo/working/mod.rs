//! Reads the working tree as a [`Tree`], opening as few files as possible. Start at [`Repo::working_tree`].
//!
//! `walk` finds the files, using `listing` and `ignores` for each folder. `identify` then gives each file its
//! id, using `filters` for content that git converts and `nested` for submodules. `paths` skips that step.

mod filters;
mod identify;
mod ignores;
mod listing;
mod nested;
mod paths;
mod walk;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};
use std::time::SystemTime;

pub(super) use ignores::is_root_ignored;
use walk::Listings;

use crate::error::{Error, Result};
use crate::git::index::Index;
use crate::git::{Repo, Tree, native_path};

/// The result of reading the working tree once.
pub(super) struct Survey {
    pub tree: Tree,
    /// Tracked files that changed in size, whether or not their ids did.
    pub resized: Vec<String>,
}

impl Repo {
    /// Lists the working tree: the tracked files that exist or are left out by a sparse checkout, and the
    /// untracked files that are not ignored.
    pub fn working_tree(&self) -> Result<Tree> {
        let (index, listings) = self.index_and_listings()?;
        Ok(self.survey_with(&index, listings)?.tree)
    }

    /// Loads what a walk starts from. Outside a repository, the index is empty.
    fn index_and_listings(&self) -> Result<(Arc<Index>, Listings<'_>)> {
        let index = || if self.is_repository() { self.index() } else { Ok(Arc::default()) };
        let (index, listings) = rayon::join(index, || walk::listings(self));
        Ok((index?, listings))
    }

    /// Reads the working tree, and records the witnesses that later reads of its files rely on.
    pub(super) fn survey(&self, index: &Index) -> Result<Survey> {
        self.survey_with(index, walk::listings(self))
    }

    fn survey_with(&self, index: &Index, listings: Listings) -> Result<Survey> {
        let _timer = crate::log::timed(|| "read the working tree".into());
        // Whether a stamp is settled is judged against a time from before any stamp was taken.
        let started = SystemTime::now();
        let found = walk::walk(self, index, listings, started)?;
        let (survey, witnesses) = identify::identify(self, index, &found, started)?;
        *self.witnesses.write().unwrap_or_else(PoisonError::into_inner) = witnesses;
        Ok(survey)
    }

    fn on_disk(&self, path: &str) -> PathBuf {
        // Allocated once at full size: growing it is a measurable part of a call with a warm cache.
        let mut place = PathBuf::with_capacity(self.root.path().as_os_str().len() + 1 + path.len());
        place.extend([self.root.path(), &native_path(path)]);
        place
    }

    /// Each folder from the top of the work tree down to the root's parent, with the length of its
    /// path from the top, which ends with a slash.
    fn folders_above(&self) -> impl Iterator<Item = (usize, PathBuf)> {
        self.location().into_iter().flat_map(|location| {
            let starts = location
                .prefix
                .split_inclusive('/')
                .scan(0, |end, name| Some(std::mem::replace(end, *end + name.len())));
            starts.map(|start| (start, location.top.join(native_path(&location.prefix[..start]))))
        })
    }
}

/// Turns the errors that git also skips, for a file that has vanished or is inaccessible, into `None`.
fn if_present<T>(result: std::io::Result<T>, path: &Path) -> Result<Option<T>> {
    use ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
    match result {
        Ok(found) => Ok(Some(found)),
        Err(cause)
            if matches!(cause.kind(), NotFound | NotADirectory | PermissionDenied | InvalidFilename) =>
        {
            Ok(None)
        }
        Err(cause) => Err(Error::io(path, &cause)),
    }
}

/// The content of an ignore or attribute file in the work tree, where git follows no symlink.
fn read_rules(file: &Path) -> Option<Vec<u8>> {
    file.symlink_metadata().ok()?.is_file().then(|| std::fs::read(file).ok())?
}
