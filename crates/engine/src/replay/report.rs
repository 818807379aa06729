//! Builds the [`Report`] of `replay` from the stored history: each test's state at each commit, its stability
//! over the commits, and the discrepancies with the working tree.

use std::sync::Arc;

use base::config::Settings;
use base::error::{Result, Warning};
use base::git::{Commit, CommitId};
use indexmap::IndexSet;
use select::Project;
use serde::Serialize;

use super::history::{History, Known, Trial};
use super::record::{Cause, Visit};
use super::stability::{self, Stability};
use crate::evidence::is_quarantined;
use crate::runner::Outcome;

/// How far back from HEAD [`Report::stored`] looks for replayed commits.
const SEARCHED_COMMITS: usize = 10_000;

/// The results of a series of replayed commits.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// True if there is no discrepancy, and the newest commit ran without a failure. Quarantined tests count
    /// for neither.
    pub ok: bool,
    /// The result of each commit, oldest first.
    pub runs: Vec<Run>,
    /// The stability of each test file, sorted by path, with the hidden ones last.
    pub stability: Vec<Stability>,
    /// The discrepancies, one for each commit and test file, oldest first.
    pub discrepancies: Vec<Discrepancy>,
    /// Warnings about how far the results can be trusted.
    pub warnings: Vec<Warning>,
}

/// The suite at one commit.
#[derive(Debug, Serialize)]
pub struct Run {
    /// The commit.
    #[serde(flatten)]
    pub commit: Commit,
    /// The install command, or `None` if dependencies were symlinked.
    pub install: Option<String>,
    /// Why the commit cannot run. Some tests may have a result even so.
    pub error: Option<String>,
    /// True if an earlier replay had stored this commit, and nothing was run.
    pub stored: bool,
    /// The commit's own test files, by path.
    pub tests: Vec<TestRun>,
    /// The overlay's hidden test files, by path.
    pub hidden: Vec<TestRun>,
}

/// One test file at one commit.
#[derive(Debug, Serialize)]
pub struct TestRun {
    /// The test file.
    pub path: Arc<str>,
    /// The combined result of the file's attempts.
    pub state: State,
    /// True if the file did not run at this commit, since it had run on equal inputs in another clean
    /// checkout.
    pub inherited: bool,
    /// The commit whose result is inherited, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<CommitId>,
    /// How the latest failing attempt ended, or else the latest.
    pub outcome: Outcome,
    /// How many runs the state is based on.
    pub attempts: usize,
    /// The time of the attempt that `outcome` describes, in milliseconds.
    pub ms: u64,
    /// True if the file is not green, but today's `quarantine` setting excuses it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub quarantined: bool,
    /// Why the file failed or did not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Arc<str>>,
}

/// The combined result of a test file's attempts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// The file passed every time.
    Passed,
    /// All of the file's tests were skipped.
    Skipped,
    /// The file failed every time.
    Failed,
    /// The file both passed and failed.
    Flaky,
    /// The file's build failed, or it has no runner.
    NotRun,
}

/// A test file that was green in the working tree, and is red in a clean checkout.
#[derive(Debug, Serialize)]
pub struct Discrepancy {
    /// The commit that was checked out.
    pub commit: CommitId,
    /// The test file.
    pub path: Arc<str>,
    /// Its failure in the checkout.
    pub message: Arc<str>,
    /// The ignored or untracked files that may explain it, likeliest first.
    pub suspects: Vec<String>,
    /// The install command, or `None` if dependencies were symlinked.
    pub install: Option<String>,
    /// True if today's `quarantine` setting excuses the failure.
    pub quarantined: bool,
}

impl Report {
    /// The last `limit` replayed commits on HEAD's first-parent line, or of any line if it has none.
    ///
    /// Each is shown as its latest replay left it, with the discrepancies of any. Nothing is run or written.
    pub fn stored(project: &Project, limit: usize) -> Result<Self> {
        let (history, repo) = (History::read(&project.config.root)?, project.repo()?);
        let mut commits: Vec<_> = history.commits().collect();
        if !commits.is_empty()
            && repo.is_repository()
            && let Some(head) = repo.head()?
        {
            let line = repo.last_commits(&head, SEARCHED_COMMITS)?.into_iter().map(|commit| commit.id);
            let replayed: Vec<_> = line.filter(|&commit| !history.visits(commit).is_empty()).collect();
            if !replayed.is_empty() {
                commits = replayed;
            }
        }
        let commits = &commits[commits.len().saturating_sub(limit)..];
        let visits: Vec<_> = commits.iter().map(|&commit| history.visits(commit)).collect();
        Ok(Self::new(&history, &visits, &project.config.settings))
    }

