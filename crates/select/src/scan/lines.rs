//! Converts the byte offsets that parsers report into line numbers.

/// The offsets of the line breaks in a text.
pub struct Lines(Vec<usize>);

impl Lines {
    /// Finds the line breaks in `text`.
    pub fn of(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    /// Returns the 1-based line that contains the byte at `offset`.
    pub fn at(&self, offset: usize) -> u32 {
        (self.0.partition_point(|&newline| newline < offset) + 1).try_into().unwrap_or(0)
    }
}
