//! Decides the outcome of each file from the events and the exit status of one process. [`record`] groups the
//! events by file. Start at [`Record::judge`].
//!
//! A file only passes if its tests were reported as passing, and the process either exited cleanly or failed
//! in a way that other files explain.

mod record;

use std::sync::LazyLock;

use base::config::RunnerName;
use base::path;
use record::FileRecord;
pub use record::{Record, line_in};
use regex::Regex;

use super::process::{Ending, Finished};
use super::{Failure, FailureKind, FileResult, Outcome, Status};

/// Whether a file's result is reliable, or the file must be rerun apart from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// The result is reliable: another process would give the same.
    Settled,
    /// Another file in the process may have made the result unreliable.
    Bystander,
    /// This file may be the one that broke the process.
    Suspect,
}

type Verdict = (Outcome, Option<Failure>);

fn because(outcome: Outcome, message: &str) -> Verdict {
    let kind = if outcome == Outcome::TimedOut { FailureKind::Timeout } else { FailureKind::Error };
    (outcome, Some(Failure::new(kind, message)))
}

impl Record<'_> {
    /// What the events alone say about a file that has ended.
    ///
    /// Tests that never ran are a failure of the file itself, whatever else failed in it, so that a
    /// quarantined test does not excuse them.
    pub fn reported(&self, place: usize) -> Verdict {
        let (file, path) = (&self.files[place], &self.job.files[place]);
        let is_command = self.job.harness.runner == RunnerName::Command;
        let by_status =
            || (if file.has_failed() { Outcome::Failed } else { Outcome::Passed }, file.error.clone());
        if is_command && self.job.harness.script.is_none() {
            return by_status();
        } else if file.is_passed_over && !file.has_failed() && !file.has_exited && file.filter.is_none() {
            return (Outcome::Skipped, None);
        }
        let text = self.job.text(path);
        let declares_tests =
            || test_syntax::declared(path, &text).is_some_and(|declared| !declared.tests.is_empty());
        // This comes first since some runners fail an `.only` in CI, and obey it elsewhere.
        if let Some(filtered) = self.job.only.is_none().then(|| filtered(file, path, &text)).flatten() {
            let error = file.error.as_ref().map_or("", |error| &error.message);
            let both = Failure::new(filtered.kind, &format!("{}\n{error}", filtered.message));
            (Outcome::Filtered, Some(Failure { line: filtered.line, ..both }))
        } else if is_command {
            by_status()
        } else if file.error.is_some() {
            (Outcome::Failed, file.error.clone())
        } else if file.has_exited && (!file.is_script || declares_tests()) {
            let outcome = if file.has_failed() { Outcome::Failed } else { Outcome::Incomplete };
            because(outcome, "The process exited before its tests had reported.")
        } else if file.has_failed() {
            (Outcome::Failed, None)
        } else if self.is_narrowed {
            (Outcome::Skipped, None)
        } else if file.kept_cases > 0 || file.cases.iter().any(|case| case.status == Status::Passed) {
            (Outcome::Passed, None)
        } else if !file.cases.is_empty() {
            (Outcome::Skipped, None)
        } else if file.is_script {
            (Outcome::Passed, None)
        } else if path::name(path) == "tests.py" && !declares_tests() {
            // Django makes one for every app.
            (Outcome::Skipped, None)
        } else {
            because(Outcome::Empty, "The runner found no test in this file.")
        }
    }

    /// Whether the process failed before any test and outside any file, as on a broken migration.
    pub fn has_failed_for_all(&self, ending: Ending) -> bool {
        let names_a_file =
            |stray: &Failure| self.job.files.iter().any(|file| stray.message.contains(path::name(file)));
        let is_untouched =
            |file: &FileRecord| !file.is_running() && file.cases.is_empty() && file.error.is_none();
        !ending.is_clean()
            && !self.stray.as_ref().is_some_and(names_a_file)
            && self.files.iter().all(is_untouched)
    }

    /// The result of each file, in the job's order.
    pub fn judge(self, finished: &Finished) -> Vec<(FileResult, Certainty)> {
        let share =
            u64::try_from(finished.elapsed.as_millis() / self.files.len() as u128).unwrap_or(u64::MAX);
        let is_coarse = self.job.harness.is_coarse();
        let trial = Trial::new(&self, finished);
        let verdicts: Vec<_> = (0..self.files.len()).map(|place| trial.verdict(place)).collect();
        let files = self.files.into_iter().zip(self.job.files).zip(verdicts);
        files
            .map(|((file, path), ((outcome, failure), certainty))| {
                let ms = file.ms.unwrap_or(if outcome == Outcome::NotRun { 0 } else { share });
                let FileRecord { cases, kept_cases, .. } = file;
                (
                    FileResult {
                        cases,
                        ms,
                        is_coarse,
                        kept_cases,
                        ..FileResult::bare(path, outcome, failure)
                    },
                    certainty,
                )
            })
            .collect()
    }
}

