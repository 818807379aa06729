//! The readers of manifests. Each sorts the keys by [`Audience`], and gives every key that it does not know to
//! all.

pub mod cargo;
pub mod go;
pub mod node;
pub mod python;

use serde_json::Value as Json;

use super::{Audience, Outline};
use crate::scan::is_among;

/// The keys of one table that do not concern all code. Each field is a list of words.
struct Known {
    /// The keys that describe the package.
    metadata: &'static str,
    /// The keys that no test depends on, and those that the caller reads itself.
    skipped: &'static str,
}

impl Known {
    /// Adds the keys of `table`, each named with `prefix` before it.
    fn add(&self, outline: &mut Outline, prefix: &str, table: &Json) {
        for (key, value) in entries(table).filter(|(key, _)| !is_among(key, self.skipped)) {
            let audience = match key {
                _ if !is_among(key, self.metadata) => Audience::All,
                "version" => Audience::Version,
                _ => Audience::Metadata,
            };
            outline.add_key(&format!("{prefix}{key}"), audience, value.to_string());
        }
    }
}

/// The entries of `table`, or none if it is not one.
fn entries(table: &Json) -> impl Iterator<Item = (&str, &Json)> {
    table.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}
