//! Finds the errors that an agent's write or commit would introduce, leaving out those that the project
//! already has. Start at [`Judge::introduced`].
//!
//! `write` and `commit` handle the two kinds of action, and `weakening` finds tests that are newly focused or
//! disabled.

mod commit;
mod weakening;
mod write;

use std::path::Path;

use base::config::{self, Config, Settings};
use base::error::{Code, Result};
use serde_json::{Map, Value};

use super::found::Found;
use super::novelty::{self, Renames};
use super::plan::Plan;
use super::{Check, Finding, Severity};
use crate::action::{Action, Host, Pending, settings_in};

/// Adapts the plan that the settings give to one rule. It fails if they lack something that the rule needs.
pub type Prepare = fn(&mut Plan, &Settings) -> Result<()>;

/// Some checks, and the options under which a rule applies them.
pub struct Judge {
    /// The checks to apply.
    pub checks: &'static [Check],
    /// The rule's changes to the plan.
    pub prepare: Prepare,
    /// The option `root`, and any settings that override those of the project.
    pub options: Map<String, Value>,
}

impl Judge {
    /// Returns the errors that `action` would introduce. `current` is the working directory of this process.
    pub fn introduced(&self, action: &Action, current: &Path) -> Result<Vec<Finding>> {
        let root = self.options.get("root").cloned().unwrap_or_default();
        let root: Option<String> = config::parse(root, "options.root", Code::InvalidSettings)?;
        let host = Host::new(root.as_deref(), current)?;
        match action {
            Action::Write { path, content } => write::introduced(self, &host, Path::new(path), content),
            Action::Command(command) => commit::introduced(self, &host, command),
        }
    }

    fn plan(&self, settings: &Settings) -> Result<Plan> {
        let mut plan = Plan::of(settings);
        (self.prepare)(&mut plan, settings)?;
        Ok(plan)
    }

    /// Loads the settings file of the work tree at `root`, overridden by the rule's options.
    fn config(&self, root: &Path) -> Result<Config> {
        let mut options = self.options.clone();
        options.insert("root".into(), root.to_string_lossy().into());
        Config::load(options.into())
    }

    /// Loads the settings file that a commit would contain, overridden by the rule's options.
    fn config_of(&self, pending: &Pending) -> Result<Config> {
        let mut settings = config::parse_settings(&settings_in(&pending.project, &pending.change.tree)?)?;
        // Loading from disk first reports an invalid option as such, and not as a fault of the settings file.
        let on_disk = self.config(pending.project.config.root.path())?;
        let given = self.options.iter().filter(|(key, value)| *key != "root" && !value.is_null());
        settings.extend(given.map(|(key, value)| (key.clone(), value.clone())));
        on_disk.with_file(Value::from(settings).to_string().as_bytes())
    }
}

/// The files that must be compared with their earlier version.
fn suspects(now: &Found) -> impl Iterator<Item = &str> {
    now.findings.iter().map(|finding| finding.path.as_str()).chain(weakening::suspects(now))
}

/// The errors of `now` that `old` does not have, and the tests that have been weakened since.
fn errors_since(old: &Found, now: &Found, renames: &Renames) -> Vec<Finding> {
    let mut findings = novelty::introduced(now, old, renames);
    findings.extend(weakening::introduced(now, old, renames));
    findings.retain(|finding| finding.severity == Severity::Error);
    findings
}
