//! Every setting, starting at [`Settings`]. The JSON Schema and the TypeScript types are generated from these
//! types and their doc comments.

use serde::{Deserialize, Serialize};

use super::{CheckCommand, Covered, Globs, Layer, LayerException, MaxLines, OneOrMany, Preset, RunnerRule};

/// The settings of `probity-impact.json`. Paths and globs are relative to the root.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// Lets an editor find this file's schema.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// Graph files to add to the scan, or `false` for none. Default: `graphify-out/graph.json` and
    /// `graph.json`, where present.
    #[cfg_attr(
        feature = "types",
        ts(optional, type = "string | GraphFile | (string | GraphFile)[] | false")
    )]
    pub graph: Option<OrFalse<OneOrMany<GraphSetting>>>,
    /// `false` uses the graph files alone, with no look at the working tree. Default: `true`.
    #[cfg_attr(feature = "types", ts(as = "Option<bool>"))]
    pub scan: bool,
    /// The folder for snapshots, or `false` to keep none. Default: `.probity-impact`.
    #[cfg_attr(feature = "types", ts(optional, type = "string | false"))]
    pub cache: Option<OrFalse<String>>,
    /// Which files are tests.
    #[cfg_attr(feature = "types", ts(as = "Option<TestSettings>"))]
    pub tests: TestSettings,
    /// Count imports that are erased before running, for suites that check types. Default: `false`.
    #[cfg_attr(feature = "types", ts(as = "Option<bool>"))]
    pub type_imports: bool,
    /// Dependencies that no scan can see.
    #[cfg_attr(feature = "types", ts(as = "Option<Vec<Edge>>"))]
    pub edges: Vec<Edge>,
    /// Files whose change selects every test.
    #[cfg_attr(feature = "types", ts(as = "Option<Globs>"))]
    pub run_all: Globs,
    /// Files whose change selects only the tests that are known to use them.
    #[cfg_attr(feature = "types", ts(as = "Option<Globs>"))]
    pub inert: Globs,
    /// Calls that count as assertions in a test, such as `checkInvariants` or `page.see*`.
    #[cfg_attr(feature = "types", ts(as = "Option<Vec<String>>"))]
    pub assertions: Vec<String>,
    /// Known failures. They still run and are shown, but block nothing.
    #[cfg_attr(feature = "types", ts(as = "Option<Vec<Quarantine>>"))]
    pub quarantine: Vec<Quarantine>,
    /// How long a pass lasts. Default: `"traced"`.
    #[cfg_attr(feature = "types", ts(as = "Option<Reuse>"))]
    pub reuse: Reuse,
    /// Ignored folders or files to symlink into scratch checkouts, besides `node_modules`, `.venv` and `venv`.
    #[cfg_attr(feature = "types", ts(as = "Option<Vec<String>>"))]
    pub link: Vec<String>,
    /// How to run tests. The first entry that matches a test applies. Default: detected per package.
    #[serde(deserialize_with = "super::runners::checked")]
    #[cfg_attr(feature = "types", ts(as = "Option<Vec<RunnerRule>>"))]
    pub runners: Vec<RunnerRule>,
    /// Commands that are not tests, and that must pass when their files change.
    #[serde(deserialize_with = "super::commands::checked")]
    #[cfg_attr(feature = "types", ts(as = "Option<Vec<CheckCommand>>"))]
    pub checks: Vec<CheckCommand>,
    /// Defaults for the checks below.
    pub preset: Option<Preset>,
    /// Where a placeholder test is a finding. Default: `true`.
    pub placeholder: Option<Covered>,
    /// Layers, lowest first. A file may not import from a later one.
    #[cfg_attr(feature = "types", ts(as = "Option<Vec<Layer>>"))]
    pub layers: Vec<Layer>,
    /// Imports that may go against the order of the layers.
    #[cfg_attr(feature = "types", ts(as = "Option<Vec<LayerException>>"))]
    pub layer_exceptions: Vec<LayerException>,
    /// The source files that must be in a layer. Default: `false`.
    pub known_layer: Option<Covered>,
    /// The source files that must have a test beside them. Default: `false`, and `true` for the rule.
    pub sibling_test: Option<Covered>,
    /// The source files that some test must reach. Default: `false`.
    pub untested: Option<Covered>,
    /// The most lines that a code file may have. Default: no limit, and 700 for the rule.
    pub max_lines: Option<MaxLines>,
    /// Files that neither `verify` nor a rule for writes checks.
    #[cfg_attr(feature = "types", ts(as = "Option<Globs>"))]
    pub verify_exclude: Globs,
}

