//! Configs that are data: JSON with comments, YAML and TOML.

use base::path;
use serde_json::Value as Json;

use crate::scan::{FileId, Sources, guarded};

/// The content of a config, or `None` if it does not parse.
pub fn read(sources: &Sources, file: FileId) -> Option<Json> {
    let mut text = sources.text(file)?;
    match path::extension(sources.path(file)) {
        "yaml" | "yml" => guarded(&text, || serde_yaml_ng::from_str(&text).ok()),
        "toml" => guarded(&text, || toml::from_str(&text).ok()),
        // serde_json limits its own depth.
        _ => json_strip_comments::strip(&mut text).ok().and_then(|()| serde_json::from_str(&text).ok()),
    }
}

/// The first of `names` that is in `folder`.
pub fn first_in<'n>(
    sources: &Sources,
    folder: &str,
    names: impl IntoIterator<Item = &'n str>,
) -> Option<FileId> {
    names.into_iter().find_map(|name| sources.find(&path::join(folder, name)?))
}

/// `folder` and every folder above it.
pub fn upward(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::once(folder).chain(path::ancestors(folder))
}
