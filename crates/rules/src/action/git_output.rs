//! Runs git commands that only read, for questions where a failure is an ordinary answer, such as whether a
//! branch has an upstream.

use std::process::{Command, Stdio};

use base::git::Location;

/// Runs `git` with no input, and returns what it prints. `None` if it fails or cannot be started.
pub fn bytes(git: &mut Command) -> Option<Vec<u8>> {
    let output = git.stdin(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
}

/// Like [`bytes`], as text without trailing whitespace.
pub fn text(git: &mut Command) -> Option<String> {
    Some(base::disk::decode(&bytes(git)?).trim_end().to_owned())
}

/// Like [`text`], for git with `arguments` in the repository at `location`.
pub fn read_git(location: &Location, arguments: &[&str]) -> Option<String> {
    text(location.git().args(arguments))
}
