//! The tests that a file declares, and what they assert.
//!
//! One engine serves every language. A `dialect` says which of its grammar's nodes play which role
//! and what its frameworks call things, `syntax` builds a tree of those roles, `discover` finds the
//! tests in it, and `judge` looks for a way in which each can fail, through the helpers that a
//! `context` finds in other files.

mod context;
mod dialect;
mod discover;
mod judge;
mod names;
mod outline;
mod syntax;

pub use context::{Alone, Context, Project};
pub use discover::{Declared, Replaced, State, Test};
pub use judge::{Judged, JudgedTest, Placeholder, Reason, SUPPRESSION, Verdict};
pub use outline::{Claim, Code, Outline, Routine, SourceOutline, Strength, TestOutline};
use syntax::File;

/// Whether the file at `path` is in a language that has a description.
pub fn is_described(path: &str) -> bool {
    dialect::of(path).is_some()
}

/// The tests that a file declares, or `None` for a language that has no description.
///
/// A file past the limits on size or nesting has no tests and a syntax error.
pub fn declared(path: &str, text: &str) -> Option<Declared> {
    let declared = File::read(path, text, dialect::of(path)?, |file| discover::discover(&file).declared);
    Some(declared.unwrap_or(Declared { tests: Vec::new(), has_syntax_error: true, focus: None }))
}

/// The tests of [`declared`], each with a verdict. `text` need not be what the project has at `path`.
pub fn judge(path: &str, text: &str, context: &dyn Context) -> Option<Judged> {
    let judged = File::read(path, text, dialect::of(path)?, |file| judge::judge(&file, context));
    Some(judged.unwrap_or(Judged { tests: Vec::new(), has_syntax_error: true, focus: None }))
}

/// What each test of a file checks, for comparing two versions. `None` if the file cannot be read whole.
pub fn outline(path: &str, text: &str, context: &dyn Context) -> Option<Outline> {
    let read = |file: File| (!file.has_syntax_error).then(|| Outline::of(&file, context));
    File::read(path, text, dialect::of(path)?, read)?
}

/// What a set-up file replaces for all the tests that run with it.
pub fn replaced(path: &str, text: &str) -> Option<Replaced> {
    File::read(path, text, dialect::of(path)?, |file| Replaced::of(file.root()))
}

/// What a source file defines. `None` for a language that has no description, and past the limits.
pub fn source_outline(path: &str, text: &str) -> Option<SourceOutline> {
    File::read(path, text, dialect::of(path)?, |file| SourceOutline::of(&file))
}
