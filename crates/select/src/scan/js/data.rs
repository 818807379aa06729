//! Finds config files, and parses those that are plain data (JSON with comments, YAML or TOML) into JSON
//! values.

use base::path;
use serde_json::Value as Json;

use crate::scan::{FileId, Sources, guarded};

/// Parses the config `file` according to its extension. Returns `None` if it cannot be read or parsed.
pub fn read(sources: &Sources, file: FileId) -> Option<Json> {
    let mut text = sources.text(file)?;
    match path::extension(sources.path(file)) {
        "yaml" | "yml" => guarded(&text, || serde_yaml_ng::from_str(&text).ok()),
        "toml" => guarded(&text, || toml::from_str(&text).ok()),
        // serde_json limits its own depth.
        _ => json_strip_comments::strip(&mut text).ok().and_then(|()| serde_json::from_str(&text).ok()),
    }
}

/// Returns the first of the files called `names` that exists in `folder`.
pub fn first_in<'n>(
    sources: &Sources,
    folder: &str,
    names: impl IntoIterator<Item = &'n str>,
) -> Option<FileId> {
    names.into_iter().find_map(|name| sources.find(&path::join(folder, name)?))
}

/// Returns `folder` and every folder above it, nearest first.
pub fn upward(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::once(folder).chain(path::ancestors(folder))
}
