//! The `runners` setting: how to run the tests that detection misses or gets wrong.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Globs, OrFalse};
use crate::path;

/// A test runner whose results are read test by test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum RunnerName {
    Vitest,
    Jest,
    Mocha,
    Ava,
    Node,
    Bun,
    Pytest,
    Unittest,
    Go,
    Cargo,
    Rspec,
    Minitest,
    /// A shell command, of which only the exit status is known.
    #[serde(skip_deserializing)]
    #[cfg_attr(feature = "types", ts(skip))]
    Command,
}

impl RunnerName {
    /// The runner's name as it is written in the settings.
    pub fn label(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// How to run some of the tests. What it leaves out is detected.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields, expecting = "an object with files and a runner or a command")]
pub struct RunnerRule {
    /// The tests that this is for. Default: all.
    pub files: Option<Globs>,
    /// The runner to use.
    pub runner: Option<RunnerName>,
    /// A shell command in place of a runner. It runs for each `{file}`, for each `{dir}`, or else once.
    pub command: Option<String>,
    /// Flags to add to those of the test script. Together with `runner`, they replace them.
    pub args: Option<Vec<String>>,
    /// Environment variables to add.
    pub env: Option<BTreeMap<String, String>>,
    /// The folder to run in. Default: the test's package, or the root for a `command`.
    pub cwd: Option<String>,
    /// A shell command to run first in place of `pretest`, or `false` for none.
    #[cfg_attr(feature = "types", ts(optional, type = "string | false"))]
    pub build: Option<OrFalse<String>>,
}

impl RunnerRule {
    /// Returns `cwd` as a path relative to the root, or `None` if it is unset, absolute or outside the root.
    pub fn folder(&self) -> Option<String> {
        path::join("", self.cwd.as_deref().filter(|cwd| !path::is_absolute(cwd))?)
    }

    fn fault(&self) -> Option<&'static str> {
        match &self.command {
            Some(command) if command.trim().is_empty() => Some("an empty command"),
            Some(_) if self.runner.is_some() => Some("both a runner and a command"),
            Some(_) if self.args.is_some() => Some("args that belong in the command"),
            _ => (self.cwd.is_some() && self.folder().is_none()).then_some("a cwd outside the root"),
        }
    }
}

/// Deserializes the runner rules. Fails if a rule has an invalid value or keys that contradict each other.
pub(super) fn checked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<RunnerRule>, D::Error> {
    let rules = Vec::<RunnerRule>::deserialize(deserializer)?;
    match rules.iter().zip(1..).find_map(|(rule, number)| Some((number, rule.fault()?))) {
        Some((number, fault)) => Err(D::Error::custom(format!("entry {number} has {fault}"))),
        None => Ok(rules),
    }
}
