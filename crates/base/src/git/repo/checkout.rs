//! Writes a version of the project into a folder outside the repository, to make a checkout. Start at
//! [`Repo::write_out`].

use std::path::Path;
use std::process::Command;

use rayon::prelude::*;

use crate::disk::{self, Cache};
use crate::error::{Code, Error, Result};
use crate::git::backend::Blob;
use crate::git::id::Format;
use crate::git::{CommitId, Entry, Location, Mode, Repo, names, native_path, process};
use crate::path::{self, Root};

/// With these, git writes only the index that it is given, and runs no hook of the user's.
const ISOLATED: [&str; 3] =
    ["core.splitIndex=false", "core.sparseCheckout=false", "core.hooksPath=/dev/null"];
/// Larger files are left to git, which streams them.
const COPIED_BYTES: u64 = 64 << 20;

impl Repo {
    /// Makes `top` a separate repository at `head` that reads this repository's objects through git's
    /// alternates. It is for tests and builds that run git in their folder.
    pub fn share_history(&self, top: &Path, head: Option<&CommitId>) -> Result<()> {
        let (location, git_dir) = (self.location()?, top.join(".git"));
        let git = || {
            let mut git = location.offline_git();
            process::configure(&mut git, &ISOLATED)
                .current_dir(top)
                .env("GIT_DIR", &git_dir)
                .env("GIT_WORK_TREE", top);
            git
        };
        let format = if self.settings.format == Format::Sha256 {
            "--object-format=sha256"
        } else {
            "--object-format=sha1"
        };
        process::run(git().args(["init", "--quiet", "--template=", format]), b"")?;
        let alternates = git_dir.join("objects/info/alternates");
        std::fs::write(&alternates, names::slashed(&location.common_dir.join("objects")))
            .map_err(|cause| Error::io(&alternates, &cause))?;
        // Most repositories are not shallow, and have no such file.
        let _ = std::fs::copy(location.common_dir.join("shallow"), git_dir.join("shallow"));
        if let Some(head) = head.map(ToString::to_string) {
            process::run(git().args(["update-ref", "--no-deref", "HEAD", &head]), b"")?;
            process::run(git().args(["read-tree", &head]), b"")?;
        }
        Ok(())
    }

    /// Writes `entries` beneath `top` as `git checkout` would. `top` corresponds to the top of the work tree.
    pub fn write_out(&self, entries: &[&Entry], top: &Path) -> Result<()> {
        let location = self.location()?;
        let folder = top.join(native_path(&location.prefix));
        let mut parents: Vec<_> = entries.iter().map(|entry| path::parent(&entry.path)).collect();
        parents.sort_unstable();
        parents.dedup();
        for parent in parents {
            let parent = folder.join(native_path(parent));
            std::fs::create_dir_all(&parent).map_err(|cause| Error::io(&parent, &cause))?;
        }
        let unwritten = entries
            .par_iter()
            .filter_map(|&entry| self.copy(entry, &folder).map(|done| (!done).then_some(entry)).transpose());
        Self::write_from_objects(&unwritten.collect::<Result<Vec<_>>>()?, location, top)
    }

    /// Copies `entry` from the working tree, the only source of content that was never added to git. Returns
    /// false if the working tree does not have that content.
    fn copy(&self, entry: &Entry, folder: &Path) -> Result<bool> {
        let target = folder.join(native_path(&entry.path));
        if entry.mode == Mode::Submodule {
            return self.write_submodule(entry, &target).map(|()| true);
        }
        let Ok(Blob::Found(content)) = self.read_from_disk(entry, COPIED_BYTES) else { return Ok(false) };
        let written = match entry.mode {
            Mode::Symlink if self.settings.has_symlinks => {
                disk::symlink(&names::path_from_bytes(content), &target)
            }
            mode => disk::write_new(&target, &content, mode == Mode::Executable),
        };
        written.map(|()| true).map_err(|cause| Error::io(&target, &cause))
    }

    /// Has git write `entries` through a temporary index, so that the user's filters and line endings apply.
    fn write_from_objects(entries: &[&Entry], location: &Location, top: &Path) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let holder = tempfile::tempdir_in(top).map_err(|cause| Error::io(top, &cause))?;
        let git = || -> Command {
            let mut git = location.offline_git();
            process::configure(&mut git, &ISOLATED).env("GIT_INDEX_FILE", holder.path().join("index"));
            git
        };
        let line = |entry: &&Entry| location.index_info(entry.mode.bits(), entry);
        process::run(
            git().args(["update-index", "-z", "--index-info"]),
            &entries.iter().flat_map(line).collect::<Vec<_>>(),
        )?;
        let written = process::run(
            git().args(["checkout-index", "--all", "--force", "--prefix"]).arg(top.join("")),
            b"",
        );
        written.map(drop).map_err(|error| {
            let remedy =
                "Try again if files were being edited; a partial clone needs these versions fetched first";
            Error::new(Code::ContentMissing, &entries[0].path, error.problem, remedy)
        })
    }

    /// Writes the submodule's recorded commit, or its working tree if the entry's id represents uncommitted
    /// changes.
    fn write_submodule(&self, entry: &Entry, target: &Path) -> Result<()> {
        std::fs::create_dir_all(target).map_err(|cause| Error::io(target, &cause))?;
        let folder = self.root.join(native_path(&entry.path));
        if !folder.join(".git").exists() {
            return Ok(());
        }
        let nested = Self::open(&Root::at(&folder)?, &Cache::default())?;
        let working = nested.working_tree()?;
        let tree = match nested.resolve(&entry.id.to_string()) {
            Ok(commit) => nested.commit_tree(&commit)?,
            Err(_) if self.working_tree()?.get(&entry.path) == Some(entry) => working,
            Err(unknown) => return Err(unknown),
        };
        nested.write_out(&tree.entries().iter().collect::<Vec<_>>(), target)
    }

    /// The ignored files and folders of the working tree. Folders end with `/`.
    pub fn ignored(&self) -> Result<Vec<String>> {
        let location = self.location()?;
        let listed = process::run(
            location.offline_git().args([
                "ls-files",
                "-z",
                "--others",
                "--ignored",
                "--exclude-standard",
                "--directory",
            ]),
            b"",
        )?;
        Ok(process::fields(&listed).filter_map(|path| location.inside(path)).collect())
    }
}
