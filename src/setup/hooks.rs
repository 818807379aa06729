//! Reads an agent's settings files, and finds the hooks in them that call Probity. Start at [`of`], which
//! returns a [`Hook`] for each.

use std::path::Path;
use std::sync::LazyLock;

use base::disk;
use base::error::{Code, Error, Result};
use base::path::Root;
use regex::Regex;
use serde::Deserialize;

use super::Agent;

/// Finds `probity --agent NAME`, and our own command too.
static PROBITY_CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\bprobity\b.*?--agent[ =]+["']?([\w-]+)"#).expect("a valid pattern"));
static OUR_CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bprobity-impact\b.*\shook\s").expect("a valid pattern"));

/// A hook that calls Probity before a tool is used.
#[derive(Debug)]
pub struct Hook {
    /// The settings file. The path is relative to the root if the file is beneath it.
    pub file: String,
    /// The value of `--agent`.
    pub agent: String,
    /// The hook's definition. `None` for Probity's plugin, which brings its own.
    pub handler: Option<Handler>,
    /// If all of the agent's hooks are switched off, the file and the setting that do so.
    pub switch: Option<(String, &'static str)>,
}

/// A hook, or a group of hooks under one matcher.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Handler {
    /// The regular expression for the tool names that trigger the hook. `None` matches every tool.
    pub matcher: Option<String>,
    hooks: Vec<Handler>,
    command: Option<String>,
    bash: Option<String>,
    powershell: Option<String>,
    on_failure: Option<String>,
    /// The command that Codex runs on Windows instead.
    #[serde(alias = "command_windows")]
    pub command_windows: Option<String>,
    /// The time limit in seconds, if one is set.
    pub timeout: Option<serde_json::Number>,
    /// The text that the agent shows while the hook runs.
    pub status_message: Option<String>,
    /// Whether the hook runs in the background, where it cannot block an action.
    #[serde(rename = "async")]
    pub is_async: bool,
    /// The index of the hook's group in the file, and the hook's index in that group.
    #[serde(skip)]
    pub position: (usize, usize),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    hooks: Events,
    enabled_plugins: serde_json::Map<String, serde_json::Value>,
    disable_all_hooks: Option<bool>,
    features: Features,
}

/// Codex's switches.
#[derive(Default, Deserialize)]
struct Features {
    hooks: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Events {
    #[serde(default, rename = "PreToolUse", alias = "preToolUse")]
    before_tool: Vec<Handler>,
}

impl Hook {
    /// Whether this hook goes through `probity-impact hook`, as opposed to calling Probity directly.
    pub fn is_ours(&self) -> bool {
        self.handler.as_ref().is_some_and(|handler| OUR_CALL.is_match(handler.line()))
    }
}

impl Handler {
    /// The hook's shell command. Empty if it has none.
    pub fn line(&self) -> &str {
        [&self.command, &self.bash, &self.powershell].into_iter().flatten().next().map_or("", String::as_str)
    }

    /// Whether the hook fires for any of `tools`.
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
    let sources = agent.hook_sources(root).into_iter().filter(|source| source.is_file());
    let all: Vec<_> =
        sources.map(|source| (root.shown(&source), read(&source, &root.shown(&source)))).collect();
    let codex_switch =
        all.iter().find_map(|(file, settings)| Some((file.clone(), settings.as_ref().ok()?.features.hooks?)));
    let claude_switch = claude_switch(&all).filter(|_| agent == Agent::ClaudeCode);
    let mut found = Vec::new();
    for (file, settings) in all {
        match settings {
            Ok(settings) => {
                let switch = match &codex_switch {
                    Some((file, false)) => Some((file.clone(), "`hooks = false` from [features]")),
                    _ => claude_switch
                        .clone()
                        .or_else(|| Some((file.clone(), settings.disable_all_hooks?)))
                        .and_then(|(file, is_off)| is_off.then_some((file, "\"disableAllHooks\""))),
                };
                let hook = |(agent, handler)| {
                    Ok(Hook { file: file.clone(), agent, handler, switch: switch.clone() })
                };
                found.extend(calls_in(settings).map(hook));
            }
            Err(error) => found.push(Err(error)),
        }
    }
    found
}

/// The file that decides `disableAllHooks` for all of Claude Code's hooks, and its value. The project's local
/// settings beat its shared ones, which beat the user's.
fn claude_switch(all: &[(String, Result<Settings>)]) -> Option<(String, bool)> {
    let is_local = |file: &str| Path::new(file) == Path::new(".claude/settings.local.json");
    let switches = all
        .iter()
        .filter_map(|(file, settings)| Some((file.clone(), settings.as_ref().ok()?.disable_all_hooks?)));
    switches.min_by_key(|(file, _)| !is_local(file))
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
        Error::new(Code::InvalidSettings, file, format!("its hooks cannot be read ({cause})"), "Fix the file")
    })
}

/// The value of `--agent` in each call, with its handler.
fn calls_in(settings: Settings) -> impl Iterator<Item = (String, Option<Handler>)> {
    let has_plugin =
        settings.enabled_plugins.iter().any(|(name, on)| name.starts_with("probity@") && on == true);
    let handlers = settings.hooks.before_tool.into_iter().enumerate().flat_map(|(index, group)| {
        let member = |(place, hook): (_, &Handler)| Handler {
            matcher: group.matcher.clone(),
            position: (index, place),
            ..hook.clone()
        };
        group.hooks.iter().enumerate().map(member).chain([group.clone()]).collect::<Vec<_>>()
    });
    let call =
        |handler: Handler| Some((PROBITY_CALL.captures(handler.line())?[1].into(), Some(handler.clone())));
    handlers.filter_map(call).chain(has_plugin.then(|| (Agent::ClaudeCode.name().into(), None)))
}
