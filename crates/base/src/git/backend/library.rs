//! The [`Backend`] that uses libgit2 and so starts no process. It fails wherever it might disagree with git.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use git2::{ErrorCode, IndexTime, Oid, Repository, RepositoryOpenFlags};

use super::{Backend, Blob};
use crate::error::{Code, Error, Result};
use crate::git::index::{Record, Stat};
use crate::git::settings::Config;
use crate::git::{BlobId, CommitId, Entry, Location, Mode, names};

type Answer<T> = std::result::Result<T, git2::Error>;

/// Reads a repository through libgit2.
pub struct Library {
    repository: Mutex<Repository>,
    location: Location,
}

impl Library {
    /// Opens the repository. Fails on reftable, SHA-256 and any other extension that libgit2 does not know.
    pub fn open(location: &Location) -> Result<Self> {
        // Like `git cat-file`, rely on zlib's checksum. Hashing a blob again takes longer than inflating it.
        git2::opts::strict_hash_verification(false);
        let flags = RepositoryOpenFlags::NO_SEARCH | RepositoryOpenFlags::NO_DOTGIT;
        let repository = Repository::open_ext(&location.git_dir, flags, [""; 0]);
        let repository = repository.map_err(|cause| failure(location, &cause))?;
        Ok(Self { repository: repository.into(), location: location.clone() })
    }

    fn with<T>(&self, question: impl FnOnce(&Repository) -> Answer<T>) -> Result<T> {
        let repository = self.repository.lock().unwrap_or_else(PoisonError::into_inner);
        question(&repository).map_err(|cause| failure(&self.location, &cause))
    }

    /// Like `with`, but fails if `git replace` is in use, because libgit2 ignores replacements.
    fn with_history<T>(&self, question: impl FnOnce(&Repository) -> Answer<T>) -> Result<T> {
        self.with(|repository| match repository.references_glob("refs/replace/*")?.next() {
            Some(_) => Err(git2::Error::from_str("objects are replaced")),
            None => question(repository),
        })
    }
}

impl Backend for Library {
    fn config(&self) -> Result<Config> {
        self.with(|repository| {
            let mut config = Config::new();
            repository.config()?.entries(None)?.for_each(|entry| {
                let value = entry.has_value().then(|| entry.value_bytes().to_vec());
                config.insert(names::to_text(entry.name_bytes()), value);
            })?;
            if config.keys().any(|key| key.starts_with("includeif.hasconfig:")) {
                return Err(git2::Error::from_str("an include depends on other settings"));
            }
            Ok(config)
        })
    }

    /// Fails on a split or sparse index.
    fn index(&self, file: &Path) -> Result<Vec<Record>> {
        let index = git2::Index::open(file).map_err(|cause| failure(&self.location, &cause))?;
        let time = |time: IndexTime| (time.seconds().cast_unsigned(), time.nanoseconds());
        let records = index.iter().filter_map(|found| {
            let (path, mode) = (self.location.inside(&found.path)?, Mode::from_bits(found.mode)?);
            let (modified, changed) = (time(found.mtime), time(found.ctime));
            Some(Record {
                entry: Entry { path, id: blob_id(found.id), mode },
                flags: u32::from(found.flags) | u32::from(found.flags_extended) << 16,
                stat: Stat { modified, changed, inode: found.ino, size: found.file_size },
            })
        });
        Ok(records.collect())
    }

    fn files(&self, commit: &CommitId) -> Result<Vec<Entry>> {
        let prefix = names::to_bytes(&self.location.prefix);
        self.with_history(|repository| {
            let mut files = Vec::new();
            let mut folders = vec![(Vec::new(), repository.find_commit(oid(&commit.0)?)?.tree_id())];
            while let Some((folder, id)) = folders.pop() {
                for child in &repository.find_tree(id)? {
                    let mut path = [&folder, child.name_bytes()].concat();
                    if let Some(mode) = Mode::from_bits(child.filemode().cast_unsigned()) {
                        let id = blob_id(child.id());
                        files.extend(self.location.inside(&path).map(|path| Entry { path, id, mode }));
                        continue;
                    }
                    path.push(b'/');
                    if path.starts_with(&prefix) || prefix.starts_with(&path) {
                        folders.push((path, child.id()));
                    }
                }
            }
            Ok(files)
        })
    }

    fn resolve(&self, revision: &str) -> Result<Option<CommitId>> {
        let found = if revision == "HEAD" {
            self.with(|repository| match repository.head() {
                Err(cause) if cause.code() == ErrorCode::UnbornBranch => Ok(None),
                head => Ok(head?.target()),
            })
        } else {
            self.with_history(|repository| {
                Ok(Some(repository.revparse_single(revision)?.peel_to_commit()?.id()))
            })
        };
        Ok(found?.map(|id| CommitId(blob_id(id))))
    }

    fn merge_base(&self, one: &CommitId, other: &CommitId) -> Result<Option<CommitId>> {
        self.with_history(|repository| match *repository.merge_bases(oid(&one.0)?, oid(&other.0)?)? {
            [base] => Ok(Some(CommitId(blob_id(base)))),
            _ => Err(git2::Error::from_str("git may pick another of several merge bases")),
        })
    }

    fn blob(&self, id: &BlobId, limit: u64) -> Result<Blob> {
        self.with(|repository| {
            let (objects, id) = (repository.odb()?, oid(id)?);
            match objects.read_header(id) {
                Err(cause) if cause.code() == ErrorCode::NotFound => Ok(Blob::Missing),
                Ok((size, _)) if size as u64 > limit => Ok(Blob::TooLarge),
                _ => Ok(Blob::Found(objects.read(id)?.data().to_vec())),
            }
        })
    }
}

fn oid(id: &BlobId) -> Answer<Oid> {
    Oid::from_bytes(id.as_bytes())
}

fn blob_id(id: Oid) -> BlobId {
    BlobId::from_bytes(id.as_bytes()).expect("libgit2 gives whole ids")
}

fn failure(location: &Location, cause: &git2::Error) -> Error {
    Error::new(Code::Git, location.top.display(), cause.message(), "Check that `git status` works there")
}
