//! The coding agents that Probity serves: where each keeps its hooks, and how it should call Probity.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::path::Root;

const COPILOT_HOOKS: &str = ".github/hooks";

/// A coding agent, by Probity's name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Agent {
    ClaudeCode,
    Codex,
    GithubCopilot,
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

    /// The agent of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.name() == name)
    }

    /// The project's shared file of hooks.
    pub(super) fn hook_file(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::GithubCopilot | Self::GithubCopilotChat => ".github/hooks/probity.json",
        }
    }

    /// Every file that it may take hooks from, the user's own included.
    pub(super) fn hook_sources(self, root: &Root) -> Vec<PathBuf> {
        let places = |variable, folder: &str, names: &[&str]| {
            let own = std::env::var_os(variable).map(PathBuf::from);
            let folders = [Some(root.join(folder)), own.or_else(|| Some(dirs::home_dir()?.join(folder)))];
            folders.iter().flatten().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
        };
        match self {
            Self::ClaudeCode => {
                places("CLAUDE_CONFIG_DIR", ".claude", &["settings.json", "settings.local.json"])
            }
            Self::Codex => places("CODEX_HOME", ".codex", &["hooks.json", "config.toml"]),
            Self::GithubCopilot | Self::GithubCopilotChat => {
                let entries = root.join(COPILOT_HOOKS).read_dir().into_iter().flatten().flatten();
                let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
                files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
                files.sort();
                files
            }
        }
    }

    /// The names that a hook's matcher must accept for shell commands, and one of which it must for writes.
    pub(super) fn tools(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Self::ClaudeCode => (&["Bash"], &["Write", "Edit"]),
            Self::Codex => (&["Bash"], &["apply_patch", "Write", "Edit"]),
            Self::GithubCopilot => (&["bash", "Bash"], &["create", "edit", "Write", "Edit"]),
            Self::GithubCopilotChat => (&["run_in_terminal", "Bash"], &["create_file", "Write", "Edit"]),
        }
    }

    /// Starts the project's Probity with no package manager in between.
    pub(super) fn command(self) -> String {
        let project = match self {
            Self::ClaudeCode => "\"$CLAUDE_PROJECT_DIR\"/",
            Self::Codex => "\"$(git rev-parse --show-toplevel)\"/",
            Self::GithubCopilot | Self::GithubCopilotChat => "",
        };
        format!("{project}node_modules/.bin/probity --agent {}", self.name())
    }

    /// The content of a [`Self::hook_file`] that calls Probity.
    pub(super) fn hook_settings(self) -> Value {
        let command = self.command();
        match self {
            Self::ClaudeCode => json!({ "hooks": { "PreToolUse": [{
                "matcher": "Bash|Write|Edit",
                "hooks": [{ "type": "command", "command": command, "onFailure": "block" }],
            }] } }),
            Self::Codex => json!({ "hooks": { "PreToolUse": [{
                "matcher": "^(Bash|apply_patch|Edit|Write)$",
                "hooks": [{ "type": "command", "command": command }],
            }] } }),
            Self::GithubCopilot | Self::GithubCopilotChat => json!({ "version": 1, "hooks": { "preToolUse": [
                { "type": "command", "bash": command, "powershell": command },
            ] } }),
        }
    }

    /// Where it looks for a project's skills.
    pub(super) fn skills_folder(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/skills",
            Self::Codex => ".agents/skills",
            Self::GithubCopilot | Self::GithubCopilotChat => ".github/skills",
        }
    }
}
