//! Reads the output of `nx graph --file` into a [`Draft`]. Projects come from `graph.nodes`, and links from
//! `graph.dependencies`.

use std::collections::BTreeMap;

use super::draft::{DEPENDS_ON, Draft};
use super::json::{Fault, Outline, Reader, Value};
use super::{Producer, ReadOptions};
use crate::graph::Kind;

/// Reads each project as its root folder. Returns `None` if the JSON is not in this format.
pub fn read(reader: &mut Reader, outline: &Outline, _: &ReadOptions) -> Result<Option<Draft>, Fault> {
    outline.get("graph").map_or(Ok(None), |&at| reader.value(at, projects))
}

fn projects(graph: Value) -> Option<Draft> {
    let roots: BTreeMap<&str, &str> = (graph.get("nodes")?.members()?)
        .filter_map(|(name, project)| Some((name, project.get("data")?.get("root")?.as_str()?)))
        .collect();
    let dependencies: BTreeMap<&str, Value> = graph.get("dependencies")?.members()?.collect();
    let mut draft = Draft { kind: Kind::Folder, ..Draft::new(Producer::Nx) };
    for root in roots.values() {
        draft.files.intern(root);
    }
    // Packages from a registry are named `npm:react`, `cargo:serde` and so on, and have no folder.
    let is_package = |name: &str| !roots.contains_key(name) && name.contains(':');
    for (source, needs) in dependencies {
        for need in needs.items()? {
            let target = need.get("target").and_then(Value::as_str).unwrap_or_default();
            if let (Some(from), Some(to)) = (roots.get(source), roots.get(target)) {
                let relation = match need.get("type").and_then(Value::as_str) {
                    Some("static") => "imports",
                    Some("dynamic") => "dynamic_import",
                    _ => DEPENDS_ON,
                };
                let from = draft.files.intern(from);
                draft.link(from, to, relation);
            } else if !is_package(source) && !is_package(target) {
                draft.dangling += 1;
            }
        }
    }
    (!roots.is_empty()).then_some(draft)
}
