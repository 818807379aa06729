//! Reads a process's output in bounded memory. Each line goes to an [`Observer`], and the end of the output
//! is kept for error messages.

use std::collections::VecDeque;
use std::io::{ErrorKind, PipeReader, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::Observer;

/// How much of the end is kept for messages.
const TAIL_BYTES: usize = 3000;
/// The rest of a longer line is dropped.
const MAX_LINE_BYTES: usize = 1 << 20;
const CHUNK_BYTES: usize = 1 << 16;
/// Beyond this many unread chunks, the process has to wait for us.
const QUEUED_CHUNKS: usize = 16;

/// The read end of a process's stdout and stderr.
pub struct Output {
    chunks: Receiver<Vec<u8>>,
    is_echoed: bool,
    line: Vec<u8>,
    tail: VecDeque<u8>,
}

impl Output {
    /// Reads `pipe` on a thread that nobody waits for, since its other end may never close.
    pub fn of(mut pipe: PipeReader, is_echoed: bool) -> std::io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(QUEUED_CHUNKS);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; CHUNK_BYTES];
            loop {
                match pipe.read(&mut buffer) {
                    // Keep reading if the receiver is gone, since a process that was left running still
                    // prints.
                    Ok(length @ 1..) => drop(sender.send(buffer[..length].to_vec())),
                    Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                    _ => return,
                }
            }
        })?;
        Ok(Self { chunks, is_echoed, line: Vec::new(), tail: VecDeque::new() })
    }

    /// Passes on what arrives within `patience`.
    pub fn read(&mut self, patience: Duration, observer: &mut dyn Observer) {
        match self.chunks.recv_timeout(patience) {
            Ok(chunk) => self.take(&chunk, observer),
            Err(RecvTimeoutError::Timeout) => {}
            // The exit usually follows at once.
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(patience / 10),
        }
    }

    /// Passes on all that an exited process had written, without waiting long for what its descendants may
    /// add.
    pub fn drain(&mut self, patience: Duration, observer: &mut dyn Observer) {
        let deadline = Instant::now() + patience * 10;
        while let Ok(chunk) = self.chunks.recv_timeout(patience) {
            self.take(&chunk, observer);
            if Instant::now() > deadline {
                break;
            }
        }
        if !self.line.is_empty() {
            self.take(b"\n", observer);
        }
    }

    /// The end of the output.
    pub fn into_tail(mut self) -> String {
        String::from_utf8_lossy(self.tail.make_contiguous()).into_owned()
    }

    fn take(&mut self, chunk: &[u8], observer: &mut dyn Observer) {
        if self.is_echoed {
            let _ = std::io::stderr().write_all(chunk);
        }
        self.tail.extend(chunk);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(piece.iter().take(MAX_LINE_BYTES - self.line.len()));
            if piece.ends_with(b"\n") {
                observer.line(String::from_utf8_lossy(&self.line).trim_end_matches(['\r', '\n']));
                self.line.clear();
            }
        }
    }
}
