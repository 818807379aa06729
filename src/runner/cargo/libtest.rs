//! Reads what one test program prints.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use crate::runner::Status;

/// The most that is kept of one failure's output.
pub const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// The results of one program.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Report {
    /// Each test's status and, if it failed, its output.
    pub tests: IndexMap<String, (Status, String)>,
    /// Whether it has announced its tests, which a program without libtest never does.
    pub has_begun: bool,
    /// Whether it has summed them up.
    pub is_complete: bool,
    pub has_filtered: bool,
    /// A test whose name has been printed, and whose status has not.
    running: Option<String>,
    /// The test whose output is being shown.
    quoted: Option<String>,
    lists_failures: bool,
}

impl Report {
    pub fn line(&mut self, line: &str) {
        static BEGIN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^running \d+ tests?$").expect("it is valid"));
        static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^test result: (ok|FAILED)\. \d+ passed; .* (\d+) filtered out").expect("it is valid")
        });
        if let Some(name) = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
            self.quoted = Some(name.to_owned());
        } else if let Some(summary) = SUMMARY.captures(line).filter(|_| self.quoted.is_none()) {
            self.is_complete = true;
            self.has_filtered |= &summary[2] != "0";
        } else if matches!(line, "failures:" | "successes:") {
            (self.quoted, self.lists_failures) = (None, line == "failures:");
        } else if let Some(name) = &self.quoted {
            if let Some((_, output)) =
                self.tests.get_mut(name).filter(|(_, output)| output.len() < MAX_OUTPUT_BYTES)
            {
                output.extend([line, "\n"]);
            }
        } else if BEGIN.is_match(line) {
            (self.has_begun, self.is_complete, self.lists_failures) = (true, false, false);
        } else if let Some(name) =
            line.strip_prefix("    ").filter(|_| self.lists_failures && !self.is_complete)
        {
            self.list_failure(name);
        } else {
            self.result(line);
        }
    }

    /// What a test writes past the capture, or through a child process, lands in the midst of these lines.
    fn result(&mut self, line: &str) {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            let mode = "(?: - should panic| - compile fail| - compile)?";
            Regex::new(&format!(r"test (\S+|.+ - .*\(line \d+\)){mode} \.\.\. (.*)")).expect("it is valid")
        });
        let mut rest = line;
        if let Some((_, [name, after])) = NAME.captures(line).map(|found| found.extract()) {
            (self.running, rest) = (Some(name.to_owned()), after);
        }
        let status = match rest {
            _ if rest.starts_with("FAILED") || rest.ends_with("FAILED") => Status::Failed,
            _ if rest == "ignored" || rest.starts_with("ignored, ") => Status::Skipped,
            _ if rest.starts_with("ok") || rest.ends_with("ok") => Status::Passed,
            _ => return,
        };
        if let Some(name) = self.running.take() {
            self.tests.insert(name, (status, String::new()));
        }
    }

    /// A test whose status was garbled is still named in the list of failures that ends the output.
    fn list_failure(&mut self, name: &str) {
        self.tests.entry(name.to_owned()).or_default().0 = Status::Failed;
    }
}
