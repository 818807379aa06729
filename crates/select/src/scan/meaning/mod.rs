//! Hashes what a file means, so that an edit to its comments or formatting can be told from one to its code.
//! Start at [`Meaning::of`].
//!
//! JavaScript and Python have their own hashers, beside their scanners. `grammars` has those of Go and Rust.

mod grammars;
#[cfg(test)]
mod tests;

use base::path;
use serde::{Deserialize, Serialize};

use super::{guarded, js, python};
use crate::graph::digest;

type Hasher = fn(extension: &str, text: &str) -> Option<Meaning>;

/// The hashes of one file's syntax tree. Each includes the comments that tools read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meaning {
    /// The hash without docstrings.
    pub code: u128,
    /// The hash with them.
    pub documented: u128,
}

impl From<u128> for Meaning {
    /// The meaning of a file in a language that has no docstrings.
    fn from(hash: u128) -> Self {
        Self { code: hash, documented: hash }
    }
}

impl Meaning {
    /// Whether [`Self::of`] can hash the file at `path`.
    pub fn is_known_for(path: &str) -> bool {
        hasher_for(path::extension(path)).is_some()
    }

    /// Hashes the `text` of the file at `path`. Returns `None` if it has any syntax error, or if its comments
    /// or layout may be part of what it does.
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let extension = path::extension(path);
        let hasher = hasher_for(extension)?;
        guarded(text, || hasher(extension, text))
    }
}

fn hasher_for(extension: &str) -> Option<Hasher> {
    match extension {
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => {
            Some(|extension, text| js::meaning(extension, text).map(Meaning::from))
        }
        "py" | "pyi" => {
            Some(|_, text| python::meaning(text).map(|[code, documented]| Meaning { code, documented }))
        }
        "go" => Some(|_, text| grammars::of_go(text)),
        "rs" => Some(|_, text| grammars::of_rust(text)),
        "json" => Some(|_, text| {
            Some(digest(&serde_json::from_str::<serde_json::Value>(text).ok()?.to_string()).into())
        }),
        _ => None,
    }
}
