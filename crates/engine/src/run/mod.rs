//! The `run` command: runs the tests that lack evidence, and records their results. Start at [`run`], which
//! takes a [`Request`] and returns a [`Report`].
//!
//! `plan` chooses the tests, `shard` and `durations` split them between machines, and `builds` prepares for
//! them. `watch` notices edits during the run, `order` retries failures with their whole suite, and `caveats`
//! collects warnings.

mod builds;
mod caveats;
mod durations;
mod order;
mod plan;
mod report;
mod shard;
mod watch;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use base::error::Result;
pub use builds::{Built, build_all};
use caveats::Caveats;
pub use durations::Durations;
use plan::Plan;
pub use report::{Report, Summary, TestReport};
use select::{Project, Query};
pub use shard::{Shard, Split};
use watch::Watch;

use crate::checkout::{self, Checkout, Patches};
use crate::evidence::{self, Ledger, Observation};
use crate::runner::{Failure, FileResult, Outcome, Site, interrupt};

/// What to run.
#[derive(Debug, Default)]
pub struct Request {
    /// The change whose tests to run.
    pub query: Query,
    /// Whether to run every test, even those that the change does not reach.
    pub all: bool,
    /// Whether to also run tests that are green on this content already.
    pub force: bool,
    /// The shard to run, or `None` for all the tests.
    pub shard: Option<Shard>,
    /// The durations that shards are balanced by.
    pub durations: Durations,
}

/// Receives progress updates during a run.
pub trait Progress {
    /// This many more files are about to run.
    fn expect(&mut self, files: usize);
    /// One of several long stages, such as a commit, has started. `left` estimates the time for all that
    /// remain.
    fn stage(&mut self, what: &str, left: Option<Duration>);
    /// A build or a runner has started.
    fn step(&mut self, what: &str);
    /// One file has finished.
    fn file(&mut self, path: &str, outcome: Outcome);
}

/// Runs what `request` asks for at `site`.
pub fn run(project: &Project, request: &Request, site: &Site, progress: &mut dyn Progress) -> Result<Report> {
    let started = Instant::now();
    let mut ledger = Ledger::read(&project.config.root)?;
    let mut plan = Plan::new(project, &ledger, request, None, site)?;
    let repo = project.repo()?;
    let is_in_place = (!request.query.staged || plan.change.tree == repo.working_tree()?)
        && !checkout::uses_main_tree_packages(repo);
    // Declared here so that the folders outlive the run.
    let mut scratch = None;
    let (repointed, _hook) = checkout::repoint_python(repo, site)?;
    let site = &if !is_in_place && !plan.groups.is_empty() {
        let scratch = scratch.insert(Checkout::new(repo, checkout::links(&project.config.settings, &[]))?);
        scratch.check_out(&plan.change.tree, repo.head()?.as_ref(), &Patches::new(), site)?
    } else {
        repointed
    };
    let recorder = std::env::var_os("PROBITY_IMPACT_TRY_TRACING").map(|_| std::sync::Arc::default());
    let site = &Site { recorder, ..site.clone() };
    let has_built = plan.build(project, site, progress)?;
    // A build that rewrites committed output changes what is impacted, and what the tests will see.
    if is_in_place
        && has_built
        && (plan.lacks_answer
            || !Watch::contents(project, &plan.change.tree).changed_files(&mut ledger)?.is_empty())
    {
        plan = Plan::new(project, &ledger, request, Some(plan.elsewhere), site)?;
        plan.build(project, site, progress)?;
    }

    let watch = is_in_place.then(|| Watch::writes(project, &plan.change.tree));
    let mut reports: Vec<_> = plan.settled.tests.iter().map(TestReport::from_evidence).collect();
    reports.extend(
        plan.refused.iter().map(|(test, message)| TestReport::refused(test, Outcome::Failed, message)),
    );
    let (mut disturbed, mut caveats) = (BTreeMap::new(), Caveats::default());
    progress.expect(plan.groups.iter().map(|group| group.keys.len()).sum());
    for group in &plan.groups {
        for files in group.harness.batches(&group.keys.keys().cloned().collect::<Vec<_>>()) {
            let all_end_as = |outcome, failure: Option<&Failure>| {
                files.iter().map(|file| FileResult::bare(file, outcome, failure.cloned())).collect()
            };
            let results: Vec<FileResult> = if interrupt::is_requested()
                || (site.bail && reports.iter().any(TestReport::has_just_failed))
            {
                all_end_as(Outcome::NotRun, None)
            } else if group.build_failure.is_some() {
                all_end_as(Outcome::Failed, group.build_failure.as_ref())
            } else {
                progress.step(&group.harness.label());
                let mut results =
                    group.harness.run(site, &files, None, &mut |file, outcome| progress.file(file, outcome));
                order::retry_with_suite(
                    project,
                    &plan.change,
                    group,
                    &mut results,
                    site,
                    progress,
                    &mut caveats,
                )?;
                if let Some(watch) = &watch {
                    disturbed = watch.disturbed_tests(&mut ledger)?;
                }
                results
            };
            let mut observations = Vec::new();
            for result in results {
                caveats.note(&result);
                let observation = Observation::of(&result, group.keys[&result.path]);
                let quarantined =
                    evidence::is_quarantined(&project.config.settings, &result.path, &observation.failed);
                if result.outcome != Outcome::NotRun && !disturbed.contains_key(&result.path) {
                    observations.push(observation);
                }
                reports.push(TestReport::from_result(result, Some(&group.harness), quarantined));
            }
            ledger.record(&plan.change, observations)?;
        }
    }
    disturbed.retain(|test, _| !plan.elsewhere.contains(test));
    void_disturbed(&mut reports, disturbed);
    ledger.prune()?;
    plan.settled.selection.warnings.extend(caveats.warnings());
    let report = Report::new(reports, plan.settled.selection, started.elapsed());
    Ok(Report { shard: request.shard.map(|shard| shard.to_string()), ..report })
}

/// Fails each test whose inputs changed during the run. `run && git commit` must not go on after an edit,
/// even one that reaches tests that did not run.
fn void_disturbed(reports: &mut Vec<TestReport>, disturbed: BTreeMap<String, String>) {
    for (test, file) in disturbed {
        let message = format!(
            "{file} changed during the run. Run again; if the tests write that file, have git ignore it."
        );
        let voided = TestReport::refused(&test, Outcome::InputsChanged, &message);
        match reports.iter_mut().find(|report| report.path == test) {
            Some(report) if report.state.is_ok() => {
                *report = TestReport { runner: report.runner.take(), ..voided }
            }
            Some(_) => {}
            None => reports.push(voided),
        }
    }
}
