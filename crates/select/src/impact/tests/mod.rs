//! Tests of what an edit inside a file selects. [`edit`] also checks that the keys follow the same rule.

mod code;
mod lockfiles;
mod manifests;

use base::disk::Cache;
use base::git::{BlobId, Entry};

use super::contents::Contents;
use super::edits::Edits;
use super::{Change, Depth, Reach, closures};
use crate::graph::Graph;
use crate::scan::testing::Sample;

/// What one edit did.
struct Outcome {
    /// The selected tests, each with what `why` says has changed.
    selected: Vec<(String, String)>,
    /// The tests whose passes no longer hold.
    stale: Vec<String>,
    warnings: Vec<String>,
    description: String,
}

/// Replaces each `old` in `file` by `new`.
#[track_caller]
fn edit(before: &Sample, file: &str, old: &str, new: &str) -> Outcome {
    assert!(before.files[file].contains(old), "{file} has no {old}");
    let after = before.clone().with(&[(file, &before.files[file].replace(old, new))]);
    let read = |entry: &Entry| {
        let versions = [before, &after].map(|version| version.files[&entry.path].as_bytes());
        Ok(versions.into_iter().find(|bytes| BlobId::of(bytes) == entry.id).map(Vec::from))
    };
    let cache = Cache::default();
    let [old_keys, new_keys] = [before, &after].map(|version| {
        let (tree, packed) = (version.tree(), version.scan(&cache));
        closures::Hashes::new(&Graph::new(&packed), &tree, &Contents::of(tree.entries(), &read, &cache))
            .of_tests(|_| true)
    });
    let is_stale = |(test, now): &&(String, super::Closure)| {
        !old_keys.iter().any(|(other, then)| other == test && then.seen == now.seen)
    };

    let (change, packed) = (Change::between(&before.tree(), after.tree()), after.scan(&cache));
    let graph = Graph::new(&packed);
    let starts = Edits::of(&change, &read, &cache).starts(&graph, &change.files);
    let reach = Reach::from(&graph, starts, Depth::default());
    let selection = reach.selection();
    let why = |test: &str| reach.hops(test)?.into_iter().next()?.changed;
    let mut selected: Vec<_> = selection
        .tests
        .into_iter()
        .map(|test| (test.path.clone(), why(&test.path).unwrap_or_default()))
        .collect();
    selected.sort();
    Outcome {
        selected,
        stale: new_keys.iter().filter(is_stale).map(|(test, _)| test.clone()).collect(),
        warnings: selection.warnings.into_iter().map(|warning| warning.message).collect(),
        description: format!("for {old} -> {new} in {file}"),
    }
}

impl Outcome {
    /// Asserts that exactly `tests`, which must be sorted, are selected and have lost their passes.
    #[track_caller]
    fn selects(&self, tests: &[&str]) -> &Self {
        let selected: Vec<_> = self.selected.iter().map(|(test, _)| test).collect();
        assert_eq!(selected, tests, "selected {}: {:?} {:?}", self.description, self.selected, self.warnings);
        assert_eq!(self.stale, tests, "stale {}", self.description);
        self
    }

    /// Asserts what `why` says has changed for the first selected test.
    #[track_caller]
    fn because_of(&self, what: &str) {
        assert_eq!(self.selected[0].1, what, "{}", self.description);
    }
}
