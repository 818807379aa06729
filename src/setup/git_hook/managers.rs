//! Supports the managers of git hooks: Husky, Lefthook and pre-commit. It detects which [`Manager`] a project
//! uses, and adds a command to that manager's file.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::yaml;

const NAME: &str = "probity-impact";
const LEFTHOOK_STEMS: [&str; 3] = ["lefthook", ".lefthook", ".config/lefthook"];
const LEFTHOOK_EXTENSIONS: [&str; 5] = ["yml", "yaml", "toml", "json", "jsonc"];

/// A program that writes git's hooks, and would overwrite or ignore one of ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manager {
    /// Husky, which keeps shell scripts in `.husky`.
    Husky,
    /// Lefthook, which has a YAML, TOML or JSON config.
    Lefthook,
    /// The `pre-commit` tool, which reads `.pre-commit-config.yaml`.
    PreCommit,
}

impl Manager {
    /// The manager of the work tree at `top`, with its file. `hooks` is the folder where git looks for hooks.
    pub(super) fn find(top: &Path, hooks: &Path) -> Option<(Self, PathBuf)> {
        let configured = [Self::Husky, Self::Lefthook, Self::PreCommit]
            .into_iter()
            .filter_map(|manager| Some((manager, manager.file(top, hooks)?)));
        // A project that has changed its manager may have kept the old one's file.
        configured.min_by_key(|(manager, _)| !manager.is_installed(hooks))
    }

    fn file(self, top: &Path, hooks: &Path) -> Option<PathBuf> {
        match self {
            Self::Husky => {
                let folder = husky_folder(hooks).map(Path::to_owned);
                Some(folder.or_else(|| Some(top.join(".husky")).filter(|it| it.is_dir()))?.join("pre-commit"))
            }
            Self::Lefthook => LEFTHOOK_STEMS
                .iter()
                .flat_map(|stem| LEFTHOOK_EXTENSIONS.map(|extension| top.join(format!("{stem}.{extension}"))))
                .find(|file| file.is_file()),
            Self::PreCommit => Some(top.join(".pre-commit-config.yaml")).filter(|file| file.is_file()),
        }
    }

    /// Whether git calls this manager. `hooks` is the folder where git looks for hooks.
    pub(super) fn is_installed(self, hooks: &Path) -> bool {
        let mentions =
            |mark| std::fs::read_to_string(hooks.join("pre-commit")).is_ok_and(|it| it.contains(mark));
        match self {
            Self::Husky => husky_folder(hooks).is_some(),
            Self::Lefthook => mentions("lefthook"),
            Self::PreCommit => mentions("hook-impl"),
        }
    }

    /// The command that installs this manager's hooks in git.
    pub fn install_command(self) -> &'static str {
        match self {
            Self::Husky => "npx husky",
            Self::Lefthook => "lefthook install",
            Self::PreCommit => "pre-commit install",
        }
    }

    /// The lines that run `command`, in the format of the manager's `file`.
    pub(super) fn lines(self, file: &Path, command: &str) -> String {
        match self {
            Self::Husky => format!("{command} || exit\n"),
            Self::Lefthook => match extension(file) {
                "toml" => format!("[pre-commit.commands.{NAME}]\nrun = {}\n", json!(command)),
                "yml" | "yaml" => yaml::nested(&["pre-commit", "commands"], &lefthook_command(command)),
                _ => format!("{:#}\n", json!({ "pre-commit": { "commands": { NAME: { "run": command } } } })),
            },
            Self::PreCommit => yaml::nested(&["repos"], &local_repo(command)),
        }
    }

    /// Adds `command` to `text`, the content of `file`. It goes last, after any step that rewrites files.
    /// `None` if it cannot be added safely.
    pub(super) fn joined(self, file: &Path, text: &str, command: &str) -> Option<String> {
        let plain = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let plain = if plain.is_empty() || plain.ends_with('\n') { plain } else { plain + "\n" };
        let joined = match (self, extension(file)) {
            (Self::Husky, _) => {
                let ends_early = |line: &str| matches!(line.split([' ', ';']).next(), Some("exit" | "exec"));
                (!plain.lines().any(ends_early)).then(|| plain.clone() + &self.lines(file, command))
            }
            (Self::Lefthook, "toml") => Some(format!("{plain}\n{}", self.lines(file, command)))
                .filter(|joined| joined.parse::<toml::Table>().is_ok()),
            (Self::Lefthook, "yml" | "yaml") if yaml::has(&plain, &["pre-commit", "jobs"]) => {
                let job = format!("- name: {NAME}\n  run: {}\n", yaml::quoted(command));
                yaml::appended(&plain, &["pre-commit", "jobs"], &job)
            }
            (Self::Lefthook, "yml" | "yaml") => {
                yaml::appended(&plain, &["pre-commit", "commands"], &lefthook_command(command))
            }
            (Self::Lefthook, _) => None,
            (Self::PreCommit, _) => yaml::appended(&plain, &["repos"], &local_repo(command)),
        }?;
        let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        Some(mark.to_owned() + &if text.contains("\r\n") { joined.replace('\n', "\r\n") } else { joined })
    }
}

/// Husky 9 points git at stubs in `.husky/_`, and earlier versions at `.husky` itself.
fn husky_folder(hooks: &Path) -> Option<&Path> {
    hooks.ancestors().take(2).find(|folder| folder.ends_with(".husky"))
}

fn extension(file: &Path) -> &str {
    file.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

fn lefthook_command(command: &str) -> String {
    format!("{NAME}:\n  run: {}\n", yaml::quoted(command))
}

/// The entry for pre-commit's `repos` that runs `command`. It calls `sh`, since pre-commit uses no shell.
fn local_repo(command: &str) -> String {
    let entry = yaml::quoted(&format!("sh -c '{}'", command.replace('\'', r"'\''")));
    format!(
        "- repo: local
  hooks:
    - id: {NAME}
      name: impacted tests are green
      entry: {entry}
      language: system
      pass_filenames: false
      always_run: true
      stages: [pre-commit]
"
    )
}
