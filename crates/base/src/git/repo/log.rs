//! Lists commits by running `git log`, mostly along first parents, which is a branch's own history.

use serde::{Deserialize, Serialize};

use crate::disk;
use crate::error::{Code, Error, Result};
use crate::git::{BlobId, CommitId, Repo, process};

/// A commit's id, time and subject.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    /// The commit's full id.
    #[serde(rename = "commit")]
    pub id: CommitId,
    /// The commit time, in seconds since 1970.
    pub time: i64,
    /// The first paragraph of the commit message, on one line.
    pub subject: String,
}

impl Repo {
    /// Lists `tip` and its first-parent ancestors, at most `depth` commits in all, oldest first.
    pub fn last_commits(&self, tip: &CommitId, depth: usize) -> Result<Vec<Commit>> {
        // Git reads the count as a signed 32-bit number.
        self.first_parents(&[format!("--max-count={}", depth.min(i32::MAX as usize)), tip.to_string()])
    }

    /// The first-parent commits of `A..B`, oldest first, or the one commit that a revision names.
    pub fn commits_in(&self, range: &str) -> Result<Vec<Commit>> {
        let Some((base, tip)) = range.split_once("..") else {
            return self.last_commits(&self.resolve(range)?, 1);
        };
        if tip.starts_with('.') {
            let problem = "three dots name two lines of history";
            return Err(Error::new(Code::InvalidArgument, range, problem, "Write it with two dots"));
        }
        let end = |revision: &str| self.resolve(if revision.is_empty() { "HEAD" } else { revision });
        self.first_parents(&[format!("^{}", end(base)?), end(tip)?.to_string()])
    }

    /// The message and the changed paths of each commit that `tip` has and `base` lacks.
    pub fn messages_since(&self, base: &CommitId, tip: &CommitId) -> Result<Vec<(String, Vec<String>)>> {
        let mut git = self.location()?.offline_git();
        git.args(["log", "--no-show-signature", "--encoding=UTF-8", "--name-only", "--no-renames", "-z"]);
        git.arg(format!("--relative={}", self.location()?.prefix));
        let output = process::run(git.args(["--format=%x01%B", &format!("{base}..{tip}"), "--"]), b"")?;
        let mut commits: Vec<(String, Vec<String>)> = Vec::new();
        for field in process::fields(&output).map(disk::decode) {
            match (field.strip_prefix('\u{1}'), commits.last_mut()) {
                (Some(message), _) => commits.push((message.into(), Vec::new())),
                (None, Some((_, paths))) => paths.push(field.trim_start_matches('\n').into()),
                (None, None) => {}
            }
        }
        Ok(commits)
    }

    fn first_parents(&self, revisions: &[String]) -> Result<Vec<Commit>> {
        let mut git = self.location()?.offline_git();
        git.args(["log", "--first-parent", "--reverse", "--no-show-signature", "--encoding=UTF-8", "-z"]);
        let output = process::run(git.arg("--format=%H %ct %s").args(revisions).arg("--"), b"")?;
        process::fields(&output)
            .map(|line| parse(line).ok_or_else(|| process::unexpected_output(line)))
            .collect()
    }
}

fn parse(line: &[u8]) -> Option<Commit> {
    let line = disk::decode(line);
    let mut parts = line.splitn(3, ' ');
    let id = CommitId(BlobId::from_hex(parts.next()?)?);
    Some(Commit { id, time: parts.next()?.parse().unwrap_or_default(), subject: parts.next()?.to_owned() })
}
