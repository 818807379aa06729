//! Reads `pnpm-lock.yaml`, which names the exact version that each importer and each package gets.

use std::borrow::Cow;

use foldhash::HashMap;

use super::indented::{Block, blocks};
use super::{missing, split_at_version};
use crate::scan::packages::{Audience, Outline};

const NEEDS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];
/// The sections that are read by package, or that only repeat what those say.
const BY_PACKAGE: [&str; 5] = ["importers", "packages", "snapshots", "catalogs", "time"];

/// Reads version 6 or 9.
pub fn read(text: &str) -> Result<Outline, String> {
    // A document before the last one locks pnpm itself and its plugins, which the manifests name.
    let document = memchr::memmem::rfind(text.as_bytes(), b"\n---\n").map_or(text, |at| &text[at + 5..]);
    let document = with_plain_keys(document);
    let sections: Vec<_> = blocks(&document).filter(|section| section.key != "---").collect();
    let section = |key| sections.iter().copied().find(|section| section.key == key);
    let version = section("lockfileVersion").ok_or("it has no lockfileVersion")?.value;
    if !version.starts_with("6.") && !version.starts_with("9.") {
        return Err(super::unknown_version(version));
    }

    let mut lock = Lock::default();
    for Block { key, value, body } in &sections {
        if !BY_PACKAGE.contains(key) && !NEEDS.contains(key) {
            lock.outline.add_key(key, Audience::All, (value, body.trim_end()));
        }
    }
    // Version 9 has each version once in `packages`, and once for each set of peers in `snapshots`.
    let packages = section("packages").unwrap_or_default();
    let sources: HashMap<_, _> = packages.children().map(|it| (it.key, it.get("resolution"))).collect();
    let snapshots: Vec<_> = section("snapshots").unwrap_or(packages).children().collect();
    for snapshot in &snapshots {
        let spec = snapshot.key.split('(').next().unwrap_or_default();
        let source = sources.get(spec).or_else(|| sources.get(snapshot.key)).ok_or_else(|| missing(spec))?;
        let name = split_at_version(spec.trim_start_matches('/')).0;
        let package = lock.outline.add_package(name, (spec, source.value, source.body));
        lock.by_key.insert(split_at_version(snapshot.key.trim_start_matches('/')), package);
    }
    for (package, snapshot) in snapshots.into_iter().enumerate() {
        for need in needs_of(snapshot) {
            let needed = lock.find(need.key, need.value)?;
            lock.outline.add_need(package, needed);
        }
    }
    // Version 6 lists the dependencies of a lone project at the top.
    let lone = Block { key: ".", value: "", body: &document };
    let importers: Vec<_> = section("importers").map_or_else(|| vec![lone], |all| all.children().collect());
    for importer in importers {
        let folder = if importer.key == "." { "" } else { importer.key };
        for need in needs_of(importer) {
            let package = lock.find(need.key, need.get("version").value)?;
            lock.outline.add_root(Some(folder), need.key, "", package);
        }
    }
    Ok(lock.outline.finished())
}

#[derive(Default)]
struct Lock<'t> {
    outline: Outline,
    by_key: HashMap<(&'t str, &'t str), usize>,
}

impl Lock<'_> {
    /// The package for `name: version`. For an alias, the version is the other package's whole key.
    fn find(&mut self, name: &str, version: &str) -> Result<usize, String> {
        if version.starts_with("link:") {
            return Ok(self.outline.add_local(name, version));
        }
        let aliased = || self.by_key.get(&split_at_version(version.trim_start_matches('/')));
        self.by_key.get(&(name, version)).or_else(aliased).copied().ok_or_else(|| missing(name))
    }
}

fn needs_of(block: Block<'_>) -> impl Iterator<Item = Block<'_>> {
    block.children().filter(|table| NEEDS.contains(&table.key)).flat_map(Block::children)
}

/// YAML writes a key of over 1,024 characters as `? key`, with `: value` on the next line.
fn with_plain_keys(text: &str) -> Cow<'_, str> {
    if memchr::memmem::find(text.as_bytes(), b"\n  ? ").is_none() {
        return text.into();
    }
    text.replace("\n  ? ", "\n  ").replace("\n  : {}", ":").replace("\n  : ", ":\n    ").into()
}
