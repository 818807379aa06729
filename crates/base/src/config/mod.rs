//! The settings of `probity-impact.json`, which the options of a call override key by key.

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
    /// The settings file, with the options over it.
    pub settings: Settings,
    /// The same as JSON, for the keys of what is cached.
    pub fingerprint: String,
}

impl Config {
    /// `options` is null, or an object with `root` and any settings.
    pub fn load(options: Value) -> Result<Self> {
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

    /// The settings of another version of the file. Those that name what is on today's disk stay as they are.
    pub fn with_file(&self, file: &[u8]) -> Result<Self> {
        let is_on_disk = |key: &str| matches!(key, "graph" | "cache");
        let today: Map<String, Value> =
            serde_json::from_str(&self.fingerprint).expect("it was written as JSON");
        let then = parse_settings(file)?.into_iter().filter(|(key, _)| !is_on_disk(key) && key != "scan");
        Self::new(
            self.root.clone(),
            then.chain(today.into_iter().filter(|(key, _)| is_on_disk(key))).collect(),
        )
    }

    fn new(root: Root, merged: Map<String, Value>) -> Result<Self> {
        // The gate always scans, and shares its snapshot with callers that leave `scan` unset.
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

/// Checks the file by itself, so that an error in it is not blamed on the options.
fn read_settings(root: &Root) -> Result<Map<String, Value>> {
    let file = root.join(SETTINGS_FILE);
    let bytes = match std::fs::read(&file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Map::new()),
        read => read.map_err(|cause| Error::io(&file, &cause))?,
    };
    parse_settings(&bytes)
}

/// The keys and values in the bytes of a settings file.
pub fn parse_settings(bytes: &[u8]) -> Result<Map<String, Value>> {
    let settings: Map<String, Value> = serde_json::from_str(&disk::decode(bytes)).map_err(|cause| {
        let remedy = "Make it one JSON object, without comments or trailing commas";
        Error::new(Code::InvalidSettings, SETTINGS_FILE, cause, remedy)
    })?;
    parse::<Settings>(settings.clone().into(), SETTINGS_FILE, Code::InvalidSettings)?;
    Ok(settings)
}
