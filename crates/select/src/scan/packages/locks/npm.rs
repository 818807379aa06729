//! Reads npm's `package-lock.json`, which lists each package by the place where it is installed.

use std::borrow::Cow;

use base::path;
use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::scan::packages::{Outline, invalid_json};

const MODULES: &str = "node_modules/";

/// A string that borrows from the file, since a lockfile has a hundred thousand of them.
#[derive(Default, Deserialize, PartialEq, Eq, Hash)]
pub(super) struct Text<'t>(#[serde(borrow)] pub Cow<'t, str>);

/// A table of which only the keys matter.
pub(super) type Names<'t> = IndexMap<Text<'t>, IgnoredAny, foldhash::fast::RandomState>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Lockfile<'t> {
    lockfile_version: u32,
    #[serde(borrow, default)]
    packages: HashMap<Text<'t>, Entry<'t>>,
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
    let mut installed: HashMap<(&str, &str), usize> = HashMap::default();
    let mut entries = Vec::new();
    for (Text(place), entry) in &packages {
        // The other places are the project's own packages, whose manifests say what they need.
        let Some((holder, name)) = place.rsplit_once(MODULES) else { continue };
        let holder = holder.trim_end_matches('/');
        let package = if entry.link {
            outline.add_local(name, &entry.resolved.0)
        } else {
            outline.add_package(name, [&entry.name, &entry.version, &entry.resolved, &entry.integrity])
        };
        if !holder.contains(MODULES) {
            outline.add_root(Some(holder), name, "", package);
        }
        installed.insert((holder, name), package);
        entries.push((package, &**place, entry));
    }
    for (package, place, entry) in entries {
        let Entry { dependencies, optional_dependencies, peer_dependencies, peer_dependencies_meta, .. } =
            entry;
        let tables = [dependencies, optional_dependencies, peer_dependencies, peer_dependencies_meta];
        for Text(name) in tables.into_iter().flat_map(Names::keys) {
            let mut holders = std::iter::once(place).chain(path::ancestors(place));
            if let Some(&needed) = holders.find_map(|holder| installed.get(&(holder, name))) {
                outline.add_need(package, needed);
            }
        }
    }
    Ok(outline.finished())
}
