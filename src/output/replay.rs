//! Formats the report of `replay` for a terminal: the commits, then failures, flaky tests and discrepancies,
//! then the counts. Start at [`Text`].

use std::fmt::{self, Display, Formatter};

use anstyle::Style;
use base::text::{self, printable};
use engine::replay::{Discrepancy, Report, Run, Score, Stability, State, TestRun};
use indexmap::IndexMap;

use super::style::{BAD, GOOD, NOTABLE, indented, paint};

/// The most messages that are shown in full. More would bury the first, which is usually the cause.
const SHOWN: usize = 20;

/// The word for a state, and its colour.
pub fn label(state: State) -> (&'static str, Style) {
    match state {
        State::Passed => ("passed", GOOD),
        State::Skipped => ("skipped", NOTABLE),
        State::Failed => ("failed", BAD),
        State::Flaky => ("flaky", NOTABLE),
        State::NotRun => ("not run", NOTABLE),
    }
}

/// Displays a [`Report`].
pub struct Text<'a>(pub &'a Report);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Report { runs, stability, discrepancies, .. } = self.0;
        let Some(newest) = runs.last() else { return writeln!(out, "No commit was replayed.") };
        for run in runs {
            write_run(out, run)?;
        }
        let mut by_test: IndexMap<_, Vec<_>> = IndexMap::new();
        for found in discrepancies {
            by_test.entry(&found.path).or_default().push(found);
        }
        let unstable = stability.iter().filter(|test| test.score.failures > 0 || test.score.flaky);
        for (number, test) in
            unstable.filter(|test| test.hidden || !by_test.contains_key(&test.path)).enumerate()
        {
            write_unstable(out, test, newest, number < SHOWN)?;
        }
        write_unrun(out, newest)?;
        for (number, found) in by_test.values().enumerate() {
            write_discrepancy(out, found, number < SHOWN)?;
        }

        let flaky = stability.iter().filter(|test| test.score.flaky).count();
        let stored = match runs.iter().filter(|run| run.stored).count() {
            0 => String::new(),
            stored => format!(" ({stored} already stored)"),
        };
        let found = match by_test.len() {
            0 => paint(GOOD, "no discrepancy"),
            1 => paint(BAD, "1 discrepancy"),
            many => paint(BAD, &format!("{many} discrepancies")),
        };
        writeln!(
            out,
            "\n{}{stored}: {found}, {}",
            text::count(runs.len(), "commit"),
            text::count(flaky, "flaky test file")
        )
    }
}

fn write_run(out: &mut Formatter, run: &Run) -> fmt::Result {
    const SUBJECT_CHARS: usize = 40;
    let subject: String = printable(&run.commit.subject).chars().take(SUBJECT_CHARS).collect();
    write!(out, "{}  {subject:SUBJECT_CHARS$}  ", run.commit.id.short())?;
    match &run.error {
        Some(error) => write!(
            out,
            "{}: {}",
            paint(BAD, "cannot run"),
            printable(error.lines().next().unwrap_or_default())
        ),
        None => out.write_str(&counts(&run.tests)),
    }?;
    if !run.hidden.is_empty() {
        write!(out, "; hidden: {}", counts(&run.hidden))?;
    }
    writeln!(out)
}

fn counts(tests: &[TestRun]) -> String {
    let states = [State::Failed, State::Flaky, State::NotRun, State::Skipped, State::Passed];
    let counts = states.into_iter().filter_map(|state| {
        let (count, (word, style)) = (tests.iter().filter(|test| test.state == state).count(), label(state));
        (count > 0).then(|| paint(style, &format!("{count} {word}")))
    });
    let counts = counts.collect::<Vec<_>>().join(", ");
    match tests.iter().filter(|test| test.inherited).count() {
        _ if tests.is_empty() => "no tests".into(),
        0 => counts,
        inherited => format!("{counts} ({inherited} inherited)"),
    }
}

fn write_unstable(out: &mut Formatter, test: &Stability, newest: &Run, in_full: bool) -> fmt::Result {
    let now = if test.hidden { &newest.hidden } else { &newest.tests };
    let now = now.binary_search_by(|now| now.path.cmp(&test.path)).ok().map(|at| &now[at]);
    let (word, style) = match now {
        Some(now) if now.quarantined => ("quarantined", NOTABLE),
        Some(now) if now.state == State::Failed => label(State::Failed),
        _ if test.score.flaky => label(State::Flaky),
        _ => ("failed earlier", NOTABLE),
    };
    let hidden = if test.hidden { " (hidden)" } else { "" };
    writeln!(out, "\n{} {}{hidden}: {}", paint(style, word), printable(&test.path), record(&test.score))?;
    if !in_full {
        return Ok(());
    }
    for case in test.cases.iter().take(SHOWN) {
        writeln!(out, "  {}: {}", printable(&case.name), record(&case.score))?;
    }
    out.write_str(&now.and_then(|now| now.message.as_deref()).map(indented).unwrap_or_default())
}

fn record(score: &Score) -> String {
    let Score { passes, failures, flips, first_broken, .. } = score;
    let broken =
        first_broken.map(|commit| format!("; first broken at {}", commit.short())).unwrap_or_default();
    format!("{passes} green, {failures} red, {}{broken}", text::count(*flips, "flip"))
}

/// Writes why the newest commit, or some of its tests, did not run.
fn write_unrun(out: &mut Formatter, newest: &Run) -> fmt::Result {
    let mut by_reason: IndexMap<_, Vec<_>> = IndexMap::new();
    for test in newest.tests.iter().chain(&newest.hidden).filter(|test| test.state == State::NotRun) {
        by_reason.entry(test.message.as_deref().unwrap_or_default()).or_default().push(&test.path);
    }
    if let Some(error) = newest.error.as_ref().filter(|_| by_reason.is_empty()) {
        write!(out, "\n{} {}\n{}", paint(BAD, "cannot run"), newest.commit.id.short(), indented(error))?;
    }
    for (reason, tests) in by_reason.into_iter().take(SHOWN) {
        write!(
            out,
            "\n{} {}\n{}",
            paint(NOTABLE, "not run"),
            printable(&text::some_of(&tests)),
            indented(reason)
        )?;
    }
    Ok(())
}

/// Writes the discrepancies of one test. `found` has them oldest first.
fn write_discrepancy(out: &mut Formatter, found: &[&Discrepancy], in_full: bool) -> fmt::Result {
    let Some(latest) = found.last() else { return Ok(()) };
    let (word, style) =
        if latest.quarantined { ("quarantined discrepancy", NOTABLE) } else { ("discrepancy", BAD) };
    let commits: Vec<_> = found.iter().map(|found| found.commit.short()).collect();
    writeln!(out, "\n{} {}", paint(style, word), printable(&latest.path))?;
    writeln!(
        out,
        "  Green in the working tree, but red in a clean checkout of {}.",
        text::some_of(&commits)
    )?;
    if !in_full {
        return Ok(());
    }
    out.write_str(&indented(&latest.message))?;
    if latest.suspects.is_empty() {
        writeln!(
            out,
            "  No ignored or untracked file explains it. Look at variables, and at state outside the project."
        )
    } else {
        writeln!(out, "  It may need what the checkout lacks: {}", printable(&latest.suspects.join(", ")))
    }
}
