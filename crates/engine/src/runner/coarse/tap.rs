//! Parses the Test Anything Protocol (TAP), which may be mixed with any other output. Lines go into
//! [`Tap::line`], and [`Tap::cases`] returns the tests.

use std::sync::LazyLock;

use regex::Regex;

use crate::runner::{Case, Failure, FailureKind, Status};

/// How many lines after a failure are kept as its message.
const MESSAGE_LINES: usize = 40;

/// Reads a command's output line by line.
#[derive(Default)]
pub struct Tap {
    /// A line that starts with "ok" is only TAP in output that also has a version or a plan.
    is_announced: bool,
    /// The latest comment, with which tape names the test that the next assertions belong to.
    heading: String,
    /// The latest top-level subtest, with which node-tap names a file.
    file: String,
    points: Vec<Point>,
}

struct Point {
    indent: usize,
    file: String,
    case: Case,
    /// The lines of the block beneath it, until that ends.
    details: Vec<String>,
    has_ended: bool,
}

impl Tap {
    /// Parses the next line of output.
    pub fn line(&mut self, line: &str) {
        static POINT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(not |)ok(?: [0-9]+|$)(?: -)? ?(.*?)(?: ?# (.*))?$").expect("it is valid")
        });
        let content = line.trim();
        let indent = line.len() - line.trim_start().len();
        if let Some(found) = POINT.captures(content) {
            let directive = found.get(3).map_or(String::new(), |it| it.as_str().to_lowercase());
            let status = if directive.starts_with("skip") || directive.starts_with("todo") {
                Status::Skipped
            } else if found[1].is_empty() {
                Status::Passed
            } else {
                Status::Failed
            };
            self.add(indent, &found[2], status);
        } else if content.starts_with("Bail out!") {
            self.add(indent, content, Status::Failed);
        } else if content.starts_with("TAP version ") || content.starts_with("1..") {
            self.is_announced = true;
        } else if let Some(name) = content.strip_prefix("# Subtest: ") {
            if indent == 0 {
                name.clone_into(&mut self.file);
            }
        } else if let Some(comment) = line.strip_prefix("# ") {
            comment.trim().clone_into(&mut self.heading);
        } else if let Some(point) = self.points.last_mut().filter(|point| !point.has_ended) {
            point.has_ended = content == "..." || point.details.len() >= MESSAGE_LINES;
            point.details.extend((!point.has_ended && content != "---").then(|| line.to_owned()));
        }
    }

    fn add(&mut self, indent: usize, name: &str, status: Status) {
        // A test line after more deeply indented ones is their summary. It only counts if it reports a
        // failure that they did not.
        let inner = self.points.iter().rev().take_while(|point| point.indent > indent);
        let statuses: Vec<_> = inner.map(|point| point.case.status).collect();
        let is_summary = !statuses.is_empty() && (status != Status::Failed || statuses.contains(&status));
        let suites = Some(self.heading.clone()).filter(|heading| !heading.is_empty()).into_iter().collect();
        let name = if is_summary {
            String::new()
        } else if name.is_empty() {
            "unnamed".into()
        } else {
            name.into()
        };
        let case = Case { name, suites, status, ..Case::default() };
        let has_ended = status != Status::Failed;
        self.points.push(Point { indent, file: self.file.clone(), case, details: Vec::new(), has_ended });
    }

    /// Returns each test, with what may be the name of its file.
    pub fn cases(self) -> Vec<(String, Case)> {
        let points = self.points.into_iter().filter(|point| self.is_announced && !point.case.name.is_empty());
        let case = |Point { file, case, details, .. }: Point| {
            let failure =
                || Failure::new(FailureKind::Assertion, &format!("{}\n{}", case.name, details.join("\n")));
            (file, Case { failure: (case.status == Status::Failed).then(failure), ..case })
        };
        points.map(case).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(output: &str) -> Vec<String> {
        let mut tap = Tap::default();
        output.lines().for_each(|line| tap.line(line));
        let show = |(file, case): (String, Case)| {
            let message = case.failure.as_ref().map_or("", |failure| &failure.message);
            format!("{file}|{}|{:?}|{message}", case.full_name(), case.status)
        };
        tap.cases().into_iter().map(show).collect()
    }

    #[test]
    fn reads_flat_output() {
        let output = "TAP version 13\n# adds\nok 1 same\nnot ok 2 more\n  ---\n  actual: 3\n  ...\nnoise\n\
                      not ok 3 later # TODO\n1..3";
        let expected =
            ["|adds > same|Passed|", "|adds > more|Failed|more\n  actual: 3", "|adds > later|Skipped|"];
        assert_eq!(read(output), expected);
    }

    #[test]
    fn counts_a_summary_only_if_it_fails_by_itself() {
        let output = "# Subtest: a.js\n    ok 1 - one\n    1..1\nok 1 - a.js # time=3ms\n\
                      # Subtest: b.js\n    ok 1 - two\nnot ok 2 - b.js";
        assert_eq!(read(output), ["a.js|one|Passed|", "b.js|two|Passed|", "b.js|b.js|Failed|b.js"]);
    }

    #[test]
    fn other_output_is_no_tap() {
        assert!(read("not ok 1 as far as the logger cares").is_empty());
    }
}
