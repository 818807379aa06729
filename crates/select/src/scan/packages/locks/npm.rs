//! Reads npm's `package-lock.json`, which lists each package by the place where it is installed.

use serde::Deserialize;

use super::json::{Entries, Installed, Names, Text};
use crate::scan::packages::{Outline, invalid_json};

const MODULES: &str = "node_modules/";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Lockfile<'t> {
    lockfile_version: u32,
    #[serde(borrow, default)]
    packages: Entries<'t, Entry<'t>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 't"))]
struct Entry<'t> {
    name: Text<'t>,
    version: Text<'t>,
    resolved: Text<'t>,
    integrity: Text<'t>,
    link: bool,
    dependencies: Names<'t>,
    optional_dependencies: Names<'t>,
    peer_dependencies: Names<'t>,
    peer_dependencies_meta: Names<'t>,
}

/// Reads version 2 or 3. Version 1 leaves out peer dependencies.
pub fn read(text: &str) -> Result<Outline, String> {
    let Lockfile { lockfile_version, packages } = serde_json::from_str(text).map_err(invalid_json)?;
    if !matches!(lockfile_version, 2 | 3) {
        return Err(super::unknown_version(lockfile_version));
    }
    let mut outline = Outline::default();
    let (mut installed, finder) = (Installed::default(), memchr::memmem::FinderRev::new(MODULES));
    let mut entries = Vec::new();
    for (Text(place), entry) in &packages.0 {
        // The other places are the project's own packages, whose manifests say what they need.
        let Some(at) = finder.rfind(place.as_bytes()) else { continue };
        let (holder, name) = (place[..at].trim_end_matches('/'), &place[at + MODULES.len()..]);
        let package = if entry.link {
            outline.add_local(name, &entry.resolved.0)
        } else {
            outline.add_package(name, [&entry.name, &entry.version, &entry.resolved, &entry.integrity])
        };
        if finder.rfind(holder).is_none() {
            outline.add_root(Some(holder), name, "", package);
        }
        installed.insert(holder, name, package);
        entries.push((package, &**place, entry));
    }
    for (package, place, entry) in entries {
        let Entry { dependencies, optional_dependencies, peer_dependencies, peer_dependencies_meta, .. } =
            entry;
        let tables = [dependencies, optional_dependencies, peer_dependencies, peer_dependencies_meta];
        installed.link(&mut outline, package, place, &tables);
    }
    Ok(outline.finished())
}
