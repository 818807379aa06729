//! Loads `probity-impact.json` and overrides it, key by key, with the options of a call. Start at
//! [`Config::load`].
//!
//! `settings` lists every setting, and `checks`, `commands`, `runners` and `globs` hold the types of the
//! larger ones. `input` turns JSON errors into messages for users.

mod checks;
mod commands;
mod globs;
mod input;
mod runners;
mod settings;
#[cfg(test)]
mod tests;

use std::io::ErrorKind;
use std::path::Path;

pub use checks::*;
pub use commands::CheckCommand;
pub use globs::Globs;
pub use input::{OneOrMany, parse};
pub use runners::{RunnerName, RunnerRule};
use serde_json::{Map, Value};
pub use settings::*;

use crate::disk::{self, Cache, STATE_FOLDER};
use crate::error::{Code, Error, Result};
use crate::path::Root;

/// The name of the settings file, in the root.
pub const SETTINGS_FILE: &str = "probity-impact.json";

/// A project's root and the settings in force there.
#[derive(Debug)]
pub struct Config {
    /// The folder that every path is relative to.
    pub root: Root,
    /// The settings from the file, overridden by the options.
    pub settings: Settings,
    /// The merged settings as JSON, without `scan`, for use in cache keys.
    pub fingerprint: String,
}

impl Config {
    /// Finds the root and reads its settings file. `options` is null, or an object with an optional `root`
    /// and any settings to override.
    pub fn load(options: Value) -> Result<Self> {
        let _timer = crate::log::timed(|| "read the settings".into());
        let mut options: Map<String, Value> =
            parse::<Option<_>>(options, "options", Code::InvalidSettings)?.unwrap_or_default();
        options.retain(|_, value| !value.is_null());
        let root = match options.remove("root") {
            Some(folder) => {
                Root::at(Path::new(&parse::<String>(folder, "options.root", Code::InvalidSettings)?))?
            }
            None => Root::above(Path::new("."))?,
        };
        let mut merged = read_settings(&root)?;
        merged.extend(options);
        Self::new(root, merged)
    }

    /// Returns the config for another version of the settings file, given as bytes. `graph` and `cache` keep
    /// their current values, because they name paths on the current disk, and `scan` is reset. `reuse` stays exact
    /// if it is so now.
    pub fn with_file(&self, file: &[u8]) -> Result<Self> {
        let is_on_disk = |key: &str| matches!(key, "graph" | "cache");
        let today: Map<String, Value> =
            serde_json::from_str(&self.fingerprint).expect("it was written as JSON");
        let then = parse_settings(file)?.into_iter().filter(|(key, _)| !is_on_disk(key) && key != "scan");
        let mut config = Self::new(
            self.root.clone(),
            then.chain(today.into_iter().filter(|(key, _)| is_on_disk(key))).collect(),
        )?;
        if self.settings.reuse == Reuse::Exact {
            config.settings.reuse = Reuse::Exact;
        }
        Ok(config)
    }

    fn new(root: Root, merged: Map<String, Value>) -> Result<Self> {
        // `scan` is left out because the gate always scans, and must share its snapshot with callers that
        // leave `scan` unset.
        let fingerprint =
            merged.clone().into_iter().filter(|(key, _)| key != "scan").collect::<Value>().to_string();
        Ok(Self { root, fingerprint, settings: parse(merged.into(), "options", Code::InvalidSettings)? })
    }

    /// The cache that the settings ask for.
    pub fn cache(&self) -> Cache {
        match &self.settings.cache {
            None => Cache::at(self.root.join(STATE_FOLDER)),
            Some(OrFalse::Value(folder)) => Cache::at(self.root.join(folder)),
            Some(OrFalse::False(_)) => Cache::default(),
        }
    }
}

/// Reads and validates the file before the options are merged, so that its errors are not blamed on them.
fn read_settings(root: &Root) -> Result<Map<String, Value>> {
    let file = root.join(SETTINGS_FILE);
    let bytes = match std::fs::read(&file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Map::new()),
        read => read.map_err(|cause| Error::io(&file, &cause))?,
    };
    parse_settings(&bytes)
}

/// Validates the bytes of a settings file, and returns its keys and values.
pub fn parse_settings(bytes: &[u8]) -> Result<Map<String, Value>> {
    let settings: Map<String, Value> = serde_json::from_str(&disk::decode(bytes)).map_err(|cause| {
        let remedy = "Make it one JSON object, without comments or trailing commas";
        Error::new(Code::InvalidSettings, SETTINGS_FILE, cause, remedy)
    })?;
    parse::<Settings>(settings.clone().into(), SETTINGS_FILE, Code::InvalidSettings)?;
    Ok(settings)
}
