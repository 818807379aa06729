//! Runs all builds before any test, since one package's tests may use another's output. [`build_all`] takes
//! the tests that are about to run, and returns which of them cannot run and why.

use std::sync::Arc;

use base::error::Result;
use indexmap::{IndexMap, IndexSet};
use select::{Change, Project};

use super::Progress;
use crate::builds::{self, Test, Unbuilt};
use crate::installs;
use crate::runner::{Failure, Harness, Site};

/// How the builds for some tests went.
#[derive(Default)]
pub struct Built {
    /// Whether any step ran.
    pub has_run: bool,
    /// The harnesses whose own build failed.
    pub harnesses: IndexMap<Arc<Harness>, Failure>,
    /// The tests that would load something which could not be built.
    pub tests: Unbuilt,
}

impl Built {
    /// Why `test` cannot run, if it cannot.
    pub fn failure(&self, (test, harness): Test) -> Option<&Failure> {
        self.tests.get(test).or_else(|| self.harnesses.get(harness))
    }
}

/// Builds what `tests` load, and then runs the own build of each of `harnesses` once.
pub fn build_all<'a>(
    project: &Project,
    change: &Change,
    tests: &[Test],
    harnesses: impl IntoIterator<Item = &'a Arc<Harness>>,
    site: &Site,
    progress: &mut dyn Progress,
) -> Result<Built> {
    let mut built = Built::default();
    built.tests = builds::prepare(project, change, tests, site, &mut |step| {
        built.has_run = true;
        progress.step(step);
    })?;
    let due: IndexSet<_> = harnesses.into_iter().filter(|harness| !harness.build.is_empty()).collect();
    for &harness in &due {
        progress.step(&format!("building for {}", harness.label()));
        built.harnesses.extend(harness.build(site).err().map(|failure| (Arc::clone(harness), failure)));
    }
    if !due.is_empty() {
        built.has_run = true;
        // A build may have lacked what a `pretest` has made since.
        let failed: Vec<_> =
            tests.iter().filter(|(test, _)| built.tests.contains_key(*test)).copied().collect();
        built.tests = builds::prepare(project, change, &failed, site, &mut |step| progress.step(step))?;
    }
    // Installed copies of the project's packages are compared last, since they have to match what the builds
    // wrote.
    for (test, failure) in installs::outdated_copies(project, change, tests, site)? {
        built.tests.entry(test).or_insert(failure);
    }
    Ok(built)
}
