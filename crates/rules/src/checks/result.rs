//! The result types of `verify`. A [`Verification`] holds each [`Finding`] and a summary of each [`Check`].
//! Serialised, it is the output of `verify --json`.

use base::error::Warning;
use serde::Serialize;

/// A kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "&str")]
#[expect(missing_docs, reason = "`description` says what each one means")]
pub enum Check {
    Placeholder,
    LayerOrder,
    KnownLayer,
    SiblingTest,
    Untested,
    MaxLines,
    Unparsed,
    /// Only the rule `forbidPlaceholderTests` reports `Focused` and `Disabled`, since they describe a change.
    Focused,
    Disabled,
}

impl Check {
    /// The check's name in reports, which never changes between releases.
    pub fn name(self) -> &'static str {
        match self {
            Self::Placeholder => "placeholder",
            Self::LayerOrder => "layer-order",
            Self::KnownLayer => "known-layer",
            Self::SiblingTest => "sibling-test",
            Self::Untested => "untested",
            Self::MaxLines => "max-lines",
            Self::Unparsed => "unparsed",
            Self::Focused => "focused-test",
            Self::Disabled => "disabled-test",
        }
    }

    /// A short description of what the check finds.
    pub fn description(self) -> &'static str {
        match self {
            Self::Placeholder => "A test that cannot fail on a wrong result",
            Self::LayerOrder => "An import into a higher layer",
            Self::KnownLayer => "A source file in no declared layer",
            Self::SiblingTest => "A source file with no test beside it",
            Self::Untested => "A source file that no test reaches",
            Self::MaxLines => "A file over the line limit",
            Self::Unparsed => "A file that a check could not read",
            Self::Focused => "A new focus on some tests",
            Self::Disabled => "A real test that is switched off with no reason",
        }
    }

    /// What to do about a finding.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Placeholder => {
                "If a test is right as it is, say why in a comment in or above it: `probity-impact-ignore: <why>`."
            }
            Self::LayerOrder => {
                "Move the shared code down into the lower layer, or have the higher layer pass it in."
            }
            Self::KnownLayer => "Put the file in one of the declared layers.",
            Self::SiblingTest => "Write the test first, in a step of its own, and then the source file.",
            Self::Untested => "Write a test that uses the file, or delete the file.",
            Self::MaxLines => "Split the file: move a part with a job of its own into a new file.",
            Self::Unparsed => "Fix the file, or list it under \"verifyExclude\" in probity-impact.json.",
            Self::Focused => "Remove the focus. To run a few tests, name them on the runner's command line.",
            Self::Disabled => {
                "Make the test pass, or skip it and say why: in the skip itself, or in a comment above the test, as `probity-impact-ignore: <why>`."
            }
        }
    }
}

impl From<Check> for &str {
    fn from(check: Check) -> Self {
        check.name()
    }
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "&str")]
pub enum Severity {
    /// The finding fails the verification.
    Error,
    /// The finding is shown, but does not fail the verification.
    Notice,
}

impl Severity {
    /// The severity's name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Notice => "notice",
        }
    }
}

impl From<Severity> for &str {
    fn from(severity: Severity) -> Self {
        severity.name()
    }
}

/// One fault that a check found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The check that found the fault.
    pub check: Check,
    /// Whether the finding fails the verification.
    pub severity: Severity,
    /// The file's path, relative to the root.
    pub path: String,
    /// The line, counted from 1. A fault of the whole file is on the first line.
    pub line: u32,
    /// For a finding about a test, the test's own name without its suite or class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// For a placeholder test, the code of what is wrong with it, such as `no-assertion`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    /// What is wrong, in whole sentences.
    pub message: String,
    /// What the finding is about, which identifies it across versions.
    #[serde(skip)]
    pub(super) subject: Subject,
}

/// What distinguishes a finding from others of the same check in the same file, even if its line moves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    /// The file as a whole.
    #[default]
    File,
    /// The file or package that is imported.
    Target(String),
    /// One test in the file.
    Test(TestId),
}

/// Identifies a test across versions. It is the same test if either its title or its body is unchanged.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct TestId {
    /// The names of the test's suites, followed by its own name.
    pub title: Vec<String>,
    /// A hash of the text after the test's name, without white space.
    pub body: u64,
}

impl Finding {
    /// Creates a finding about the whole file at `path`.
    pub(super) fn new(check: Check, severity: Severity, path: &str, message: impl Into<String>) -> Self {
        let (path, message) = (path.to_owned(), message.into());
        Self { check, severity, path, line: 1, test: None, reason: None, message, subject: Subject::File }
    }

    /// Creates the finding for a file that does not parse.
    pub(super) fn unparsed(severity: Severity, path: &str) -> Self {
        let message = "The file does not parse, or is past the limits on size or nesting.";
        Self::new(Check::Unparsed, severity, path, message)
    }

    /// Returns the message, preceded by the test's name if the finding is about a test.
    pub fn summary(&self) -> String {
        self.test
            .as_ref()
            .map_or_else(|| self.message.clone(), |test| format!("\"{test}\": {}", self.message))
    }
}

/// A test that is marked as skipped or todo, or whose finding is suppressed. It does not count as a finding.
#[derive(Clone, Debug, Serialize)]
pub struct SkippedTest {
    /// The file's path, relative to the root.
    pub path: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The test's own name, without its suites.
    pub test: String,
    /// How the test is marked: `skipped`, `todo` or `suppressed`.
    pub state: &'static str,
    /// The reason that the test gives, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The totals of one check that was on.
#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    /// The check that was run.
    pub check: Check,
    /// How many files the check applied to.
    pub files: usize,
    /// How many errors the check reports.
    pub errors: usize,
    /// How many notices the check reports.
    pub notices: usize,
}

/// A group of checks that a preset reports under one name.
#[derive(Clone, Debug, Serialize)]
pub struct Heading {
    /// The group's name, such as `Sorted`.
    pub name: &'static str,
    /// True if none of the group's checks reports an error.
    pub passed: bool,
    /// The checks in the group.
    pub checks: &'static [Check],
}

/// The result of `verify`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verification {
    /// Whether no finding is an error.
    pub passed: bool,
    /// The findings, sorted by check, then with errors first, then by path and line.
    pub findings: Vec<Finding>,
    /// The declared skips, todos and suppressions. With a base, only those in changed files are listed.
    pub skipped: Vec<SkippedTest>,
    /// The checks that were on. `unparsed` is among them only if it has findings.
    pub checks: Vec<Checked>,
    /// The result under each heading of the preset. It is empty without a preset.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub headings: Vec<Heading>,
    /// How many tests were looked at.
    pub tests: usize,
    /// The commit that was checked, unless it was the working tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The commit whose findings are left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// How many findings are left out, since the base has them too.
    pub old: usize,
    /// Reasons to trust the result less, such as a check that applied to no file.
    pub warnings: Vec<Warning>,
}

impl Verification {
    /// The findings of one check.
    pub fn findings_of(&self, check: Check) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.check == check)
    }
}
