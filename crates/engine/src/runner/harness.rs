//! A [`Harness`] is a runner with the folder, flags and variables that one package uses it with. `detection`
//! finds the harness of each test.

use std::process::Command;

use base::config::{OrFalse, RunnerName, RunnerRule};
use serde::Serialize;

use super::script::expand;
use super::{Script, Site, site};

/// A runner as one package uses it. A harness is hashed into evidence keys, so it holds no absolute path and
/// nothing that exists only on the disk.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Harness {
    /// The test runner.
    pub runner: RunnerName,
    /// The folder that the runner starts in, relative to the root.
    pub folder: String,
    /// The words that start the runner where the project has its own way, such as `uv run`. For
    /// [`RunnerName::Command`], the one shell line.
    pub launcher: Vec<String>,
    /// The project's flags for the runner.
    pub args: Vec<String>,
    /// The project's environment variables. If a name appears twice, the later value is used.
    pub env: Vec<(String, String)>,
    /// The shell lines to run before the tests.
    pub build: Vec<String>,
    /// What the project's own test command adds.
    pub script: Option<Script>,
    /// Further harnesses that the project's test command runs the same files with, as in a second
    /// environment.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Self>,
    /// Whether the runner has a say in which files it runs.
    #[serde(skip_serializing_if = "Membership::is_up_to_runner")]
    pub membership: Membership,
    /// True if some of `args` come from the `runners` setting.
    #[serde(skip)]
    pub has_added_args: bool,
    /// The id of the project's call of the runner among the stored [answers](select::scan::Answers), if it
    /// has one.
    #[serde(skip)]
    pub call_id: Option<String>,
}

/// How we know that a test belongs to its harness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub enum Membership {
    /// The scan inferred it. If the runner leaves the test out, that is the project's choice.
    #[default]
    Guessed,
    /// The runner listed the test, and so must run it.
    Listed,
    /// The settings assign the test, or none of the project's commands runs it. The runner is given the file
    /// by name.
    Forced,
}

impl Membership {
    #[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
    fn is_up_to_runner(&self) -> bool {
        *self != Self::Forced
    }
}

impl Harness {
    /// Creates a harness that runs `runner` in `folder` with its defaults.
    pub fn new(runner: RunnerName, folder: &str) -> Self {
        let (launcher, args, env, build, script) = Default::default();
        let (also, membership, has_added_args, call_id) = Default::default();
        let folder = folder.to_owned();
        Self { runner, folder, launcher, args, env, build, script, also, membership, has_added_args, call_id }
    }

    /// Creates a harness that runs a shell command in the root. The command may hold `{file}` and `{dir}`.
    pub fn custom(command: &str) -> Self {
        Self { launcher: vec![command.to_owned()], ..Self::new(RunnerName::Command, "") }
    }

    /// This harness without the package's version, which only counts for the tests that read it.
    #[must_use]
    pub fn without_version(&self) -> Self {
        let env = self.env.iter().filter(|(name, _)| name != "npm_package_version").cloned().collect();
        Self { env, also: self.also.iter().map(Self::without_version).collect(), ..self.clone() }
    }

    /// For messages and JSON: the runner's name, or the custom command.
    pub fn label(&self) -> String {
        if self.runner == RunnerName::Command { self.launcher.concat() } else { self.runner.label() }
    }

    /// Whether this harness runs the project's whole test command, whose files pass or fail together.
    pub fn is_coarse(&self) -> bool {
        self.runner == RunnerName::Command && self.script.is_some()
    }

    /// Whether this harness belongs to an example package that is not installed. Its tests are skipped unless
    /// a setting names them.
    pub fn is_unused_example(&self, site: &Site) -> bool {
        self.script.iter().flat_map(|script| &script.example).any(|example| example.is_unused(site))
    }

    /// A harness for the project's unchanged call of the runner, which runs all of its tests. It is `None` if
    /// that call is unknown, or if the settings add flags.
    pub(super) fn whole_command(&self) -> Option<Self> {
        let script = self.script.as_ref().filter(|_| !self.has_added_args)?;
        let launcher = vec![script.line.clone()?];
        let script = Some(Script { line: None, ..script.clone() });
        Some(Self { runner: RunnerName::Command, launcher, args: Vec::new(), script, ..self.clone() })
    }

    /// Adds `others` as harnesses to run after this one. Their builds also run before any test.
    pub(super) fn and(mut self, others: impl IntoIterator<Item = Self>) -> Self {
        for mut other in others {
            other.build.retain(|line| !self.build.contains(line));
            self.build.append(&mut other.build);
            self.also.push(other);
        }
        self
    }

    /// Gives `command` the variables of the harness's script, except those that the settings name.
    pub(super) fn set_variables(&self, command: &mut Command, site: &Site) {
        let is_overridden = |name| self.env.iter().any(|(set, _)| set == name);
        for (name, value) in self.script.iter().flat_map(|script| &script.env) {
            if !is_overridden(name) {
                command.env(name, expand(command, value));
            }
            // In a checkout, the checkout's own folders must come first on `PYTHONPATH`.
            if let Some((_, first)) = site.env.iter().find(|(set, _)| set == name && name == "PYTHONPATH") {
                site::prepend(command, name, std::env::split_paths(first));
            }
        }
    }

    /// Applies an entry of the `runners` setting.
    pub(super) fn under(mut self, rule: &RunnerRule) -> Self {
        let also = std::mem::take(&mut self.also).into_iter().filter(|_| rule.runner.is_none());
        self.also = also.map(|other| other.under(rule)).collect();
        if let Some(args) = &rule.args {
            if rule.runner.is_some() {
                self.args.clear();
            }
            if self.is_coarse() {
                let words = shlex::try_join(args.iter().map(String::as_str)).unwrap_or_default();
                self.launcher = vec![format!("{} {words}", self.label())];
            }
            self.args.extend_from_slice(args);
            self.has_added_args = true;
        }
        if self.script.is_some() && (rule.runner.is_some() || rule.cwd.is_some()) {
            (self.membership, self.call_id) = (Membership::Forced, None);
        }
        if let Some(script) = self.script.as_mut().filter(|_| rule.files.is_some()) {
            script.example = None;
        }
        self.env.extend(rule.env.clone().unwrap_or_default());
        match &rule.build {
            Some(OrFalse::Value(line)) => self.build = vec![line.clone()],
            Some(OrFalse::False(_)) => self.build.clear(),
            None => {}
        }
        Self { folder: rule.folder().unwrap_or(self.folder), ..self }
    }
}
