//! Works out what a shell line would do, without running it. Text goes into [`Line::read`], and out comes
//! each [`Route`] to a commit or a push. There can be several, since every command may succeed or fail.
//!
//! Start at `walker`, which follows the control flow using the states in `flow` and records the types in
//! `step`. It asks the other modules about one `call` at a time: `flags` parses options, `git_verbs` and
//! `tools` tell what a command changes, and `printed` tells what it prints. `holes` marks unknown text.

mod call;
mod flags;
mod flow;
mod git_verbs;
mod holes;
mod printed;
mod step;
#[cfg(test)]
mod tests;
mod tools;
mod walker;

use std::path::Path;
use std::rc::Rc;

pub use holes::readable;
pub use step::{Act, Commit, Content, Place, Prove, Push, Run, Staging, Step, Verb};

/// The relevant steps on one path of execution through a line. The last step is a commit or a push.
pub type Route = Vec<Rc<Step>>;

/// The result of analysing a shell line: everything that the rules need to know about it.
#[derive(Debug, Default)]
pub struct Line {
    /// Every path of execution that leads to a commit or a push.
    pub routes: Vec<Route>,
    /// The first command that would write into the folder that holds the evidence, if any would.
    pub tampering: Option<Rc<str>>,
}

impl Line {
    /// Analyses the shell line `source` as if it started in `folder`.
    pub fn read(source: &str, folder: &Path) -> Self {
        walker::Walker::follow(source, flow::State::at(folder))
    }
}
