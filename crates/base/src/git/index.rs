//! Git's [`Index`] as plain data: what is staged, and the metadata that git last saw for each file on disk.

use std::fs::Metadata;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::{Entry, Tree};

const STAGE: u32 = 0x3000;
const OUR_STAGE: u32 = 0x2000;
const ASSUME_UNCHANGED: u32 = 0x8000;
const INTENT_TO_ADD: u32 = 1 << 29;
const SKIP_WORKTREE: u32 = 1 << 30;
/// A time that no file has, which marks a record whose metadata must not be trusted.
const NEVER: (u32, u32) = (0, u32::MAX);

/// A file's metadata as the index keeps it, cut to 32 bits. Times are seconds and nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stat {
    pub modified: (u32, u32),
    pub changed: (u32, u32),
    pub inode: u32,
    pub size: u32,
}

impl Stat {
    #[expect(clippy::cast_possible_truncation, reason = "git truncates them too")]
    fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let modified = modified.map_or((0, 0), |time| (time.as_secs() as u32, time.subsec_nanos()));
        let portable = Self { modified, size: metadata.len() as u32, ..Self::default() };
        #[cfg(unix)]
        let portable = {
            use std::os::unix::fs::MetadataExt;
            let changed =
                (metadata.ctime().cast_unsigned() as u32, metadata.ctime_nsec().cast_unsigned() as u32);
            Self { changed, inode: metadata.ino() as u32, ..portable }
        };
        portable
    }
}

/// One entry of the index.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub entry: Entry,
    /// Git's two 16-bit flag fields, with the extended flags in the upper half.
    pub flags: u32,
    pub stat: Stat,
}

impl Record {
    /// Whether the path has a merge conflict.
    pub fn is_unmerged(&self) -> bool {
        self.flags & STAGE != 0
    }

    /// Whether `git add --intent-to-add` made this record, so that no content is staged yet.
    pub fn is_intent_to_add(&self) -> bool {
        self.flags & INTENT_TO_ADD != 0
    }

    /// Whether `git update-index --assume-unchanged` was set on the path.
    pub fn is_assumed_unchanged(&self) -> bool {
        self.flags & ASSUME_UNCHANGED != 0
    }

    /// Whether the skip-worktree bit is set, as it is for files outside a sparse checkout.
    pub fn skips_worktree(&self) -> bool {
        self.flags & SKIP_WORKTREE != 0
    }

    /// Whether `metadata` matches what git saw when it computed the id, so that the file need not be read.
    pub fn matches_metadata(&self, metadata: &Metadata) -> bool {
        let seen = if cfg!(unix) { self.stat } else { Stat { changed: (0, 0), inode: 0, ..self.stat } };
        // A size of zero is how git marks a record that must not be trusted.
        seen.size != 0 && seen == Stat::of(metadata)
    }

    /// Whether the file's size differs from what git saw. `git status` then lists it as modified without
    /// reading it, even if only its line endings differ and filters would undo that.
    pub fn is_resized(&self, metadata: &Metadata) -> bool {
        self.stat.size != 0 && self.stat.size != Stat::of(metadata).size
    }
}

/// The index, with one record for each path, sorted by path.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Index(pub Vec<Record>);

impl Index {
    /// Sorts the `records` of the index file that has the metadata `file`.
    pub fn new(mut records: Vec<Record>, file: &Metadata) -> Self {
        // For a path with a merge conflict, keep the record of our side.
        records.sort_by(|a, b| {
            let is_theirs = |record: &Record| record.flags & STAGE != OUR_STAGE;
            a.entry.path.cmp(&b.entry.path).then(is_theirs(a).cmp(&is_theirs(b)))
        });
        records.dedup_by(|a, b| a.entry.path == b.entry.path);
        let written = Stat::of(file).modified;
        for record in &mut records {
            // A file written in the same tick as the index may have changed again, unseen.
            let is_racy = record.stat.modified.max(record.stat.changed) >= written;
            if is_racy || record.is_unmerged() || record.is_intent_to_add() {
                record.stat.modified = NEVER;
            }
        }
        Self(records)
    }

    /// The staged files, without those that are only intended to be added.
    pub fn tree(&self) -> Tree {
        let staged = self.0.iter().filter(|record| !record.is_intent_to_add());
        Tree::new(staged.map(|record| record.entry.clone()).collect())
    }

    /// The record for `path`, if the path is tracked.
    pub fn get(&self, path: &str) -> Option<&Record> {
        self.0.binary_search_by(|record| record.entry.path.as_str().cmp(path)).ok().map(|at| &self.0[at])
    }
}
