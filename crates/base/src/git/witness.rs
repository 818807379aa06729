//! A [`Witness`] is recorded when the working tree is listed, so that a later read can tell that a file is
//! unchanged.

use super::memo::{self, Key};
use super::{BlobId, Entry};
use crate::disk::Stamp;

/// Proof that a file on disk has a given blob id, even though its bytes may hash to another id because git
/// applies filters.
#[derive(Hash)]
pub(super) enum Witness {
    /// The file had this settled stamp when its id was determined.
    Stamp(Stamp),
    /// The file's bytes had this id before git's filters were applied.
    Unfiltered(BlobId),
}

impl Witness {
    /// The hash under which this witness is recorded for `entry`.
    pub fn of(self, entry: &Entry) -> Key {
        memo::key((&entry.path, entry.id, self))
    }
}
