//! Turns the output of `go test -json` into events for each file. Start at the [`Reader`] implementation of
//! [`Results`].

use base::path;
use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Deserialize;

use super::TestFile;
use crate::runner::events::{Event, Reader};
use crate::runner::process::Ending;
use crate::runner::{Case, Failure, FailureKind, Status};

/// The most that is kept of what one test or package prints. Its end says why it failed.
const MAX_OUTPUT_BYTES: usize = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Message {
    action: String,
    package: String,
    test: Option<String>,
    output: String,
    elapsed: f64,
    import_path: String,
    failed_build: String,
}

#[derive(Default)]
struct Run {
    /// `None` while it runs.
    status: Option<Status>,
    output: String,
    ms: u64,
}

#[derive(Default)]
struct Package {
    /// Tests and subtests, by their full names.
    runs: IndexMap<String, Run>,
    output: String,
}

/// Collects the output of one `go test`, and emits a package's results when the package ends.
pub struct Results {
    files: Vec<TestFile>,
    filter: Option<String>,
    has_ended_package: bool,
    packages: HashMap<String, Package>,
    /// The compiler's output by import path. Before Go 1.24 it is plain text, which is kept under the empty
    /// path.
    build_output: HashMap<String, String>,
}

impl Results {
    pub fn new(files: Vec<TestFile>, filter: Option<String>) -> Self {
        Self {
            files,
            filter,
            has_ended_package: false,
            packages: HashMap::default(),
            build_output: HashMap::default(),
        }
    }

    /// Tells which file is running, so that our own timeout blames the right one.
    fn note_progress(&self, package: &str, test: &str, is_start: bool, events: &mut Vec<Event>) {
        let owns = |file: &&TestFile| {
            file.package.as_deref() == Some(package) && file.functions.iter().any(|(name, _)| name == test)
        };
        events.extend(
            self.files
                .iter()
                .find(owns)
                .map(|file| file.path.clone())
                .map(|file| if is_start { Event::Start { file } } else { Event::Wait { file } }),
        );
    }

    fn end_package(&mut self, end: &Message, events: &mut Vec<Event>) {
        let mut package = self.packages.remove(&end.package).unwrap_or_default();
        self.has_ended_package = true;
        let is_unbuilt = ["[build failed]", "[setup failed]"].iter().any(|it| package.output.contains(it));
        let has_failed = end.action == "fail";
        package.blame_the_unfinished();
        let has_failed_test = package.runs.values().any(|run| run.status == Some(Status::Failed));
        let failure = if has_failed && is_unbuilt {
            let output = self.build_output.get(&end.failed_build).unwrap_or(&package.output);
            Some(Failure::new(FailureKind::Load, output))
        } else {
            // `TestMain` or an `init` failed, or a goroutine outside any test.
            (has_failed && !has_failed_test).then(|| Failure::new(FailureKind::Error, &package.output))
        };
        events.push(Event::Begin);
        events.extend(has_failed_test.then_some(Event::Unrelated));
        // The test binary prints `PASS` or `FAIL` last, unless something ended it early.
        let is_complete = package.output.lines().any(|line| matches!(line, "PASS" | "FAIL"));
        for test_file in self.files.iter().filter(|file| file.package.as_ref() == Some(&end.package)) {
            let file = || test_file.path.clone();
            let cases = package.cases_of(test_file);
            let ms = cases.iter().filter(|case| !case.name.contains('/')).map(|case| case.ms).sum();
            let is_red = cases.iter().any(|case| case.status == Status::Failed);
            events.extend(cases.into_iter().map(|case| Event::Case { file: file(), stack: None, case }));
            let has_run = |name| package.runs.get(name).is_some_and(|run: &Run| run.status.is_some());
            let missing = test_file.functions.iter().find(|(name, _)| !has_run(name));
            // A panic in the file's last test has not kept any of its other tests from running.
            let has_failed_in_full = is_red && missing.is_none() && test_file.suite_methods.is_empty();
            if let Some(failure) = failure.clone() {
                events.push(Event::Error { file: Some(file()), failure, stack: None });
            } else if let Some(reason) = self.filter.clone() {
                events.push(Event::Filtered { file: Some(file()), reason });
            } else if test_file.functions.is_empty() && test_file.suite_methods.is_empty() {
                events.push(Event::Script { file: file() });
            } else if has_failed && !is_red && (missing.is_some() || !is_complete) {
                // Another file's test ended the process. A file that does not end is run again without it.
                continue;
            } else if !is_complete && !has_failed_in_full {
                events.push(Event::Exited { file: file() });
            } else if let Some((name, _)) = missing {
                let reason =
                    format!("{name} did not run. Look for a filter in `go env GOFLAGS` and TestMain.");
                events.push(Event::Filtered { file: Some(file()), reason });
            }
            events.push(Event::End { file: file(), ms: Some(ms) });
        }
    }
}

