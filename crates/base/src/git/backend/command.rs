//! The [`Backend`] that runs the git command and parses its output. It is slower than libgit2, but can read
//! every repository.

use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use super::batch::Batch;
use super::{Backend, Blob};
use crate::error::Result;
use crate::git::index::{Record, Stat};
use crate::git::process::{self, cut, fields, unexpected_output};
use crate::git::settings::Config;
use crate::git::{BlobId, CommitId, Entry, Location, Mode, names};

/// Under each path, `ls-files --debug` prints this many lines.
const DEBUG_LINES: usize = 5;

/// Reads a repository by running git.
pub struct GitCommand {
    location: Location,
    batch: Mutex<Option<Batch>>,
}

impl GitCommand {
    /// Creates the backend without starting a process.
    pub fn new(location: &Location) -> Self {
        Self { location: location.clone(), batch: Mutex::default() }
    }

    /// Runs git and returns its output, letting a partial clone fetch missing objects into a temporary
    /// folder.
    fn run_fetching(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let scratch = self.location.temporary_objects()?;
        process::run(self.location.git().env("GIT_OBJECT_DIRECTORY", scratch.path()).args(arguments), b"")
    }

    /// Parses `MODE TYPE ID` or `MODE ID STAGE`, a tab and a path. Returns `None` for a path outside the
    /// root.
    fn entry(&self, line: &[u8]) -> Result<Option<Entry>> {
        let (mode, id, path) = mode_id_and_path(line).ok_or_else(|| unexpected_output(line))?;
        Ok(self.location.inside(path).map(|path| Entry { path, id, mode }))
    }
}

impl Backend for GitCommand {
    fn config(&self) -> Result<Config> {
        let mut git = self.location.git();
        let output = process::run(git.args(["config", "--list", "-z"]), b"")?;
        let settings = fields(&output).map(|setting| match cut(setting, b'\n') {
            Some((key, value)) => (names::to_text(key), Some(value.to_vec())),
            None => (names::to_text(setting), None),
        });
        Ok(settings.collect())
    }

    fn index(&self, file: &Path) -> Result<Vec<Record>> {
        let mut git = self.location.offline_git();
        // The answer is cached by the file's stamp, so it must not depend on the working tree.
        process::configure(&mut git, &["sparse.expectFilesOutsideOfPatterns=true"]);
        git.env("GIT_INDEX_FILE", file).args(["ls-files", "-z", "--stage", "--debug"]);
        let output = process::run(&mut git, b"")?;
        let (mut rest, mut records) = (&output[..], Vec::new());
        while !rest.is_empty() {
            let (line, stat, flags) = take_record(&mut rest).ok_or_else(|| unexpected_output(rest))?;
            records.extend(self.entry(line)?.map(|entry| Record { entry, flags, stat }));
        }
        Ok(records)
    }

    fn files(&self, commit: &CommitId) -> Result<Vec<Entry>> {
        let arguments = ["ls-tree", "-r", "-z", &commit.to_string()];
        let output = process::run(self.location.offline_git().args(arguments), b"")
            .or_else(|_| self.run_fetching(&arguments))?;
        fields(&output).filter_map(|line| self.entry(line).transpose()).collect()
    }

    fn resolve(&self, revision: &str) -> Result<Option<CommitId>> {
        let parse = |revision: &str| {
            commit(self.location.offline_git().args(["rev-parse", "--quiet", "--verify", revision]))
        };
        match parse(revision)? {
            // `^{commit}` is added in a second step, because `:/words` would treat it as part of the search.
            Some(object) if revision != "HEAD" => parse(&format!("{object}^{{commit}}")),
            found => Ok(found),
        }
    }

    fn merge_base(&self, one: &CommitId, other: &CommitId) -> Result<Option<CommitId>> {
        commit(self.location.offline_git().args(["merge-base", &one.to_string(), &other.to_string()]))
    }

    fn blob(&self, id: &BlobId, limit: u64) -> Result<Blob> {
        let mut idle = self.batch.lock().unwrap_or_else(PoisonError::into_inner);
        let mut batch = idle.take().map_or_else(|| Batch::start(&self.location), Ok)?;
        // Some versions of git exit when a partial clone lacks the object.
        let blob = batch.read(id, limit);
        *idle = batch.is_ready().then_some(batch);
        Ok(blob.unwrap_or(Blob::Missing))
    }
}

fn commit(git: &mut Command) -> Result<Option<CommitId>> {
    Ok(process::ask(git)?.and_then(BlobId::from_hex).map(CommitId))
}

fn mode_id_and_path(line: &[u8]) -> Option<(Mode, BlobId, &[u8])> {
    let (head, path) = cut(line, b'\t')?;
    let mut words = str::from_utf8(head).ok()?.split(' ');
    let mode = Mode::from_bits(u32::from_str_radix(words.next()?, 8).ok()?)?;
    Some((mode, words.find_map(BlobId::from_hex)?, path))
}

/// Takes one path's line, metadata and flags off the output of `ls-files --debug`.
fn take_record<'a>(output: &mut &'a [u8]) -> Option<(&'a [u8], Stat, u32)> {
    let (line, rest) = cut(output, 0)?;
    let (details, rest) = rest.split_at(memchr::memchr_iter(b'\n', rest).nth(DEBUG_LINES - 1)? + 1);
    let mut words = str::from_utf8(details).ok()?.split_ascii_whitespace();
    let mut after = |label| words.find(|word| *word == label).and_then(|_| words.next());
    let time = |text: &str| {
        let (seconds, nanoseconds) = text.split_once(':')?;
        Some((seconds.parse().ok()?, nanoseconds.parse().ok()?))
    };
    let stat = Stat {
        changed: time(after("ctime:")?)?,
        modified: time(after("mtime:")?)?,
        inode: after("ino:")?.parse().ok()?,
        size: after("size:")?.parse().ok()?,
    };
    let flags = u32::from_str_radix(after("flags:")?, 16).ok()?;
    *output = rest;
    Some((line, stat, flags))
}
