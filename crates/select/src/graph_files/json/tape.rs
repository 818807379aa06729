//! Parses pieces of JSON with `simd_json` into its flat list of nodes, the tape. [`Parser`] reuses its
//! buffers so that they stay in the CPU's cache.

use std::ops::Range;

use simd_json::{Buffers, ErrorType, INPUT_PADDING, Tape};

use super::Items;
use super::fault::{Fault, MAX_DEPTH};
use super::unsupported::replace_unsupported;

/// Parses runs: JSON values with commas between them.
pub struct Parser {
    input: Vec<u8>,
    buffers: Buffers,
    tape: Tape<'static>,
}

impl Default for Parser {
    fn default() -> Self {
        Self { input: Vec::new(), buffers: Buffers::with_max_depth(0, MAX_DEPTH + 1), tape: Tape(Vec::new()) }
    }
}

impl Parser {
    /// Parses `run` and passes its values to `read`. Fails if the bytes are not a valid run.
    pub fn parse<T>(&mut self, run: &[u8], read: impl FnOnce(Items) -> T) -> simd_json::Result<T> {
        self.input.clear();
        for part in [b"[", run, b"]", &[b' '; INPUT_PADDING]] {
            self.input.extend_from_slice(part);
        }
        let mut tape = std::mem::replace(&mut self.tape, Tape(Vec::new())).reset();
        let parsed =
            simd_json::fill_tape_padded(&mut self.input, run.len() + 2, &mut self.buffers, &mut tape)
                .map(|()| read(Items::of_array(&tape.0)));
        self.tape = tape.reset();
        parsed
    }

    /// Parses a run whose syntax `serde_json` has accepted.
    pub fn parse_valid<T>(
        &mut self,
        bytes: &[u8],
        run: Range<usize>,
        read: impl FnOnce(Items) -> T,
    ) -> Result<T, Fault> {
        let (start, run) = (run.start, &bytes[run]);
        let mut read = Some(read);
        let mut attempt = |run: &[u8]| self.parse(run, |items| read.take().map(|read| read(items)));
        let is_too_deep = |error: &simd_json::Error| *error.error() == ErrorType::DepthLimitExceeded;
        let parsed = match attempt(run) {
            Err(error) if !is_too_deep(&error) => {
                // A copy, because a mapped file may change between the check and the use.
                let run = String::from_utf8(run.to_vec())
                    .map_err(|error| Fault::NotUtf8(start + error.utf8_error().valid_up_to()))?;
                attempt(replace_unsupported(&run).as_bytes())
            }
            parsed => parsed,
        };
        match parsed {
            Ok(value) => Ok(value.expect("only the attempt that succeeds reads")),
            Err(error) if is_too_deep(&error) => {
                Err(Fault::TooDeep(start + error.index().clamp(1, run.len()) - 1))
            }
            Err(error) => Err(Fault::Syntax(start, error.to_string())),
        }
    }
}
