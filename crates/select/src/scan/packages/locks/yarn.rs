//! Reads `yarn.lock`, of Yarn 1 and of later versions. Both list each package under the ranges that it
//! satisfies.

use foldhash::HashMap;

use super::indented::{Block, blocks, unquoted};
use super::split_at_version;
use crate::scan::packages::{Audience, Outline};

const IDENTITY: [&str; 5] = ["version", "resolution", "resolved", "integrity", "checksum"];

struct Entry<'t> {
    /// The folder of one of the project's own packages.
    workspace: Option<&'t str>,
    /// The tables of what it needs, each with whether those are peers.
    needs: Vec<(Block<'t>, bool)>,
    is_patched: bool,
}

/// Each range of one name, with the index of the package that satisfies it.
type Ranges<'t> = Vec<(&'t str, usize)>;

/// Reads either dialect.
pub fn read(text: &str) -> Result<Outline, String> {
    let (mut outline, mut entries) = (Outline::default(), Vec::new());
    let mut by_name: HashMap<&str, Ranges> = HashMap::default();
    for block in blocks(text) {
        if block.key == "__metadata" {
            outline.add_key(block.key, Audience::All, block.body.trim_end());
            continue;
        }
        for (name, range) in block.key.split(',').map(|range| split_at_version(unquoted(range.trim_start())))
        {
            by_name.entry(name).or_default().push((without_protocol(range), entries.len()));
        }
        entries.push(add_package(&mut outline, block)?);
    }

    for (package, Entry { workspace, needs, .. }) in entries.iter().enumerate() {
        for &(table, is_peer) in needs {
            for Block { key: name, value: wanted, .. } in table.children() {
                let ranges = by_name.get(name).map_or(&[][..], Vec::as_slice);
                let is_exact = |range: &str| !is_peer && range == without_protocol(wanted);
                // A peer, or a range that `resolutions` replaced, may be any version. Yarn also patches some
                // packages by itself, under a range of its own.
                let is_any = !ranges.iter().any(|(range, _)| is_exact(range));
                for &(_, needed) in
                    ranges.iter().filter(|(range, at)| is_any || is_exact(range) || entries[*at].is_patched)
                {
                    match workspace {
                        Some(_) => outline.add_root(*workspace, name, "", needed),
                        None => outline.add_need(package, needed),
                    }
                }
            }
        }
    }
    for (name, ranges) in by_name {
        // Yarn 1 does not say which range is the project's, so where there is a choice every range counts.
        let has_choice = ranges.iter().any(|range| range.1 != ranges[0].1);
        for &(range, package) in &ranges[..if has_choice { ranges.len() } else { 1 }] {
            outline.add_root(None, name, if has_choice { range } else { "" }, package);
        }
    }
    Ok(outline.finished())
}

fn add_package<'t>(outline: &mut Outline, block: Block<'t>) -> Result<Entry<'t>, String> {
    let (mut identity, mut needs) = ([None; IDENTITY.len()], Vec::new());
    for field in block.children() {
        match field.key {
            "dependencies" | "optionalDependencies" => needs.push((field, false)),
            "peerDependencies" | "peerDependenciesMeta" => needs.push((field, true)),
            key if let Some(at) = IDENTITY.iter().position(|known| *known == key) => {
                identity[at] = Some(field.value);
            }
            _ => {}
        }
    }
    let [version, resolution, ..] = identity;
    version.ok_or_else(|| format!("its entry \"{}\" has no version", block.key))?;
    let (name, source) = (split_at_version(block.key).0, split_at_version(resolution.unwrap_or(block.key)).1);
    let workspace = source.strip_prefix("workspace:").map(|folder| if folder == "." { "" } else { folder });
    match workspace {
        Some(folder) => outline.add_local(name, folder),
        None => outline.add_package(name, identity),
    };
    Ok(Entry { workspace, needs, is_patched: source.starts_with("patch:") })
}

fn without_protocol(range: &str) -> &str {
    range.strip_prefix("npm:").unwrap_or(range)
}
