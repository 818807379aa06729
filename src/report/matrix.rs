//! A selection as the matrix of a GitHub Actions job.

use std::collections::BTreeMap;

use serde_json::json;

use crate::run::Split;
use crate::select::Selection;

/// One line of JSON, with an entry for each shard that has tests.
pub fn github(selection: &Selection, split: &Split) -> String {
    let mut shards: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for test in &selection.tests {
        shards.entry(split.shard_of(&test.path)).or_default().push(&test.path);
    }
    let entry = |(shard, tests)| json!({ "shard": format!("{shard}"), "tests": tests });
    json!({ "include": shards.into_iter().map(entry).collect::<Vec<_>>() }).to_string()
}
