//! Reads `yarn.lock`, of Yarn 1 and of later versions. Both list each package under the ranges that it
//! satisfies.

use foldhash::HashMap;

use super::indented::{Block, blocks, unquoted};
use super::split_at_version;
use crate::scan::packages::{Audience, Outline};

const IDENTITY: [&str; 5] = ["version", "resolved", "integrity", "resolution", "checksum"];

/// Reads either dialect.
pub fn read(text: &str) -> Result<Outline, String> {
    let mut outline = Outline::default();
    let mut by_range: HashMap<(&str, &str), usize> = HashMap::default();
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::default();
    let mut entries = Vec::new();
    for entry in blocks(text) {
        if entry.key == "__metadata" {
            outline.add_key(entry.key, Audience::All, entry.body.trim_end());
            continue;
        }
        let fields: Vec<_> = entry.children().collect();
        let field = |key| fields.iter().find(|field| field.key == key).map(|field| field.value);
        field("version").ok_or_else(|| format!("its entry \"{}\" has no version", entry.key))?;
        let workspace = field("resolution").and_then(|it| Some(it.split_once("@workspace:")?.1));
        let ranges = entry.key.split(", ").map(|range| split_at_version(unquoted(range)));
        let name = split_at_version(entry.key).0;
        let package = match workspace {
            Some(folder) => outline.add_local(name, folder),
            None => outline.add_package(name, IDENTITY.map(field)),
        };
        for (name, range) in ranges {
            by_range.insert((name, range.trim_start_matches("npm:")), package);
            by_name.entry(name).or_default().push(package);
        }
        entries.push((package, workspace, fields));
    }

    for (package, workspace, fields) in &entries {
        for table in fields {
            let is_peer = table.key.starts_with("peerDependencies");
            let is_needs = is_peer || matches!(table.key, "dependencies" | "optionalDependencies");
            for Block { key: name, value: range, .. } in table.children().take_while(|_| is_needs) {
                let exact = by_range.get(&(name, range.trim_start_matches("npm:"))).filter(|_| !is_peer);
                // A peer, or a range that `resolutions` replaced, may be any version. Yarn also patches some
                // packages by itself, under a range of its own.
                let all = by_name.get(name).map_or(&[][..], Vec::as_slice);
                let patched = all.iter().filter(|&&other| is_patch(&entries[other].2));
                let candidates: Vec<_> =
                    exact.map_or_else(|| all.iter().collect(), |it| patched.chain([it]).collect());
                for &needed in candidates {
                    match *workspace {
                        Some(folder) => {
                            outline.add_root(Some(if folder == "." { "" } else { folder }), name, "", needed);
                        }
                        None => outline.add_need(*package, needed),
                    }
                }
            }
        }
    }
    // Yarn 1 does not say which range is the project's, so where there is a choice every range counts.
    for (&(name, range), &package) in &by_range {
        if by_name[name].iter().any(|&other| other != package) {
            outline.add_root(None, name, range, package);
        }
    }
    for (name, packages) in by_name {
        outline.add_root(None, name, "", packages[0]);
    }
    Ok(outline.finished())
}

fn is_patch(fields: &[Block]) -> bool {
    fields.iter().any(|field| field.key == "resolution" && field.value.contains("@patch:"))
}
