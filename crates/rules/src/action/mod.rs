//! Works out what an agent's [`Action`] would do, without doing it. Nothing here judges the action.
//!
//! For a shell line, `line` finds each commit and push in it, and `pending` predicts the content of each as a
//! [`Pending`] change. Start at [`Pending::of`]. For a write, `patch` computes the file's new text.
//!
//! `host` finds the project that the action concerns, `message` reads commit messages, and `git_output` runs
//! git's read-only commands.

mod git_output;
mod host;
mod line;
mod message;
pub mod patch;
mod pending;

pub use git_output::read_git;
pub use host::Host;
pub use line::Line;
pub use message::{TESTS_CHANGED, message_of_running_commit, trailer};
pub use pending::{Event, Obstacle, Pending, project_with_settings_of, settings_in};

/// What an agent is about to do.
#[derive(Clone)]
pub enum Action {
    /// A write to a file.
    Write {
        /// The file's absolute path.
        path: String,
        /// The whole new text, or a section of a Codex patch.
        content: String,
    },
    /// A shell line.
    Command(String),
}
