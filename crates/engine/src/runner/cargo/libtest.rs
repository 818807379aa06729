//! Parses the output of one Rust test program, which uses libtest or libtest-mimic. Lines go into
//! [`Report::line`], and each test's status and failure output come out.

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
    /// Whether the program has printed `running N tests`, which a program without libtest never does.
    pub has_begun: bool,
    /// Whether the program has printed its summary line.
    pub is_complete: bool,
    /// Whether the summary says that tests were filtered out.
    pub has_filtered: bool,
    /// A test whose name has been printed, and whose status has not.
    running: Option<String>,
    /// The test whose output is being shown.
    quoted: Option<String>,
    lists_failures: bool,
}

impl Report {
    /// Parses the next line of output.
    pub fn line(&mut self, line: &str) {
        static BEGIN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^running \d+ tests?$").expect("it is valid"));
        static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^test result: (ok|FAILED)\. \d+ passed; .* (\d+) filtered out").expect("it is valid")
        });
        let heading = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" ----"));
        // libtest-mimic heads a failure with the bare name.
        let is_test = |name: &&str| self.tests.contains_key(*name);
        if let Some(name) = heading.and_then(|it| it.strip_suffix(" stdout")).or(heading.filter(is_test)) {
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

    /// Parses a `test name ... ok` line. Uncaptured output of a test or its child process can land in the
    /// middle of one.
    fn result(&mut self, line: &str) {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            let mode = "(?: - should panic| - compile fail| - compile)?";
            Regex::new(&format!(r"test (\S+|.+ - .*\(line \d+\)){mode} \.\.\. (.*)")).expect("it is valid")
        });
        // libtest-mimic pads its names, which may hold spaces and follow a `[kind]`.
        static MIMIC: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^test (?:\[[^\]]*\])? *(\S.*?) +\.\.\. (.*)").expect("it is valid")
        });
        let mut rest = line;
        let named = NAME.captures(line).or_else(|| MIMIC.captures(line));
        if let Some((_, [name, after])) = named.map(|found| found.extract()) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_libtest_mimic_prints() {
        let mut report = Report::default();
        let output = "running 3 tests\ntest [data] a.txt   ... ok\ntest        b c.txt ... FAILED\ntest d   ... ignored\n\
            failures:\n---- b c.txt ----\nno\nfailures:\n    b c.txt";
        output.lines().for_each(|line| report.line(line));
        let tests: Vec<_> =
            report.tests.iter().map(|(name, (status, output))| (&**name, *status, &**output)).collect();
        let expected =
            [("a.txt", Status::Passed, ""), ("b c.txt", Status::Failed, "no\n"), ("d", Status::Skipped, "")];
        assert_eq!(tests, expected);
    }
}
