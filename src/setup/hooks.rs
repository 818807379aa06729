//! Finds the calls to Probity in the agents' settings.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::Agent;
use crate::disk;
use crate::error::{Code, Error, Result};
use crate::path::Root;

static PROBITY_CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\bprobity\b.*?--agent[ =]+["']?([\w-]+)"#).expect("a valid pattern"));

/// A hook that calls Probity before a tool is used.
#[derive(Debug)]
pub struct Hook {
    /// Relative to the root, where it lies beneath it.
    pub file: String,
    /// The value of `--agent`.
    pub agent: String,
    /// `None` for Probity's plugin, which brings its own.
    pub handler: Option<Handler>,
    /// The same file switches all hooks off.
    pub is_disabled: bool,
}

/// A hook, or a group of hooks under one matcher.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Handler {
    matcher: Option<String>,
    hooks: Vec<Handler>,
    command: Option<String>,
    bash: Option<String>,
    powershell: Option<String>,
    on_failure: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    hooks: Events,
    enabled_plugins: serde_json::Map<String, serde_json::Value>,
    disable_all_hooks: bool,
}

#[derive(Default, Deserialize)]
struct Events {
    #[serde(default, rename = "PreToolUse", alias = "preToolUse")]
    before_tool: Vec<Handler>,
}

impl Handler {
    /// The shell line.
    pub fn line(&self) -> &str {
        [&self.command, &self.bash, &self.powershell].into_iter().flatten().next().map_or("", String::as_str)
    }

    /// Whether it fires for any of `tools`.
    pub fn matches(&self, tools: &[&str]) -> bool {
        let Some(matcher) = self.matcher.as_deref().filter(|matcher| !matches!(*matcher, "" | "*")) else {
            return true;
        };
        Regex::new(matcher).is_ok_and(|matcher| tools.iter().any(|tool| matcher.is_match(tool)))
    }

    /// Whether the action is blocked when the hook crashes or times out.
    pub fn blocks_on_failure(&self) -> bool {
        self.on_failure.as_deref() == Some("block")
    }
}

/// The hooks that `agent` would run, and an error for each of its files that cannot be read.
pub fn of(agent: Agent, root: &Root) -> Vec<Result<Hook>> {
    let mut found = Vec::new();
    for source in agent.hook_sources(root).iter().filter(|source| source.is_file()) {
        let file = root.shown(source);
        match read(source, &file) {
            Ok(settings) => found.extend(calls_in(settings, &file).map(Ok)),
            Err(error) => found.push(Err(error)),
        }
    }
    found
}

fn read(source: &Path, file: &str) -> Result<Settings> {
    let bytes = std::fs::read(source).map_err(|cause| Error::io(source, &cause))?;
    let text = disk::decode(&bytes);
    let parsed = if source.extension().is_some_and(|extension| extension == "toml") {
        toml::from_str(&text).map_err(|cause| cause.message().to_owned())
    } else {
        serde_json::from_str(&text).map_err(|cause| cause.to_string())
    };
    parsed.map_err(|cause| {
        Error::new(
            Code::InvalidSettings,
            file,
            format!("its hooks cannot be read ({cause})"),
            "Mend the file",
        )
    })
}

fn calls_in(settings: Settings, file: &str) -> impl Iterator<Item = Hook> {
    let hook = move |agent: &str, handler| Hook {
        file: file.into(),
        agent: agent.into(),
        handler,
        is_disabled: settings.disable_all_hooks,
    };
    let has_plugin =
        settings.enabled_plugins.iter().any(|(name, on)| name.starts_with("probity@") && on == true);
    let handlers = settings.hooks.before_tool.into_iter().flat_map(|group| {
        let members =
            group.hooks.iter().map(|hook| Handler { matcher: group.matcher.clone(), ..hook.clone() });
        members.chain([group.clone()]).collect::<Vec<_>>()
    });
    let plugin = has_plugin.then(|| hook(Agent::ClaudeCode.name(), None));
    let call =
        move |handler: Handler| Some(hook(&PROBITY_CALL.captures(handler.line())?[1], Some(handler.clone())));
    handlers.filter_map(call).chain(plugin)
}
