//! Finds the tests in a file that the change added or edited, which are called touched. [`ChangedTest`]
//! compares the file's old and new text, and matches a runner's results to the declared tests.

use test_syntax::Test;

use crate::runner::{Case, FileResult};

/// A changed test file.
#[derive(Debug)]
pub struct ChangedTest {
    /// The test file's path.
    pub path: String,
    pub(super) text: String,
    /// True if the change adds the file.
    pub(super) is_new: bool,
    /// It declares fewer tests than before.
    has_shrunk: bool,
    /// Each test that it declares, and whether the change added or edited it.
    declared: Vec<(Test, bool)>,
}

/// The tests that `text` declares. The list is empty if the file cannot be parsed.
pub(super) fn declared(path: &str, text: &str) -> Vec<Test> {
    test_syntax::declared(path, text).map(|declared| declared.tests).unwrap_or_default()
}

impl ChangedTest {
    /// Compares the two texts of a file. `moved` holds the tests of deleted files. Returns `None` for a new
    /// file that holds nothing but those.
    pub(super) fn new(path: &str, old: Option<&str>, text: String, moved: &[Test]) -> Option<Self> {
        let earlier = old.map(|old| declared(path, old)).unwrap_or_default();
        let current = declared(path, &text);
        let is_touched = |test: &Test| {
            let is_same = |old: &Test| {
                old.name == test.name && old.fingerprint == test.fingerprint && old.state == test.state
            };
            // A copy in a second suite is a new test, but the tests of a renamed suite are not.
            let is_copy = |old: &Test| {
                old.suites != test.suites
                    && current.iter().any(|kept| kept.suites == old.suites && kept.name == old.name)
            };
            !earlier.iter().any(|old| is_same(old) && !is_copy(old)) && !moved.iter().any(is_same)
        };
        let declared: Vec<_> = current.iter().map(|test| (test.clone(), is_touched(test))).collect();
        let is_only_moved =
            old.is_none() && !declared.is_empty() && declared.iter().all(|(_, is_touched)| !is_touched);
        let has_shrunk = declared.len() < earlier.len();
        (!is_only_moved).then(|| Self {
            path: path.into(),
            is_new: old.is_none(),
            has_shrunk,
            text,
            declared,
        })
    }

    /// The tests that the change added or edited.
    pub(super) fn touched(&self) -> impl Iterator<Item = &Test> {
        self.declared.iter().filter(|(_, is_touched)| *is_touched).map(|(test, _)| test)
    }

    /// Whether the file declares tests, and the change left them all as they were.
    pub fn is_untouched(&self) -> bool {
        !self.declared.is_empty() && self.touched().next().is_none()
    }

    /// Whether the change removed tests from the file, and added or edited none.
    pub fn has_only_lost_tests(&self) -> bool {
        self.has_shrunk && self.touched().next().is_none()
    }

    /// The touched tests, if the file can be judged by them alone. It cannot if only its helpers or
    /// tables changed, or if its run on the new code shows tests that are made at run time.
    pub(super) fn filter(&self, after: &FileResult) -> Option<Vec<Test>> {
        let touched: Vec<_> = self.touched().cloned().collect();
        let is_understood =
            !after.cases.is_empty() && after.cases.iter().all(|case| self.declaration_of(case).is_some());
        (is_understood && !touched.is_empty()).then_some(touched)
    }

    /// Whether an untouched test comes before a touched one, and so could leave state for it.
    pub(super) fn has_predecessors(&self) -> bool {
        self.declared.windows(2).any(|pair| matches!(pair, [(_, false), (_, true)]))
    }

    /// Whether `case` is an instance of `test`, or one of its subtests.
    pub(super) fn owns(&self, test: &Test, case: &Case) -> bool {
        let is_parent = |place: usize| {
            let outer = &case.suites[..place];
            outer.ends_with(&test.suites) && test.is_reported_as(&case.suites[place])
        };
        match self.declaration_of(case) {
            Some(declared) => declared.bytes == test.bytes,
            None => (0..case.suites.len()).any(is_parent),
        }
    }

    /// The declared test that a runner's `case` is an instance of.
    fn declaration_of(&self, case: &Case) -> Option<&Test> {
        let likeness = |test: &&Test| {
            let shared_suites = test.suites.iter().filter(|suite| case.suites.contains(suite)).count();
            let holds_line = case.line.is_some_and(|line| test.lines.contains(&line));
            (
                test.name == case.name,
                shared_suites == test.suites.len(),
                shared_suites,
                holds_line,
                test.name.len(),
            )
        };
        self.declared
            .iter()
            .map(|(test, _)| test)
            .filter(|test| test.is_reported_as(&case.name))
            .max_by_key(likeness)
    }
}
