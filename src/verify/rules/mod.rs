//! The rules for writes. Each blocks what a write, or a commit, would introduce.

mod commit;
mod patch;
mod weakening;
mod write;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::checks::{self, Found};
use super::novelty::{self, Renames};
use super::plan::{DEFAULT_MAX_LINES, Plan};
use super::version::Version;
use super::{Check, Finding, Severity};
use crate::config::{self, Config, Covered, MaxLines, Settings};
use crate::error::{Code, Error, Result};
use crate::gate::{self, Deadline, Host};
use crate::text::count;

/// With their remedies, these keep a block under 2 KB.
const SHOWN: usize = 4;
const LINE_BYTES: usize = 300;

/// One of the four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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
        /// Absolute.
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
    /// Why `action` must not happen, if it must not. `current` is the folder of the process.
    pub fn judge(self, action: Action, options: Map<String, Value>, current: PathBuf) -> Option<String> {
        let opening = match action {
            Action::Write { .. } => "Nothing was written. This write",
            Action::Command(_) => "Nothing was executed. The commit",
        };
        let findings = gate::guard(Deadline::default(), move || {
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
        findings.map_or_else(|error| Some(gate::refusal(&error, None)), |findings| block(opening, &findings))
    }

    fn checks(self) -> &'static [Check] {
        match self {
            Self::ForbidPlaceholderTests => &[Check::Placeholder],
            Self::EnforceLayers => &[Check::LayerOrder, Check::KnownLayer],
            Self::RequireSiblingTest => &[Check::SiblingTest],
            Self::LimitFileLines => &[Check::MaxLines],
        }
    }

    /// Using a rule switches its check on, unless the settings say how.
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
    /// The settings file of the work tree at `root`, with the options over it.
    fn config(&self, root: &Path) -> Result<Config> {
        let mut options = self.options.clone();
        options.insert("root".into(), root.to_string_lossy().into());
        Config::load(options.into())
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

fn block(opening: &str, findings: &[Finding]) -> Option<String> {
    let shown = findings.get(..SHOWN).unwrap_or(findings);
    let line =
        |it: &Finding| gate::clipped(&format!("- {}:{}: {}", it.path, it.line, it.summary()), LINE_BYTES);
    let mut lines = vec![format!("{opening} would introduce {}:", count(findings.len(), "fault"))];
    lines.extend(shown.iter().map(line));
    lines.extend((findings.len() > SHOWN).then(|| format!("- and {} more", findings.len() - SHOWN)));
    let checks: std::collections::BTreeSet<_> = shown.iter().map(|finding| finding.check).collect();
    lines.extend(checks.into_iter().map(|check| check.remedy().into()));
    (!findings.is_empty()).then(|| lines.join("\n"))
}
