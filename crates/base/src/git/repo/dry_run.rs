//! Runs git on a copy of the index, to see what a command would stage without changing the repository. Start
//! at [`Repo::start_dry_run`].

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::git::{Entry, Location, Repo, Tree, names, process};

/// With these settings no hook runs, and no shared index is written beside the real index.
const CONFINED: [&str; 3] = ["core.hooksPath=/dev/null", "core.splitIndex=false", "core.safecrlf=false"];

/// A copy of the index, and a folder for new objects. Both are deleted on drop.
pub struct DryRun<'a> {
    repo: &'a Repo,
    location: &'a Location,
    scratch: TempDir,
}

impl Repo {
    /// Starts a dry run from a copy of the current index.
    pub fn start_dry_run(&self) -> Result<DryRun<'_>> {
        let location = self.location()?;
        let scratch = location.temporary_objects()?;
        if let Ok(metadata) = location.index_file.metadata() {
            let copy = scratch.path().join("index");
            let write_copy = || {
                std::fs::copy(&location.index_file, &copy)?;
                // Keep the index's time, because git rereads the files that are no older than the index.
                std::fs::File::options().write(true).open(&copy)?.set_modified(metadata.modified()?)
            };
            write_copy().map_err(|cause| Error::io(&std::env::temp_dir(), &cause))?;
        }
        Ok(DryRun { repo: self, location, scratch })
    }
}

impl DryRun<'_> {
    /// Runs a git command in `folder` and returns its output. The command must write only the index and
    /// objects.
    pub fn run(&self, folder: &Path, command: &[&str], arguments: &[String]) -> Result<Vec<u8>> {
        process::run(self.git().current_dir(folder).args(command).args(arguments), b"")
    }

    /// The files that are now staged in the copy of the index.
    pub fn tree(&self) -> Result<Tree> {
        let file = self.index_file();
        let records = if file.exists() { self.repo.git()?.backend.index(&file)? } else { Vec::new() };
        Ok(Tree::new(
            records
                .into_iter()
                .filter(|record| !record.is_intent_to_add())
                .map(|record| record.entry)
                .collect(),
        ))
    }

    /// Stages the files that match `pathspecs` and are in the copied index or the tree `head`. Returns their
    /// paths.
    pub fn stage_known(&self, folder: &Path, head: &str, pathspecs: &[String]) -> Result<Vec<String>> {
        let listing = ["ls-files", "-z", "--full-name", "--error-unmatch", "--with-tree", head, "--"];
        let files = self.run(folder, &listing, pathspecs)?;
        let update = ["update-index", "--add", "--remove", "--ignore-skip-worktree-entries", "-z", "--stdin"];
        process::run(self.git().args(update), &files)?;
        Ok(process::fields(&files).filter_map(|file| self.location.inside(file)).collect())
    }

    /// Removes `removed` from the copied index and adds `added`, regardless of what is on disk.
    pub fn replace(&self, removed: &[Entry], added: &[Entry]) -> Result<()> {
        self.update(&self.index_file(), removed, added)
    }

    /// Writes `tree` as a temporary git object, and returns its id for use in this dry run's commands.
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
        let lines = modes.flat_map(|(mode, entry)| self.location.index_info(mode, entry));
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