    /// Builds the report. `commits` has each commit's visits, of which the last is shown.
    pub(super) fn new(history: &History, commits: &[&[Visit]], settings: &Settings) -> Self {
        let (mut report, mut stability) = (Self::default(), stability::Tally::default());
        for visits in commits {
            let Some((shown, others)) = visits.split_last() else { continue };
            let known = known_at(history, shown);
            stability.add(shown.commit.id, &known);
            let run = Run::new(shown, &known, settings);
            let mut found: Vec<_> = run.discrepancies(shown).collect();
            // A replay with linked dependencies does not refute one with an install, nor the reverse.
            let mut installs = IndexSet::from([&shown.install]);
            let others = others.iter().rev().filter(|other| installs.insert(&other.install));
            for other in others.filter(|other| !other.discrepancies.is_empty()) {
                found.extend(Run::new(other, &known_at(history, other), settings).discrepancies(other));
            }
            found.sort_by(|a, b| a.path.cmp(&b.path));
            found.dedup_by(|a, b| a.path == b.path);
            report.discrepancies.append(&mut found);
            report.runs.push(run);
        }
        let is_undamaged =
            |run: &Run| run.error.is_none() && !run.has(State::Failed) && !run.has(State::NotRun);
        report.ok = report.discrepancies.iter().all(|found| found.quarantined)
            && report.runs.last().is_none_or(is_undamaged);
        Self { stability: stability.finish(), ..report }
    }
}

fn known_at<'a>(history: &'a History, visit: &Visit) -> Vec<Known<'a>> {
    history.keys(visit.suite).into_iter().filter_map(|key| history.known(key, visit.commit.id)).collect()
}

impl Run {
    fn new(visit: &Visit, known: &[Known], settings: &Settings) -> Self {
        let [tests, hidden] = [false, true].map(|hidden| {
            let known = known.iter().filter(|known| known.latest.origin.hidden == hidden);
            let mut tests: Vec<_> = known.map(|&known| TestRun::new(known, settings)).collect();
            for unrun in visit.unrun.iter().filter(|unrun| unrun.hidden == hidden) {
                tests.extend(unrun.paths.iter().map(|path| TestRun::unrun(path, &unrun.reason, settings)));
            }
            tests.sort_unstable_by(|a, b| a.path.cmp(&b.path));
            tests
        });
        let Visit { commit, install, error, .. } = visit;
        Self {
            commit: commit.clone(),
            install: install.clone(),
            error: error.clone(),
            stored: true,
            tests,
            hidden,
        }
    }

    /// Whether any test that is not quarantined, hidden or not, is in `state`.
    pub fn has(&self, state: State) -> bool {
        self.tests.iter().chain(&self.hidden).any(|test| test.state == state && !test.quarantined)
    }

    /// The discrepancies of `visit`, except for tests that have passed in a clean checkout since.
    fn discrepancies(&self, visit: &Visit) -> impl Iterator<Item = Discrepancy> {
        visit.discrepancies.iter().filter_map(|Cause { path, suspects }| {
            let test = &self.tests[self.tests.binary_search_by(|test| test.path.cmp(path)).ok()?];
            matches!(test.state, State::Failed | State::NotRun).then(|| Discrepancy {
                commit: self.commit.id,
                path: Arc::clone(path),
                message: test.message.clone().unwrap_or_default(),
                suspects: suspects.clone(),
                install: self.install.clone(),
                quarantined: test.quarantined,
            })
        })
    }
}

impl TestRun {
    fn new(known: Known, settings: &Settings) -> Self {
        let failure = known.basis().rfind(|trial| !trial.is_green());
        let Trial { attempt, origin } = failure.unwrap_or(known.latest);
        let state = match failure {
            None if attempt.outcome == Outcome::Skipped => State::Skipped,
            None => State::Passed,
            Some(_) if known.is_red() => State::Failed,
            Some(_) => State::Flaky,
        };
        Self {
            path: Arc::clone(&attempt.path),
            state,
            inherited: known.is_inherited,
            from: known.is_inherited.then_some(origin.commit),
            outcome: attempt.outcome,
            attempts: known.basis().count(),
            ms: attempt.ms,
            quarantined: failure.is_some() && is_quarantined(settings, &attempt.path, &attempt.failed),
            message: attempt.message.clone(),
        }
    }

    fn unrun(path: &Arc<str>, reason: &Arc<str>, settings: &Settings) -> Self {
        Self {
            path: Arc::clone(path),
            state: State::NotRun,
            inherited: false,
            from: None,
            outcome: Outcome::NotRun,
            attempts: 0,
            ms: 0,
            quarantined: is_quarantined(settings, path, &[]),
            message: Some(Arc::clone(reason)),
        }
    }
}
