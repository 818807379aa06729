//! The tests of a file, judged.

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

/// A file with its tests.
pub struct TestFile {
    pub path: String,
    pub tests: Vec<Seen>,
    /// The line of the first `.only` or the like.
    pub focus: Option<u32>,
}

/// A test, with what it takes to know it again in another version.
pub struct Seen {
    pub id: TestId,
    pub line: u32,
    pub verdict: Verdict,
    pub state: State,
    /// It is focused by itself, and not only as part of a suite.
    pub has_own_focus: bool,
    /// It is marked as an expected failure, with no reason.
    pub hides_failure: bool,
}

/// `None` for a file that is no place for tests.
pub fn check(version: &Version, path: &str, severity: Severity) -> Option<Found> {
    if !test_syntax::is_described(path) || !may_be_test_file(version, path) {
        return None;
    }
    let Some(text) = version.text(path) else { return Some(Found::unreadable(path)) };
    let judged = test_syntax::judge(path, &text, &version.helpers)?;
    let tests: Vec<_> = judged.tests.into_iter().map(|test| Seen::new(test, &text)).collect();
    let mut findings: Vec<_> = tests.iter().filter_map(|test| test.finding(path, severity)).collect();
    if judged.has_syntax_error {
        findings.extend(unparsed(version, path, severity));
    }
    let file = TestFile { path: path.into(), tests, focus: judged.focus };
    let counts = !file.tests.is_empty() || !findings.is_empty() || version.kind_by_name(path) == Kind::Test;
    counts.then(|| Found { test_files: vec![file], ..Found::in_file(findings) })
}

/// What lies in a folder of tests may hold some, unless its runners collect files by name.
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

/// Whether `text` has the mark of Rust's or Vitest's tests within source.
pub fn has_inline_tests(text: &str) -> bool {
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"#\[[\w:]*test[\](_]|import\.meta\.vitest"));
    MARK.is_match(text.as_bytes())
}

/// A runner may take a file of any name. Asking it costs a listing, which this spares most product code.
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
    // Where the scanner's own parser takes the file, the fault is not the file's.
    let has_own_parser = matches!(Language::of(path), Some(Language::JavaScript | Language::Python));
    let is_valid = has_own_parser && version.file(path).is_some_and(|file| version.scout().parses(file));
    Some(if is_valid {
        let message = "Part of it is past what the reader of tests takes, so some may be unchecked.";
        Finding::new(Check::Unparsed, Severity::Notice, path, message)
    } else {
        Finding::unparsed(severity, path)
    })
}

impl Seen {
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

    pub fn name(&self) -> &str {
        self.id.title.last().map_or("", String::as_str)
    }

    /// The suites around it, outermost first.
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
    pub fn titled(&self, title: &[String]) -> impl Iterator<Item = &Seen> {
        self.tests.iter().filter(move |test| test.id.title == title)
    }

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
