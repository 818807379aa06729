//! The tests of one file as the placeholder check has judged them, in a form that can be compared between
//! versions.

use test_syntax::{JudgedTest, State, Verdict};
use xxhash_rust::xxh3::Xxh3Default;

use super::result::{Subject, TestId};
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

impl IdentifiedTest {
    /// Identifies a judged test of the file whose text is `text`.
    pub fn new(JudgedTest { test, verdict, hides_failure }: JudgedTest, text: &str) -> Self {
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

    /// The finding for this test, if it is a placeholder.
    pub fn finding(&self, path: &str, severity: Severity) -> Option<Finding> {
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
