//! What every other crate builds on: errors, paths, files on disk, the settings, git and the shell reader.
//!
//! It uses none of our other crates, and knows nothing of tests. Start at [`git::Tree`], the one form that
//! every version of a project takes, and then read [`config::Config`].

pub mod config;
pub mod disk;
pub mod error;
pub mod git;
pub mod log;
pub mod path;
pub mod shell;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
pub mod text;

/// Leaves `value` to an idle thread, since freeing thousands of paths takes milliseconds.
pub fn drop_aside(value: impl Send + 'static) {
    rayon::spawn(move || drop(value));
}
