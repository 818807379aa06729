//! Caches results between processes, each under a hash of everything that it depends on.
//!
//! Start at [`Store`], which holds single values and [`Memo`] tables.

use std::hash::Hash;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3Default;

use crate::disk::Cache;

/// Writing this many answers takes about as long as one unit of work, such as reading a small file.
const ANSWERS_PER_UNIT: usize = 256;

/// A hash of all the inputs of a cached result.
pub(super) type Key = u128;

/// Hashes `inputs`. The result is only stable within one build.
pub(super) fn key(inputs: impl Hash) -> Key {
    let mut hasher = Xxh3Default::new();
    inputs.hash(&mut hasher);
    hasher.digest128()
}

/// One repository's files in the cache.
#[derive(Debug)]
pub(super) struct Store {
    cache: Cache,
    prefix: String,
}

impl Store {
    /// Returns the store of the project's own repository.
    pub fn new(cache: Cache) -> Self {
        Self { cache, prefix: "git".into() }
    }

    /// Returns the store for the repository that is nested at `path` inside this one.
    pub fn nested(&self, path: &str) -> Self {
        Self { cache: self.cache.clone(), prefix: format!("git-{:032x}", key((&self.prefix, path))) }
    }

    /// Whether `folder` is the cache's own folder.
    pub fn is_in(&self, folder: &Path) -> bool {
        self.cache.folder() == Some(folder)
    }

    /// Returns the value cached as `name` if it was stored under `key`. Otherwise computes and stores it.
    pub fn latest<T: Serialize + DeserializeOwned, E>(
        &self,
        name: &str,
        key: Key,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let name = self.file(name);
        let kept = self.cache.read(&name).and_then(|bytes| {
            let (kept_key, value) = postcard::take_from_bytes::<Key>(&bytes).ok()?;
            (kept_key == key).then(|| postcard::from_bytes(value).ok())?
        });
        kept.map_or_else(|| compute().inspect(|value| self.cache.store(&name, &(key, value))), Ok)
    }

    /// Loads the table called `name`, which is empty on a cache miss.
    pub fn memo<T: DeserializeOwned>(&self, name: &str) -> Memo<'_, T> {
        let name = self.file(name);
        let kept: Vec<(Key, T)> = self.cache.load(&name).unwrap_or_default();
        let kept = kept.into_iter().map(|(key, value)| (key, (value, AtomicBool::new(false)))).collect();
        Memo { cache: &self.cache, name, kept, fresh: SharedList::default(), work: AtomicUsize::new(0) }
    }

    fn file(&self, name: &str) -> String {
        format!("{}-{name}", self.prefix)
    }
}

/// A table of answers that many threads use at once.
pub(super) struct Memo<'a, T> {
    cache: &'a Cache,
    name: String,
    /// The answers loaded from the cache, each with whether this process has used it.
    kept: foldhash::HashMap<Key, (T, AtomicBool)>,
    fresh: SharedList<(Key, T)>,
    work: AtomicUsize,
}

impl<T: Serialize> Memo<'_, T> {
    /// Looks up an answer from the cache, and marks it as used so that it is saved again.
    pub fn get(&self, key: Key) -> Option<&T> {
        let (value, is_used) = self.kept.get(&key)?;
        is_used.store(true, Relaxed);
        Some(value)
    }

    /// Adds an answer that took `work` units to compute. One unit is about the cost of reading a small file.
    pub fn put(&self, key: Key, value: T, work: usize) {
        self.work.fetch_add(work, Relaxed);
        self.fresh.add([(key, value)]);
    }

    /// Saves the used and the new answers, unless recomputing the new ones is cheaper than writing the table.
    pub fn save(self) {
        if self.work.into_inner().saturating_mul(ANSWERS_PER_UNIT) > self.kept.len() {
            let used = self.kept.into_iter().filter(|(_, (_, is_used))| is_used.load(Relaxed));
            let all: Vec<_> =
                used.map(|(key, (value, _))| (key, value)).chain(self.fresh.into_vec()).collect();
            self.cache.store(&self.name, &all);
        }
    }
}

/// A list that many threads add to, in no particular order.
pub(super) struct SharedList<T>(Mutex<Vec<T>>);

impl<T> Default for SharedList<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> SharedList<T> {
    /// Appends `items`.
    pub fn add(&self, items: impl IntoIterator<Item = T>) {
        for item in items {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(item);
        }
    }

    /// Returns all the items that were added.
    pub fn into_vec(self) -> Vec<T> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
