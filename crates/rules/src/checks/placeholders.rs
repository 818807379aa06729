//! The placeholder check, which finds tests that cannot fail on a wrong result. The crate `test_syntax`
//! judges each test. This module picks the files to read and turns its verdicts into findings. Start at
//! [`check`].

use select::conventions::{self, Language};
use select::graph::Kind;

use super::found::Found;
use super::test_file::{IdentifiedTest, TestFile};
use super::test_markers::has_inline_tests;
use super::version::Version;
use super::{Check, Finding, Severity};

/// Finds the placeholder tests in `path`. `None` if it is not a test file in a supported language.
pub fn check(version: &Version, path: &str, severity: Severity) -> Option<Found> {
    if !test_syntax::is_supported(path) || !may_be_test_file(version, path) {
        return None;
    }
    let Some(text) = version.text(path) else { return Some(Found::unreadable(path)) };
    let judged = test_syntax::judge(path, &text, &version.helpers)?;
    let tests: Vec<_> = judged.tests.into_iter().map(|test| IdentifiedTest::new(test, &text)).collect();
    let mut findings: Vec<_> = tests.iter().filter_map(|test| test.finding(path, severity)).collect();
    if judged.has_syntax_error {
        findings.extend(unparsed(version, path, severity));
    }
    let file = TestFile { path: path.into(), tests, focus: judged.focus };
    let counts = !file.tests.is_empty() || !findings.is_empty() || version.kind_by_name(path) == Kind::Test;
    counts.then(|| Found { test_files: vec![file], ..Found::in_file(findings) })
}

/// Whether `path` may declare tests. Any file in a test folder may, unless the runners of its language
/// collect files by name.
fn may_be_test_file(version: &Version, path: &str) -> bool {
    let settings = &version.settings.tests;
    let goes_by_name = matches!(Language::of(path), Some(Language::Python | Language::Go));
    match version.kind_by_name(path) {
        Kind::Test => true,
        _ if settings.exclude.matches(path) || !settings.conventions => false,
        Kind::Support if !conventions::is_support_name(path) && !goes_by_name => true,
        _ => holds_inline_tests(version, path) || version.kind(path) == Kind::Test,
    }
}

/// Whether a source file has tests within it.
pub fn holds_inline_tests(version: &Version, path: &str) -> bool {
    matches!(Language::of(path), Some(Language::Rust | Language::JavaScript))
        && version.text(path).is_some_and(|text| has_inline_tests(&text))
}

fn unparsed(version: &Version, path: &str, severity: Severity) -> Option<Finding> {
    // Projects keep broken code among their tests on purpose.
    if version.kind(path) == Kind::Support {
        return None;
    }
    // If the scanner's parser accepts the file, the limitation is in `test_syntax` and not in the file.
    let has_own_parser = matches!(Language::of(path), Some(Language::JavaScript | Language::Python));
    let is_valid =
        has_own_parser && version.file(path).is_some_and(|file| version.file_scanner().parses(file));
    Some(if is_valid {
        let message = "Part of it is past what the reader of tests takes, so some may be unchecked.";
        Finding::new(Check::Unparsed, Severity::Notice, path, message)
    } else {
        Finding::unparsed(severity, path)
    })
}
