//! The overview's section on history, built from the results that `replay` has stored. A discrepancy is a
//! test that is green in the working tree but red in a clean checkout.

use base::error::Result;
use base::text::count;
use engine::replay::{Discrepancy, Report, State, TestRun};
use indexmap::IndexMap;
use select::Project;

use super::section::{Section, Tone};

/// The most commits that are shown.
const MAX_COMMITS: usize = 200;

/// Maps each test that has a discrepancy to its newest one and the number of commits with one, newest first.
pub fn discrepancies_by_test(report: &Report) -> IndexMap<&str, (&Discrepancy, usize)> {
    let mut by_test = IndexMap::new();
    for found in report.discrepancies.iter().rev() {
        by_test.entry(&*found.path).or_insert((found, 0)).1 += 1;
    }
    by_test
}

/// The tests that are red at the newest commit, apart from those that have a discrepancy.
pub(super) fn failing(report: &Report) -> impl Iterator<Item = &TestRun> {
    let explained = discrepancies_by_test(report);
    let newest = report.runs.last().into_iter().flat_map(|run| run.tests.iter().chain(&run.hidden));
    newest.filter(move |test| {
        matches!(test.state, State::Failed | State::NotRun) && !explained.contains_key(&*test.path)
    })
}

/// Builds the section from the stored replays.
pub(super) fn gather(project: &Project) -> Result<Section<Report>> {
    let report = Report::stored(project, MAX_COMMITS)?;
    let Some(newest) = report.runs.last() else {
        let detail = "A replay runs past commits in clean checkouts, to find flaky tests and those that only pass here.";
        return Ok(Section::new(Tone::Neutral, "No commit replayed yet", detail)
            .suggesting(Some("replay --depth 20")));
    };
    let discrepancies = discrepancies_by_test(&report).len();
    let unrun = report.runs.iter().filter(|run| run.error.is_some()).count();
    let troubles = [
        (discrepancies, if discrepancies == 1 { "discrepancy" } else { "discrepancies" }),
        (report.stability.iter().filter(|test| test.score.flaky).count(), "flaky"),
        (failing(&report).count(), "failing"),
        (unrun, if unrun == 1 { "commit could not run" } else { "commits could not run" }),
    ];
    let troubles: Vec<_> = troubles
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, words)| format!("{number} {words}"))
        .collect();
    let (tone, headline) = match (report.ok, troubles.is_empty()) {
        (_, true) if report.stability.is_empty() => (Tone::Neutral, "No test was found".into()),
        (_, true) => (Tone::Good, "Green in a clean checkout".into()),
        (true, false) => (Tone::Notable, troubles.join(", ")),
        (false, false) => (Tone::Bad, troubles.join(", ")),
    };
    let lacks_head = project.repo()?.head()?.is_some_and(|head| head != newest.commit.id);
    let detail = format!(
        "{} over {}, up to {}.{}",
        count(report.stability.len(), "test file"),
        count(report.runs.len(), "commit"),
        newest.commit.id.short(),
        if lacks_head { " HEAD has not been replayed." } else { "" }
    );
    Ok(Section::new(tone, headline, detail).suggesting(lacks_head.then_some("replay")).showing(report))
}
