//! One `git cat-file` process that serves many reads.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use super::Blob;
use crate::error::Result;
use crate::git::{BlobId, Location, process};

pub struct Batch {
    child: Child,
    output: BufReader<ChildStdout>,
    is_ready: bool,
}

impl Batch {
    pub fn start(location: &Location) -> Result<Self> {
        let mut git = location.offline_git();
        git.args(["cat-file", "--batch=%(objectsize)"]);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = git.spawn().map_err(process::cannot_start)?;
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Ok(Self { child, output, is_ready: true })
    }

    /// Whether the last answer was read to its end, so that another question can follow.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// `None` if the process has gone.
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
        // It only reads, and may be blocked on writing a file that was too large.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
