//! Finds changes that stop real tests from running: a new focus such as `.only`, or a test that is switched
//! off with no reason. Both need two versions to compare, so the `verify` command does not report them.

use test_syntax::{State, Verdict};

use crate::checks::found::Found;
use crate::checks::novelty::Renames;
use crate::checks::test_file::{IdentifiedTest, TestFile};
use crate::checks::{Check, Finding, Severity};

/// The files that have a focus or a test that is off with no reason, and so must be compared with their
/// earlier version.
pub fn suspects(now: &Found) -> impl Iterator<Item = &str> {
    let is_suspect = |file: &&TestFile| file.focus.is_some() || file.tests.iter().any(is_silently_off);
    now.test_files.iter().filter(is_suspect).map(|file| file.path.as_str())
}

/// Returns a finding for each new focus, and for each real test that is newly switched off with no reason.
pub fn introduced(now: &Found, before: &Found, renames: &Renames) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in &now.test_files {
        let old = before.test_file(renames.earlier(&file.path));
        let finding = |check, line, message| Finding {
            line,
            ..Finding::new(check, Severity::Error, &file.path, message)
        };
        let message = "A focus, such as .only, keeps the other tests from running.";
        findings.extend(new_focus(file, old).map(|line| finding(Check::Focused, line, message)));
        for test in file
            .tests
            .iter()
            .filter(|test| is_silently_off(test) && old.is_some_and(|old| was_real(test, file, old)))
        {
            let finding = finding(Check::Disabled, test.line, "A real test is switched off with no reason.");
            findings.push(Finding { test: Some(test.name().into()), ..finding });
        }
    }
    findings
}

fn is_silently_off(test: &IdentifiedTest) -> bool {
    test.hides_failure || matches!(test.verdict, Verdict::Skipped { reason: None } | Verdict::Todo)
}

fn is_real(test: &IdentifiedTest) -> bool {
    test.verdict == Verdict::Real && !test.hides_failure
}

/// Whether `test` could fail in `old`, under its title or, if it was renamed, with its body.
fn was_real(test: &IdentifiedTest, file: &TestFile, old: &TestFile) -> bool {
    let real = |file: &TestFile| file.titled(&test.id.title).filter(|it| is_real(it)).count();
    let is_renamed =
        |earlier: &IdentifiedTest| earlier.id.body == test.id.body && !file.has(&earlier.id.title);
    real(old) > real(file)
        || (!old.has(&test.id.title)
            && old.tests.iter().any(|earlier| is_real(earlier) && is_renamed(earlier)))
}

/// The line of a focus that `old` does not have. Adding a test to an already focused suite does not count.
fn new_focus(file: &TestFile, old: Option<&TestFile>) -> Option<u32> {
    let first = file.focus?;
    let Some(old) = old.filter(|old| old.focus.is_some()) else { return Some(first) };
    let is_focused = |test: &&IdentifiedTest| test.state == State::Focused;
    if file.tests.iter().filter(is_focused).count() <= old.tests.iter().filter(is_focused).count() {
        return None;
    }
    let is_new = |test: &&IdentifiedTest| match old.titled(&test.id.title).next() {
        Some(earlier) => !is_focused(&earlier),
        None => {
            test.has_own_focus
                || !old.tests.iter().filter(is_focused).any(|it| it.suites().first() == test.suites().first())
        }
    };
    file.tests.iter().filter(is_focused).find(is_new).map(|test| test.line)
}
