//! Runs one check on files of one version of the project, in parallel, and collects the results in a
//! [`Found`]. Start at [`run`]. The two smallest checks, `known-layer` and `max-lines`, are implemented here.

use rayon::prelude::*;
use select::graph::Kind;

use super::found::Found;
use super::plan::Plan;
use super::version::Version;
use super::{Check, Finding, Severity, layers, placeholders, siblings};

/// Runs `check` on the files among `paths` that it covers. `paths` must be sorted. A check that needs the
/// graph finds nothing here.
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
    let applies_to = |kind| layers.apply_to_tests() || kind == Kind::Source;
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
