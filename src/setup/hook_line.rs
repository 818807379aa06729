//! Builds the shell commands that go in an agent's hook file, for POSIX shells and for PowerShell.
//!
//! A command tries each folder where this package may be installed. If no copy gives a decision, it blocks
//! commits by itself and allows the rest, so that an agent can install the dependencies of a fresh clone. A
//! copy that crashed has consumed the standard input, and an empty input blocks too.

use serde_json::{Value, json};

use super::Agent;

/// Matches a payload whose command may commit, in the syntax that grep and PowerShell share.
const MAY_COMMIT: &str = r#""command[\\": ]+([^"]|\\")*([^-]commit[^a-z]|--continue)"#;
const NOT_INSTALLED: &str = "probity-impact is not installed here, or did not start, so nothing can be committed. \
    Install the dependencies first, in a separate command.";

/// The entry to add to an agent's pre-tool hooks. See [`posix`] for the meaning of `folder`.
pub fn hook_entry(agent: Agent, folder: &str) -> Value {
    let (posix, powershell) = (posix(agent, folder), powershell(agent, folder));
    match agent {
        Agent::ClaudeCode => json!({
            "matcher": "Bash|PowerShell|Write|Edit|MultiEdit",
            "hooks": [{ "type": "command", "command": posix, "onFailure": "block" }],
        }),
        Agent::Codex => json!({
            "matcher": "^(Bash|apply_patch|Edit|Write)$",
            "hooks": [{ "type": "command", "command": posix, "commandWindows": powershell }],
        }),
        Agent::GithubCopilot | Agent::GithubCopilotChat => {
            json!({ "type": "command", "bash": posix, "powershell": powershell })
        }
    }
}

/// The hook command for `sh`, Bash and Zsh. `folder` is the path from the top of a work tree to the folder
/// that holds `node_modules`, and is either empty or ends in `/`.
fn posix(agent: Agent, folder: &str) -> String {
    let below = shlex::try_quote(folder).ok().filter(|_| !folder.is_empty()).unwrap_or_default();
    // Claude Code runs a hook wherever the agent has gone, which may be outside the project.
    let (own, git) = match agent {
        Agent::ClaudeCode => (r#""$CLAUDE_PROJECT_DIR""#, r#"git -C "$CLAUDE_PROJECT_DIR""#),
        _ => (".", "git"),
    };
    [
        format!(
            r#"from() {{ "$1"/node_modules/.bin/probity-impact hook --agent {} && exit; }}"#,
            agent.name()
        ),
        format!("from {own}"),
        format!(r#"from "$({git} rev-parse --show-toplevel)"/{below}"#),
        format!(r#"from "$({git} rev-parse --git-common-dir)"/../{below}"#),
        format!(r"tr -d '\n' | grep -Eivq '{MAY_COMMIT}' || echo '{}'", denial(agent)),
    ]
    .join("; ")
}

/// Like [`posix`], for PowerShell. It starts Node directly, since Windows may refuse to run npm's wrapper
/// script.
fn powershell(agent: Agent, folder: &str) -> String {
    let below = folder.replace('\'', "''");
    let places = format!(
        "'./', ([string](git rev-parse --show-toplevel) + '/{below}'), \
         ([string](git rev-parse --git-common-dir) + '/../{below}')"
    );
    let call = format!(
        "$bin = $folder + 'node_modules/probity-impact/js/bin.js'; \
         if (Test-Path -LiteralPath $bin) {{ node $bin hook --agent {}; if ($?) {{ exit }} }}",
        agent.name()
    );
    format!(
        "foreach ($folder in {places}) {{ {call} }}; \
         if ([Console]::In.ReadToEnd() -match '^$|{MAY_COMMIT}') {{ '{}' }}; exit 0",
        denial(agent)
    )
}

/// The line that version 0.1 wrote, which calls Probity directly.
pub fn direct(agent: Agent) -> String {
    let project = match agent {
        Agent::ClaudeCode => "\"$CLAUDE_PROJECT_DIR\"/",
        Agent::Codex => "\"$(git rev-parse --show-toplevel)\"/",
        Agent::GithubCopilot | Agent::GithubCopilotChat => "",
    };
    format!("{project}node_modules/.bin/probity --agent {}", agent.name())
}

/// The JSON that denies an action. It matches what `denial` in `js/hook/agents.js` prints.
fn denial(agent: Agent) -> serde_json::Value {
    let mut denied = json!({ "permissionDecision": "deny", "permissionDecisionReason": NOT_INSTALLED });
    let mut nested = denied.clone();
    nested["hookEventName"] = json!("PreToolUse");
    match agent {
        Agent::Codex => json!({ "decision": "block", "reason": NOT_INSTALLED }),
        Agent::ClaudeCode => json!({ "hookSpecificOutput": nested }),
        Agent::GithubCopilot | Agent::GithubCopilotChat => {
            denied["hookSpecificOutput"] = nested;
            denied
        }
    }
}
