//! [`Fault`] says why a graph file cannot be read. The limits that a file can exceed are also here.

/// The deepest nesting of arrays and objects that one record may have.
pub const MAX_DEPTH: usize = 1000;
/// The size limit for one record, or for one top-level value other than an array.
pub const MAX_VALUE_MIB: usize = 256;

/// What stopped the reading. Each number is an offset into the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The text is not JSON, for the given reason.
    Syntax(usize, String),
    /// The text ends inside a value.
    Truncated,
    /// A string holds bytes of another encoding.
    NotUtf8(usize),
    /// The nesting is deeper than the limit.
    TooDeep(usize),
    /// A single value is larger than the limit.
    TooLarge(usize),
    /// The text is valid JSON but not a graph, for the given reason.
    Shape(&'static str),
    /// The graph exceeds the limit that the message describes.
    Limit(String),
}
