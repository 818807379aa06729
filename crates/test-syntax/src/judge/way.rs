//! A [`Way`] is how the search came to a node, which decides whether a failure there would fail the test.

use super::Reason;
use crate::syntax::Node;

/// What is known about the path by which the search reached a node.
#[derive(Clone, Copy, Default)]
pub struct Way {
    /// Why a failure here would not fail the test. `None` if it would.
    pub hindrance: Option<Reason>,
    /// Whether this code runs only under some condition.
    pub is_conditional: bool,
    /// Whether the search only guessed which function a call leads to. Fakes throw too, so a throw does not
    /// count then.
    pub is_guess: bool,
    /// The line of the test that led into a helper. `None` within the test itself.
    pub line: Option<u32>,
    /// How many nodes and helpers the search is inside.
    pub depth: u32,
}

impl Way {
    /// The way into code that may or may not run.
    pub fn conditional(self) -> Self {
        Self { is_conditional: true, ..self }
    }

    /// The way into a helper that the code at `node` leads to.
    pub fn from(self, node: Node) -> Self {
        Self { line: self.line.or_else(|| Some(node.line())), ..self }
    }

    /// The way into code whose failure does not count, for `reason`. Unreachable code stays unreachable.
    pub fn hindered(self, reason: Reason) -> Self {
        let is_dead = self.hindrance == Some(Reason::Unreachable);
        Self { hindrance: if is_dead { self.hindrance } else { Some(reason) }, ..self }
    }

    /// The way to a failure that is recorded rather than thrown, and so cannot be caught.
    pub fn uncaught(self) -> Self {
        Self { hindrance: self.hindrance.filter(|&reason| reason != Reason::Swallowed), ..self }
    }

    /// The way into a branch whose condition is always true, always false or, for `None`, unknown.
    pub fn given(self, truth: Option<bool>) -> Self {
        match truth {
            Some(true) => self,
            Some(false) => self.hindered(Reason::Unreachable),
            None => self.conditional(),
        }
    }
}