impl Package {
    /// Marks the tests that were still running as failed, since Go gives them no result after a timeout or an
    /// exit.
    fn blame_the_unfinished(&mut self) {
        let is_waiting =
            |run: &Run| run.output.lines().last().is_some_and(|line| line.starts_with("=== PAUSE"));
        let has_culprit =
            self.runs.values().any(|run| run.output.contains("\npanic: ") && run.status.is_some());
        for run in
            self.runs.values_mut().filter(|run| run.status.is_none() && !has_culprit && !is_waiting(run))
        {
            run.status = Some(Status::Failed);
            run.output += "The test never returned.\n";
        }
    }

    fn cases_of(&self, file: &TestFile) -> Vec<Case> {
        let is_guest =
            |name: &str| name.split('/').skip(1).any(|part| file.suite_methods.iter().any(|it| it == part));
        // If suite methods and specs are not reported under their own names, any test of the package may have
        // run them.
        let takes_all = !file.suite_methods.is_empty() && !self.runs.keys().any(|name| is_guest(name));
        let hosts: Vec<_> = self.runs.keys().filter(|name| is_guest(name)).map(|name| top(name)).collect();
        let cases = self.runs.iter().filter_map(|(name, run)| {
            let function = file.functions.iter().find(|(own, _)| own == top(name));
            let status = run.status?;
            let failure = (status == Status::Failed).then(|| self.failure(name, run, path::name(&file.path)));
            let is_own = function.is_some() || takes_all || is_guest(name) || hosts.contains(&name.as_str());
            let (line, ms) = (function.map(|&(_, line)| line), run.ms);
            is_own.then(|| Case { name: name.clone(), suites: Vec::new(), line, status, failure, ms })
        });
        cases.collect()
    }

    /// Finds why the test `name` failed. A failed subtest's message is under its own name, and its panic
    /// under its parent's.
    fn failure(&self, name: &str, run: &Run, file_name: &str) -> Failure {
        let is_kin =
            |other: &str| path::beneath(other, name).is_some() || path::beneath(name, other).is_some();
        let has_panicked = |run: &Run| run.output.contains("\npanic: ");
        let kin = self.runs.iter().filter(|(other, run)| run.status == Some(Status::Failed) && is_kin(other));
        let mut tellers = kin.filter(|(other, run)| other.len() > name.len() || has_panicked(run));
        let has_words = |run: &&Run| !test_output(run).is_empty();
        let teller =
            Some(run).filter(has_words).or_else(|| tellers.by_ref().map(|(_, run)| run).find(has_words));
        let message = teller.map_or_else(|| "The test failed without a message.".into(), test_output);
        let lines_in = |text: &str| {
            let rests = text.split(file_name).skip(1).filter_map(|rest| rest.strip_prefix(':'));
            rests.filter_map(|rest| rest.split([':', ' ', '\n']).next()?.parse().ok()).collect::<Vec<u32>>()
        };
        let (kind, line) = match format!("\n{message}").split_once("\npanic: ") {
            Some((_, panic)) if panic.starts_with("test timed out") => {
                (FailureKind::Timeout, lines_in(panic).first().copied())
            }
            Some((_, panic)) => (FailureKind::Error, lines_in(panic).first().copied()),
            None if message.ends_with("never returned.") => (FailureKind::Error, None),
            // Earlier output of `t.Log` looks just like the failure, so the last line number is taken.
            None => (FailureKind::Assertion, lines_in(&message).pop()),
        };
        Failure { line, ..Failure::new(kind, &message) }
    }
}

