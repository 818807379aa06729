//! Turns Bun's results into events. Bun writes its JUnit report only at the end, so its printed output tells
//! which file is running, and is the fallback when there is no report.

use std::path::PathBuf;

use roxmltree::{Document, Node};

use crate::runner::events::{Event, Reader};
use crate::runner::process::Ending;
use crate::runner::{Case, Failure, FailureKind, Job, Status, junit};

/// How many printed lines before a failure are kept as its message.
const MESSAGE_LINES: usize = 40;

/// The reader for one `bun test` process.
pub struct Report {
    junit: PathBuf,
    is_filtered: bool,
    files: Vec<String>,
    running: Option<String>,
    has_cases: bool,
    is_in_error: bool,
    recent: Vec<String>,
    /// The events parsed from the printed output, for use if there is no report.
    printed: Vec<Event>,
}

impl Report {
    pub fn new(job: &Job, junit: PathBuf, is_filtered: bool) -> Self {
        let files =
            job.files.iter().map(|file| job.relative(file).trim_start_matches("./").to_owned()).collect();
        let (running, has_cases, is_in_error, recent, printed) = Default::default();
        Self { junit, is_filtered, files, running, has_cases, is_in_error, recent, printed }
    }

    fn failure(&mut self, kind: FailureKind) -> Failure {
        Failure::new(kind, &std::mem::take(&mut self.recent).join("\n"))
    }

    fn printed_case(&mut self, line: &str) -> Option<Event> {
        let (mark, title) = line.split_once(' ')?;
        let (status, failure) = match mark {
            "(pass)" => (Status::Passed, None),
            "(skip)" | "(todo)" => (Status::Skipped, None),
            "(fail)" => (Status::Failed, Some(self.failure(FailureKind::Error))),
            _ => return None,
        };
        let title = title
            .strip_suffix("s]")
            .and_then(|timed| timed.rsplit_once(" ["))
            .map_or(title, |(title, _)| title);
        let mut suites: Vec<String> = title.split(" > ").map(String::from).collect();
        let case = Case { name: suites.pop()?, suites, status, failure, ..Case::default() };
        Some(Event::Case { file: self.running.clone()?, stack: None, case })
    }
}

impl Reader for Report {
    fn line(&mut self, line: &str, events: &mut Vec<Event>) {
        let heading = line.strip_suffix(':').map(|file| file.replace(std::path::MAIN_SEPARATOR, "/"));
        if let Some(file) = heading.filter(|file| self.files.contains(file)) {
            self.printed.extend(self.running.replace(file.clone()).map(|file| Event::End { file, ms: None }));
            events.push(Event::Start { file });
            self.has_cases = false;
        } else if let Some(case) = self.printed_case(line) {
            self.printed.push(case);
            self.has_cases = true;
        } else if line == "# Unhandled error between tests" {
            self.is_in_error = true;
        } else if !line.starts_with("-----") {
            self.recent.drain(..self.recent.len().saturating_sub(MESSAGE_LINES));
            return self.recent.push(line.to_owned());
        } else if self.is_in_error && !self.recent.is_empty() {
            // Older versions leave these out of the report.
            self.is_in_error = false;
            let failure = self.failure(if self.has_cases { FailureKind::Error } else { FailureKind::Load });
            let file =
                self.running.clone().filter(|file| !blames_another(&self.files, file, &failure.message));
            events.push(Event::Error { file, failure, stack: None });
        }
        self.recent.clear();
    }

    fn finish(&mut self, ending: Ending, events: &mut Vec<Event>) {
        if self.is_filtered {
            let reason = "The test script filters tests by name. Remove the filter.".to_owned();
            events.push(Event::Filtered { file: None, reason });
        }
        let xml = junit::text_of(&self.junit);
        let Some(report) = Document::parse(&xml).ok().filter(|_| matches!(ending, Ending::Exited(_))) else {
            return events.append(&mut self.printed);
        };
        for suite in report.root_element().children().filter(Node::is_element) {
            let file = suite.attribute("file").or(suite.attribute("name")).unwrap_or_default();
            for node in junit::cases_in(suite) {
                let case = junit::case(node);
                let late = case
                    .failure
                    .clone()
                    .filter(|failure| blames_another(&self.files, file, &failure.message));
                events.extend(late.map(|failure| Event::Error { file: None, failure, stack: None }));
                events.push(match case.failure {
                    Some(failure) if case.name == "(unhandled error)" => {
                        Event::Error { file: Some(file.to_owned()), failure, stack: None }
                    }
                    _ => Event::Case { file: file.to_owned(), stack: None, case },
                });
            }
            events.push(Event::End { file: file.to_owned(), ms: Some(junit::milliseconds(suite)) });
        }
        events.push(Event::Done);
    }
}

/// Whether `message` names another of `files` and not `file`. All files share one process, so work that one
/// file leaves running can fail during the next.
fn blames_another(files: &[String], file: &str, message: &str) -> bool {
    let is_named =
        |file: &str| [' ', '(', '/'].iter().any(|before| message.contains(&format!("{before}{file}:")));
    !is_named(file) && files.iter().any(|other| is_named(other))
}
