//! Reads the `Tests-Changed` trailers, by which a commit declares that it weakens tests on purpose.

use base::error::Result;
use select::Project;

use super::Loss;
use crate::action::{TESTS_CHANGED, trailer};

/// One `Tests-Changed` trailer, with the files that it covers.
#[derive(Clone, Debug)]
pub struct Excuse {
    /// The reason that the trailer gives.
    pub reason: String,
    /// The files that the trailer's commit changes. If empty, the trailer covers the whole change.
    files: Vec<String>,
}

impl Excuse {
    /// Reads the trailer from a commit message, covering the whole change. `None` if the message has none.
    pub fn in_message(message: &str) -> Option<Self> {
        Some(Self { reason: trailer(message, TESTS_CHANGED)?.into(), files: Vec::new() })
    }

    /// The trailers of the commits from the merge base with `base` up to `tip`.
    pub fn since(project: &Project, base: &str, tip: &base::git::CommitId) -> Result<Vec<Self>> {
        let repo = project.repo()?;
        let commits = repo.messages_since(&repo.merge_base_of(base, Some(tip))?, tip)?;
        Ok(commits
            .into_iter()
            .filter_map(|(message, files)| Some(Self { files, ..Self::in_message(&message)? }))
            .collect())
    }

    /// Whether this trailer allows `loss`.
    pub fn covers(&self, loss: &Loss) -> bool {
        self.files.is_empty() || self.files.contains(&loss.through)
    }
}
