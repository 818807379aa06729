//! Which tests to run, with which runner, in which order.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::{Progress, Request, Split, stale_install, stale_output};
use crate::error::Result;
use crate::evidence::{self, Assessment, Key, Ledger, Standing, State, Wanted};
use crate::runner::{Failure, Harness, Site};
use crate::select::{Change, Project};

pub struct Plan {
    pub change: Change,
    /// The tests that need not or cannot run.
    pub settled: Assessment,
    /// The tests that would load stale build output or dependencies, each with a message.
    pub refused: BTreeMap<String, String>,
    /// In the order of their most urgent test.
    pub groups: Vec<Group>,
    /// The tests that other shards run.
    pub elsewhere: HashSet<String>,
}

/// The tests of one runner in one package.
pub struct Group {
    pub harness: Arc<Harness>,
    /// Last failures first, then the nearest.
    pub keys: IndexMap<String, Key>,
    pub build_failure: Option<Failure>,
}

impl Plan {
    /// A second plan passes on the first one's `elsewhere`: other shards do not know what a build here changed.
    pub fn new(
        project: &Project,
        ledger: &Ledger,
        request: &Request,
        elsewhere: Option<HashSet<String>>,
    ) -> Result<Self> {
        let change = project.change(&request.query)?;
        let wanted = if request.all { Wanted::All } else { Wanted::Impacted(request.query.depth) };
        let mut settled = evidence::assess(project, ledger, &change, wanted)?;
        let elsewhere = match (elsewhere, request.shard) {
            (None, Some(shard)) => {
                let split = Split::new(project, &change, wanted, shard.count, &request.durations)?;
                let paths = settled.tests.iter().map(|test| test.path.clone());
                paths.filter(|test| split.shard_of(test) != shard).collect()
            }
            (known, _) => known.unwrap_or_default(),
        };
        settled.tests.retain(|test| !elsewhere.contains(&test.path));
        let is_due =
            |test: &mut Standing| test.state != State::NoRunner && (request.force || !test.state.is_green());
        let mut due: Vec<_> = settled.tests.extract_if(.., is_due).collect();
        let mut refused = stale_output::find(project, &change, &due)?;
        refused.extend(stale_install::find(project, &change, &due)?);
        due.retain(|test| !refused.contains_key(&test.path));
        due.sort_by_cached_key(|test| {
            ledger.history(&test.path).next().is_none_or(|latest| latest.outcome.is_ok())
        });

        let mut groups: IndexMap<_, IndexMap<_, _>> = IndexMap::new();
        for Standing { path, inputs, .. } in due {
            if let Some(harness) = inputs.harness {
                groups.entry(harness).or_default().insert(path, inputs.key);
            }
        }
        let groups = groups.into_iter().map(|(harness, keys)| Group { harness, keys, build_failure: None });
        Ok(Self { change, settled, refused, groups: groups.collect(), elsewhere })
    }

    pub fn has_build(&self) -> bool {
        self.groups.iter().any(|group| !group.harness.build.is_empty())
    }

    pub fn build(&mut self, site: &Site, progress: &mut dyn Progress) {
        let mut failures = super::build_all(self.groups.iter().map(|group| &group.harness), site, progress);
        for group in &mut self.groups {
            group.build_failure = failures.swap_remove(&group.harness);
        }
    }
}
