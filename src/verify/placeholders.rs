//! The tests of a file, judged.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::checks::Found;
use super::version::Version;
use super::{Check, Finding, Severity, SkippedTest};
use crate::conventions::{self, Language};
use crate::graph::Kind;
use crate::suite::{self, State};

/// `None` for a file that is no place for tests.
pub fn check(version: &Version, path: &str, severity: Severity) -> Option<Found> {
    if !is_test_file(version, path) {
        return None;
    }
    let Some(text) = version.text(path) else { return Some(Found::unreadable(path)) };
    let declared = suite::declared(path, &text)?;
    let mut found = Found { tests: declared.tests.len(), files: 1, ..Found::default() };
    if declared.has_syntax_error {
        found.findings.extend(unparsed(version, path, severity));
    }
    for test in declared.tests {
        let (state, reason) = match test.state {
            State::Skipped { reason } => ("skipped", reason),
            State::Todo => ("todo", None),
            State::Active | State::Focused => continue,
        };
        found.skipped.push(SkippedTest {
            path: path.into(),
            line: *test.lines.start(),
            test: test.name,
            state,
            reason,
        });
    }
    Some(found)
}

/// Whether tests in the file would run. What lies in a folder of tests may, whatever its name.
pub fn is_test_file(version: &Version, path: &str) -> bool {
    let settings = &version.settings.tests;
    match version.kind_by_name(path) {
        Kind::Test => true,
        _ if settings.exclude.matches(path) || !settings.conventions => false,
        Kind::Support => !conventions::is_support_name(path) || version.kind(path) == Kind::Test,
        _ => {
            (may_hold_tests(path) && version.text(path).is_some_and(|text| has_inline_tests(&text)))
                || version.kind(path) == Kind::Test
        }
    }
}

/// Whether the file's language has tests within source files.
pub fn may_hold_tests(path: &str) -> bool {
    matches!(Language::of(path), Some(Language::Rust | Language::JavaScript))
}

/// Whether a source file has Rust's or Vitest's tests within it.
pub fn has_inline_tests(text: &str) -> bool {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)#\[[\w:]*test[\](_]|import\.meta\.vitest").expect("the pattern is valid")
    });
    MARK.is_match(text.as_bytes())
}

fn unparsed(version: &Version, path: &str, severity: Severity) -> Option<Finding> {
    // Projects keep broken code among their tests on purpose.
    if version.kind(path) == Kind::Support {
        return None;
    }
    // Where the scanner's parser takes the file, the fault is not the file's.
    let (severity, message) = if version.file(path).is_some_and(|file| version.scout().parses(file)) {
        (Severity::Notice, "part of it is past what the test reader takes, so tests in it may be unchecked")
    } else {
        (severity, "it does not parse, or is past the limits on size or nesting")
    };
    Some(Finding::new(Check::Unparsed, severity, path, message))
}