fn top(name: &str) -> &str {
    name.split('/').next().unwrap_or(name)
}

/// What a test printed, without Go's own framing.
fn test_output(run: &Run) -> String {
    let is_frame =
        |line: &str| ["=== ", "--- FAIL", "--- PASS"].iter().any(|it| line.trim_start().starts_with(it));
    run.output.lines().filter(|line| !is_frame(line)).collect::<Vec<_>>().join("\n")
}

fn append(kept: &mut String, output: &str) {
    kept.push_str(output);
    if kept.len() > MAX_OUTPUT_BYTES {
        kept.drain(..kept.ceil_char_boundary(MAX_OUTPUT_BYTES / 2));
    }
}

impl Reader for Results {
    fn line(&mut self, line: &str, events: &mut Vec<Event>) {
        let message = serde_json::from_str(line).unwrap_or_else(|_| Message {
            action: "build-output".into(),
            output: format!("{line}\n"),
            ..Message::default()
        });
        let package = self.packages.entry(message.package.clone()).or_default();
        match (message.action.as_str(), &message.test) {
            ("build-output", _) => {
                append(self.build_output.entry(message.import_path).or_default(), &message.output);
            }
            ("output", test) => match test.as_ref().and_then(|test| package.runs.get_mut(test)) {
                Some(run) => append(&mut run.output, &message.output),
                None => append(&mut package.output, &message.output),
            },
            ("pass" | "fail" | "skip", None) => self.end_package(&message, events),
            (action @ ("run" | "cont" | "pause" | "pass" | "fail" | "skip"), Some(test)) => {
                let run = package.runs.entry(test.clone()).or_default();
                // With `-count` or `-cpu` a test runs again, which does not undo a failure.
                if run.status != Some(Status::Failed) {
                    run.status = match action {
                        "pass" => Some(Status::Passed),
                        "fail" => Some(Status::Failed),
                        "skip" => Some(Status::Skipped),
                        _ => None,
                    };
                }
                let elapsed = std::time::Duration::try_from_secs_f64(message.elapsed).unwrap_or_default();
                run.ms = elapsed.as_millis().try_into().unwrap_or(u64::MAX);
                self.note_progress(&message.package, test, matches!(action, "run" | "cont"), events);
            }
            _ => {}
        }
    }

    fn finish(&mut self, ending: Ending, events: &mut Vec<Event>) {
        for test_file in &self.files {
            let file = || test_file.path.clone();
            if test_file.package.is_none() {
                let name = "build constraints exclude this file".into();
                let case = Case { name, status: Status::Skipped, ..Case::default() };
                events.extend([
                    Event::Case { file: file(), stack: None, case },
                    Event::End { file: file(), ms: Some(0) },
                ]);
            } else if test_file.package.as_deref() == Some("") && matches!(ending, Ending::Exited(_)) {
                let output = self.build_output.values().map(String::as_str).collect::<String>();
                let failure =
                    Failure::new(FailureKind::Load, &format!("Go cannot list the package.\n{output}"));
                events.push(Event::Error { file: Some(file()), failure, stack: None });
            }
        }
        // A `go` that was killed, or that refused its flags, has not reached its regular end.
        let has_spoken = self.has_ended_package || ending.is_clean();
        if matches!(ending, Ending::Exited(status) if matches!(status.code(), Some(0 | 1))) && has_spoken {
            events.push(Event::Done);
        }
    }
}
