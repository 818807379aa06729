//! What a run says about each file and each test in it.

use serde::{Deserialize, Serialize};

/// The most of a message that is kept.
const MAX_MESSAGE_BYTES: usize = 4000;

/// The result of one test file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileResult {
    /// Relative to the root.
    pub path: String,
    /// The verdict on the file.
    pub outcome: Outcome,
    /// The tests that the runner reported.
    pub cases: Vec<Case>,
    /// Why the file is not green, unless its failed cases say it all.
    pub failure: Option<Failure>,
    /// How long it took.
    pub ms: u64,
    /// It shares the result of the project's whole test command.
    #[serde(skip)]
    pub is_coarse: bool,
}

impl FileResult {
    /// A result without cases.
    pub fn bare(path: &str, outcome: Outcome, failure: Option<Failure>) -> Self {
        Self { path: path.to_owned(), outcome, cases: Vec::new(), failure, ms: 0, is_coarse: false }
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

    /// Whether one of its tests failed.
    pub fn has_failed_case(&self) -> bool {
        self.cases.iter().any(|case| case.status == Status::Failed)
    }
}

/// The verdict on a test file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Green.
    Passed,
    /// Every test in it is skipped, or the project's config leaves it out. It is shown, and does not block.
    Skipped,
    /// A test failed, the file failed to load or compile, or an error went unhandled.
    Failed,
    /// A name filter or `.only` left tests out.
    Filtered,
    /// Nothing was collected.
    Empty,
    /// The process crashed, or exited before its tests reported.
    Incomplete,
    /// It was still running when the time was up.
    TimedOut,
    /// The program was not found.
    NoRunner,
    /// Ctrl-C or another file's failure came first, so nothing is known.
    NotRun,
    /// A file that it depends on changed while it ran, so its result belongs to no one content.
    InputsChanged,
}

impl Outcome {
    /// Whether it lets a commit through.
    pub fn is_ok(self) -> bool {
        matches!(self, Self::Passed | Self::Skipped)
    }
}

/// One test, as its runner reported it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    /// Its own name.
    pub name: String,
    /// The enclosing suites, classes or modules, outermost first.
    #[serde(default)]
    pub suites: Vec<String>,
    /// Where it is declared, if the runner tells.
    pub line: Option<u32>,
    /// How it ended.
    pub status: Status,
    /// Why it failed.
    pub failure: Option<Failure>,
    /// How long it took.
    #[serde(default)]
    pub ms: u64,
}

impl Case {
    /// Its name after those of its suites.
    pub fn full_name(&self) -> String {
        [self.suites.as_slice(), std::slice::from_ref(&self.name)].concat().join(" > ")
    }
}

/// How a test ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It ran and passed.
    Passed,
    /// It ran and failed, or a hook of its own did.
    #[default]
    Failed,
    /// It is marked as skipped or still to do.
    Skipped,
}

/// Why a test or a file failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// What went wrong.
    pub kind: FailureKind,
    /// Of bounded length, and without terminal escapes.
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
