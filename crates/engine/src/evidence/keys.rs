//! Computes each test's key: a hash of all that could change its result. Evidence is stored under these keys.
//! [`inputs`] takes a tree, and returns the key and the harness of each test.

use std::sync::Arc;

use base::error::Result;
use base::git::Tree;
use foldhash::HashMap;
use select::graph;
use select::{Change, Project};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::runner::{Harness, Harnesses};

/// A hash of content. A test's key is equal for two runs only if its runner's command and every file whose
/// change would select it are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(#[serde(with = "hex")] [u8; 16]);

impl Key {
    /// Hashes `value` by its JSON, which stays the same from one release to the next.
    pub fn of(value: &impl Serialize) -> Self {
        Self(hash(value).to_be_bytes())
    }
}

fn hash(value: &impl Serialize) -> u128 {
    xxh3_128(&serde_json::to_vec(value).expect("keys are made of plain data"))
}

/// The key and the harness of one test.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// The hash of the test's harness and of all files that it depends on.
    pub key: Key,
    /// How the test is run, or `None` if no runner is known for it.
    pub harness: Option<Arc<Harness>>,
}

/// The inputs of each test in `tree` that `is_wanted`, by path.
pub fn inputs(
    project: &Project,
    tree: &Tree,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<HashMap<String, Inputs>> {
    let closures = project.with_view(&Change::from(tree.clone()), |view| {
        let graph = view.graph();
        let content =
            |node| tree.get(graph.name(node)).map_or(0, |entry| hash(&(&entry.path, entry.id, entry.mode)));
        let hashes = graph::closure_hashes(&graph, content);
        let tests = graph.tests().filter(|&test| is_wanted(graph.name(test)));
        tests.map(|test| (graph.name(test).to_owned(), hashes[test as usize])).collect::<Vec<_>>()
    })?;
    project.with_sources(tree, |sources| {
        let harnesses = Harnesses::new(sources);
        let inputs = closures.into_iter().map(|(test, closure)| {
            let harness = harnesses.of(&test);
            // Tests in one cycle share a closure, so the path tells them apart.
            let key = Key::of(&(&test, closure, &harness));
            (test, Inputs { key, harness })
        });
        inputs.collect()
    })
}
