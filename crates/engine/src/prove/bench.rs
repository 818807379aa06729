//! Runs test files for `prove` on one version after another. A [`VersionRunner`] checks each tree out into the same
//! temporary folder, builds it, and returns the results by file.

use std::sync::Arc;

use base::error::Result;
use base::git::Tree;
use foldhash::HashMap;
use indexmap::IndexMap;
use select::Project;
use test_syntax::Test;

use super::touched::ChangedTest;
use super::{Comparison, Request};
use crate::checkout::{self, Checkout, Patches};
use crate::run::{self, Built, Progress};
use crate::runner::{Case, Failure, FailureKind, FileResult, Harness, Harnesses, Outcome, Site, interrupt};

/// The result of each test file, by path.
pub type Results = HashMap<String, FileResult>;
/// For some files, the only tests to run.
type Filters = HashMap<String, Vec<Test>>;

/// The most timeouts to wait for when a file's tests run one by one. Each costs the whole limit, and by then
/// it is likelier that the file hangs as it loads.
const MAX_HANGS: usize = 2;

/// The checkout and the runners. Both versions get the new version's runners, as they get its tests.
pub struct VersionRunner<'a> {
    project: &'a Project,
    comparison: &'a Comparison,
    scratch: Checkout<'a>,
    command: Option<Arc<Harness>>,
    site: &'a Site,
    progress: &'a mut dyn Progress,
}

impl<'a> VersionRunner<'a> {
    pub fn new(
        project: &'a Project,
        comparison: &'a Comparison,
        request: &Request,
        site: &'a Site,
        progress: &'a mut dyn Progress,
    ) -> Result<Self> {
        let scratch =
            Checkout::new(project.repo()?, checkout::links(&project.config.settings, &request.links))?;
        let command = request.command.as_deref().map(Harness::custom).map(Arc::new);
        Ok(Self { project, comparison, scratch, command, site, progress })
    }

    /// The harness of each of `tests`, or `None` where no runner is known.
    pub fn harnesses(&self, tests: &[String]) -> Result<Vec<Option<Arc<Harness>>>> {
        self.project.with_sources(&self.comparison.versions.after, |sources| {
            let harnesses = Harnesses::new(sources);
            tests.iter().map(|test| self.command.clone().or_else(|| harnesses.of(test))).collect()
        })
    }

    pub fn run_on_new_code(&mut self, tests: &[String]) -> Result<Results> {
        self.run_on(
            &self.comparison.versions.after,
            &Patches::new(),
            "the new code",
            tests,
            &HashMap::default(),
        )
    }

