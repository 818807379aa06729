//! Formats the result of `verify`: [`text`] for a terminal, and [`markdown`] for a pull request.

use std::fmt::Write;

use base::text::{count, printable};
use rules::checks::{Checked, Finding, Severity, SkippedTest, Verification};

use super::markdown::{escape, table};
use super::style::{BAD, GOOD, NOTABLE, paint};

/// How many findings of each check are listed.
const SHOWN: usize = 20;

/// Formats the result for a terminal.
pub fn text(result: &Verification) -> String {
    let mut text = String::new();
    let verdict = |passed| if passed { paint(GOOD, "pass") } else { paint(BAD, "FAIL") };
    for checked in &result.checks {
        let (check, total) = (checked.check, checked.errors + checked.notices);
        let _ = writeln!(text, "{} {}: {}", verdict(checked.errors == 0), check.name(), tally(checked));
        for finding in result.findings_of(check).take(SHOWN) {
            let label =
                if finding.severity == Severity::Notice { paint(NOTABLE, "notice: ") } else { String::new() };
            let _ =
                writeln!(text, "  {}: {label}{}", printable(&place(finding)), printable(&finding.summary()));
        }
        text += &rest(total);
        if total > 0 {
            let _ = writeln!(text, "  {}", check.remedy());
        }
    }
    if !result.skipped.is_empty() {
        let _ = writeln!(text, "\n{} not judged:", count(result.skipped.len(), "test"));
        for skip in result.skipped.iter().take(SHOWN) {
            let line = format!("  {}:{}: \"{}\": {}", skip.path, skip.line, skip.test, excuse(skip));
            let _ = writeln!(text, "{}", printable(&line));
        }
        text += &rest(result.skipped.len());
    }
    text.push('\n');
    for heading in &result.headings {
        let _ = writeln!(text, "{}: {}", heading.name, verdict(heading.passed));
    }
    text + &paint(if result.passed { GOOD } else { BAD }, &summary(result)) + "\n"
}

/// Formats the result for a pull request's comment or a job's summary.
pub fn markdown(result: &Verification) -> String {
    let verdict = |passed| if passed { "pass" } else { "**fail**" }.to_owned();
    let mut parts = vec![format!("## Verify\n\n{}\n", summary(result))];
    if !result.headings.is_empty() {
        let rows = result.headings.iter().map(|heading| [heading.name.into(), verdict(heading.passed)]);
        parts.push(table(["SAMA", "Result"], rows));
    }
    let row = |it: &Checked| [format!("`{}`", it.check.name()), verdict(it.errors == 0), tally(it)];
    parts.push(table(["Check", "Result", "Found"], result.checks.iter().map(row)));
    for checked in result.checks.iter().filter(|checked| checked.errors + checked.notices > 0) {
        let check = checked.check;
        let row = |it: &Finding| [escape(&place(it)), it.severity.name().into(), escape(&it.summary())];
        parts.push(format!("### {}\n\n{}. {}\n", check.name(), check.description(), check.remedy()));
        parts.push(table(["Where", "Severity", "Finding"], result.findings_of(check).take(SHOWN).map(row)));
        parts.push(rest(checked.errors + checked.notices).trim_start().into());
    }
    if !result.skipped.is_empty() {
        let row = |it: &SkippedTest| {
            [format!("{}:{}", it.path, it.line), it.test.clone(), excuse(it)].map(|cell| escape(&cell))
        };
        parts.push("### Not judged\n".into());
        parts.push(table(["Where", "Test", "Why"], result.skipped.iter().take(SHOWN).map(row)));
        parts.push(rest(result.skipped.len()).trim_start().into());
    }
    parts.extend(result.warnings.iter().map(|warning| format!("> {}\n", escape(&warning.message))));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

/// Returns the verdict and the totals in one line.
pub fn summary(result: &Verification) -> String {
    let total = |of: fn(&Checked) -> usize| result.checks.iter().map(of).sum();
    let short = |commit: &str| commit[..commit.len().min(12)].to_owned();
    let mut line = format!(
        "{}{}: {} and {}; {} read.",
        if result.passed { "Passed" } else { "Failed" },
        result.commit.as_deref().map(|commit| format!(" at {}", short(commit))).unwrap_or_default(),
        count(total(|checked| checked.errors), "error"),
        count(total(|checked| checked.notices), "notice"),
        count(result.tests, "test"),
    );
    if let Some(base) = &result.base {
        let _ = write!(line, " Left out: {} that {} has too.", count(result.old, "finding"), short(base));
    }
    line
}

fn tally(checked: &Checked) -> String {
    let kinds = [(checked.errors, "error"), (checked.notices, "notice")];
    let found: Vec<_> = kinds
        .into_iter()
        .filter(|&(number, _)| number > 0)
        .map(|(number, noun)| count(number, noun))
        .collect();
    let found = if found.is_empty() { "nothing".into() } else { found.join(" and ") };
    format!("{found} in {}", count(checked.files, "file"))
}

fn place(finding: &Finding) -> String {
    format!("{}:{}", finding.path, finding.line)
}

fn excuse(skip: &SkippedTest) -> String {
    skip.reason.as_ref().map_or_else(|| skip.state.into(), |reason| format!("{} ({reason})", skip.state))
}

fn rest(total: usize) -> String {
    if total > SHOWN {
        format!("  And {} more; --json lists them all.\n", total - SHOWN)
    } else {
        String::new()
    }
}
