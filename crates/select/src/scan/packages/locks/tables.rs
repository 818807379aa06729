//! Reads the lockfiles of uv, Poetry and Cargo. Each is TOML, with one `[[package]]` table for each package.

use foldhash::HashMap;
use serde_json::Value as Json;

use crate::scan::packages::names::normalized;
use crate::scan::packages::{Audience, Outline, parse_toml};

const HEADER: &str = "\n[[package]]\n";

/// What the three formats say of a package, each in its own way.
struct Entry<'j> {
    name: String,
    version: &'j str,
    /// Where the package is, if it is one of the project's own.
    place: Option<String>,
    /// The name of each package that it needs, with its version if the file has several.
    needs: Vec<(String, Option<&'j str>)>,
}

/// Reads a `uv.lock` or a `poetry.lock`.
pub fn read_python(text: &str) -> Result<Outline, String> {
    read(text, |package| {
        let source = &package["source"];
        let of_uv = ["editable", "virtual", "directory"].iter().find_map(|kind| source[kind].as_str());
        let of_poetry = source["url"].as_str().filter(|_| source["type"] == "directory");
        // uv has a list of tables, and one more list for each extra that anything asks for. Poetry has a
        // table, in which a dependency for an extra is marked as optional.
        let extras =
            package["optional-dependencies"].as_object().into_iter().flat_map(serde_json::Map::values);
        let listed = extras.chain([&package["dependencies"]]).filter_map(Json::as_array).flatten();
        let listed =
            listed.filter_map(|need| Some((normalized(need["name"].as_str()?), need["version"].as_str())));
        let keyed = package["dependencies"].as_object().into_iter().flat_map(serde_json::Map::keys);
        Some(Entry {
            name: normalized(package["name"].as_str()?),
            version: package["version"].as_str().unwrap_or_default(),
            place: of_uv.or(of_poetry).map(String::from),
            needs: listed.chain(keyed.map(|name| (normalized(name), None))).collect(),
        })
    })
}

/// Reads a `Cargo.lock`.
pub fn read_cargo(text: &str) -> Result<Outline, String> {
    read(text, |package| {
        let needs = package["dependencies"].as_array().into_iter().flatten().filter_map(|need| {
            let mut words = need.as_str()?.split(' ');
            Some((words.next()?.to_owned(), words.next()))
        });
        Some(Entry {
            name: package["name"].as_str()?.to_owned(),
            version: package["version"].as_str()?,
            place: package["source"].is_null().then(String::new),
            needs: needs.collect(),
        })
    })
}

fn read(text: &str, entry_of: fn(&Json) -> Option<Entry<'_>>) -> Result<Outline, String> {
    // Most of a Python lockfile lists downloads. They are hashed with their package, and not parsed.
    let is_download = |line: &str| line.starts_with("    { url = ") || line.starts_with("    {file = ");
    let toml = parse_toml(&text.split_inclusive('\n').filter(|line| !is_download(line)).collect::<String>())?;
    let packages = toml["package"].as_array().map_or(&[][..], Vec::as_slice);
    let entries: Vec<_> = packages
        .iter()
        .map(entry_of)
        .collect::<Option<_>>()
        .ok_or("a package in it has no name or version")?;
    let text = format!("\n{text}");
    let tables: Vec<_> = text.split(HEADER).skip(1).map(own_part).collect();
    if tables.len() != entries.len() {
        return Err("its packages are not laid out as its tool writes them".into());
    }

    let mut outline = Outline::default();
    for (key, value) in toml.as_object().into_iter().flatten() {
        match key.as_str() {
            // uv's revision only says how the same packages are written down.
            "package" | "revision" => {}
            // Poetry's `content-hash` changes with any dependency.
            "metadata" => {
                let settings =
                    value.as_object().into_iter().flatten().filter(|(key, _)| *key != "content-hash");
                settings.for_each(|(key, value)| outline.add_key(key, Audience::All, value.to_string()));
            }
            _ => outline.add_key(key, Audience::All, value.to_string()),
        }
    }
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::default();
    for (entry, table) in entries.iter().zip(tables) {
        let package = match &entry.place {
            Some(place) => outline.add_local(&entry.name, place),
            None => outline.add_package(&entry.name, table),
        };
        outline.add_root(None, &entry.name, "", package);
        by_name.entry(&entry.name).or_default().push(package);
    }
    for (package, entry) in entries.iter().enumerate() {
        for (name, version) in &entry.needs {
            let all = by_name.get(&**name).map_or(&[][..], Vec::as_slice);
            for &needed in
                all.iter().filter(|&&it| version.is_none_or(|version| version == entries[it].version))
            {
                outline.add_need(package, needed);
                // The project may move from one locked version to another while both stay.
                if entry.place.is_some() && all.len() > 1 {
                    outline.add_root(None, name, &entry.name, needed);
                }
            }
        }
    }
    Ok(outline.finished())
}

/// The text of a package's table, without what follows the last one.
fn own_part(table: &str) -> &str {
    table.split("\n[metadata").next().unwrap_or(table).trim_end()
}
