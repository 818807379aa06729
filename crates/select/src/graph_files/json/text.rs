//! Moves through a JSON text by byte offset, without building values. [`Text`] steps over the punctuation
//! between values, and asks `serde_json` where each value ends.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::fault::{Fault, MAX_VALUE_MIB};

/// At this size a run's copy, tokens and rows fit in the CPU's L2 cache together. Each run has a fixed cost too.
const RUN_BYTES: usize = 192 << 10;

/// The bytes of a JSON text.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub(super) bytes: &'a [u8],
    /// Called with each range that has been read, so that its memory can be released. It may be read again.
    pub(super) release: &'a (dyn Fn(Range<usize>) + Sync),
    pub(super) run_bytes: usize,
}

/// What comes next in an array or object.
#[derive(Clone, Copy)]
pub enum Next {
    /// An item starts at this offset.
    Item(usize),
    /// The array or object ends, and this is the offset just after its closing bracket.
    End(usize),
}

impl<'a> Text<'a> {
    /// Wraps `bytes`, which are UTF-8 with or without a byte order mark.
    pub fn new(bytes: &'a [u8], release: &'a (dyn Fn(Range<usize>) + Sync)) -> Self {
        Self { bytes, release, run_bytes: RUN_BYTES }
    }

    /// The same text, read in runs of another size.
    #[cfg(test)]
    pub fn in_runs_of(self, run_bytes: usize) -> Self {
        Self { run_bytes, ..self }
    }

    /// Where the top-level value starts.
    pub(super) fn start(self) -> usize {
        const MARK: &[u8] = "\u{feff}".as_bytes();
        self.skip_space(if self.bytes.starts_with(MARK) { MARK.len() } else { 0 })
    }

    /// The byte at `at`, or `None` past the end.
    pub(super) fn byte(self, at: usize) -> Option<u8> {
        self.bytes.get(at).copied()
    }

    /// Up to `length` bytes from `at`.
    pub(super) fn window(self, at: usize, length: usize) -> &'a [u8] {
        let rest = self.bytes.get(at..).unwrap_or_default();
        &rest[..length.min(rest.len())]
    }

    /// The offset of the first byte from `at` that is not whitespace.
    pub(super) fn skip_space(self, at: usize) -> usize {
        at + self.bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r')).count()
    }

    /// Steps over `byte` and the whitespace after it. Fails with `complaint` if another byte is at `at`.
    pub(super) fn expect(self, at: usize, byte: u8, complaint: &str) -> Result<usize, Fault> {
        match self.byte(at) {
            Some(found) if found == byte => Ok(self.skip_space(at + 1)),
            Some(_) => Err(Fault::Syntax(at, complaint.to_owned())),
            None => Err(Fault::Truncated),
        }
    }

    /// Fails if anything but whitespace follows `end`.
    pub(super) fn expect_nothing_after(self, end: usize) -> Result<(), Fault> {
        match self.skip_space(end) {
            at if at == self.bytes.len() => Ok(()),
            at => Err(Fault::Syntax(at, "more text follows the JSON value".to_owned())),
        }
    }

    /// Steps into the array or object that opens at `at`.
    pub(super) fn enter(self, at: usize, closing: u8) -> Next {
        let first = self.skip_space(at + 1);
        if self.byte(first) == Some(closing) { Next::End(first + 1) } else { Next::Item(first) }
    }

    /// Steps over the comma or bracket that follows an item.
    pub(super) fn after_item(self, end: usize, closing: u8) -> Result<Next, Fault> {
        let at = self.skip_space(end);
        if self.byte(at) == Some(closing) {
            return Ok(Next::End(at + 1));
        }
        let complaint = if closing == b']' { "expected `,` or `]`" } else { "expected `,` or `}`" };
        self.expect(at, b',', complaint).map(Next::Item)
    }

    /// The end of the value that starts at `at`.
    pub(super) fn value_end(self, at: usize) -> Result<usize, Fault> {
        self.value_end_within(at, MAX_VALUE_MIB << 20)
    }

    /// Like [`Self::value_end`], for a value of at most `limit` bytes.
    pub(super) fn value_end_within(self, at: usize, limit: usize) -> Result<usize, Fault> {
        let window = self.window(at, limit);
        // Ignoring a value takes no recursion, however deep it is.
        let mut values = serde_json::Deserializer::from_slice(window).into_iter::<IgnoredAny>();
        // `serde_json` calls a number that breaks off, such as `1.`, invalid.
        let is_cut = |error: &serde_json::Error| {
            error.is_eof()
                || matches!(window, [.., b'-' | b'+' | b'.' | b'e' | b'E'])
                    && offset(window, error) + 1 == window.len()
        };
        match values.next() {
            Some(Ok(_)) => Ok(at + values.byte_offset()),
            Some(Err(error)) if !is_cut(&error) => {
                Err(Fault::Syntax(at + offset(window, &error), reason(&error)))
            }
            _ if at + window.len() < self.bytes.len() => Err(Fault::TooLarge(at)),
            _ => Err(Fault::Truncated),
        }
    }
}

/// Where in `window` the error lies.
fn offset(window: &[u8], error: &serde_json::Error) -> usize {
    let line_starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', window).map(|end| end + 1));
    (line_starts.take(error.line()).last().unwrap_or(0) + error.column()).saturating_sub(1)
}

/// The error's message without its position, which counts from the window.
fn reason(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason).to_owned()
}
