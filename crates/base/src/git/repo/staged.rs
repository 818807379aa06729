//! Reads what is staged, from git's index. Start at [`Repo::index_tree`].

use std::time::SystemTime;

use crate::disk::Stamp;
use crate::error::{Error, Result};
use crate::git::index::Index;
use crate::git::{Repo, Tree, memo};

impl Repo {
    /// The files that a commit would hold now. A conflicted path has our side's content, and a path added
    /// with `--intent-to-add` is left out.
    pub fn index_tree(&self) -> Result<Tree> {
        Ok(self.index()?.tree())
    }

    /// Reads the index, from the cache if its file is unchanged. A missing file gives an empty index.
    pub(super) fn index(&self) -> Result<Index> {
        let git = self.git()?;
        let (file, now) = (&git.location.index_file, SystemTime::now());
        let metadata = match file.metadata() {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(Index::default()),
            found => found.map_err(|cause| Error::io(file, &cause))?,
        };
        let read = || Ok(Index::new(git.backend.index(file)?, &metadata));
        let stamp = Stamp::of(&metadata);
        if stamp.is_settled_at(now) {
            self.store.latest("index", memo::key((file, stamp, &git.location.prefix)), read)
        } else {
            read()
        }
    }
}
