//! Probity in a project: its config, and whether it and this package are installed.

use std::path::{Path, PathBuf};

use crate::disk;
use crate::path::Root;

/// In the order in which Probity tries them.
pub const CONFIG_FILES: [&str; 4] =
    ["probity.config.ts", "probity.config.mts", "probity.config.js", "probity.config.mjs"];

/// The recommended rules, each with what it does.
const RULES: [(&str, &str); 3] = [
    ("requireImpactedTests", "No commit until the tests that it reaches are green on its content."),
    ("requireFailFirst", "New tests must fail without the change."),
    ("forbidPlaceholderTests", "No test that asserts nothing."),
];

/// Each package manager's lockfile, and its command for adding a development dependency.
const MANAGERS: [(&str, &str); 5] = [
    ("pnpm-workspace.yaml", "pnpm add -D -w"),
    ("pnpm-lock.yaml", "pnpm add -D"),
    ("yarn.lock", "yarn add -D"),
    ("bun.lock", "bun add -d"),
    ("bun.lockb", "bun add -d"),
];

/// The config that Probity would load in a folder.
pub struct Config {
    pub file: PathBuf,
    /// Its text, without the lines that are only a comment.
    code: String,
}

impl Config {
    /// The nearest one at or above `folder`.
    pub fn find(folder: &Path) -> Option<Self> {
        let mut candidates = folder.ancestors().flat_map(|folder| CONFIG_FILES.map(|name| folder.join(name)));
        let file = candidates.find(|file| file.exists())?;
        let bytes = std::fs::read(&file).unwrap_or_default();
        let is_code =
            |line: &&str| !["//", "/*", "*"].iter().any(|start| line.trim_start().starts_with(start));
        Some(Self { code: disk::decode(&bytes).lines().filter(is_code).collect::<Vec<_>>().join("\n"), file })
    }

    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    pub fn imports_this_package(&self) -> bool {
        self.code.contains("probity-impact")
    }

    /// What to add for the recommended rules that it does not call, if there are any.
    pub fn missing_lines(&self, root: &Root) -> Option<String> {
        let missing: Vec<_> =
            RULES.into_iter().filter(|(name, _)| !self.code.contains(&format!("{name}("))).collect();
        let (import, calls) = lines(&missing, root);
        (!missing.is_empty()).then(|| format!("{import}\n\n// In `rules`:\n{}\n", calls.join("\n")))
    }
}

/// A whole config with the recommended rules.
pub fn new_config(root: &Root) -> String {
    let (import, calls) = lines(&RULES, root);
    let calls = calls.join("\n    ");
    format!(
        "import {{ defineConfig }} from '@nizos/probity'\n{import}\n\n\
         export default defineConfig({{\n  rules: [\n    {calls}\n  ],\n}})\n"
    )
}

fn lines(rules: &[(&str, &str)], root: &Root) -> (String, Vec<String>) {
    let is_git_root = Root::above(root.path()).is_ok_and(|top| top.path() == root.path());
    let options = if is_git_root { "" } else { "{ root: import.meta.dirname }" };
    let mut names: Vec<_> = rules.iter().map(|&(name, _)| name).collect();
    names.sort_unstable();
    let calls = rules.iter().flat_map(|(name, job)| [format!("// {job}"), format!("{name}({options}),")]);
    (format!("import {{ {} }} from 'probity-impact'", names.join(", ")), calls.collect())
}

/// Whether code in `folder` can import `package`.
pub fn is_installed(package: &str, folder: &Path) -> bool {
    let holds = |folder: &Path| folder.join("node_modules").join(package).is_dir();
    let is_named = |folder: &Path| {
        let manifest = std::fs::read(folder.join("package.json")).unwrap_or_default();
        serde_json::from_str::<serde_json::Value>(&disk::decode(&manifest))
            .is_ok_and(|it| it["name"] == package)
    };
    // A package can import itself.
    folder.ancestors().any(holds) || is_named(folder)
}

/// The project's package manager's command that installs `package`.
pub fn install_command(package: &str, root: &Root) -> String {
    let manager = MANAGERS.iter().find(|(file, _)| root.join(file).is_file());
    format!("{} {package}", manager.map_or("npm install -D", |(_, command)| command))
}
