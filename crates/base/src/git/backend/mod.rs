//! Reads what is inside `.git`: with libgit2 where possible, and otherwise with the git command.
//!
//! Start at the [`Backend`] trait. `library` and `command` implement it, and `batch` reads blobs for
//! `command`.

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

/// The result of looking up a file's content.
pub(super) enum Blob {
    /// The content.
    Found(Vec<u8>),
    /// The content is larger than the caller's limit, and was not read.
    TooLarge,
    /// The content is not available.
    Missing,
}

/// A reader of one repository. A method fails rather than give an answer that might differ from git's.
pub(super) trait Backend: Send + Sync {
    /// Git's configuration for this repository.
    fn config(&self) -> Result<Config>;
    /// The records of an index file that lie beneath the root.
    fn index(&self, file: &Path) -> Result<Vec<Record>>;
    /// The files of a commit that lie beneath the root.
    fn files(&self, commit: &CommitId) -> Result<Vec<Entry>>;
    /// The commit that `revision` names, or `None` if there is none, as for HEAD before the first commit.
    fn resolve(&self, revision: &str) -> Result<Option<CommitId>>;
    /// The best common ancestor of two commits, or `None` if they share no history.
    fn merge_base(&self, one: &CommitId, other: &CommitId) -> Result<Option<CommitId>>;
    /// The content of a blob, if it has at most `limit` bytes.
    fn blob(&self, id: &BlobId, limit: u64) -> Result<Blob>;
}

/// Returns the fastest backend that reads this repository correctly.
pub(super) fn choose(location: &Location) -> Box<dyn Backend> {
    let command = GitCommand::new(location);
    match Library::open(location) {
        Ok(library) => Box::new(Fallback(library, command)),
        Err(_) => Box::new(command),
    }
}

/// Tries libgit2 first on each call and then the git command, so that one unsupported feature, such as a
/// split index, does not slow the other calls.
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
