//! Measures how stable each test is over a series of commits. [`Tally`] takes the results of each commit, and
//! returns a [`Stability`] for each test file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use base::git::CommitId;
use foldhash::HashMap;
use serde::Serialize;

use super::history::{Known, Trial};
use super::record::{Attempt, case_id};
use crate::runner::Outcome;

/// The stability of one test file over the commits.
#[derive(Debug, Serialize)]
pub struct Stability {
    /// The test file.
    pub path: Arc<str>,
    /// True if the file comes from the overlay of hidden tests.
    pub hidden: bool,
    /// The counts for the file as a whole.
    #[serde(flatten)]
    pub score: Score,
    /// The tests in it that have failed, by their full names.
    pub cases: Vec<CaseStability>,
}

/// The stability of one test in a file.
#[derive(Debug, Serialize)]
pub struct CaseStability {
    /// The test's name, after those of its suites.
    pub name: String,
    /// The counts for this test.
    #[serde(flatten)]
    pub score: Score,
}

/// Counts over the commits. An inherited result counts once, and a retry only if it differs.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    /// The number of passing results.
    pub passes: usize,
    /// The number of failing results.
    pub failures: usize,
    /// How often one result differed from the one before.
    pub flips: usize,
    /// True if the test has both passed and failed on identical inputs.
    pub flaky: bool,
    /// The first commit at which the test failed on inputs that it has never passed on.
    pub first_broken: Option<CommitId>,
}

/// One test file's results, oldest first.
type Line<'a> = Vec<(CommitId, Known<'a>)>;

/// Collects each test file's results, by whether the file is hidden and by its path.
#[derive(Default)]
pub struct Tally<'a>(HashMap<(bool, &'a Arc<str>), Line<'a>>);

impl<'a> Tally<'a> {
    /// Adds the results of the next commit. Commits must be added oldest first.
    pub fn add(&mut self, commit: CommitId, tests: &[Known<'a>]) {
        for &known in tests {
            let Trial { origin, attempt } = known.latest;
            self.0.entry((origin.hidden, &attempt.path)).or_default().push((commit, known));
        }
    }

    pub fn finish(self) -> Vec<Stability> {
        let files = BTreeMap::from_iter(self.0).into_iter().map(|((hidden, path), line)| {
            let trials = line.iter().flat_map(|(_, known)| known.alike());
            let failed: BTreeSet<_> = trials.flat_map(|trial| &trial.attempt.failed_cases).collect();
            let cases = failed.into_iter().map(|name| {
                let id = case_id(name);
                let passed = |attempt: &Attempt| {
                    let has_failed = attempt.failed_cases.contains(name);
                    (has_failed || attempt.passed_cases.contains(&id)).then_some(!has_failed)
                };
                CaseStability { name: name.clone(), score: score(&line, passed) }
            });
            let passed =
                |attempt: &Attempt| (attempt.outcome != Outcome::Skipped).then(|| attempt.outcome.is_ok());
            Stability { path: Arc::clone(path), hidden, score: score(&line, passed), cases: cases.collect() }
        });
        files.collect()
    }
}

/// Counts the results of one test or file. `passed` gives `None` for an attempt that says nothing, as when
/// the test was skipped.
fn score(line: &Line, passed: impl Fn(&Attempt) -> Option<bool>) -> Score {
    let (mut score, mut previous) = (Score::default(), None);
    for &(commit, known) in line {
        let has = |result| known.alike().any(|trial| passed(&trial.attempt) == Some(result));
        let (has_passed, has_failed) = (has(true), has(false));
        score.flaky |= has_passed && has_failed;
        if has_failed && !has_passed {
            score.first_broken.get_or_insert(commit);
        }
        let counted = known.basis().filter(|&trial| !known.is_inherited || std::ptr::eq(trial, known.latest));
        let mut before = None;
        for Trial { attempt, .. } in counted {
            let Some(result) = passed(attempt) else { continue };
            if before.replace(result) == Some(result) && attempt.retry {
                continue;
            }
            *(if result { &mut score.passes } else { &mut score.failures }) += 1;
            score.flips += usize::from(previous.replace(result) == Some(!result));
        }
    }
    score
}
