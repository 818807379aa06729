//! The placeholder check, which finds tests that cannot fail on a wrong result. The crate `test_syntax`
//! judges each test. This module picks the files to read and turns its verdicts into findings. Start at
//! [`check`].

use std::sync::LazyLock;

use regex::bytes::Regex;
use select::conventions::{self, Language};
use select::graph::Kind;
use test_syntax::{JudgedTest, State, Verdict};
use xxhash_rust::xxh3::Xxh3Default;

use super::checks::Found;
use super::result::{Subject, TestId};
use super::version::Version;
use super::{Check, Finding, Severity, SkippedTest};

/// A file and the tests that it declares.
pub struct TestFile {
    /// The file's path, relative to the root.
    pub path: String,
    /// The tests in the file.
    pub tests: Vec<IdentifiedTest>,
    /// The line of the first `.only` or the like.
    pub focus: Option<u32>,
}

/// A judged test, with the identity by which it is recognised in another version.
pub struct IdentifiedTest {
    /// The test's title and the hash of its body.
    pub id: TestId,
    /// The line on which the test starts.
    pub line: u32,
    /// Whether the test is real, a placeholder, or not judged.
    pub verdict: Verdict,
    /// How the test is marked, for example as focused.
    pub state: State,
    /// True if the test itself is focused, and not only a suite around it.
    pub has_own_focus: bool,
    /// True if the test is marked as an expected failure with no reason.
    pub hides_failure: bool,
}

/// Finds the placeholder tests in `path`. `None` if it is not a test file in a supported language.
pub fn check(version: &Version, path: &str, severity: Severity) -> Option<Found> {
    if !test_syntax::is_described(path) || !may_be_test_file(version, path) {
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

/// Whether `text` has a marker of inline tests: Rust's `#[test]` or Vitest's `import.meta.vitest`.
pub fn has_inline_tests(text: &str) -> bool {
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"#\[[\w:]*test[\](_]|import\.meta\.vitest"));
    MARK.is_match(text.as_bytes())
}

/// A quick check for text that looks like a test. A runner may collect a file of any name, but finding that
/// out requires listing the project's files, which this avoids for most product code.
pub fn seems_to_declare_tests(text: &str) -> bool {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^\s*(?:await )?(?:Deno\.)?[fx]?(?:it|test|describe|suite)[.(]|def test")
    });
    MARK.is_match(text.as_bytes())
}

fn pattern(ascii: &str) -> Regex {
    regex::bytes::RegexBuilder::new(ascii).unicode(false).build().expect("the pattern is valid")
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

impl IdentifiedTest {
    fn new(JudgedTest { test, verdict, hides_failure }: JudgedTest, text: &str) -> Self {
        let written = text.get(test.bytes).unwrap_or_default();
        let quoted = ['"', '\'', '`']
            .iter()
            .find_map(|quote| written.split_once(&format!("{quote}{}{quote}", test.name)));
        let (head, body) = quoted.or_else(|| written.split_once(&test.name)).unwrap_or(("", written));
        let mut hasher = Xxh3Default::new();
        body.split_whitespace().for_each(|word| hasher.update(word.as_bytes()));
        let has_own_focus = head.contains("only") || head.starts_with('f');
        let title = test.suites.into_iter().chain([test.name]).collect();
        let id = TestId { title, body: hasher.digest() };
        Self { id, line: *test.lines.start(), verdict, state: test.state, has_own_focus, hides_failure }
    }

    /// The test's own name, without its suites.
    pub fn name(&self) -> &str {
        self.id.title.last().map_or("", String::as_str)
    }

    /// The suites around the test, outermost first.
    pub fn suites(&self) -> &[String] {
        self.id.title.split_last().map_or(&[], |(_, suites)| suites)
    }

    fn finding(&self, path: &str, severity: Severity) -> Option<Finding> {
        let Verdict::Placeholder(fault) = &self.verdict else { return None };
        Some(Finding {
            line: fault.line,
            test: Some(self.name().into()),
            reason: Some(fault.reason.code()),
            subject: Subject::Test(self.id.clone()),
            ..Finding::new(Check::Placeholder, severity, path, &fault.message)
        })
    }
}

impl TestFile {
    /// The tests that have these suites and this name.
    pub fn titled(&self, title: &[String]) -> impl Iterator<Item = &IdentifiedTest> {
        self.tests.iter().filter(move |test| test.id.title == title)
    }

    /// Whether the file has a test with these suites and this name.
    pub fn has(&self, title: &[String]) -> bool {
        self.titled(title).next().is_some()
    }

    /// The tests that were not judged, or whose finding is suppressed.
    pub fn skipped(&self) -> impl Iterator<Item = SkippedTest> {
        self.tests.iter().filter_map(|test| {
            let (state, reason) = match test.verdict.clone() {
                Verdict::Skipped { reason } => ("skipped", reason),
                Verdict::Todo => ("todo", None),
                Verdict::Suppressed { reason } => ("suppressed", Some(reason)),
                Verdict::Real | Verdict::Placeholder(_) => return None,
            };
            Some(SkippedTest {
                path: self.path.clone(),
                line: test.line,
                test: test.name().into(),
                state,
                reason,
            })
        })
    }
}
