//! Decides which tests of a commit still need a run, runs them and stores the results. Each round uses a
//! fresh checkout, and failures are retried in the next. Start at [`Session::run_plan`].

use std::sync::Arc;

use base::git::CommitId;
use foldhash::HashMap;
use indexmap::IndexMap;
use select::Project;

use super::{Session, Stop};
use crate::evidence::Key;
use crate::replay::Request;
use crate::replay::discrepancy::Green;
use crate::replay::history::Trial;
use crate::replay::plan::{Plan, Test};
use crate::replay::record::{Attempt, Batch, Origin};
use crate::run::{self, Progress};
use crate::runner::{self, Outcome, interrupt};

/// A failure may be inherited by many commits, so it must be seen twice.
const RUNS_OF_A_FAILURE: usize = 2;
const RUNS_OF_A_DISCREPANCY: usize = 3;

/// Why a test has to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Result,
    Retry,
}

/// What the checkouts of one plan have shown so far, apart from results.
#[derive(Default)]
pub struct Rounds {
    pub count: usize,
    /// The reason for each test that could not start, by key.
    pub unstarted: HashMap<Key, Arc<str>>,
    pub build_failure: Option<String>,
    /// The tests that were green in the working tree. They are only looked up once a test fails.
    pub green: Option<Green>,
}

impl Session<'_> {
    /// Runs tests until none needs another result.
    pub(super) fn run_plan(
        &mut self,
        project: &Project,
        plan: &Plan,
        commit: CommitId,
        must_prepare: bool,
        progress: &mut dyn Progress,
    ) -> Result<Rounds, Stop> {
        let mut rounds = Rounds::default();
        for test in plan.tests.iter().filter(|test| test.inputs.harness.is_none()) {
            let setting = runner::setting_for(&test.path);
            let reason = format!("No runner is known for it. Add this to probity-impact.json: {setting}");
            rounds.unstarted.insert(test.key, reason.into());
        }
        let runnable = || plan.tests.iter().filter(|test| test.inputs.harness.is_some());
        loop {
            if rounds.green.is_none() && runnable().any(|test| self.failure(test, commit, &rounds).is_some())
            {
                rounds.green = Some(self.local.green(project, plan)?);
            }
            let need = |test: &Test| {
                let was_green = rounds.green.as_ref().is_some_and(|green| green.contains_key(&test.path));
                if rounds.unstarted.contains_key(&test.key) {
                    (was_green && rounds.count < RUNS_OF_A_DISCREPANCY).then_some(Need::Result)
                } else {
                    self.need(test.key, commit, was_green)
                }
            };
            let due: Vec<_> = runnable().filter_map(|test| Some((test, need(test)?))).collect();
            if due.is_empty() && !(must_prepare && rounds.count == 0) {
                return Ok(rounds);
            }
            self.run_round(project, plan, commit, &due, &mut rounds, progress)?;
        }
    }

    /// Why the test with `key` has to run at `commit`, or `None` if it has enough results. `was_green` is
    /// whether it was green in the working tree.
    pub(super) fn need(&self, key: Key, commit: CommitId, was_green: bool) -> Option<Need> {
        let Request { full, force, repeat, .. } = *self.request;
        let Some(known) = self.history.known(key, commit) else { return Some(Need::Result) };
        let results = match (force, full) {
            (true, _) => self.made.get(&key).copied().unwrap_or_default(),
            (_, true) if known.is_inherited => 0,
            (_, true) => known.basis().count(),
            _ => known.alike().count(),
        };
        // Installing a dependency or allowing more time may have cured a failure.
        let may_be_cured =
            known.latest.origin.environment != self.environment && !known.basis().all(Trial::is_green);
        if results < repeat || may_be_cured {
            return Some(Need::Result);
        }
        let runs = if was_green { RUNS_OF_A_DISCREPANCY } else { RUNS_OF_A_FAILURE };
        (known.is_red() && known.basis().count() < runs).then_some(Need::Retry)
    }

    /// Runs each due test once in a fresh checkout, so that no attempt profits from what the last one left.
    fn run_round(
        &mut self,
        project: &Project,
        plan: &Plan,
        commit: CommitId,
        due: &[(&Test, Need)],
        rounds: &mut Rounds,
        progress: &mut dyn Progress,
    ) -> Result<(), Stop> {
        let site = self.checkout.prepare(plan, &commit, progress).map_err(Stop::CannotRun)?;
        let tests: Vec<_> =
            due.iter().filter_map(|(test, _)| Some((&*test.path, test.inputs.harness.as_ref()?))).collect();
        let built =
            run::build_all(project, &plan.tree.clone().into(), &tests, &plan.builds, &site, progress)?;
        interrupt::check()?;
        rounds.count += 1;
        rounds.build_failure = built
            .tests
            .values()
            .chain(built.harnesses.values())
            .next()
            .map(|failure| failure.message.clone());
        let failure_of = |test: &Test| built.failure((&test.path, test.inputs.harness.as_ref()?));
        let unbuilt =
            plan.tests.iter().filter_map(|test| Some((test.key, failure_of(test)?.message.as_str().into())));
        rounds.unstarted.extend(unbuilt);

        let mut groups: IndexMap<_, IndexMap<_, _>> = IndexMap::new();
        for &(test, need) in due {
            if let Some(harness) = test.inputs.harness.as_ref().filter(|_| failure_of(test).is_none()) {
                groups.entry(harness).or_default().insert(test.path.clone(), (test.key, need));
            }
        }
        progress.expect(groups.values().map(IndexMap::len).sum());
        let origin = Origin { commit, environment: self.environment, hidden: plan.hidden };
        for (harness, tests) in groups {
            progress.step(&harness.label());
            let files: Vec<_> = tests.keys().cloned().collect();
            let mut results = Vec::new();
            for result in harness.run(&site, &files, None, &mut |file, outcome| progress.file(file, outcome))
            {
                let (key, need) = tests[&result.path];
                match result.outcome {
                    // Ctrl-C also reaches the tests, so what fails after it says nothing.
                    outcome if !outcome.is_ok() && interrupt::is_requested() => {}
                    Outcome::NoRunner | Outcome::NotRun => {
                        let reason =
                            result.first_failure().map_or("It did not start.", |failure| &failure.message);
                        rounds.unstarted.insert(key, reason.into());
                    }
                    _ => {
                        rounds.unstarted.remove(&key);
                        *self.made.entry(key).or_default() += 1;
                        results.push(Attempt::of(&result, key, need == Need::Retry));
                    }
                }
            }
            self.history.add_batch(Batch { origin, results })?;
            interrupt::check()?;
        }
        Ok(())
    }

    /// The message of a test that has not been green in any clean checkout of these inputs.
    pub(super) fn failure(&self, test: &Test, commit: CommitId, rounds: &Rounds) -> Option<Arc<str>> {
        rounds.unstarted.get(&test.key).cloned().or_else(|| {
            let known = self.history.known(test.key, commit)?;
            (!known.alike().any(Trial::is_green))
                .then(|| known.latest.attempt.message.clone().unwrap_or_default())
        })
    }
}
