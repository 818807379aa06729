//! Running git on a copy of the index, to see what a command would stage.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Entry, Location, Repo, Tree, names, process};
use crate::error::{Error, Result};

/// No hook runs, and no shared index is written beside the real one.
const CONFINED: [&str; 3] = ["core.hooksPath=/dev/null", "core.splitIndex=false", "core.safecrlf=false"];

/// A copy of the index, and a folder for new objects. Both are gone when it is dropped.
pub struct DryRun<'a> {
    repo: &'a Repo,
    location: &'a Location,
    scratch: TempDir,
}

impl Repo {
    /// Starts from the index as it is.
    pub fn start_dry_run(&self) -> Result<DryRun<'_>> {
        let location = self.location()?;
        let prepare = || {
            let scratch = tempfile::tempdir()?;
            let (info, copy) = (scratch.path().join("info"), scratch.path().join("index"));
            std::fs::create_dir(&info)?;
            std::fs::write(info.join("alternates"), names::slashed(&location.common_dir.join("objects")))?;
            if let Ok(metadata) = location.index_file.metadata() {
                std::fs::copy(&location.index_file, &copy)?;
                // Git rereads the files that are no older than the index.
                std::fs::File::options().write(true).open(copy)?.set_modified(metadata.modified()?)?;
            }
            Ok(scratch)
        };
        let scratch = prepare().map_err(|cause| Error::io(&std::env::temp_dir(), &cause))?;
        Ok(DryRun { repo: self, location, scratch })
    }
}

impl DryRun<'_> {
    /// Runs a git command in `folder`. It must be one that writes only the index and objects.
    pub fn run(&self, folder: &Path, command: &[&str], arguments: &[String]) -> Result<Vec<u8>> {
        process::run(self.git().current_dir(folder).args(command).args(arguments), b"")
    }

    /// What the copy holds now.
    pub fn tree(&self) -> Result<Tree> {
        let file = self.index_file();
        let records = if file.exists() { self.repo.git()?.backend.index(&file)? } else { Vec::new() };
        Ok(Tree::new(
            records
                .into_iter()
                .filter(|record| !record.is_placeholder())
                .map(|record| record.entry)
                .collect(),
        ))
    }

    /// Stages the files in the copy or in the tree `head` that `pathspecs` match, and returns them.
    pub fn stage_known(&self, folder: &Path, head: &str, pathspecs: &[String]) -> Result<Vec<String>> {
        let listing = ["ls-files", "-z", "--full-name", "--error-unmatch", "--with-tree", head, "--"];
        let files = self.run(folder, &listing, pathspecs)?;
        let update = ["update-index", "--add", "--remove", "--ignore-skip-worktree-entries", "-z", "--stdin"];
        process::run(self.git().args(update), &files)?;
        Ok(process::fields(&files).filter_map(|file| self.location.inside(file)).collect())
    }

    /// Takes `removed` out of the copy and puts `added` in, whatever is on disk.
    pub fn replace(&self, removed: &[Entry], added: &[Entry]) -> Result<()> {
        self.update(&self.index_file(), removed, added)
    }

    /// Stores `tree`, and returns the id that git commands know it by.
    pub fn store(&self, tree: &Tree) -> Result<String> {
        let file = self.scratch.path().join("stored");
        process::run(self.git().env("GIT_INDEX_FILE", &file).args(["read-tree", "--empty"]), b"")?;
        self.update(&file, &[], tree.entries())?;
        let id =
            process::run(self.git().env("GIT_INDEX_FILE", &file).args(["write-tree", "--missing-ok"]), b"")?;
        Ok(names::to_text(id.trim_ascii_end()))
    }

    fn update(&self, file: &Path, removed: &[Entry], added: &[Entry]) -> Result<()> {
        let modes = removed
            .iter()
            .map(|entry| (0, entry))
            .chain(added.iter().map(|entry| (entry.mode.bits(), entry)));
        let lines = modes.flat_map(|(mode, entry)| {
            [format!("{mode:o} {}\t", entry.id).into_bytes(), self.location.outside(&entry.path), vec![0]]
                .concat()
        });
        let mut git = self.git();
        git.env("GIT_INDEX_FILE", file).args(["update-index", "-z", "--index-info"]);
        process::run(&mut git, &lines.collect::<Vec<_>>()).map(drop)
    }

    fn index_file(&self) -> PathBuf {
        self.scratch.path().join("index")
    }

    fn git(&self) -> Command {
        let mut git = self.location.offline_git();
        process::configure(&mut git, &CONFINED);
        git.env("GIT_INDEX_FILE", self.index_file()).env("GIT_OBJECT_DIRECTORY", self.scratch.path());
        git
    }
}
