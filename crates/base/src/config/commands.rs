//! The `checks` setting: commands other than tests, such as a type check, that a commit must also pass.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::Globs;

/// A command that is not a test, such as a type check. It has evidence by content, as a test has.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields, expecting = "an object with name, command and files")]
pub struct CheckCommand {
    /// Results call it `check:<name>`.
    pub name: String,
    /// A shell line that runs in the root, and passes if it exits with 0.
    pub command: String,
    /// The files that it reads. The manifests, lockfiles and compiler configs of their languages count too.
    /// Default: all but prose and tools' own files.
    pub files: Option<Globs>,
}

impl CheckCommand {
    fn fault(&self, earlier: &[Self]) -> Option<&'static str> {
        if self.name.trim().is_empty() || self.name.contains(['/', '\\']) {
            Some("a name that is empty or holds a slash")
        } else if earlier.iter().any(|other| other.name == self.name) {
            Some("the name of an earlier one")
        } else if self.command.trim().is_empty() {
            Some("an empty command")
        } else if self.command.contains("{file}") || self.command.contains("{dir}") {
            Some("{file} or {dir}, but a check runs once for all its files")
        } else {
            self.files.as_ref().is_some_and(|files| files.patterns().is_empty()).then_some("no files")
        }
    }
}

/// Deserializes the checks. Fails if a check could not be run, or has the same name as another.
pub(super) fn checked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<CheckCommand>, D::Error> {
    let checks = Vec::<CheckCommand>::deserialize(deserializer)?;
    match checks.iter().enumerate().find_map(|(at, check)| Some((at + 1, check.fault(&checks[..at])?))) {
        Some((number, fault)) => Err(D::Error::custom(format!("entry {number} has {fault}"))),
        None => Ok(checks),
    }
}