    /// Runs `tests` on the old source. Only the added or edited tests of a file run, where they are enough to
    /// judge it.
    pub fn run_on_old_source(&mut self, tests: &[&ChangedTest], after: &Results) -> Result<Results> {
        let paths: Vec<_> = tests.iter().map(|test| test.path.clone()).collect();
        let only = self.filters(tests, after)?;
        let tree = self.comparison.old_source_tree();
        // A new Rust file is source as well as tests, and is not there to run.
        let (present, absent): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| tree.get(path).is_some());
        let mut results = self.run_on(&tree, &self.comparison.patches, "the old source", &present, &only)?;
        results.extend(
            absent.into_iter().map(|path| (path.clone(), FileResult::bare(&path, Outcome::Empty, None))),
        );
        for test in tests {
            if let (Some(touched), Some(result)) = (only.get(&test.path), results.get_mut(&test.path)) {
                self.run_unreported(&tree, test, touched, result)?;
            }
        }
        Ok(results)
    }

    /// The touched tests of each file in which they can run by themselves. A test that relies on an earlier
    /// one would fail without it on any source, so such tests are first tried alone on the new code.
    fn filters(&mut self, tests: &[&ChangedTest], after: &Results) -> Result<Filters> {
        let mut only: Filters = tests
            .iter()
            .filter_map(|test| Some((test.path.clone(), test.filter(&after[&test.path])?)))
            .collect();
        let doubtful = tests.iter().filter(|test| only.contains_key(&test.path) && test.has_predecessors());
        let doubtful: Vec<_> = doubtful.map(|test| test.path.clone()).collect();
        let tree = &self.comparison.versions.after;
        let alone =
            self.run_on(tree, &Patches::new(), "the new code, changed tests only", &doubtful, &only)?;
        only.retain(|path, _| {
            alone.get(path).is_none_or(|result| result.outcome.is_ok() || result.outcome == Outcome::Filtered)
        });
        Ok(only)
    }

    /// Runs each touched test that never reported by itself, since a hang or a crash also ends the tests
    /// after it.
    fn run_unreported(
        &mut self,
        tree: &Tree,
        file: &ChangedTest,
        touched: &[Test],
        result: &mut FileResult,
    ) -> Result<()> {
        let unreported: Vec<_> =
            touched.iter().filter(|test| !result.cases.iter().any(|case| file.owns(test, case))).collect();
        let was_cut_short = !matches!(result.outcome, Outcome::Filtered | Outcome::Empty | Outcome::NoRunner)
            && result.failure.as_ref().is_some_and(|failure| failure.kind != FailureKind::Load);
        // If only one test can have caused the failure, no further run is needed.
        let suspects = unreported.len() + usize::from(result.has_failed_case());
        if !was_cut_short || suspects < 2 {
            return Ok(());
        }
        // From here on, the file's failure counts only for the tests that have no result.
        result.outcome = Outcome::Incomplete;
        let (path, mut hangs) = (std::slice::from_ref(&file.path), 0);
        for test in unreported {
            let only = Filters::from_iter([(file.path.clone(), vec![test.clone()])]);
            let name = format!("the old source, \"{}\" only", test.name);
            for alone in self.run_on(tree, &self.comparison.patches, &name, path, &only)?.into_values() {
                hangs += usize::from(alone.outcome == Outcome::TimedOut);
                result.ms += alone.ms;
                let is_clean = alone.failure.is_none() || alone.outcome == Outcome::Filtered;
                let counts = |case: &Case| file.owns(test, case) && (is_clean || case.failure.is_some());
                result.cases.extend(alone.cases.into_iter().filter(counts));
            }
            if hangs == MAX_HANGS {
                break;
            }
        }
        Ok(())
    }

    /// Runs `tests` in a checkout of `tree`.
    pub fn run_on(
        &mut self,
        tree: &Tree,
        patches: &Patches,
        name: &str,
        tests: &[String],
        only: &Filters,
    ) -> Result<Results> {
        if tests.is_empty() {
            return Ok(Results::default());
        }
        let site =
            self.scratch.check_out(tree, self.comparison.versions.head.as_ref(), patches, self.site)?;
        self.run_at(&site, name, tests, only, Some(tree))
    }

    /// Runs `tests` in the user's own tree as it is, with no build.
    pub fn run_in_place(&mut self, tests: &[String]) -> Result<Results> {
        let site = Site { env: checkout::no_write_variables(), ..self.site.clone() };
        self.run_at(&site, "the working tree", tests, &HashMap::default(), None)
    }

    /// Builds and runs `tests` at `site`. `to_build` is the tree there, or `None` if nothing may be built.
    fn run_at(
        &mut self,
        site: &Site,
        name: &str,
        tests: &[String],
        only: &Filters,
        to_build: Option<&Tree>,
    ) -> Result<Results> {
        let harnesses = self.harnesses(tests)?;
        self.progress.expect(tests.len());
        let mut built = Built::default();
        if let Some(tree) = to_build {
            let due =
                tests.iter().zip(&harnesses).filter_map(|(test, harness)| Some((&**test, harness.as_ref()?)));
            let (change, due) = (tree.clone().into(), due.collect::<Vec<_>>());
            built =
                run::build_all(self.project, &change, &due, harnesses.iter().flatten(), site, self.progress)?;
        }

        let (mut groups, mut results) = (IndexMap::<_, Vec<String>>::new(), Vec::new());
        for (test, harness) in tests.iter().zip(harnesses) {
            match harness.as_ref().and_then(|harness| built.failure((test, harness))) {
                Some(failure) => {
                    // A build that was never tried says nothing about the source, and must not prove a test.
                    let is_untried = failure.kind == FailureKind::Error && built.tests.contains_key(test);
                    let outcome = if is_untried { Outcome::NoRunner } else { Outcome::Failed };
                    results.push(FileResult::bare(test, outcome, Some(failure.clone())));
                }
                None => groups.entry((harness, only.contains_key(test))).or_default().push(test.clone()),
            }
        }
        for ((harness, is_filtered), files) in groups {
            let all_end_as = |outcome, failure: &Failure| {
                files
                    .iter()
                    .map(|file| FileResult::bare(file, outcome, Some(failure.clone())))
                    .collect::<Vec<_>>()
            };
            results.extend(match harness {
                None => all_end_as(
                    Outcome::NoRunner,
                    &Failure::new(FailureKind::Error, "No test runner was recognised."),
                ),
                Some(harness) => {
                    self.progress.step(&format!("{} on {name}", harness.label()));
                    let only = is_filtered
                        .then(|| files.iter().flat_map(|file| only[file].clone()).collect::<Vec<_>>());
                    harness.run(site, &files, only.as_deref(), &mut |file, outcome| {
                        self.progress.file(file, outcome);
                    })
                }
            });
        }
        interrupt::check()?;
        Ok(results.into_iter().map(|result| (result.path.clone(), result)).collect())
    }

    /// Removes the checkout, or returns its folder if it is to be kept.
    pub fn finish(mut self, keep: bool) -> Option<String> {
        keep.then(|| self.scratch.keep().display().to_string())
    }
}
