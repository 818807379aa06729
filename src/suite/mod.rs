//! The tests that a file declares, and what they assert.
//!
//! One engine serves every language. A `dialect` says which of its grammar's nodes play which role
//! and what its frameworks call things, `syntax` builds a tree of those roles, and `discover` finds
//! the tests in it.

#![expect(dead_code, reason = "paths, import lines and sites serve the judging of tests")]

mod dialect;
mod discover;
mod names;
mod syntax;

pub use discover::{Declared, State, Test};

/// The tests that a file declares, or `None` for a language that has no description.
///
/// A file past the limits on size or nesting has no tests and a syntax error.
pub fn declared(path: &str, text: &str) -> Option<Declared> {
    let dialect = dialect::of(path)?;
    let declared = syntax::File::read(path, text, dialect, |file| discover::discover(&file).declared);
    Some(declared.unwrap_or(Declared { tests: Vec::new(), has_syntax_error: true, focus: None }))
}
