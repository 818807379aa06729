//! Lists the working tree without learning what is in its files. Start at [`Repo::working_paths`].

use std::time::SystemTime;

use rayon::prelude::*;

use super::{if_present, walk};
use crate::error::Result;
use crate::git::index::Record;
use crate::git::{BlobId, Entry, Mode, Repo, Tree};

impl Repo {
    /// The paths of [`Self::working_tree`], in less than half the time: most files are not even looked at.
    ///
    /// What is on disk has the id [`BlobId::UNKNOWN`], and reading it gives whatever is there by then. So nothing
    /// may be cached or compared by these ids. Executable files have [`Mode::File`].
    pub fn working_paths(&self) -> Result<Tree> {
        let _timer = crate::log::timed(|| "listed the working tree".into());
        let (index, listings) = self.index_and_listings()?;
        let found = walk::walk(self, &index, listings, SystemTime::now())?;
        let tracked = index.0.par_iter().map(|record @ Record { entry, .. }| match entry.mode {
            _ if found.cut_off.contains(&*entry.path) => Ok(left_out(record)),
            Mode::File | Mode::Executable if !found.unsure.contains(&*entry.path) => {
                Ok(Some(unknown(&entry.path, Mode::File)))
            }
            _ => self.look_at(&entry.path, Some(record)),
        });
        let untracked = found.untracked.par_iter().map(|path| self.look_at(path, None));
        Ok(Tree::new(tracked.chain(untracked).filter_map(Result::transpose).collect::<Result<_>>()?))
    }

    fn look_at(&self, path: &str, record: Option<&Record>) -> Result<Option<Entry>> {
        let place = self.on_disk(path);
        let Some(metadata) = if_present(place.symlink_metadata(), &place)? else {
            return Ok(record.and_then(left_out));
        };
        let mode = match record.map(|record| record.entry.mode) {
            None | Some(Mode::Submodule) if metadata.is_dir() => Mode::Submodule,
            Some(Mode::Symlink) if metadata.is_file() && !self.settings.has_symlinks => Mode::Symlink,
            _ if metadata.is_symlink() => Mode::Symlink,
            _ if metadata.is_file() => Mode::File,
            _ => return Ok(None),
        };
        Ok(Some(unknown(path, mode)))
    }
}

fn unknown(path: &str, mode: Mode) -> Entry {
    Entry { path: path.to_owned(), id: BlobId::UNKNOWN, mode }
}

/// The staged entry of a file that is not on disk, if that is because of a sparse checkout.
fn left_out(record: &Record) -> Option<Entry> {
    record.skips_worktree().then(|| record.entry.clone())
}
