//! Formats the selected tests as the `strategy.matrix` of a GitHub Actions job, with one job for each shard.

use std::collections::BTreeMap;

use engine::run::Split;
use serde_json::json;

/// Returns the matrix as one line of JSON, with an entry for each shard that has tests.
pub fn github(tests: &[String], split: &Split) -> String {
    let mut shards: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for test in tests {
        shards.entry(split.shard_of(test)).or_default().push(test);
    }
    let entry = |(shard, tests)| json!({ "shard": format!("{shard}"), "tests": tests });
    json!({ "include": shards.into_iter().map(entry).collect::<Vec<_>>() }).to_string()
}
