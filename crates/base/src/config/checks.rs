//! The types of the settings for `verify` and for the rules that check an agent's writes: layers, line
//! limits, and the files that each check covers.

use std::num::NonZeroU32;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Globs;

/// A ready-made set of checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// Sorted, Architecture, Modeled and Atomic, for `src/cNN_*.ts`.
    Sama,
}

/// Files that may import from their own layer and from those listed before it.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct NamedLayer {
    /// What messages call it.
    pub name: String,
    /// Its files.
    pub files: Globs,
}

/// A layer's globs, alone or with a name.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), schemars(untagged), ts(untagged))]
pub enum Layer {
    /// Its files. The first glob is its name.
    Files(Globs),
    /// Its name and files.
    Named(NamedLayer),
}

/// Lets every file in `from` import every file in `to`, whatever their layers.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object with from and to")]
pub struct LayerException {
    /// The importers.
    pub from: Globs,
    /// What they may import.
    pub to: Globs,
    /// Allow only imports of types. Default: `false`.
    #[serde(default)]
    #[cfg_attr(feature = "types", ts(as = "Option<bool>"))]
    pub types_only: bool,
    /// Why, for whoever reads the settings.
    pub reason: Option<String>,
}

/// The source files that a check covers: all or none, those of some globs, or each severity's own.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), schemars(untagged), ts(untagged))]
pub enum Covered {
    /// `true` makes a finding an error in any source file.
    All(bool),
    /// A finding in these files is an error.
    Errors(Globs),
    /// Errors and notices.
    BySeverity(Severities),
}

/// `exclude` beats `error`, which beats `notice`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields)]
pub struct Severities {
    /// Files in which a finding is an error.
    #[cfg_attr(feature = "types", ts(as = "Option<Globs>"))]
    pub error: Globs,
    /// Files in which a finding is shown, and fails nothing.
    #[cfg_attr(feature = "types", ts(as = "Option<Globs>"))]
    pub notice: Globs,
    /// Files that are not checked.
    #[cfg_attr(feature = "types", ts(as = "Option<Globs>"))]
    pub exclude: Globs,
}

/// One limit for all code, or a list in which the first entry that matches a file applies.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), schemars(untagged), ts(untagged))]
pub enum MaxLines {
    /// The limit for all code, tests included.
    All(NonZeroU32),
    /// Limits by glob.
    ByGlob(Vec<LineLimit>),
}

/// The most lines that some files may have.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(deny_unknown_fields, expecting = "an object with files and max")]
pub struct LineLimit {
    /// The code files that it applies to.
    pub files: Globs,
    /// The limit, which counts blank lines and comments too.
    pub max: NonZeroU32,
}

// A derived untagged enum would replace each shape's own error with "did not match any variant".
macro_rules! deserialize_by_shape {
    ($type:ty { $($shape:pat => $variant:ident),+ }) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = Value::deserialize(deserializer)?;
                let parsed = match value {
                    $($shape => serde_json::from_value(value).map(Self::$variant)),+
                };
                // Reworded so that `config::parse` does not report an unknown key inside this value as an
                // unknown setting.
                parsed.map_err(|cause| D::Error::custom(cause.to_string().replace("unknown field", "unknown key")))
            }
        }
    };
}

deserialize_by_shape!(Layer { Value::Object(_) => Named, _ => Files });
deserialize_by_shape!(Covered { Value::Bool(_) => All, Value::Object(_) => BySeverity, _ => Errors });
deserialize_by_shape!(MaxLines { Value::Array(_) => ByGlob, _ => All });
