//! Fetches single commits of another repository, given its URL, into a local clone. Start at [`Remote`].
//!
//! Nothing is ever checked out, so no hook, filter, submodule or symlink of that repository takes effect.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::id::Format;
use super::{BlobId, CommitId, Location, process};
use crate::disk;
use crate::error::{Code, Error, Result};

/// Leaves out `ext::` and the other helpers, which run a command that the URL names.
const PROTOCOLS: &str = "file:git:http:https:ssh";

/// A shallow clone with no files on disk.
pub struct Remote {
    url: String,
    location: Location,
}

impl Remote {
    /// Whether git takes `text` for a URL: `scheme://…`, `helper::…` or `[user@]host:path`.
    pub fn is_url(text: &str) -> bool {
        text.split_once(':').is_some_and(|(start, _)| start.len() > 1 && !start.contains(['/', '\\']))
    }

    /// Prepares the folder for the clone of `url` inside the folder `clones`. Nothing is fetched yet.
    pub fn new(url: &str, clones: &Path) -> Result<Self> {
        if url.starts_with('-') {
            return Err(Error::new(Code::InvalidArgument, url, "it is no git URL", "Check the spelling"));
        }
        let top = clones.join(BlobId::of(url.as_bytes()).to_string());
        let top = std::fs::create_dir_all(&top)
            .and_then(|()| dunce::canonicalize(&top))
            .map_err(|cause| Error::io(&top, &cause))?;
        let git_dir = top.join(".git");
        let (common_dir, index_file) = (git_dir.clone(), git_dir.join("index"));
        Ok(Self {
            url: url.into(),
            location: Location { top, prefix: String::new(), git_dir, common_dir, index_file },
        })
    }

    /// The top of the clone.
    pub fn folder(&self) -> &Path {
        &self.location.top
    }

    /// Fetches the commit that a branch, a tag or a full id names, unless the clone already has it.
    pub fn fetch(&self, revision: &str) -> Result<CommitId> {
        let (commit, source) = match BlobId::from_hex(revision) {
            Some(id) => (CommitId(id), revision.to_owned()),
            None => self.look_up(revision)?,
        };
        let lock: PathBuf = self.folder().with_extension("lock");
        let _held = File::create(&lock)
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|cause| Error::io(&lock, &cause))?;
        if !self.location.git_dir.join("HEAD").exists() {
            let format = (commit.0.format() == Format::Sha256).then_some("--object-format=sha256");
            self.run(self.git().args(["init", "--quiet", "--template="]).args(format))?;
        }
        // The ref is written last, so an interrupted fetch leaves none.
        let kept = format!("refs/fetched/{commit}");
        if self.commit_at(&kept)?.is_none() {
            self.remove_stale_lock();
            let options = ["--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules"];
            self.run(self.git().arg("fetch").args(options).args([
                "--",
                &self.url,
                &format!("+{source}:{kept}"),
            ]))?;
        }
        match self.commit_at(&kept)? {
            Some(fetched) if fetched == commit => Ok(commit),
            _ => {
                self.run(self.git().args(["update-ref", "-d", &kept]))?;
                let problem = "it names no commit, or moved while it was being fetched";
                Err(Error::new(Code::UnknownRevision, revision, problem, "Try again, or name a branch"))
            }
        }
    }

    /// The commit and the full name of a ref, by git's order of precedence.
    fn look_up(&self, name: &str) -> Result<(CommitId, String)> {
        let listing =
            self.run(self.git().args(["ls-remote", "--", &self.url, name, &format!("{name}^{{}}")]))?;
        let id_of = |wanted: &str| {
            let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
            refs.find(|(_, full)| *full == wanted).and_then(|(id, _)| BlobId::from_hex(id))
        };
        let found = ["", "refs/", "refs/tags/", "refs/heads/"].iter().find_map(|prefix| {
            let full = format!("{prefix}{name}");
            Some((CommitId(id_of(&format!("{full}^{{}}")).or_else(|| id_of(&full))?), full))
        });
        found.ok_or_else(|| {
            let problem = "the repository at that URL has no such branch or tag";
            Error::new(Code::UnknownRevision, name, problem, "Name a branch, a tag or a commit's whole id")
        })
    }

    fn commit_at(&self, name: &str) -> Result<Option<CommitId>> {
        let id = process::ask(self.git().args([
            "rev-parse",
            "--quiet",
            "--verify",
            &format!("{name}^{{commit}}"),
        ]))?;
        Ok(id.and_then(BlobId::from_hex).map(CommitId))
    }

    /// The caller holds our own lock, so git's lock file can only be left over from a fetch that was killed.
    fn remove_stale_lock(&self) {
        let _ = std::fs::remove_file(self.location.git_dir.join("shallow.lock"));
    }

    fn git(&self) -> Command {
        let mut git = self.location.git();
        git.env("GIT_ALLOW_PROTOCOL", PROTOCOLS);
        // The user's own hooks are not meant for this clone. No such folder exists.
        process::configure(&mut git, &["core.hooksPath=.git/no-hooks"]);
        git
    }

    fn run(&self, git: &mut Command) -> Result<String> {
        let output = process::run(git, b"").map_err(|error| {
            let problem = error.problem.split_whitespace().collect::<Vec<_>>().join(" ");
            Error::new(
                Code::Git,
                &self.url,
                problem,
                "Check that `git ls-remote` works on it without a prompt",
            )
        })?;
        Ok(disk::decode(&output).into_owned())
    }
}
