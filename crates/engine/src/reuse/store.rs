//! The [`Store`] holds traces and lists of inputs beside the evidence, each in a file that is named by the hash
//! of its content.
//!
//! A trace is a cache: another build of the addon cannot read it, and its loss only costs a rerun. A list of
//! inputs is JSON, and the passes that refer to it do not count without it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base::disk::{self, Cache, STATE_FOLDER};
use base::error::{Error, Result};
use base::path::Root;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::trace::Trace;
use super::used::Used;

/// The oldest traces go once all together take more than this, and more than twice the largest.
const MAX_TRACE_BYTES: u64 = 16 << 20;

/// The name of something in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Stored(#[serde(with = "hex")] [u8; 8]);

impl Stored {
    fn of(content: &[u8]) -> Self {
        Self(xxh3_64(content).to_be_bytes())
    }

    fn name(self) -> String {
        hex::encode(self.0)
    }
}

/// The traces and lists of inputs of one project.
pub struct Store {
    traces: PathBuf,
    used: PathBuf,
}

impl Store {
    /// The store of the project at `root`.
    pub fn at(root: &Root) -> Self {
        let state = root.join(STATE_FOLDER);
        Self { traces: state.join("traces"), used: state.join("used") }
    }

    pub(super) fn trace(&self, id: Stored) -> Option<Trace> {
        Cache::at(self.traces.clone()).load(&id.name())
    }

    pub(super) fn add_trace(&self, trace: &Trace) -> Stored {
        let bytes = postcard::to_stdvec(trace).expect("a trace is plain data");
        let id = Stored::of(&bytes);
        Cache::at(self.traces.clone()).write(&id.name(), &bytes);
        id
    }

    /// The list `id`, unless it is missing or damaged.
    pub fn used(&self, id: Stored) -> Option<Used> {
        let bytes = std::fs::read(self.used.join(id.name())).ok().filter(|bytes| Stored::of(bytes) == id)?;
        serde_json::from_slice(&bytes).ok()
    }

    /// Stores a list of inputs.
    pub fn add_used(&self, used: &Used) -> Result<Stored> {
        let bytes = serde_json::to_vec(used).expect("inputs are plain data");
        let id = Stored::of(&bytes);
        let file = self.used.join(id.name());
        let written = disk::create_ignored_folder(&self.used)
            .and_then(|()| disk::replace(&file, |out| out.write_all(&bytes)));
        written.map(|()| id).map_err(|cause| Error::io(&file, &cause))
    }

    /// Removes what is not `wanted`, and the oldest traces past the limit. Files written `since` then stay: another
    /// run may be about to refer to them.
    pub fn prune(&self, wanted: impl IntoIterator<Item = Stored>, since: SystemTime) {
        let wanted: HashSet<_> = wanted.into_iter().map(Stored::name).collect();
        let is_wanted =
            |file: &Path| file.file_name().is_some_and(|name| wanted.contains(&*name.to_string_lossy()));
        let (traces, mut unwanted): (Vec<_>, Vec<_>) =
            newest_first(&self.traces).into_iter().partition(|(file, ..)| is_wanted(file));
        unwanted.extend(newest_first(&self.used).into_iter().filter(|(file, ..)| !is_wanted(file)));
        let largest = traces.iter().map(|&(_, size, _)| size).max().unwrap_or(0);
        let mut total = 0;
        unwanted.extend(traces.into_iter().skip_while(|(_, size, _)| {
            total += size;
            total <= MAX_TRACE_BYTES.max(2 * largest)
        }));
        for (file, ..) in unwanted.iter().filter(|(.., time)| *time < since) {
            // Another process may have removed it.
            let _ = std::fs::remove_file(file);
        }
    }
}

/// The stored files in `folder`, each with its size and time.
fn newest_first(folder: &Path) -> Vec<(PathBuf, u64, SystemTime)> {
    let entries =
        folder.read_dir().into_iter().flatten().flatten().filter(|entry| entry.file_name() != ".gitignore");
    let mut files: Vec<_> = (entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))))
        .filter_map(|(file, metadata)| Some((file, metadata.len(), metadata.modified().ok()?)))
        .collect();
    files.sort_by_key(|&(.., time)| std::cmp::Reverse(time));
    files
}
