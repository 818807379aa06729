//! The [`Proof`] that `prove` returns and stores: a [`Verdict`] for each changed test file, and for each
//! changed test in it.

use std::collections::BTreeMap;

use base::error::Warning;
use serde::{Deserialize, Serialize};

use super::Comparison;

/// The result of `prove`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    /// Both versions, as `before..after`.
    pub range: String,
    /// The old commit.
    pub before: String,
    /// The new commit, `working tree` or `index`.
    pub after: String,
    /// The runners or the command.
    pub runner: String,
    /// The changed source.
    pub source_files: Vec<String>,
    /// The changed helpers, fixtures, snapshots and runner configs.
    pub support_files: Vec<String>,
    /// The changed test files.
    pub files: Vec<FileProof>,
    /// With `--hunks`, which tests pin each hunk of source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hunks: Option<Vec<HunkProof>>,
    /// The number of files with each verdict.
    pub summary: Summary,
    /// Warnings about how far the proof can be trusted.
    pub warnings: Vec<Warning>,
    /// With `--keep`, the checkout's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<String>,
}

/// The verdict on one test file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileProof {
    /// The test file.
    pub file: String,
    /// The result on the old source, or `None` if there is none.
    pub before: Option<Pass>,
    /// The result on the new code.
    pub after: Pass,
    /// What the file shows about the change.
    pub verdict: Verdict,
    /// The line that failed, or else what happened.
    pub why: String,
    /// How the file failed on the old source, if it proves the change.
    pub reason: Option<Reason>,
    /// True if the file proves the change only by failing to load.
    pub weak: bool,
    /// The time of both runs together, in milliseconds.
    pub ms: u64,
    /// The tests that the change added or edited.
    pub tests: Vec<TestProof>,
}

/// The verdict on one test. A test with parameters proves the change if any of its cases does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestProof {
    /// The test's name as it is declared, without its suites.
    pub name: String,
    /// What the test shows about the change.
    pub verdict: Verdict,
    /// The line that failed, or else what happened.
    pub why: String,
    /// How the test failed on the old source, if it proves the change.
    pub reason: Option<Reason>,
    /// True if the test proves the change only by failing to load.
    pub weak: bool,
}

/// How one run of a file ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Pass {
    Pass,
    Fail,
}

/// What a test shows about a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    /// The test fails on the old source, and passes on the new code.
    Proves,
    /// The test does not fail without the change.
    Vacuous,
    /// The test fails on the new code.
    Broken,
    /// The test passes, and no source changed.
    TestsOnly,
    /// Nothing was collected, or all was skipped.
    Empty,
    /// The test's runner was not found.
    NoRunner,
    /// The test does not load on the old source, for a reason that the change does not explain.
    Inconclusive,
}

impl Verdict {
    /// The verdict's name, as the JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Proves => "PROVES",
            Self::Vacuous => "VACUOUS",
            Self::Broken => "BROKEN",
            Self::TestsOnly => "TESTS_ONLY",
            Self::Empty => "EMPTY",
            Self::NoRunner => "NO_RUNNER",
            Self::Inconclusive => "INCONCLUSIVE",
        }
    }

    /// True for the verdicts that let `prove` exit with 0.
    pub fn is_ok(self) -> bool {
        matches!(self, Self::Proves | Self::TestsOnly | Self::Empty)
    }
}

/// How a test failed on the old source.
pub type Reason = crate::runner::FailureKind;

/// One hunk of changed source.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HunkProof {
    /// The source file.
    pub file: String,
    /// The hunk's first line in the new version.
    pub line: usize,
    /// Its removed and added lines.
    pub diff: String,
    /// How many test files reach the source file and pass on the new code.
    pub reached_by: usize,
    /// The tests that fail when the hunk is reverted.
    pub pinned_by: Vec<Pin>,
}

/// A test that fails when one hunk is reverted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pin {
    /// The test file.
    pub file: String,
    /// The test, unless the file failed as a whole.
    pub test: Option<String>,
    /// How the test failed.
    pub reason: Reason,
}

/// How many files have each verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// The number of files for each verdict. `INCONCLUSIVE` is only there when it is not 0.
    #[serde(flatten)]
    pub counts: BTreeMap<Verdict, usize>,
    /// The number of changed test files.
    pub total: usize,
    /// Whether `prove` exits with 0.
    pub ok: bool,
}

impl FileProof {
    /// Whether this file lets `prove` exit with 0. If `strict`, each of its tests must do so too.
    pub fn is_ok(&self, strict: bool) -> bool {
        self.verdict.is_ok() && (!strict || self.tests.iter().all(|test| test.verdict.is_ok()))
    }
}

impl Proof {
    pub(super) fn new(comparison: &Comparison, runner: String, files: Vec<FileProof>, strict: bool) -> Self {
        use Verdict::{Broken, Empty, NoRunner, Proves, TestsOnly, Vacuous};
        let mut counts =
            BTreeMap::from([Proves, Vacuous, Broken, TestsOnly, Empty, NoRunner].map(|verdict| (verdict, 0)));
        for file in &files {
            *counts.entry(file.verdict).or_default() += 1;
        }
        let (before, after) = comparison.versions.names.clone();
        Self {
            range: format!("{before}..{after}"),
            before,
            after,
            runner,
            source_files: comparison.source.clone(),
            support_files: comparison.support.clone(),
            summary: Summary { counts, total: files.len(), ok: files.iter().all(|file| file.is_ok(strict)) },
            files,
            hunks: None,
            warnings: comparison.dependency_warning().into_iter().collect(),
            kept: None,
        }
    }
}
