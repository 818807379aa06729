//! Reads a folder of hidden tests from outside the repository into an [`Overlay`], and adds its files to the
//! tree of each commit.

use std::path::Path;

use base::error::{Code, Error, Result};
use base::git::{BlobId, Entry, Mode, Repo, Tree};

use crate::checkout::{DEFAULT_LINKS, Patches};
use crate::evidence::Key;

/// The size limit of an overlay. It is held in memory, so that an edit cannot change it halfway through a
/// replay.
const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 100_000;

/// A folder whose layout mirrors the project's.
pub struct Overlay {
    pub files: Patches,
    entries: Tree,
}

impl Overlay {
    /// Reads the files in `folder`. It fails if that is no folder, or is too large.
    pub fn read(folder: &Path) -> Result<Self> {
        let refuse = |code, problem: &str| {
            Error::new(code, folder.display(), problem, "Name a folder that holds just the hidden tests")
        };
        if !folder.is_dir() {
            return Err(refuse(Code::InvalidArgument, "it is not a folder"));
        }
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false).follow_links(true).filter_entry(|found| {
            [".git", "__pycache__"].iter().chain(&DEFAULT_LINKS).all(|&name| found.file_name() != name)
        });
        let (mut files, mut entries, mut bytes) = (Patches::new(), Vec::new(), 0);
        for found in walk.build() {
            let file = found.map_err(|cause| Error::io(folder, &std::io::Error::other(cause)))?.into_path();
            let io = |cause| Error::io(&file, &cause);
            let metadata = file.metadata().map_err(io)?;
            if !metadata.is_file() {
                continue;
            }
            bytes += metadata.len();
            if bytes > MAX_BYTES || files.len() == MAX_FILES {
                let problem = format!("it holds more than {} MiB or {MAX_FILES} files", MAX_BYTES >> 20);
                return Err(refuse(Code::LimitExceeded, &problem));
            }
            let parts = file.strip_prefix(folder).unwrap_or(&file).iter().map(|part| part.to_string_lossy());
            let (path, content) = (parts.collect::<Vec<_>>().join("/"), std::fs::read(&file).map_err(io)?);
            entries.push(Entry { path: path.clone(), id: BlobId::of(&content), mode: mode(&metadata) });
            files.insert(path, content);
        }
        Ok(Self { files, entries: Tree::new(entries) })
    }

    /// A hash of all of the overlay's content.
    pub fn key(&self) -> Key {
        Key::of(&self.entries)
    }

    /// `tree` with the overlay's files, which `repo` can read from now on.
    pub fn over(&self, tree: &Tree, repo: &Repo) -> Tree {
        for entry in self.entries.entries() {
            repo.supply(entry.id, &self.files[&entry.path]);
        }
        Tree::new([self.entries.entries(), tree.entries()].concat())
    }
}

#[cfg(unix)]
fn mode(metadata: &std::fs::Metadata) -> Mode {
    if std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 == 0 { Mode::File } else { Mode::Executable }
}

#[cfg(not(unix))]
fn mode(_: &std::fs::Metadata) -> Mode {
    Mode::File
}
