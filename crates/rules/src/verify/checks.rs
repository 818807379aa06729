//! Runs the checks on the files of one version.

use rayon::prelude::*;
use select::graph::Kind;
use select::scan::MAX_FILE_BYTES;

use super::placeholders::TestFile;
use super::plan::Plan;
use super::version::Version;
use super::{Check, Finding, Severity, layers, placeholders, siblings};

/// What checks have found.
#[derive(Default)]
pub struct Found {
    pub findings: Vec<Finding>,
    /// By path.
    pub test_files: Vec<TestFile>,
    /// How many files the check applied to.
    pub files: usize,
}

impl Found {
    /// The findings in one file that the check applies to.
    pub fn in_file(findings: impl IntoIterator<Item = Finding>) -> Self {
        Self { findings: findings.into_iter().collect(), files: 1, ..Self::default() }
    }

    /// A file that the check applies to, but cannot read.
    pub fn unreadable(path: &str) -> Self {
        let message = format!("The file cannot be read, or is larger than {} MiB.", MAX_FILE_BYTES >> 20);
        Self::in_file([Finding::new(Check::Unparsed, Severity::Error, path, message)])
    }

    pub fn test_file(&self, path: &str) -> Option<&TestFile> {
        self.test_files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|at| &self.test_files[at])
    }

    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.findings.extend(other.findings);
        self.test_files.extend(other.test_files);
        Self { files: self.files + other.files, ..self }
    }
}

/// Runs a check that needs no graph on those of the sorted `paths` that it covers.
pub fn run(check: Check, plan: &Plan, version: &Version, paths: &[&str]) -> Found {
    let in_file = |path: &&str| {
        let severity = plan.severity(check, path)?;
        match check {
            Check::Placeholder => placeholders::check(version, path, severity),
            Check::LayerOrder => layers::check_order(plan.layers.as_ref()?, version, path),
            Check::KnownLayer => known_layer(plan, version, path, severity),
            Check::SiblingTest => siblings::check(plan, version, path, severity),
            Check::MaxLines => Some(max_lines(version, path, plan.line_limit(path)?)),
            Check::Untested | Check::Unparsed | Check::Focused | Check::Disabled => None,
        }
    };
    paths.par_iter().with_max_len(4).filter_map(in_file).reduce(Found::default, Found::and)
}

fn known_layer(plan: &Plan, version: &Version, path: &str, severity: Severity) -> Option<Found> {
    let layers = plan.layers.as_ref()?;
    let applies_to = |kind| layers.hold_tests() || kind == Kind::Source;
    if !applies_to(version.kind_by_name(path)) {
        return None;
    }
    let is_known = layers.of(path).is_some_and(|layer| layer.is_known);
    let finding = (!is_known && applies_to(version.kind(path))).then(|| {
        let message = format!("The file is in none of the layers: {}.", layers.names().join(", "));
        Finding::new(Check::KnownLayer, severity, path, message)
    });
    Some(Found::in_file(finding))
}

fn max_lines(version: &Version, path: &str, limit: u32) -> Found {
    let Some(text) = version.text(path) else { return Found::unreadable(path) };
    let lines = text.lines().count();
    Found::in_file((lines > limit as usize).then(|| {
        let message = format!("The file has {lines} lines, and the limit is {limit}.");
        Finding { line: limit + 1, ..Finding::new(Check::MaxLines, Severity::Error, path, message) }
    }))
}
