//! [`Globs`]: the glob patterns of a setting, compiled for matching paths relative to the root.

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Serialize};

use super::OneOrMany;

/// Globs relative to the root. `*` stays within a folder and `**` crosses folders. A glob that
/// matches a folder matches all that is in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), ts(type = "string | string[]"))]
#[serde(try_from = "OneOrMany<String>", into = "OneOrMany<String>")]
pub struct Globs {
    patterns: Vec<String>,
    compiled: GlobSet,
}

impl Globs {
    /// Compiles `patterns`. The error is a message about an invalid or negated pattern.
    pub fn new(patterns: Vec<String>) -> Result<Self, String> {
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            if pattern.starts_with('!') {
                return Err(format!("negation is not supported in glob '{pattern}'"));
            }
            let slashed = pattern.replace('\\', "/");
            let glob = slashed.trim_start_matches("./").trim_matches('/');
            for glob in [glob, &format!("{glob}/**")] {
                set.add(
                    GlobBuilder::new(glob)
                        .literal_separator(true)
                        .build()
                        .map_err(|error| error.to_string())?,
                );
            }
        }
        Ok(Self { compiled: set.build().map_err(|error| error.to_string())?, patterns })
    }

    /// Whether any glob matches `path`.
    pub fn matches(&self, path: &str) -> bool {
        !self.patterns.is_empty() && self.compiled.is_match(path)
    }

    /// The globs as they were written.
    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }
}

impl TryFrom<OneOrMany<String>> for Globs {
    type Error = String;

    fn try_from(patterns: OneOrMany<String>) -> Result<Self, String> {
        Self::new(patterns.as_slice().to_vec())
    }
}

impl From<Globs> for OneOrMany<String> {
    fn from(globs: Globs) -> Self {
        Self::Many(globs.patterns)
    }
}
