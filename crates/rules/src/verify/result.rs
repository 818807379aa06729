//! What `verify` finds.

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
    /// Only the rule for writes finds this one and the next.
    Focused,
    Disabled,
}

impl Check {
    /// Its name in reports, which never changes between releases.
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

    /// What it finds.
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
    /// It fails the verification.
    Error,
    /// It is only shown.
    Notice,
}

impl Severity {
    /// Its name in reports.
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

/// One fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The check that found it.
    pub check: Check,
    /// Whether it fails the verification.
    pub severity: Severity,
    /// The file.
    pub path: String,
    /// From 1. A fault of the whole file is on the first line.
    pub line: u32,
    /// A placeholder's own name, without its suite or class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The way in which it is a placeholder, such as `no-assertion`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    /// What is wrong, in whole sentences.
    pub message: String,
    #[serde(skip)]
    pub(super) subject: Subject,
}

/// What tells a finding from others of its check in its file, wherever its line moves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    #[default]
    File,
    /// The file or package that is imported.
    Target(String),
    Test(TestId),
}

/// A test stays the same test while either of these does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct TestId {
    /// Its suites and its name.
    pub title: Vec<String>,
    /// A hash of what follows its name, without white space.
    pub body: u64,
}

impl Finding {
    pub(super) fn new(check: Check, severity: Severity, path: &str, message: impl Into<String>) -> Self {
        let (path, message) = (path.to_owned(), message.into());
        Self { check, severity, path, line: 1, test: None, reason: None, message, subject: Subject::File }
    }

    pub(super) fn unparsed(severity: Severity, path: &str) -> Self {
        let message = "The file does not parse, or is past the limits on size or nesting.";
        Self::new(Check::Unparsed, severity, path, message)
    }

    /// The message, after the test's name if it has one.
    pub fn summary(&self) -> String {
        self.test
            .as_ref()
            .map_or_else(|| self.message.clone(), |test| format!("\"{test}\": {}", self.message))
    }
}

/// A test that says that it does not run, or why it need not assert. That is no finding.
#[derive(Clone, Debug, Serialize)]
pub struct SkippedTest {
    /// The file.
    pub path: String,
    /// From 1.
    pub line: u32,
    /// Its own name.
    pub test: String,
    /// `skipped`, `todo` or `suppressed`.
    pub state: &'static str,
    /// The reason that it gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// A check that was on.
#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    /// Which.
    pub check: Check,
    /// How many files it looked at.
    pub files: usize,
    /// How many errors it reports.
    pub errors: usize,
    /// How many notices.
    pub notices: usize,
}

/// A preset's name for some checks.
#[derive(Clone, Debug, Serialize)]
pub struct Heading {
    /// Such as `Sorted`.
    pub name: &'static str,
    /// Whether its checks report no error.
    pub passed: bool,
    /// Its checks.
    pub checks: &'static [Check],
}

/// The result of `verify`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verification {
    /// Whether no finding is an error.
    pub passed: bool,
    /// By check, then errors first, then by path and line.
    pub findings: Vec<Finding>,
    /// Declared skips, todos and suppressions. With a base, those in files that changed.
    pub skipped: Vec<SkippedTest>,
    /// The checks that were on. `unparsed` is among them only if it has findings.
    pub checks: Vec<Checked>,
    /// A preset's verdicts.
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
    /// What makes the result worth less than it seems.
    pub warnings: Vec<Warning>,
}

impl Verification {
    /// The findings of one check.
    pub fn findings_of(&self, check: Check) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.check == check)
    }
}
