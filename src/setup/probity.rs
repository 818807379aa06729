//! Finds and reads Probity's [`Config`] as text, generates a new one with the recommended rules, and tells
//! whether a package is installed and how to install it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use base::disk;
use base::path::Root;
use regex::{Captures, Regex};

/// The names of Probity's config, in the order in which Probity tries them.
pub const CONFIG_FILES: [&str; 4] =
    ["probity.config.ts", "probity.config.mts", "probity.config.js", "probity.config.mjs"];

/// The recommended rules, each with what it does.
const RULES: [(&str, &str); 3] = [
    ("requireImpactedTests", "No commit until the tests that it reaches are green on its content."),
    ("requireFailFirst", "New tests must fail without the change."),
    ("forbidPlaceholderTests", "No test that asserts nothing."),
];

/// Each package manager's lockfile, and its command for adding a development dependency.
const MANAGERS: [(&str, &str); 6] = [
    ("pnpm-workspace.yaml", "pnpm add -D"),
    ("pnpm-lock.yaml", "pnpm add -D"),
    ("yarn.lock", "yarn add -D"),
    ("bun.lock", "bun add -d"),
    ("bun.lockb", "bun add -d"),
    ("package-lock.json", "npm install -D"),
];

/// The config that Probity would load in a folder.
pub struct Config {
    /// The config's path.
    pub file: PathBuf,
    /// The text of the config and of the local files that it imports, without comment lines.
    code: String,
}

impl Config {
    /// The nearest config in or above `folder`, if there is one.
    pub fn find(folder: &Path) -> Option<Self> {
        static LOCAL_IMPORT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"from *['"](\.[^'"]+)['"]"#).expect("it is valid"));
        let mut candidates = folder.ancestors().flat_map(|folder| CONFIG_FILES.map(|name| folder.join(name)));
        let file = candidates.find(|file| file.exists())?;
        let own = code_of(&file);
        let beside = |import: Captures| {
            let file = file.with_file_name(&import[1]);
            let spellings = ["ts", "mts", "js", "mjs"].map(|extension| file.with_extension(extension));
            spellings.into_iter().find(|file| file.is_file()).map(|file| code_of(&file))
        };
        let imported: Vec<_> = LOCAL_IMPORT.captures_iter(&own).filter_map(beside).collect();
        Some(Self { code: [own, imported.join("\n")].join("\n"), file })
    }

    /// The folder that holds the config.
    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// Whether the config imports from this package, and uses any of what it imports.
    pub fn uses_this_package(&self) -> bool {
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?-u)import\s*\{([\w\s,]*)\}\s*from\s*['"]probity-impact[\w/]*['"]"#)
                .expect("it is valid")
        });
        let rest = IMPORT.replace_all(&self.code, "");
        let lists = IMPORT.captures_iter(&self.code).filter_map(|import| import.get(1));
        let mut names =
            lists.flat_map(|list| list.as_str().split(',')).filter_map(|it| it.split_whitespace().last());
        // Any other mention is an import of another form, whose use we cannot follow.
        rest.contains("probity-impact") || names.any(|name| rest.contains(name))
    }

    /// Whether the config mentions `rule` outside its import lists, or imports it under another name.
    pub fn uses(&self, rule: &str) -> bool {
        static IMPORT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"import\s*\{[^}]*\}").expect("it is valid"));
        IMPORT.replace_all(&self.code, "").contains(rule) || self.code.contains(&format!("{rule} as "))
    }

    /// The lines to add for the recommended rules that the config does not call. `None` if it calls them all.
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
    let is_named = |folder: &Path| {
        let manifest = std::fs::read(folder.join("package.json")).unwrap_or_default();
        serde_json::from_str::<serde_json::Value>(&disk::decode(&manifest))
            .is_ok_and(|it| it["name"] == package)
    };
    // A package can import itself.
    disk::node_modules::find(folder, package).is_some() || is_named(folder)
}

/// The command that installs `package` as a development dependency with the project's package manager.
pub fn install_command(package: &str, root: &Root) -> String {
    let mut folders = root.path().ancestors();
    let found = folders
        .find_map(|folder| Some((folder, MANAGERS.iter().find(|(file, _)| folder.join(file).is_file())?)));
    let Some((folder, (_, command))) = found else { return format!("npm install -D {package}") };
    let has = |file, text| std::fs::read_to_string(folder.join(file)).is_ok_and(|all| all.contains(text));
    // pnpm and Yarn 1 refuse to add to the root of a workspace without a flag.
    let flag = if folder != root.path() {
        ""
    } else if folder.join("pnpm-workspace.yaml").is_file() {
        " -w"
    } else if has("yarn.lock", "yarn lockfile v1") && has("package.json", "\"workspaces\"") {
        " -W"
    } else {
        ""
    };
    format!("{command}{flag} {package}")
}

fn code_of(file: &Path) -> String {
    let bytes = std::fs::read(file).unwrap_or_default();
    let is_code = |line: &&str| !["//", "/*", "*"].iter().any(|start| line.trim_start().starts_with(start));
    disk::decode(&bytes).lines().filter(is_code).collect::<Vec<_>>().join("\n")
}
