//! Reads JUnit XML reports, and turns their `testcase` elements into [`Case`] values.

use std::path::Path;
use std::time::Duration;

use roxmltree::Node;

use super::{Case, Failure, FailureKind, Status};

/// The text of the report at `file`, or an empty string if it cannot be read.
pub fn text_of(file: &Path) -> String {
    let xml = std::fs::read_to_string(file).unwrap_or_default();
    // Messages may hold control characters, which XML does not allow.
    xml.replace(|character: char| character.is_control() && !character.is_ascii_whitespace(), "")
}

/// The `testcase` elements at any depth in `node`.
pub fn cases_in<'a, 'i>(node: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(|node| node.has_tag_name("testcase"))
}

/// Converts a `testcase` element into a test's result.
pub fn case(node: Node) -> Case {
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

/// How long a test or a suite took.
pub fn milliseconds(node: Node) -> u64 {
    let time =
        node.attribute("time").and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok());
    time.and_then(|time| time.as_millis().try_into().ok()).unwrap_or(0)
}
