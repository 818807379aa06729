//! Compares two versions of the project. [`Repo::changes`] takes a [`Scope`] and returns the changed paths
//! with the newer tree.

use crate::error::Result;
use crate::git::index::Record;
use crate::git::{Entry, Repo, Scope, Tree};

/// What differs in a [`Scope`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The working tree, or the index when the scope is staged.
    pub after: Tree,
    /// The changed paths, sorted, with both sides of a rename. In the default scope they match `git status`.
    pub paths: Vec<String>,
    /// The old entries of the changed paths that are missing from `after`.
    pub deleted: Vec<Entry>,
    /// The old entries of the changed paths that both versions have, sorted.
    pub edited: Vec<Entry>,
}

impl Repo {
    /// Compares two versions. Before the first commit, every file is new.
    pub fn changes(&self, scope: &Scope) -> Result<Changes> {
        let start = match &scope.base {
            Some(base) => Some(self.merge_base(base)?),
            None => self.head()?,
        };
        let (before, index) = rayon::join(
            || start.map(|commit| self.cached_tree(&commit, scope.base.is_none())).transpose(),
            || self.index(),
        );
        let (before, index) = (before?.unwrap_or_default(), index?);
        let staged = index.tree();

        // Comparing through the index also finds an edit that was staged and then undone on disk.
        let mut paths = before.diff(&staged);
        let is_pending =
            |record: &&Record| record.is_unmerged() || (record.is_intent_to_add() && !scope.staged);
        paths.extend(index.0.iter().filter(is_pending).map(|record| record.entry.path.clone()));
        let after = if scope.staged {
            // A filter may encrypt what it stores, so reads need to know which files on disk are staged.
            if self.settings.has_filter_drivers {
                self.survey(&index)?;
            }
            staged
        } else {
            let working = self.survey(&index)?;
            let is_hidden = |record: &Record| {
                record.is_assumed_unchanged()
                    || (record.skips_worktree() && !self.settings.notices_sparse_files)
            };
            let edited = staged.diff(&working.tree).into_iter().chain(working.resized);
            paths.extend(edited.filter(|path| !index.get(path).is_some_and(is_hidden)));
            working.tree
        };
        paths.sort();
        paths.dedup();

        let old = |path: &String| before.get(path).or_else(|| Some(&index.get(path)?.entry)).cloned();
        let deleted = paths.iter().filter(|path| after.get(path).is_none()).filter_map(old).collect();
        let edited = paths.iter().filter_map(|path| after.get(path).and(before.get(path))).cloned().collect();
        Ok(Changes { after, paths, deleted, edited })
    }
}
