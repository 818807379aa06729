//! The git pre-commit hook: where it belongs, and what it says.

use std::path::PathBuf;

use crate::error::Result;
use crate::git::Repo;

const LOCAL_PROGRAMS: &str = "node_modules/.bin";

/// This repository's pre-commit hook, whether it exists or not.
pub struct GitHook {
    pub file: PathBuf,
    /// Other repositories run it too, as under a global `core.hooksPath`.
    pub is_shared: bool,
    /// The shell line that checks a commit.
    pub line: String,
}

impl GitHook {
    pub fn of(repo: &Repo) -> Result<Self> {
        let location = repo.location()?;
        let mut folder = location.hooks_folder()?;
        // Husky generates this folder, and its stubs run the scripts beside it.
        if folder.ends_with(".husky/_") {
            folder.pop();
        }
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
        Ok(Self {
            is_shared: !folder.starts_with(&location.top) && !folder.starts_with(&location.common_dir),
            file: folder.join("pre-commit"),
            line: format!("{program} check --staged{root} || exit"),
        })
    }

    /// The text of a new hook.
    pub fn script(&self) -> String {
        format!(
            "#!/bin/sh\n# No commit until the tests that it reaches are green on its content.\n{}\n",
            self.line
        )
    }

    /// Whether the hook runs the check already.
    pub fn is_in_place(&self) -> bool {
        crate::disk::decode(&std::fs::read(&self.file).unwrap_or_default())
            .lines()
            .any(|line| !line.starts_with('#') && line.contains("probity-impact") && line.contains(" check"))
    }
}
