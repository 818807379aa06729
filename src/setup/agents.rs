//! Describes the coding agents that Probity supports: where each keeps its hooks, and how it should call
//! Probity. `init` and `doctor` get these facts from the methods of [`Agent`].

use std::path::PathBuf;

use base::path::Root;
use serde_json::{Value, json};

const COPILOT_HOOKS: &str = ".github/hooks";

/// A coding agent, by Probity's name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    /// Anthropic's Claude Code.
    ClaudeCode,
    /// The Codex CLI.
    Codex,
    /// The GitHub Copilot CLI.
    GithubCopilot,
    /// GitHub Copilot Chat, in the editor.
    GithubCopilotChat,
}

impl Agent {
    /// Every agent.
    pub const ALL: [Self; 4] = [Self::ClaudeCode, Self::Codex, Self::GithubCopilot, Self::GithubCopilotChat];

    /// The value of Probity's `--agent`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::GithubCopilot => "github-copilot",
            Self::GithubCopilotChat => "github-copilot-chat",
        }
    }

    /// The agent with this `--agent` value, or `None` if there is no such agent.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.name() == name)
    }

    /// The project file that `init` writes this agent's hook to, relative to the root.
    pub(super) fn hook_file(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::GithubCopilot | Self::GithubCopilotChat => ".github/hooks/probity.json",
        }
    }

    /// The folder of the user's own settings for this agent. `None` if the home folder is unknown.
    pub(super) fn home(self) -> Option<PathBuf> {
        let (variable, folder) = match self {
            Self::ClaudeCode => ("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => ("CODEX_HOME", ".codex"),
            Self::GithubCopilot | Self::GithubCopilotChat => ("COPILOT_HOME", ".copilot"),
        };
        std::env::var_os(variable).map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(folder)))
    }

    /// Every file that this agent may read hooks from, including the user's own.
    pub(super) fn hook_sources(self, root: &Root) -> Vec<PathBuf> {
        let places = |folder: &str, names: &[&str]| {
            let folders = [Some(root.join(folder)), self.home()];
            folders.iter().flatten().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
        };
        match self {
            Self::ClaudeCode => places(".claude", &["settings.json", "settings.local.json"]),
            Self::Codex => places(".codex", &["hooks.json", "config.toml"]),
            Self::GithubCopilot | Self::GithubCopilotChat => {
                let folders = [Some(root.join(COPILOT_HOOKS)), self.home().map(|home| home.join("hooks"))];
                let entries =
                    folders.iter().flatten().flat_map(|folder| folder.read_dir()).flatten().flatten();
                let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
                files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
                files.sort();
                files
            }
        }
    }

    /// The names of this agent's shell tools, and of its tools that write files. A hook's matcher must accept
    /// at least one name from each list.
    pub(super) fn tools(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Self::ClaudeCode => (&["Bash"], &["Write", "Edit"]),
            Self::Codex => (&["Bash"], &["apply_patch", "Write", "Edit"]),
            Self::GithubCopilot => (&["bash", "Bash"], &["create", "edit", "Write", "Edit"]),
            Self::GithubCopilotChat => (&["run_in_terminal", "Bash"], &["create_file", "Write", "Edit"]),
        }
    }

    /// Describes what goes wrong when this agent's hook calls Probity directly, without
    /// `probity-impact hook`.
    pub(super) fn misses(self) -> &'static str {
        match self {
            Self::ClaudeCode => {
                "PowerShell commands are not judged, and every action is blocked in a work tree with nothing \
                 installed. Copilot CLI reads this file too, and is denied every write"
            }
            Self::Codex => {
                "any commit is allowed in a work tree with nothing installed, and a command is judged in the \
                 session's folder instead of its own"
            }
            Self::GithubCopilot => {
                "today's Copilot CLI is denied its commands and writes, whose payloads Probity 1.10 cannot read. \
                 PowerShell commands and patches are not judged"
            }
            Self::GithubCopilotChat => {
                "patches and edits of several places are not judged, and any commit is allowed in a work tree \
                 with nothing installed"
            }
        }
    }

    /// The content of a [`Self::hook_file`] that holds only `entry`.
    pub(super) fn hook_settings(self, entry: &Value) -> Value {
        match self {
            Self::ClaudeCode | Self::Codex => json!({ "hooks": { "PreToolUse": [entry] } }),
            Self::GithubCopilot | Self::GithubCopilotChat => {
                json!({ "version": 1, "hooks": { "preToolUse": [entry] } })
            }
        }
    }

    /// The folder where this agent looks for a project's skills, relative to the root.
    pub(super) fn skills_folder(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/skills",
            Self::Codex => ".agents/skills",
            Self::GithubCopilot | Self::GithubCopilotChat => ".github/skills",
        }
    }
}
