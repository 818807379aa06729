//! Works out where the git pre-commit hook belongs and what it should contain. Start at [`GitHook::of`].
//!
//! If the project uses a hook manager, the check goes in that manager's file. `managers` knows their formats,
//! and `yaml` edits YAML without reformatting it.

mod managers;
mod yaml;

use std::path::PathBuf;

pub use managers::Manager;

use base::error::Result;
use base::git::Repo;

const LOCAL_PROGRAMS: &str = "node_modules/.bin";

/// This repository's pre-commit hook, whether it exists or not.
pub struct GitHook {
    /// The hook script, or the manager's file of hooks.
    pub file: PathBuf,
    /// Whether other repositories may run this hook too, as under a global `core.hooksPath`.
    pub is_shared: bool,
    /// The hook manager that the project uses, if any.
    pub manager: Option<Manager>,
    /// Whether git calls that manager before a commit.
    pub is_manager_installed: bool,
    /// The shell command that checks a commit.
    command: String,
}

impl GitHook {
    /// Locates the hook of `repo` and builds its command, without writing anything.
    pub fn of(repo: &Repo) -> Result<Self> {
        let location = repo.location()?;
        let folder = location.hooks_folder()?;
        let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let program = if repo.root().join(LOCAL_PROGRAMS).join("probity-impact").exists() {
            // Every work tree runs this hook, and a linked one may have nothing installed.
            let programs = quoted(&format!("{}{LOCAL_PROGRAMS}", location.prefix));
            format!(
                r#"PATH="$PWD"/{programs}:"$(git rev-parse --git-common-dir)"/../{programs}:"$PATH" probity-impact"#
            )
        } else {
            "npx --no -- probity-impact".into()
        };
        let root = match location.prefix.as_str() {
            "" => String::new(),
            prefix => format!(" --root {}", quoted(&format!("./{prefix}"))),
        };
        let managed = Manager::find(&location.top, &folder);
        let (manager, file) =
            managed.map_or((None, folder.join("pre-commit")), |(it, file)| (Some(it), file));
        Ok(Self {
            is_shared: !file.starts_with(&location.top) && !file.starts_with(&location.common_dir),
            file,
            manager,
            is_manager_installed: manager.is_some_and(|manager| manager.is_installed(&folder)),
            command: format!("{program} check --staged{root}"),
        })
    }

    /// The text of a new hook.
    pub fn script(&self) -> String {
        format!(
            "#!/bin/sh\n# No commit until the tests that it reaches are green on its content.\n{}",
            self.lines()
        )
    }

    /// The lines to add to an existing hook file.
    pub fn lines(&self) -> String {
        self.manager.unwrap_or(Manager::Husky).lines(&self.file, &self.command)
    }

    /// The manager's file with the check added, if that can be done without touching anything else in it.
    pub fn joined(&self) -> Option<String> {
        self.manager?.joined(&self.file, &std::fs::read_to_string(&self.file).ok()?, &self.command)
    }

    /// Whether the file runs the check already.
    pub fn is_in_place(&self) -> bool {
        base::disk::decode(&std::fs::read(&self.file).unwrap_or_default()).lines().any(|line| {
            !line.trim_start().starts_with('#') && line.contains("probity-impact") && line.contains(" check")
        })
    }
}
