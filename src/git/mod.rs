//! Versions of the project as trees of content ids, and the changes between them.

mod id;
mod tree;

pub use id::{BlobId, CommitId};
pub use tree::{Entry, Mode, Tree};