/// How long a pass lasts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Reuse {
    /// Until something changes that the test was seen to use.
    #[default]
    Traced,
    /// Until anything changes that the test could load. Nothing is recorded.
    Exact,
}

/// Test files, or some tests in them, that are known to fail.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields, expecting = "an object with files, and optionally tests and reason")]
pub struct Quarantine {
    /// The test files.
    pub files: Globs,
    /// Only these tests in them, by their own names. Default: the whole files.
    pub tests: Option<Vec<String>>,
    /// Why, for whoever reads the settings.
    pub reason: Option<String>,
}

/// Every file in `from` depends on every file in `to`.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(deny_unknown_fields, expecting = "an object with from and to")]
pub struct Edge {
    /// The users, which need not be tests.
    pub from: Globs,
    /// What they use.
    pub to: Globs,
}

impl Settings {
    /// The entry of `runners` that applies to `test`, which is the first that matches it.
    pub fn runner_rule(&self, test: &str) -> Option<&RunnerRule> {
        self.runners.iter().find(|rule| rule.files.as_ref().is_none_or(|files| files.matches(test)))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            schema: None,
            graph: None,
            scan: true,
            cache: None,
            tests: TestSettings::default(),
            type_imports: false,
            edges: Vec::new(),
            run_all: Globs::default(),
            inert: Globs::default(),
            assertions: Vec::new(),
            quarantine: Vec::new(),
            reuse: Reuse::default(),
            link: Vec::new(),
            runners: Vec::new(),
            checks: Vec::new(),
            preset: None,
            placeholder: None,
            layers: Vec::new(),
            layer_exceptions: Vec::new(),
            known_layer: None,
            sibling_test: None,
            untested: None,
            max_lines: None,
            verify_exclude: Globs::default(),
        }
    }
}

/// Which files are tests. `exclude` beats `include`, which beats the conventions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields, expecting = "an object with include, exclude or conventions")]
pub struct TestSettings {
    /// Files that are tests.
    #[cfg_attr(feature = "types", ts(as = "Option<Globs>"))]
    pub include: Globs,
    /// Files that are not.
    #[cfg_attr(feature = "types", ts(as = "Option<Globs>"))]
    pub exclude: Globs,
    /// `false` makes `include` the whole list. Default: `true`.
    #[cfg_attr(feature = "types", ts(as = "Option<bool>"))]
    pub conventions: bool,
}

impl Default for TestSettings {
    fn default() -> Self {
        Self { include: Globs::default(), exclude: Globs::default(), conventions: true }
    }
}

/// A graph file's path, alone or with a prefix.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema), schemars(inline))]
#[serde(untagged, expecting = "expected a path, or an object with file and prefix")]
pub enum GraphSetting {
    /// The file's path.
    Path(String),
    /// The file's path and prefix.
    File(GraphFile),
}

/// A graph file whose paths are relative to a folder other than the root.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct GraphFile {
    /// The graph file.
    pub file: String,
    /// The folder that its paths are relative to. Default: the root.
    #[serde(default)]
    #[cfg_attr(feature = "types", ts(as = "Option<String>"))]
    pub prefix: String,
}

impl From<&GraphSetting> for GraphFile {
    fn from(setting: &GraphSetting) -> Self {
        match setting {
            GraphSetting::Path(file) => Self { file: file.clone(), prefix: String::new() },
            GraphSetting::File(file) => file.clone(),
        }
    }
}

/// A value, or `false` to switch the feature off.
#[derive(Debug)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema), schemars(inline, untagged))]
pub enum OrFalse<T> {
    /// The value.
    Value(T),
    /// Always `false`.
    False(#[cfg_attr(feature = "types", schemars(extend("const" = false)))] bool),
}

impl<T> OrFalse<T> {
    /// The value, unless the setting is `false`.
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Value(value) => Some(value),
            Self::False(_) => None,
        }
    }
}

impl<'de, T: serde::de::DeserializeOwned> Deserialize<'de> for OrFalse<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::Bool(false) => Ok(Self::False(false)),
            value => T::deserialize(value).map(Self::Value).map_err(serde::de::Error::custom),
        }
    }
}
