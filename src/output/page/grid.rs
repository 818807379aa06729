//! Turns the report of `replay` into the page's grid, with a row for each test and a column for each commit.
//! A cell is stored as one letter, and the page's script creates elements only for visible rows. Start at
//! [`Grid::new`].

use base::git::Commit;
use base::text::{count, gist, some_of};
use engine::replay::{Discrepancy, Report, Stability, State, TestRun};
use foldhash::{HashMap, HashSet};

use crate::output::overview::{Mark, Tone, discrepancies_by_test};

/// The letter for a commit that does not have the test.
const ABSENT: char = '.';
/// The most notes in a row. It keeps the page small even if every failure is worded differently.
const MAX_NOTES: usize = 20;

/// The data from which the template lays out the grid.
pub struct Grid<'a> {
    /// For each test with a discrepancy, its newest one and the number of commits that have one.
    pub discrepancies: Vec<(&'a Discrepancy, usize)>,
    /// The commits that could not run and why, newest first.
    pub failed_runs: Vec<(&'a Commit, &'a str)>,
    /// A row for each test file, worst first.
    pub rows: Vec<Row<'a>>,
}

/// One test file.
pub struct Row<'a> {
    /// The test file's path.
    pub path: &'a str,
    hidden: bool,
    /// The test's results over all commits. `None` if it has never run.
    record: Option<&'a Stability>,
    /// The test's state at the newest commit. `None` if that commit does not have the test.
    newest: Option<Cell>,
    /// A [`Cell::letter`] for each commit, newest first, in upper case if the result is inherited.
    pub cells: String,
    /// Short failure messages, each with the first of the consecutive columns that it applies to.
    pub notes: Vec<(usize, String)>,
}

/// One test at one commit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    /// The test is green in the working tree, but was red in a clean checkout.
    Discrepancy,
    /// Any other result.
    Is(State),
}

impl Cell {
    /// The letter that encodes the cell for the page's script.
    pub fn letter(self) -> char {
        match self {
            Self::Discrepancy => 'd',
            Self::Is(State::Flaky) => 'k',
            Self::Is(State::Failed) => 'f',
            Self::Is(State::NotRun) => 'n',
            Self::Is(State::Passed) => 'p',
            Self::Is(State::Skipped) => 's',
        }
    }

    /// The mark that shows the cell.
    pub fn mark(self) -> Mark {
        match self {
            Self::Discrepancy => Mark::new(Tone::Bad, "discrepancy").drawn_as('≠'),
            Self::Is(State::Flaky) => Mark::new(Tone::Notable, "flaky").drawn_as('≈'),
            Self::Is(State::Failed) => Mark::new(Tone::Bad, "failed"),
            Self::Is(State::NotRun) => Mark::new(Tone::Notable, "not run").drawn_as('○'),
            Self::Is(State::Passed) => Mark::new(Tone::Good, "passed"),
            Self::Is(State::Skipped) => Mark::new(Tone::Neutral, "skipped"),
        }
    }
}

impl<'a> Grid<'a> {
    /// Every kind of cell, in the order in which rows are sorted.
    pub const CELLS: [Cell; 6] = [
        Cell::Discrepancy,
        Cell::Is(State::Flaky),
        Cell::Is(State::Failed),
        Cell::Is(State::NotRun),
        Cell::Is(State::Passed),
        Cell::Is(State::Skipped),
    ];

