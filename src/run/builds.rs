//! The builds that come before any test, since one package's tests may use another's output.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::Progress;
use crate::runner::{Failure, Harness, Site};

/// Builds for each of `harnesses` once, and returns the failures.
pub fn build_all<'a>(
    harnesses: impl IntoIterator<Item = &'a Arc<Harness>>,
    site: &Site,
    progress: &mut dyn Progress,
) -> IndexMap<Arc<Harness>, Failure> {
    let due: IndexSet<_> = harnesses.into_iter().filter(|harness| !harness.build.is_empty()).collect();
    let failures = due.into_iter().filter_map(|harness| {
        progress.step(&format!("building for {}", harness.label()));
        Some((Arc::clone(harness), harness.build(site).err()?))
    });
    failures.collect()
}
