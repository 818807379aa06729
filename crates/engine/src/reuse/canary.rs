//! Makes sure that each changed file is loaded by some test, even if no test used what changed in it. That catches
//! what only the compiler or the import finds. The test that is picked for it is called a canary.

use std::collections::BTreeSet;

use super::compare::Cause;
use super::judge::{Judge, Standing};
use super::store::Stored;
use super::trace::Trace;

/// A test that may be a canary, or may make one needless.
pub struct Candidate<'a> {
    /// The test file.
    pub path: &'a str,
    /// Its traces, the most recent first.
    pub traces: &'a [Stored],
    /// What they say, or `None` if the whole file has run on this content or is going to.
    pub standing: Option<&'a mut Standing>,
}

/// How sure it is that a case loads a file. The surest is last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loads {
    Perhaps,
    Surely,
}

/// Makes the cheapest case stale that loads a changed file, for each file that no other test vouches for.
pub fn add_canaries(judge: &Judge, candidates: &mut [Candidate]) {
    let mut touched = BTreeSet::new();
    for Candidate { path, standing, .. } in &*candidates {
        let traces: BTreeSet<_> = standing.iter().flat_map(|it| &it.kept).map(|case| case.trace).collect();
        for comparison in traces.into_iter().filter_map(|id| judge.comparison(path, id)) {
            touched.extend(
                comparison.touched().iter().map(|&module| comparison.trace.modules[module].path.clone()),
            );
        }
    }
    for file in touched {
        if let Some((candidate, case)) = canary_for(&file, judge, candidates)
            && let Some(standing) = &mut candidates[candidate].standing
        {
            let cause = Cause { text: format!("to show that {file} still loads"), file: Some(file) };
            standing.stale.push((standing.kept.remove(case).id, cause));
            standing.has_canary = true;
        }
    }
}

/// The index of the candidate that has to load `file`, and that of its kept case.
fn canary_for(file: &str, judge: &Judge, candidates: &[Candidate]) -> Option<(usize, usize)> {
    let (mut vouched, mut best) = (None, None);
    for (index, Candidate { path, traces, standing }) in candidates.iter().enumerate() {
        // The cases that are about to run, or have just run.
        let is_due =
            |case: &str| standing.as_ref().is_none_or(|it| it.stale.iter().any(|(id, _)| id == case));
        if standing.as_ref().is_none_or(|it| it.cause().is_some()) {
            let answers = traces.iter().filter_map(|&id| {
                let trace = judge.trace(id)?;
                let cases = trace.test(path)?.cases.iter().filter(|case| is_due(&case.id));
                cases
                    .map(|case| Some(&*case.id))
                    .chain([None])
                    .filter_map(|case| loads(&trace, path, case, file))
                    .max()
            });
            vouched = vouched.max(answers.max());
        }
        for (place, case) in standing.iter().flat_map(|it| &it.kept).enumerate() {
            let Some(comparison) = judge.comparison(path, case.trace) else { continue };
            let Some(loads) = loads(&comparison.trace, path, Some(&case.id), file) else { continue };
            if comparison.trace.module(file).is_some_and(|module| comparison.touched().contains(&module)) {
                best = best.max(Some((loads, std::cmp::Reverse((case.is_skipped, case.ms, index, place)))));
            } else {
                vouched = vouched.max(Some(loads));
            }
        }
        if vouched == Some(Loads::Surely) {
            return None;
        }
    }
    let (_, std::cmp::Reverse((.., candidate, case))) = best.filter(|&(loads, _)| Some(loads) > vouched)?;
    Some((candidate, case))
}

/// Whether running `case` of `test`, or none of its cases, loads `file`.
fn loads(trace: &Trace, test: &str, case: Option<&str>, file: &str) -> Option<Loads> {
    let (test, module) =
        trace.test(test).zip(trace.module(file)).filter(|(test, module)| test.modules.contains(*module))?;
    let case = case
        .and_then(|id| test.cases.binary_search_by(|case| (*case.id).cmp(id)).ok())
        .map(|at| &test.cases[at]);
    let own = case.iter().flat_map(|case| &case.works).flat_map(super::trace::Numbers::iter);
    let is_seen = own.chain(test.works.iter()).any(|work| trace.works[work].modules.contains(module));
    // A script's imports may be mocked, and each of its runs shows all that it loads.
    let is_eager = || !test.cases[0].id.is_empty() && test.eager_modules.contains(module);
    Some(if is_seen || is_eager() { Loads::Surely } else { Loads::Perhaps })
}
