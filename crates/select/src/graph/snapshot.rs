//! A [`Snapshot`] is a packed graph that can be cached between processes. It carries a hash of the inputs
//! that it was built from, so that a later process can tell whether it is still valid.

use base::disk::{Cache, Mapped};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128;

use super::{Builder, Graph};

/// A packed graph, with `Notes` of the caller's choice stored beside it.
#[derive(Debug)]
pub struct Snapshot<Notes> {
    bytes: Bytes,
    key: u128,
    /// What is known about the graph besides its links.
    pub notes: Notes,
}

#[derive(Debug)]
enum Bytes {
    Built(Vec<u8>),
    Mapped(Mapped),
}

impl<Notes: Serialize + DeserializeOwned> Snapshot<Notes> {
    /// Packs a graph. `inputs` must include everything that the graph was built from.
    pub fn new(builder: &Builder, inputs: &impl Serialize, notes: Notes) -> Self {
        let key = key_of(inputs);
        let packed = builder.pack(&postcard::to_stdvec(&(key, &notes)).expect("notes are plain data"));
        Self { bytes: Bytes::Built(packed), key, notes }
    }

    /// Maps the snapshot stored under `name`, or returns `None` on a cache miss. It may be out of date, so
    /// check [`Self::is_made_from`].
    pub fn load(cache: &Cache, name: &str) -> Option<Self> {
        let mapped = cache.map(name)?;
        let (key, notes) = postcard::from_bytes(Graph::new(mapped.bytes()).notes()).ok()?;
        Some(Self { bytes: Bytes::Mapped(mapped), key, notes })
    }

    /// Saves the snapshot in the cache for a later process.
    pub fn store(&self, cache: &Cache, name: &str) {
        cache.write(name, self.packed());
    }

    /// Whether building from `inputs` would give this graph again.
    pub fn is_made_from(&self, inputs: &impl Serialize) -> bool {
        self.key == key_of(inputs)
    }

    /// The hash of everything that the graph was built from.
    pub fn key(&self) -> u128 {
        self.key
    }

    /// Returns the graph. Check [`Self::is_undamaged`] after reading from it and before using the result.
    pub fn graph(&self) -> Graph<'_> {
        Graph::new(self.packed())
    }

    /// False if another program has damaged the mapped file.
    pub fn is_undamaged(&self) -> bool {
        match &self.bytes {
            Bytes::Built(_) => true,
            Bytes::Mapped(mapped) => mapped.is_undamaged(),
        }
    }

    fn packed(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Built(bytes) => bytes,
            Bytes::Mapped(mapped) => mapped.bytes(),
        }
    }
}

fn key_of(inputs: &impl Serialize) -> u128 {
    xxh3_128(&postcard::to_stdvec(inputs).expect("inputs are plain data"))
}