    /// Builds the grid, with the newest commit in the first column.
    pub fn new(report: &'a Report) -> Self {
        let suspect: HashSet<_> =
            report.discrepancies.iter().map(|found| (found.commit, &*found.path)).collect();
        let mut rows = HashMap::default();
        let scores: HashMap<_, _> =
            report.stability.iter().map(|test| ((test.hidden, &*test.path), test)).collect();
        for (column, run) in report.runs.iter().rev().enumerate() {
            for (hidden, tests) in [(false, &run.tests), (true, &run.hidden)] {
                for test in tests {
                    let key = (hidden, &*test.path);
                    let is_discrepancy =
                        !hidden && test.state != State::Passed && suspect.contains(&(run.commit.id, key.1));
                    let cell = if is_discrepancy { Cell::Discrepancy } else { Cell::Is(test.state) };
                    rows.entry(key)
                        .or_insert_with(|| Row::new(key, scores.get(&key).copied()))
                        .push(column, cell, test);
                }
            }
        }
        let mut rows: Vec<_> = rows.into_values().collect();
        for row in &mut rows {
            row.pad_to(report.runs.len());
        }
        rows.sort_by_cached_key(|row| (row.rank(), row.hidden, row.has_always_passed(), row.path));
        let failed_runs =
            report.runs.iter().rev().filter_map(|run| Some((&run.commit, run.error.as_deref()?)));
        Self {
            failed_runs: failed_runs.collect(),
            discrepancies: discrepancies_by_test(report).into_values().collect(),
            rows,
        }
    }

    /// How many rows have each mark.
    pub fn tally(&self) -> Vec<(Mark, usize)> {
        Mark::tally(self.rows.iter().flat_map(Row::marks))
    }
}

impl<'a> Row<'a> {
    fn new((hidden, path): (bool, &'a str), record: Option<&'a Stability>) -> Self {
        Self { path, hidden, record, newest: None, cells: String::new(), notes: Vec::new() }
    }

    fn pad_to(&mut self, column: usize) {
        self.cells.extend(std::iter::repeat_n(ABSENT, column.saturating_sub(self.cells.len())));
    }

    fn push(&mut self, column: usize, cell: Cell, test: &TestRun) {
        self.pad_to(column);
        self.cells.push(if test.inherited { cell.letter().to_ascii_uppercase() } else { cell.letter() });
        if column == 0 {
            self.newest = Some(Cell::Is(test.state));
        }
        let is_green = matches!(test.state, State::Passed | State::Skipped);
        if !is_green && self.notes.len() <= MAX_NOTES {
            // Past the limit, an empty note keeps the last message from applying to further columns.
            let message = test.message.as_deref().filter(|_| self.notes.len() < MAX_NOTES);
            let note = gist(message.unwrap_or_default());
            if self.notes.last().is_none_or(|(_, last)| *last != note) {
                self.notes.push((column, note));
            }
        }
    }

    /// Whether the row is listed under `cell`. A discrepancy or flakiness counts at any commit, and other
    /// states only at the newest.
    fn is(&self, cell: Cell) -> bool {
        match cell {
            Cell::Discrepancy => self.cells.contains(['d', 'D']),
            Cell::Is(State::Flaky) => self.record.is_some_and(|record| record.score.flaky),
            Cell::Is(_) => self.newest == Some(cell),
        }
    }

    fn rank(&self) -> usize {
        Grid::CELLS.iter().position(|&cell| self.is(cell)).unwrap_or(Grid::CELLS.len())
    }

    fn has_always_passed(&self) -> bool {
        self.record.is_some_and(|record| record.score.failures == 0)
    }

    /// The marks that the row is listed under.
    pub fn marks(&self) -> Vec<Mark> {
        let states = Grid::CELLS.into_iter().filter(|&cell| self.is(cell)).map(Cell::mark);
        states.chain(self.hidden.then(|| Mark::new(Tone::Neutral, "hidden").drawn_as('◌'))).collect()
    }

    /// Describes the test's history in one line, such as `flaky · 9 passed · 1 failed · 2 flips`.
    pub fn describe(&self) -> String {
        let notable = self.marks().into_iter().filter(|mark| !["passed", "failed"].contains(&mark.word));
        let mut parts: Vec<_> = notable.map(|mark| mark.word.to_owned()).collect();
        if let Some(Stability { score, cases, .. }) = self.record {
            parts.push(format!("{} passed", score.passes));
            parts.extend((score.failures > 0).then(|| format!("{} failed", score.failures)));
            parts.extend((score.flips > 0).then(|| count(score.flips, "flip")));
            parts.extend(score.first_broken.map(|commit| format!("broke at {}", commit.short())));
            let names: Vec<_> = cases.iter().map(|case| &case.name).collect();
            parts.extend((!names.is_empty()).then(|| format!("in {}", some_of(&names))));
        }
        parts.join(" · ")
    }
}
