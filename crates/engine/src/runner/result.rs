//! The results that every runner returns: a [`FileResult`] for each test file, with a [`Case`] for each test
//! in it. A file is called green if its [`Outcome`] is passed or skipped.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::recording::Recording;

/// The most of a message that is kept.
const MAX_MESSAGE_BYTES: usize = 4000;

/// The result of one test file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileResult {
    /// The test file, relative to the root.
    pub path: String,
    /// The verdict on the file.
    pub outcome: Outcome,
    /// The tests that the runner reported.
    pub cases: Vec<Case>,
    /// Why the file is not green, unless its failed cases say it all.
    pub failure: Option<Failure>,
    /// How long the file took, in milliseconds.
    pub ms: u64,
    /// True if the result is that of the project's whole test command, and not of this file alone.
    #[serde(skip)]
    pub is_coarse: bool,
    /// How many of the file's cases were left out, since their passes are kept.
    #[serde(skip)]
    pub kept_cases: usize,
    /// What the file's process recorded, if it did.
    #[serde(skip)]
    pub recording: Option<Arc<Recording>>,
}

impl FileResult {
    /// A result without cases.
    pub fn bare(path: &str, outcome: Outcome, failure: Option<Failure>) -> Self {
        let (cases, ms, is_coarse, kept_cases, recording) = Default::default();
        Self { path: path.to_owned(), outcome, cases, failure, ms, is_coarse, kept_cases, recording }
    }

    /// Adds what one more runner says about a file that was green so far.
    pub(super) fn add(&mut self, next: Self) {
        if next.outcome != Outcome::Skipped {
            (self.outcome, self.failure) = (next.outcome, next.failure);
        }
        self.cases.extend(next.cases);
        self.ms += next.ms;
        self.is_coarse |= next.is_coarse;
    }

    /// The file's own failure, or else that of its first failed test.
    pub fn first_failure(&self) -> Option<&Failure> {
        self.failure.as_ref().or_else(|| self.cases.iter().find_map(|case| case.failure.as_ref()))
    }

    /// Whether one of the file's tests failed.
    pub fn has_failed_case(&self) -> bool {
        self.cases.iter().any(|case| case.status == Status::Failed)
    }
}

/// The verdict on a test file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The file ran, and nothing in it failed.
    Passed,
    /// Every test in the file is skipped, or the project's config leaves the file out. This is shown, and
    /// does not block.
    Skipped,
    /// A test failed, the file failed to load or compile, or an error went unhandled.
    Failed,
    /// A name filter or `.only` left tests out.
    Filtered,
    /// The runner found no test in the file.
    Empty,
    /// The process crashed, or exited before its tests reported.
    Incomplete,
    /// The file was still running when the timeout expired.
    TimedOut,
    /// The runner was not found, or could not run the project's code.
    NoRunner,
    /// Ctrl-C or another file's failure came first, so nothing is known.
    NotRun,
    /// A dependency of the file changed during the run, so the result belongs to no single version.
    InputsChanged,
}

impl Outcome {
    /// True for the outcomes that do not block a commit: passed and skipped.
    pub fn is_ok(self) -> bool {
        matches!(self, Self::Passed | Self::Skipped)
    }
}

/// One test, as its runner reported it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    /// The test's name, without those of its suites.
    pub name: String,
    /// The enclosing suites, classes or modules, outermost first.
    #[serde(default)]
    pub suites: Vec<String>,
    /// The line where the test is declared, if the runner reports it.
    pub line: Option<u32>,
    /// How the test ended.
    pub status: Status,
    /// Why the test failed, if it did.
    pub failure: Option<Failure>,
    /// How long the test took, in milliseconds.
    #[serde(default)]
    pub ms: u64,
}

impl Case {
    /// The names of the test's suites and its own, joined with `>`.
    pub fn full_name(&self) -> String {
        [self.suites.as_slice(), std::slice::from_ref(&self.name)].concat().join(" > ")
    }
}

/// How a test ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The test ran and passed.
    Passed,
    /// The test failed, or one of its own hooks did.
    #[default]
    Failed,
    /// The test is marked as skipped or still to do.
    Skipped,
}

/// Why a test or a file failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// What went wrong.
    pub kind: FailureKind,
    /// The failure's text, of bounded length and without terminal escapes.
    pub message: String,
    /// The line in the test file.
    pub line: Option<u32>,
}

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    /// An expectation was not met.
    Assertion,
    /// Anything else was thrown, or the process died.
    Error,
    /// The time ran out.
    Timeout,
    /// The file, or something that it needs, did not load or compile.
    Load,
}

impl Failure {
    /// Keeps the start and the end of a long `message`, and drops its terminal escapes.
    pub fn new(kind: FailureKind, message: &str) -> Self {
        let plain = anstream::adapter::strip_str(message).to_string().replace('\r', "");
        let plain = plain.trim();
        let message = if plain.len() > MAX_MESSAGE_BYTES {
            let start = &plain[..plain.floor_char_boundary(MAX_MESSAGE_BYTES / 2)];
            let end = &plain[plain.ceil_char_boundary(plain.len() - MAX_MESSAGE_BYTES / 2)..];
            format!("{start}\n[...]\n{end}")
        } else {
            plain.to_owned()
        };
        Self { kind, message, line: None }
    }
}
