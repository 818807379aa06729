//! Bun's results. It writes its JUnit report only at the end, so what it prints on the way tells which
//! file is running, and stands in for the report when there is none.

use std::path::PathBuf;
use std::time::Duration;

use roxmltree::{Document, Node};

use crate::runner::events::{Event, Reader};
use crate::runner::process::Ending;
use crate::runner::{Case, Failure, FailureKind, Job, Status};

/// How many printed lines before a failure are kept as its message.
const MESSAGE_LINES: usize = 40;

pub struct Report {
    junit: PathBuf,
    is_filtered: bool,
    files: Vec<String>,
    running: Option<String>,
    has_cases: bool,
    is_in_error: bool,
    recent: Vec<String>,
    /// The cases and ends of files that were printed.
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
        let xml = std::fs::read_to_string(&self.junit).unwrap_or_default();
        // Messages may hold control characters, which XML does not allow.
        let xml =
            xml.replace(|character: char| character.is_control() && !character.is_ascii_whitespace(), "");
        let Some(report) = Document::parse(&xml).ok().filter(|_| matches!(ending, Ending::Exited(_))) else {
            return events.append(&mut self.printed);
        };
        for suite in report.root_element().children().filter(Node::is_element) {
            let file = suite.attribute("file").or(suite.attribute("name")).unwrap_or_default();
            for node in suite.descendants().filter(|node| node.has_tag_name("testcase")) {
                let case = reported_case(node);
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
            events.push(Event::End { file: file.to_owned(), ms: Some(milliseconds(suite)) });
        }
        events.push(Event::Done);
    }
}

/// All files share one process, so what a file leaves running can fail in the time of the next.
fn blames_another(files: &[String], file: &str, message: &str) -> bool {
    let is_named =
        |file: &str| [' ', '(', '/'].iter().any(|before| message.contains(&format!("{before}{file}:")));
    !is_named(file) && files.iter().any(|other| is_named(other))
}

fn reported_case(node: Node) -> Case {
    let child = |name| node.children().find(|child| child.has_tag_name(name));
    let failure = child("failure").or_else(|| child("error")).map(|failure| {
        let kind = match failure.attribute("type") {
            Some("AssertionError") => FailureKind::Assertion,
            Some("TimeoutError") => FailureKind::Timeout,
            _ => FailureKind::Error,
        };
        Failure::new(kind, failure.text().or(failure.attribute("message")).unwrap_or("The test failed."))
    });
    let around = node.ancestors().filter(|around| around.has_tag_name("testsuite"));
    let mut suites: Vec<_> = around.filter_map(|suite| suite.attribute("name").map(String::from)).collect();
    // The outermost is the file.
    suites.pop();
    suites.reverse();
    Case {
        name: node.attribute("name").unwrap_or_default().to_owned(),
        suites,
        line: node.attribute("line").and_then(|line| line.parse().ok()),
        status: match (&failure, child("skipped")) {
            (Some(_), _) => Status::Failed,
            (None, Some(_)) => Status::Skipped,
            (None, None) => Status::Passed,
        },
        failure,
        ms: milliseconds(node),
    }
}

fn milliseconds(node: Node) -> u64 {
    let time =
        node.attribute("time").and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok());
    time.and_then(|time| time.as_millis().try_into().ok()).unwrap_or(0)
}
