//! What the project's runners said when they were last asked for their tests.
//!
//! `engine::ask` starts them and stores their answers. The scan only reads those, and they only ever add
//! tests and links. So an answer that is out of date may select too much, and never too little.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use base::disk::Cache;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{FileId, Links, Sources, Via};
use crate::conventions::{self, Language};

const FILE: &str = "runners.answers";

/// The tests of one call of a runner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// Tells the call from all others in the project.
    pub question: String,
    /// The runner's language, which a test such as a YAML file need not be written in.
    pub language: Language,
    /// Where the runner starts.
    pub folder: String,
    /// Each test, with its place in [`Self::setups`].
    pub tests: BTreeMap<String, usize>,
    /// The distinct sets of files that the runner's config loads for a test.
    pub setups: Vec<Vec<String>>,
    /// The files that the scan took for tests at the time, and that this call does not run.
    pub refused: BTreeSet<String>,
}

/// The stored listings. A warm call needs only their hash, so they are decoded on first need.
#[derive(Debug, Default)]
pub struct Answers {
    bytes: Vec<u8>,
    listings: OnceLock<Vec<Listing>>,
}

impl Answers {
    /// What is stored in `cache`, which may be nothing.
    pub fn load(cache: &Cache) -> Self {
        Self { bytes: cache.read(FILE).unwrap_or_default(), listings: OnceLock::new() }
    }

    /// Answers that are not stored yet.
    pub fn new(listings: Vec<Listing>) -> Self {
        let bytes = postcard::to_stdvec(&listings).expect("listings are plain data");
        Self { bytes: if listings.is_empty() { Vec::new() } else { bytes }, listings: listings.into() }
    }

    /// Keeps them for every later call.
    pub fn store(&self, cache: &Cache) {
        cache.write(FILE, &self.bytes);
    }

    /// Equal for equal answers.
    pub fn key(&self) -> u128 {
        xxh3_128(&self.bytes)
    }

    /// One for each call that has answered.
    pub fn listings(&self) -> &[Listing] {
        self.listings.get_or_init(|| postcard::from_bytes(&self.bytes).unwrap_or_default())
    }

    /// The first listing that has `test`.
    pub fn listing_of(&self, test: &str) -> Option<&Listing> {
        self.listings().iter().find(|listing| listing.tests.contains_key(test))
    }

    /// Whether the call that `question` stands for runs `test`, if it has said so either way.
    pub fn runs(&self, question: &str, test: &str) -> Option<bool> {
        let listing = self.listings().iter().find(|listing| listing.question == question)?;
        let is_listed = listing.tests.contains_key(test);
        (is_listed || listing.refused.contains(test)).then_some(is_listed)
    }
}

/// Adds what the runners said about `file` to what its scanner found.
pub(super) fn link(sources: &Sources, file: FileId, links: &mut Links) {
    let path = sources.path(file);
    for listing in sources.answers().listings() {
        let Some(&setup) = listing.tests.get(path) else { continue };
        for loaded in listing.setups[setup].iter().filter_map(|loaded| sources.find(loaded)) {
            links.to(loaded, Via::Setup, 0);
        }
        if links.language != Some(listing.language) {
            // A plugin makes tests of this file, and only the plugin knows which code they use.
            let is_code = |&file: &FileId| {
                let path = sources.path(file);
                Language::of(path) == Some(listing.language) && !conventions::is_test_name(path)
            };
            links.to_all(sources.beneath(&listing.folder).filter(is_code), Via::Package, 0);
        }
        links.set_is_test(true);
    }
}
