//! Which file depends on which, stored so that a new process can walk it without parsing.
//!
//! A [`Builder`] collects links and packs them into a [`Snapshot`]. A [`Graph`] reads those bytes in
//! place, and a [`Walk`] follows it from changed files to whatever depends on them.

mod builder;
mod closure;
mod csr;
mod snapshot;
#[cfg(test)]
mod tests;
mod walk;

pub use builder::Builder;
pub use closure::closure_hashes;
pub use csr::Graph;
use serde::{Deserialize, Serialize};
pub use snapshot::Snapshot;
pub use walk::{Follow, Walk};

/// A node's place in one [`Builder`] or one [`Graph`].
pub type NodeId = u32;
/// A [`Relation`]'s place in one [`Builder`] or one [`Graph`].
pub type RelationId = u16;

/// What a node stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Any file that is neither a test nor its support.
    Source,
    /// A file that a runner can be given.
    Test,
    /// A helper, fixture or snapshot.
    Support,
    /// A project of a graph file, named by its folder and a slash. It still has to be given its files.
    Folder,
    /// A set of files, which saves a link from each user to each member. Passing it is no hop.
    Group,
}

impl Kind {
    const ALL: [Self; 5] = [Self::Source, Self::Test, Self::Support, Self::Folder, Self::Group];

    /// Whether the node's name is a path.
    pub fn is_file(self) -> bool {
        !matches!(self, Self::Folder | Self::Group)
    }
}

/// `from` depends on `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The user.
    pub from: NodeId,
    /// What it uses.
    pub to: NodeId,
    /// How.
    pub relation: RelationId,
    /// Where in `from`, or 0 if that is not known.
    pub line: u32,
}

/// Why a link exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relation<'a> {
    /// A verb such as `imports`, or for a doubt the reason to widen.
    pub text: &'a str,
    /// How sure it is.
    pub strength: Strength,
}

impl Relation<'_> {
    /// Whether the dependency could not be ruled out, rather than having been seen.
    pub fn is_doubt(self) -> bool {
        self.strength != Strength::Certain
    }
}

/// How sure a link is, surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Strength {
    /// The dependency was seen.
    Certain,
    /// It could not be ruled out.
    Doubt,
    /// A doubt about the file's own content, which does not extend to what the file depends on.
    ContentOnly,
}
