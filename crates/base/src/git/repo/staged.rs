//! Reads what is staged, from git's index. Start at [`Repo::index_tree`].

use std::sync::{Arc, PoisonError};
use std::time::SystemTime;

use crate::disk::Stamp;
use crate::error::{Error, Result};
use crate::git::index::{Index, Record};
use crate::git::{Mode, Repo, Tree, memo};

impl Repo {
    /// The files that a commit would hold now. A conflicted path has our side's content, and a path added
    /// with `--intent-to-add` is left out.
    pub fn index_tree(&self) -> Result<Tree> {
        Ok(self.index()?.tree())
    }

    /// What `git add --all` would stage from the `working` tree, or `git add --update` if `only_tracked`. It is
    /// `None` where git does more than copy that tree: for a submodule, a conflict, or a file that it was told to
    /// leave alone.
    pub fn staged_from(&self, working: &Tree, only_tracked: bool) -> Result<Option<Tree>> {
        let index = self.index()?;
        let is_special = |record: &Record| {
            record.is_unmerged()
                || record.is_intent_to_add()
                || record.is_assumed_unchanged()
                || record.skips_worktree()
        };
        let mut entries = working.entries().iter().chain(index.0.iter().map(|record| &record.entry));
        if self.settings.is_sparse
            || index.0.iter().any(is_special)
            || entries.any(|it| it.mode == Mode::Submodule)
        {
            return Ok(None);
        }
        let taken =
            working.entries().iter().filter(|entry| !only_tracked || index.get(&entry.path).is_some());
        Ok(Some(Tree::new(taken.cloned().collect())))
    }

    /// Reads the index, from memory or the cache if its file is unchanged. A missing file gives an empty index.
    pub(super) fn index(&self) -> Result<Arc<Index>> {
        let git = self.git()?;
        let (file, now) = (&git.location.index_file, SystemTime::now());
        let metadata = match file.metadata() {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(Arc::default()),
            found => found.map_err(|cause| Error::io(file, &cause))?,
        };
        let read = || Ok(Index::new(git.backend.index(file)?, &metadata));
        let stamp = Stamp::of(&metadata);
        if !stamp.is_settled_at(now) {
            return read().map(Arc::new);
        }
        let key = memo::key((file, stamp, &git.location.prefix));
        let mut held = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        let index = match held.take() {
            Some((held_key, index)) if held_key == key => index,
            _ => Arc::new(self.store.latest("index", key, read)?),
        };
        *held = Some((key, Arc::clone(&index)));
        Ok(index)
    }
}
