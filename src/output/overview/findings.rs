//! The overview's section on findings: it runs the checks of `verify` on the working tree, and sums them up.

use base::error::Result;
use base::git::CommitId;
use base::text::count;
use rules::checks::{self, Request, Severity, Verification};
use select::Project;

use super::section::{Mark, Section, Tone};

impl Mark {
    /// The mark for a finding of `verify` with this severity.
    pub fn of_severity(severity: Severity) -> Self {
        Self::new(if severity == Severity::Error { Tone::Bad } else { Tone::Notable }, severity.name())
    }
}

/// Builds the section. With a `base`, it has only the findings that are new since that commit.
pub(super) fn gather(project: &Project, base: Option<CommitId>) -> Result<Section<Verification>> {
    let result = checks::verify(project, &Request { base, ..Request::default() })?;
    let tally = Mark::tally(result.findings.iter().map(|finding| Mark::of_severity(finding.severity)));
    let counts: Vec<_> = tally.iter().map(|(mark, number)| count(*number, mark.word)).collect();
    let tone = match result.checks.iter().any(|checked| checked.files > 0) {
        _ if !result.passed => Tone::Bad,
        true => Tone::Good,
        false => Tone::Neutral,
    };
    let checks: Vec<_> =
        result.checks.iter().map(|it| format!("{} ({})", it.check.name(), count(it.files, "file"))).collect();
    let mut detail = if checks.is_empty() {
        "Every check is switched off.".into()
    } else {
        format!("Checked: {}.", checks.join(", "))
    };
    if let Some(base) = base.filter(|_| result.old > 0) {
        detail = format!("{detail} Left out: {} already in {}.", count(result.old, "finding"), base.short());
    }
    let headline = if counts.is_empty() { "No findings".into() } else { counts.join(", ") };
    Ok(Section::new(tone, headline, detail).showing(result))
}
