//! Reads the content of a tree's [`Entry`], from the working tree or from git's objects. Start at
//! [`Repo::read_at_most`].

use std::fs::File;
use std::io::Read;
use std::sync::PoisonError;

use crate::disk::Stamp;
use crate::error::{Code, Error, Result};
use crate::git::backend::Blob;
use crate::git::witness::Witness;
use crate::git::{BlobId, Entry, Mode, Repo, names, native_path};

/// GitHub refuses larger files.
const DEFAULT_LIMIT: u64 = 100 << 20;

impl Repo {
    /// Registers `content` in memory, so that entries with this `id` can be read even though neither git nor
    /// the working tree has it.
    pub fn supply(&self, id: BlobId, content: &[u8]) {
        self.supplied
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(id)
            .or_insert_with(|| content.to_vec());
    }

    /// Calls [`Self::read_at_most`] with a limit of 100 MiB.
    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>> {
        self.read_at_most(entry, DEFAULT_LIMIT)
    }

    /// Reads the content of an entry of any tree: from the disk if it is there, or else from git's objects.
    ///
    /// Unless the id is [`BlobId::UNKNOWN`], the result is never what a later edit put at that path, so it can be
    /// cached under the id. A symlink gives its target, and a submodule gives no bytes. Content over `limit` bytes
    /// is an error and is not read.
    pub fn read_at_most(&self, entry: &Entry, limit: u64) -> Result<Vec<u8>> {
        if entry.mode == Mode::Submodule {
            return Ok(Vec::new());
        }
        let fail = |code, problem: &str, remedy| Err(Error::new(code, &entry.path, problem, remedy));
        let on_disk = match self.read_from_disk(entry, limit) {
            Ok(Blob::Found(content)) => return Ok(content),
            other => other,
        };
        let supplied = self.supplied.read().unwrap_or_else(PoisonError::into_inner).get(&entry.id).cloned();
        let stored = match (supplied, &self.git) {
            (Some(content), _) if content.len() as u64 > limit => Blob::TooLarge,
            (Some(content), _) => Blob::Found(content),
            (None, Some(git)) => git.backend.blob(&entry.id, limit)?,
            (None, None) => Blob::Missing,
        };
        match (stored, on_disk) {
            (Blob::Found(content), _) => Ok(content),
            (Blob::TooLarge, _) | (_, Ok(Blob::TooLarge)) => fail(
                Code::LimitExceeded,
                &format!("it is larger than {limit} bytes"),
                "Split the file, or ignore it",
            ),
            (_, Err(cause)) if cause.kind() == std::io::ErrorKind::PermissionDenied => {
                Err(Error::io(&self.root.join(&entry.path), &cause))
            }
            _ if self.settings.is_partial => {
                let problem = "this version is neither on disk nor in this partial clone";
                fail(Code::ContentMissing, problem, "Check the file out, or clone without `--filter`")
            }
            _ => fail(Code::FileChanging, "it changed while it was being read", "Try again"),
        }
    }

    /// Reads `entry` from the working tree. Returns `Blob::Missing` if the file there has other content.
    pub(super) fn read_from_disk(&self, entry: &Entry, limit: u64) -> std::io::Result<Blob> {
        let path = self.root.join(native_path(&entry.path));
        let is_witnessed = |witness: Witness| {
            self.witnesses.read().unwrap_or_else(PoisonError::into_inner).contains(&witness.of(entry))
        };
        let metadata = path.symlink_metadata()?;
        let mut content = Vec::new();
        if metadata.is_symlink() {
            content = names::slashed(&path.read_link()?);
        } else if !metadata.is_file() {
            return Ok(Blob::Missing);
        } else if metadata.len() > limit {
            return Ok(Blob::TooLarge);
        } else {
            let file = File::open(&path)?;
            content.reserve(metadata.len().try_into().unwrap_or(0));
            (&file).take(metadata.len()).read_to_end(&mut content)?;
            let stamp = Stamp::of(&metadata);
            if is_witnessed(Witness::Stamp(stamp)) && Stamp::of(&file.metadata()?) == stamp {
                return Ok(Blob::Found(content));
            }
        }
        let is_wanted = entry.id == BlobId::UNKNOWN || {
            let id = entry.id.format().hash(&content);
            id == entry.id || is_witnessed(Witness::Unfiltered(id))
        };
        Ok(if is_wanted { Blob::Found(content) } else { Blob::Missing })
    }
}
