//! Reads many blobs through one long-lived `git cat-file --batch` process.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use super::Blob;
use crate::error::Result;
use crate::git::{BlobId, Location, process};

/// A running `git cat-file` process, which is killed on drop.
pub struct Batch {
    child: Child,
    output: BufReader<ChildStdout>,
    is_ready: bool,
}

impl Batch {
    /// Starts the process in the repository at `location`.
    pub fn start(location: &Location) -> Result<Self> {
        let mut git = location.offline_git();
        git.args(["cat-file", "--batch=%(objectsize)"]);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = git.spawn().map_err(process::cannot_start)?;
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Ok(Self { child, output, is_ready: true })
    }

    /// Whether the last response was read to its end, so that another request can follow.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// Reads a blob of at most `limit` bytes. Returns `None` if the process has exited.
    pub fn read(&mut self, id: &BlobId, limit: u64) -> Option<Blob> {
        self.is_ready = false;
        self.child.stdin.as_mut()?.write_all(format!("{id}\n").as_bytes()).ok()?;
        let mut header = String::new();
        self.output.read_line(&mut header).ok()?;
        if header.ends_with(" missing\n") {
            self.is_ready = true;
            return Some(Blob::Missing);
        }
        let size: usize = header.trim_end().parse().ok()?;
        if size as u64 > limit {
            return Some(Blob::TooLarge);
        }
        // A newline follows the content.
        let mut content = vec![0; size + 1];
        self.output.read_exact(&mut content).ok()?;
        content.pop();
        self.is_ready = true;
        Some(Blob::Found(content))
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // Killing is safe because the process only reads. It may be blocked on printing an oversized blob.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
