//! Asks the traces about the tests that have no pass under their key, and counts those as green that used nothing
//! which has changed.

use base::config::Reuse;
use base::error::Result;
use base::git::Tree;
use select::Project;

use super::ledger::Ledger;
use super::state::{State, TestStatus};
use crate::reuse::{self, Candidate, Judge, Standing};

/// Gives each of `tests` that is not green its [`Standing`], and the state that follows from it.
pub fn apply_traces(project: &Project, ledger: &Ledger, tree: &Tree, tests: &mut [TestStatus]) -> Result<()> {
    let is_open = |test: &TestStatus| {
        test.inputs.reuse == Reuse::Traced
            && matches!(test.state, State::Stale | State::Failed)
            && !ledger.traces(&test.path).is_empty()
    };
    if !tests.iter().any(is_open) {
        return Ok(());
    }
    let _timer = base::log::timed(|| "compared the traces with the code".into());
    let standings = project.with_footprints(tree, |footprints| {
        let judge =
            Judge::new(project, tree, footprints, tests.iter().filter(|it| is_open(it)).map(|it| &*it.path))?;
        let standing = |test: &TestStatus| {
            let harness = test.inputs.harness.as_deref().filter(|_| is_open(test))?;
            // No trace overrules a failure on this very content.
            judge
                .standing(&test.path, harness, ledger.traces(&test.path))
                .filter(|it| test.state == State::Stale || it.cause().is_some())
        };
        let mut standings: Vec<Option<Standing>> = tests.iter().map(standing).collect();
        // A test that may fail without blocking shows nothing.
        let counted = tests
            .iter()
            .zip(&mut standings)
            .filter(|(test, _)| !test.quarantined && test.state != State::NoRunner);
        let candidates = counted.map(|(test, standing)| Candidate {
            path: &test.path,
            traces: ledger.traces(&test.path),
            standing: standing.as_mut(),
        });
        reuse::add_canaries(&judge, &mut candidates.collect::<Vec<_>>());
        Ok::<_, base::error::Error>(standings)
    })??;
    for (test, standing) in tests.iter_mut().zip(standings) {
        let Some(standing) = standing else { continue };
        match standing.cause() {
            None => {
                test.state = if standing.kept.iter().all(|case| case.is_skipped) {
                    State::Skipped
                } else {
                    State::Passed
                };
                (test.detail, test.reason, test.quarantined) = (None, None, false);
            }
            Some(cause) if test.state == State::Stale => test.set_cause(cause),
            Some(_) => {}
        }
        test.standing = Some(standing);
    }
    Ok(())
}
