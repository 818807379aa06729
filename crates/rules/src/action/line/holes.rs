//! The placeholders, called holes, that replace the parts of a shell line whose value cannot be known.

/// The placeholder for unknown text within one argument.
pub const HOLE: char = '\u{fdd0}';
/// The placeholder for any number of unknown arguments.
pub const HOLES: char = '\u{fdd1}';
/// The longest value that a variable keeps. Without a limit, it could double in size with each command.
const MAX_VALUE_BYTES: usize = 1 << 16;

/// True if `text` contains no placeholder for unknown text.
pub fn is_known(text: &str) -> bool {
    !text.contains([HOLE, HOLES])
}

/// Returns `text` with an ellipsis for each unknown part.
pub fn readable(text: &str) -> String {
    text.replace([HOLE, HOLES], "…")
}

/// Returns `value` for storing in a variable, or a hole if it is too long.
pub fn bounded(value: &str) -> String {
    if value.len() > MAX_VALUE_BYTES { HOLE.into() } else { value.into() }
}
