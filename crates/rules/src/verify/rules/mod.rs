//! The four write rules. Each applies its checks to an agent's write or commit, and blocks only the errors
//! that the action would introduce. Start at [`WriteRule::judge`].
//!
//! `write` and `commit` handle the two kinds of action. `patch` applies Codex's patches, and `weakening`
//! finds tests that are newly focused or disabled.

mod commit;
mod patch;
mod weakening;
mod write;

use std::path::{Path, PathBuf};

use base::config::{self, Config, Covered, MaxLines, Settings};
use base::error::{Code, Error, Result};
use base::text::count;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::checks::{self, Found};
use super::novelty::{self, Renames};
use super::plan::{DEFAULT_MAX_LINES, Plan};
use super::version::Version;
use super::{Check, Finding, Severity};
use crate::gate::{self, Block, Clock, Deadline, Event, Host, Need};

/// The most findings that a block lists. With their remedies, this many stay under 2 KB.
const SHOWN: usize = 4;
const LINE_BYTES: usize = 300;

/// The name of a rule that checks writes and commits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "types", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "index.d.ts describes each")]
pub enum WriteRule {
    ForbidPlaceholderTests,
    EnforceLayers,
    RequireSiblingTest,
    LimitFileLines,
}

/// What an agent is about to do.
pub enum Action {
    /// A write to a file.
    Write {
        /// The file's absolute path.
        path: String,
        /// The whole new text, or a section of a Codex patch.
        content: String,
    },
    /// A shell line.
    Command(String),
}

/// A rule with its options, which are `root` and any settings.
struct Judge {
    rule: WriteRule,
    options: Map<String, Value>,
}

impl WriteRule {
    /// Judges `action`, and returns `None` if it may go ahead. `current` is the working directory of this
    /// process. An error or a missed deadline also blocks.
    pub fn judge(
        self,
        action: Action,
        options: Map<String, Value>,
        current: PathBuf,
        clock: Clock,
    ) -> Option<Block> {
        let is_write = matches!(action, Action::Write { .. });
        let findings = gate::guard(Deadline::default().with_clock(clock), move || {
            let root = options.get("root").cloned().unwrap_or_default();
            let root: Option<String> = config::parse(root, "options.root", Code::InvalidSettings)?;
            let (host, judge) = (Host::new(root.as_deref(), &current)?, Judge { rule: self, options });
            match action {
                Action::Write { path, content } => {
                    write::introduced(&judge, &host, Path::new(&path), &content)
                }
                Action::Command(command) => commit::introduced(&judge, &host, &command),
            }
        });
        match findings {
            Err(error) => Some(Block::of_error(&error, None)),
            Ok(findings) if findings.is_empty() => None,
            Ok(findings) if is_write => Some(Block::of_write(need(&findings))),
            Ok(findings) => Some(Block::of(Event::Commit, None, vec![need(&findings)])),
        }
    }

    fn checks(self) -> &'static [Check] {
        match self {
            Self::ForbidPlaceholderTests => &[Check::Placeholder],
            Self::EnforceLayers => &[Check::LayerOrder, Check::KnownLayer],
            Self::RequireSiblingTest => &[Check::SiblingTest],
            Self::LimitFileLines => &[Check::MaxLines],
        }
    }

    /// Builds the plan for this rule. Using a rule switches its check on, unless the settings configure that
    /// check.
    fn plan(self, settings: &Settings) -> Result<Plan> {
        let mut plan = Plan::of(settings);
        if settings.sibling_test.is_none() {
            plan.sibling_test.get_or_insert(Covered::All(true));
        }
        plan.max_lines.get_or_insert(MaxLines::All(DEFAULT_MAX_LINES));
        if self == Self::EnforceLayers && plan.layers.is_none() {
            let remedy = "List them, lowest first, under \"layers\" in probity-impact.json";
            return Err(Error::new(Code::InvalidSettings, "enforceLayers", "no layer is declared", remedy));
        }
        Ok(plan)
    }
}

impl Judge {
    /// Loads the settings file of the work tree at `root`, overridden by the rule's options.
    fn config(&self, root: &Path) -> Result<Config> {
        let mut options = self.options.clone();
        options.insert("root".into(), root.to_string_lossy().into());
        Config::load(options.into())
    }

    /// Loads the settings file that a commit would contain, overridden by the rule's options.
    fn config_of(&self, pending: &gate::Pending) -> Result<Config> {
        let mut settings =
            config::parse_settings(&gate::settings_in(&pending.project, &pending.change.tree)?)?;
        // Loading from disk first reports an invalid option as such, and not as a fault of the settings file.
        let on_disk = self.config(pending.project.config.root.path())?;
        let given = self.options.iter().filter(|(key, value)| *key != "root" && !value.is_null());
        settings.extend(given.map(|(key, value)| (key.clone(), value.clone())));
        on_disk.with_file(Value::from(settings).to_string().as_bytes())
    }
}

/// The errors of `now` that `before` does not have, and the tests that have been weakened since.
fn new_errors(check: Check, plan: &Plan, now: &Found, before: &Version, renames: &Renames) -> Vec<Finding> {
    let suspects = now.findings.iter().map(|finding| finding.path.as_str()).chain(weakening::suspects(now));
    let mut paths = renames.all_earlier(suspects);
    paths.retain(|path| before.has(path));
    let old = checks::run(check, plan, before, &paths);
    let mut findings = novelty::introduced(now, &old, renames);
    findings.extend(weakening::introduced(now, &old, renames));
    findings.retain(|finding| finding.severity == Severity::Error);
    findings
}

fn need(findings: &[Finding]) -> Need {
    let line =
        |it: &Finding| gate::clipped(&format!("- {}:{}: {}", it.path, it.line, it.summary()), LINE_BYTES);
    let checks: std::collections::BTreeSet<_> =
        findings.iter().take(SHOWN).map(|finding| finding.check).collect();
    let heading = format!("it would introduce {}:", count(findings.len(), "fault"));
    Need {
        shown: SHOWN,
        advice: checks.into_iter().map(|check| check.remedy().into()).collect(),
        ..Need::new(heading, findings.iter().map(line).collect())
    }
}
