//! Reads Bun's `bun.lock`. Like npm's, it lists each package by where it is installed: `a/b` is the `b` that
//! only `a` sees.

use base::path;
use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{Entries, Installed, Names, Text};
use crate::scan::packages::{Audience, Outline, invalid_json};

#[derive(Deserialize)]
struct Workspace {
    #[serde(default)]
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 't"))]
struct Needs<'t> {
    dependencies: Names<'t>,
    optional_dependencies: Names<'t>,
    peer_dependencies: Names<'t>,
}

/// Reads the text form. The older `bun.lockb` is binary.
pub fn read(text: &str) -> Result<Outline, String> {
    // Bun writes a comma after the last item.
    let mut text = text.to_owned();
    json_strip_comments::strip(&mut text).map_err(invalid_json)?;
    let top: HashMap<&str, &RawValue> = serde_json::from_str(&text).map_err(invalid_json)?;
    let value_of = |key| top.get(key).map_or("null", |value| value.get());
    if !matches!(value_of("lockfileVersion"), "0" | "1" | "2") {
        return Err(super::unknown_version(value_of("lockfileVersion")));
    }
    let workspaces: HashMap<String, Workspace> =
        serde_json::from_str(value_of("workspaces")).map_err(invalid_json)?;
    let folders: HashMap<_, _> = workspaces.iter().map(|(folder, it)| (&*it.name, &**folder)).collect();
    let packages: Entries<Vec<&RawValue>> =
        serde_json::from_str(value_of("packages")).map_err(invalid_json)?;

    let mut outline = Outline::default();
    for (key, value) in &top {
        if !matches!(*key, "workspaces" | "packages" | "catalog" | "catalogs") {
            outline.add_key(key, Audience::All, value.get());
        }
    }
    let mut installed = Installed::default();
    let mut entries = Vec::new();
    for (Text(place), fields) in &packages.0 {
        let (holder, name) = split_place(place);
        let (tables, identity): (Vec<_>, Vec<_>) =
            fields.iter().map(|field| field.get()).partition(|field| field.starts_with('{'));
        let package = match identity.first() {
            Some(spec) if spec.contains("@workspace:") => outline.add_local(name, spec),
            _ => {
                let package = outline.add_package(name, &identity);
                entries.extend(tables.into_iter().map(|table| (package, &**place, table)));
                package
            }
        };
        if let Some(folder) = if holder.is_empty() { Some("") } else { folders.get(holder).copied() } {
            outline.add_root(Some(folder), name, "", package);
        }
        installed.insert(holder, name, package);
    }
    for (package, place, table) in entries {
        let Needs { dependencies, optional_dependencies, peer_dependencies } =
            serde_json::from_str(table).map_err(invalid_json)?;
        installed.link(
            &mut outline,
            package,
            place,
            &[&dependencies, &optional_dependencies, &peer_dependencies],
        );
    }
    Ok(outline.finished())
}

/// Splits `a/@b/c` into `a`, which holds the package, and its name `@b/c`.
fn split_place(place: &str) -> (&str, &str) {
    let parent = path::parent(place);
    let holder = if path::name(parent).starts_with('@') { path::parent(parent) } else { parent };
    (holder, path::beneath(place, holder).unwrap_or(place))
}