/// Why some of the file's tests were filtered out, if any were. Runners report the tests beside an `.only` as
/// merely skipped, so the source is checked too. It is only parsed if it might hold one.
fn filtered(file: &FileRecord, path: &str, text: &str) -> Option<Failure> {
    static FOCUS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)only|focus|\bf(it|describe|context|example|specify)\b").expect("it is valid")
    });
    let may_focus = !matches!(path::extension(path), "py" | "go" | "rs") && FOCUS.is_match(text);
    match may_focus.then(|| test_syntax::declared(path, text)?.focus).flatten() {
        Some(line) => {
            let message = "A focused test (`.only`) leaves the others out. Remove the focus.";
            Some(Failure { line: Some(line), ..Failure::new(FailureKind::Error, message) })
        }
        None => file.filter.as_deref().map(|reason| Failure::new(FailureKind::Error, reason)),
    }
}

/// A record together with how its process ended.
struct Trial<'t> {
    record: &'t Record<'t>,
    finished: &'t Finished,
    has_unfinished_file: bool,
    has_running_file: bool,
    has_failed_file: bool,
}

impl<'t> Trial<'t> {
    fn new(record: &'t Record<'t>, finished: &'t Finished) -> Self {
        Self {
            record,
            finished,
            has_unfinished_file: record.files.iter().any(|file| !file.has_ended),
            has_running_file: record.files.iter().any(FileRecord::is_running),
            has_failed_file: record.has_unrelated_failure || record.files.iter().any(FileRecord::has_failed),
        }
    }

    fn verdict(&self, place: usize) -> (Verdict, Certainty) {
        let (record, ending) = (self.record, self.finished.ending);
        let file = &record.files[place];
        if let Some(reason) = &record.unfit {
            return (because(Outcome::NoRunner, reason), Certainty::Settled);
        }
        if ending.is_not_found() && (!record.has_begun || record.job.harness.runner == RunnerName::Command) {
            return (self.with_output(Outcome::NoRunner, ""), Certainty::Settled);
        }
        match (ending, &record.stray) {
            (Ending::Exited(_), Some(stray)) => {
                let is_named = stray.message.contains(path::name(&record.job.files[place]));
                let certainty = if record.has_failed_for_all(ending) {
                    Certainty::Settled
                } else if is_named || file.has_failed() || file.is_running() {
                    Certainty::Suspect
                } else {
                    Certainty::Bystander
                };
                ((Outcome::Failed, file.error.clone().or_else(|| Some(stray.clone()))), certainty)
            }
            _ if file.has_failed() => match record.reported(place) {
                (outcome, None) if !file.has_ended => {
                    (self.with_output(outcome, " before all tests had reported"), Certainty::Settled)
                }
                verdict => (verdict, Certainty::Settled),
            },
            (Ending::Exited(_), None) if record.is_done => self.after_regular_end(place),
            (Ending::Exited(_), None) => {
                let certainty = match file {
                    _ if !record.has_begun || record.has_failed_for_all(ending) => Certainty::Settled,
                    file if file.is_running() => Certainty::Suspect,
                    _ => Certainty::Bystander,
                };
                (self.with_output(Outcome::Incomplete, " before its tests had reported"), certainty)
            }
            (Ending::TimedOut(_) | Ending::Stopped, _) => self.after_being_ended(place),
        }
    }

    fn after_regular_end(&self, place: usize) -> (Verdict, Certainty) {
        let file = &self.record.files[place];
        if file.is_running() || (!file.has_ended && !file.cases.is_empty()) {
            return (
                self.with_output(Outcome::Incomplete, " before all tests had reported"),
                Certainty::Suspect,
            );
        } else if !file.has_ended {
            // Another file's `.only`, or the runner's own bail, may have kept it from running.
            return match self.record.reported(place) {
                (Outcome::Empty, _) => {
                    (self.with_output(Outcome::Empty, " and ran no test of this file"), Certainty::Bystander)
                }
                verdict => (verdict, Certainty::Bystander),
            };
        }
        let verdict = self.record.reported(place);
        // A signal is never how a runner says that a test failed.
        let is_explained = matches!(self.finished.ending, Ending::Exited(status) if status.code().is_some())
            && self.has_failed_file;
        if self.finished.ending.is_clean() || is_explained || !verdict.0.is_ok() {
            (verdict, Certainty::Settled)
        } else if self.record.job.harness.runner == RunnerName::Command {
            (self.with_output(Outcome::Failed, ""), Certainty::Settled)
        } else {
            (self.with_output(Outcome::Failed, " though no test failed"), Certainty::Bystander)
        }
    }

    fn after_being_ended(&self, place: usize) -> (Verdict, Certainty) {
        let (record, file) = (self.record, &self.record.files[place]);
        let is_explained =
            self.has_unfinished_file || (self.finished.ending == Ending::Stopped && self.has_failed_file);
        if file.has_ended && is_explained && record.stray.is_none() {
            (record.reported(place), Certainty::Settled)
        } else if self.finished.ending == Ending::Stopped {
            ((Outcome::NotRun, None), Certainty::Settled)
        } else if !file.is_running() && self.has_running_file {
            ((Outcome::NotRun, None), Certainty::Bystander)
        } else {
            let when = if file.has_ended { ", though its tests had reported" } else { "" };
            (self.with_output(Outcome::TimedOut, when), Certainty::Settled)
        }
    }

    fn with_output(&self, outcome: Outcome, when: &str) -> Verdict {
        let Finished { ending, output, .. } = self.finished;
        because(outcome, &format!("`{}` {ending}{when}.\n{output}", self.record.job.harness.label()))
    }
}
