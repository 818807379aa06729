//! The [`Found`] type, which every check returns.

use select::scan::MAX_FILE_BYTES;

use super::test_file::TestFile;
use super::{Check, Finding, Severity};

/// The results of one or more checks.
#[derive(Default)]
pub struct Found {
    /// The faults that were found.
    pub findings: Vec<Finding>,
    /// The test files that were read, sorted by path.
    pub test_files: Vec<TestFile>,
    /// How many files the check applied to.
    pub files: usize,
}

impl Found {
    /// The result for a single file that the check applies to.
    pub fn in_file(findings: impl IntoIterator<Item = Finding>) -> Self {
        Self { findings: findings.into_iter().collect(), files: 1, ..Self::default() }
    }

    /// The result for a file that the check applies to but cannot read.
    pub fn unreadable(path: &str) -> Self {
        let message = format!("The file cannot be read, or is larger than {} MiB.", MAX_FILE_BYTES >> 20);
        Self::in_file([Finding::new(Check::Unparsed, Severity::Error, path, message)])
    }

    /// Returns the test file at `path`, if the check read one there.
    pub fn test_file(&self, path: &str) -> Option<&TestFile> {
        self.test_files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|at| &self.test_files[at])
    }

    /// Appends the results of `other`.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.findings.extend(other.findings);
        self.test_files.extend(other.test_files);
        Self { files: self.files + other.files, ..self }
    }
}
