//! What a shell line would do, found by following it without running anything.
//!
//! Every command may succeed or fail, so a commit can have several [`Route`]s that lead to it.

mod builtins;
mod expand;
mod flags;
mod flow;
mod git;
mod git_verbs;
mod programs;
mod scripts;
mod step;
#[cfg(test)]
mod tests;
mod tools;
mod walk;
mod wrappers;

use std::path::Path;
use std::rc::Rc;

pub use expand::readable;
pub use step::{Act, Commit, Content, Place, Prove, Push, Run, Staging, Step, Verb};

/// The steps that matter on one way through a line. The last is a commit or a push.
pub type Route = Vec<Rc<Step>>;

/// All that the rules need to know of a line.
#[derive(Debug, Default)]
pub struct Line {
    /// Every way to a commit or a push.
    pub routes: Vec<Route>,
    /// The first command that would write into the folder of the evidence.
    pub tampering: Option<Rc<str>>,
}

impl Line {
    /// Follows `source` from `folder`.
    pub fn read(source: &str, folder: &Path) -> Self {
        walk::Walker::follow(source, flow::State::at(folder))
    }
}
