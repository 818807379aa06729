//! From byte offsets, which parsers give, to the lines that people read.

/// Where each line of a text starts.
pub struct Lines(Vec<usize>);

impl Lines {
    /// Indexes `text`.
    pub fn of(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    /// The line, from 1, that holds the byte at `offset`.
    pub fn at(&self, offset: usize) -> u32 {
        (self.0.partition_point(|&newline| newline < offset) + 1).try_into().unwrap_or(0)
    }
}
