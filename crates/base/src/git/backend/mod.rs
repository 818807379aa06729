//! Reading what is inside `.git`: with libgit2 where it can, and with the git command where not.

mod batch;
mod command;
mod library;

use std::path::Path;

pub(super) use command::GitCommand;
pub(super) use library::Library;

use super::index::Record;
use super::settings::Config;
use super::{BlobId, CommitId, Entry, Location};
use crate::error::Result;

/// What the object store says about a file's content.
pub(super) enum Blob {
    Found(Vec<u8>),
    TooLarge,
    Missing,
}

/// A reader of one repository. Where it might be wrong, it fails.
pub(super) trait Backend: Send + Sync {
    fn config(&self) -> Result<Config>;
    /// The records of an index file that lie beneath the root.
    fn index(&self, file: &Path) -> Result<Vec<Record>>;
    /// The files of a commit that lie beneath the root.
    fn files(&self, commit: &CommitId) -> Result<Vec<Entry>>;
    /// `None` if `revision` names no commit, as HEAD does not before the first.
    fn resolve(&self, revision: &str) -> Result<Option<CommitId>>;
    fn merge_base(&self, one: &CommitId, other: &CommitId) -> Result<Option<CommitId>>;
    fn blob(&self, id: &BlobId, limit: u64) -> Result<Blob>;
}

/// The fastest backend that reads this repository rightly.
pub(super) fn choose(location: &Location) -> Box<dyn Backend> {
    let command = GitCommand::new(location);
    match Library::open(location) {
        Ok(library) => Box::new(Fallback(library, command)),
        Err(_) => Box::new(command),
    }
}

/// Asks the command each question that the library fails on, so a split index does not slow the rest.
struct Fallback(Library, GitCommand);

impl Fallback {
    fn ask<T>(&self, question: impl Fn(&dyn Backend) -> Result<T>) -> Result<T> {
        question(&self.0).or_else(|_| question(&self.1))
    }
}

impl Backend for Fallback {
    fn config(&self) -> Result<Config> {
        // libgit2 does not see `git -c`, nor the variables that replace configuration files.
        let is_overridden =
            std::env::vars_os().any(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_CONFIG_"));
        if is_overridden {
            self.1.config().or_else(|_| self.0.config())
        } else {
            self.ask(|backend| backend.config())
        }
    }

    fn index(&self, file: &Path) -> Result<Vec<Record>> {
        self.ask(|backend| backend.index(file))
    }

    fn files(&self, commit: &CommitId) -> Result<Vec<Entry>> {
        self.ask(|backend| backend.files(commit))
    }

    fn resolve(&self, revision: &str) -> Result<Option<CommitId>> {
        self.ask(|backend| backend.resolve(revision))
    }

    fn merge_base(&self, one: &CommitId, other: &CommitId) -> Result<Option<CommitId>> {
        self.ask(|backend| backend.merge_base(one, other))
    }

    fn blob(&self, id: &BlobId, limit: u64) -> Result<Blob> {
        self.ask(|backend| backend.blob(id, limit))
    }
}
