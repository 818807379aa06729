//! The cached lists of tests that the project's runners reported when they were last asked.
//!
//! `engine::ask` starts the runners and stores their [`Answers`]. The scan only reads the answers, which only
//! ever add tests and links. So an answer that is out of date may select too much, but never too little.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use base::disk::Cache;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::conventions::Language;

const FILE: &str = "runners.answers";

/// The tests that one invocation of a runner listed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// Identifies the invocation among all those in the project.
    pub call_id: String,
    /// The runner's language, which a test such as a YAML file need not be written in.
    pub language: Language,
    /// The folder that the runner is started in.
    pub folder: String,
    /// The path of each test, with the index of its setup files in [`Self::setups`].
    pub tests: BTreeMap<String, usize>,
    /// The distinct sets of files that the runner's config loads for a test.
    pub setups: Vec<Vec<String>>,
    /// The files that the scan considered tests at the time, but that this invocation does not run.
    pub refused: BTreeSet<String>,
}

/// The stored listings. While the graph is cached only their hash is needed, so they are decoded lazily.
#[derive(Debug, Default)]
pub struct Answers {
    bytes: Vec<u8>,
    listings: OnceLock<Vec<Listing>>,
}

impl Answers {
    /// Loads the answers from `cache`. They are empty if none were stored.
    pub fn load(cache: &Cache) -> Self {
        Self { bytes: cache.read(FILE).unwrap_or_default(), listings: OnceLock::new() }
    }

    /// Creates answers in memory, without storing them.
    pub fn new(listings: Vec<Listing>) -> Self {
        let bytes = postcard::to_stdvec(&listings).expect("listings are plain data");
        Self { bytes: if listings.is_empty() { Vec::new() } else { bytes }, listings: listings.into() }
    }

    /// Writes the answers to `cache` for later scans.
    pub fn store(&self, cache: &Cache) {
        cache.write(FILE, &self.bytes);
    }

    /// Returns a hash of the answers, for use in cache keys.
    pub fn key(&self) -> u128 {
        xxh3_128(&self.bytes)
    }

    /// Returns one listing for each invocation that has answered.
    pub fn listings(&self) -> &[Listing] {
        self.listings.get_or_init(|| postcard::from_bytes(&self.bytes).unwrap_or_default())
    }

    /// Returns the first listing that contains `test`, if any does.
    pub fn listing_of(&self, test: &str) -> Option<&Listing> {
        self.listings().iter().find(|listing| listing.tests.contains_key(test))
    }

    /// Whether the invocation identified by `call_id` runs `test`. Returns `None` if the invocation has not
    /// answered, or has neither listed nor refused the test.
    pub fn runs(&self, call_id: &str, test: &str) -> Option<bool> {
        let listing = self.listings().iter().find(|listing| listing.call_id == call_id)?;
        let is_listed = listing.tests.contains_key(test);
        (is_listed || listing.refused.contains(test)).then_some(is_listed)
    }
}
