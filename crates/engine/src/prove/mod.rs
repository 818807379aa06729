//! The `prove` command: shows that the tests of a change fail without it. Start at [`prove`], which takes a
//! [`Request`] and returns a [`Proof`].
//!
//! The changed tests run twice in one temporary checkout: on the new code, and then on the old source with
//! the new tests. Since the first run passed there, only the source can explain a failure.
//!
//! `range` finds the two versions, and `comparison`, `touched` and `inline_tests` sort what changed. `bench`
//! runs the tests, `verdict` and `missing` judge them, and `record` stores the proof. `hunks` reverts one
//! hunk at a time.

mod bench;
mod comparison;
mod hunks;
mod inline_tests;
mod missing;
mod proof;
mod range;
mod record;
mod touched;
mod verdict;

use bench::{Results, VersionRunner};
pub use comparison::Comparison;
use indexmap::IndexSet;
pub use proof::{FileProof, HunkProof, Pass, Pin, Proof, Reason, Summary, TestProof, Verdict};
pub use range::{Range, Versions};
pub use record::Proofs;
pub use touched::ChangedTest;

use base::error::{Code, Error, Result};
use base::git::Tree;
use base::{path, text};
use select::conventions;
use select::{Change, Project};

use crate::installs::{self, Stale};
use crate::run::Progress;
use crate::runner::{self, FileResult, Outcome, Site};

/// What to prove, and how.
#[derive(Debug, Default)]
pub struct Request {
    /// Which two versions to compare.
    pub range: Range,
    /// A shell command to run tests with, in place of the project's runners.
    pub command: Option<String>,
    /// Ignored paths to symlink into the checkout, besides the usual ones.
    pub links: Vec<String>,
    /// Whether to fail on a vacuous test even if another test in its file proves the change.
    pub strict: bool,
    /// Also revert each source hunk by itself.
    pub hunks: bool,
    /// Leave the checkout on disk.
    pub keep: bool,
}

/// Runs the comparison, and records its proof.
pub fn prove(
    project: &Project,
    request: &Request,
    site: &Site,
    progress: &mut dyn Progress,
) -> Result<Proof> {
    let versions = Versions::resolve(project, &request.range)?;
    if request.command.is_none() {
        let changed = versions.before.diff(&versions.after);
        crate::ask::refresh(project, &project.repo()?.working_tree()?, Some(&changed), site)?;
    }
    let comparison = Comparison::new(project, versions)?;
    let mut bench = VersionRunner::new(project, &comparison, request, site, progress)?;
    let paths: Vec<_> = comparison.tests.iter().map(|test| test.path.clone()).collect();
    let runners: IndexSet<_> =
        bench.harnesses(&paths)?.iter().flatten().map(|harness| harness.label()).collect();
    if let Some(first) = paths.first().filter(|_| runners.is_empty()) {
        let remedy =
            format!("Pass --cmd, or add this to probity-impact.json: {}", runner::setting_for(first));
        return Err(Error::new(
            Code::NoRunner,
            text::some_of(&paths),
            "no test runner was recognised",
            remedy,
        ));
    }

    let after = bench.run_on_new_code(&paths)?;
    reject_broken_checkout(&mut bench, project, &comparison, &after)?;
    let hunks = request.hunks.then(|| hunks::pins(&mut bench, project, &comparison, &after)).transpose()?;
    let is_provable = |path: &String| after[path].outcome == Outcome::Passed && !comparison.source.is_empty();
    let before = bench.run_on_old_source(
        &comparison.tests.iter().filter(|test| is_provable(&test.path)).collect::<Vec<_>>(),
        &after,
    )?;

    let files = comparison
        .tests
        .iter()
        .map(|test| verdict::judge(&comparison, test, &after[&test.path], before.get(&test.path)));
    let mut proof = Proof::new(
        &comparison,
        Vec::from_iter(runners).join(", "),
        files.collect::<Result<_>>()?,
        request.strict,
    );
    (proof.hunks, proof.kept) = (hunks, bench.finish(request.keep));
    Proofs::record(project, &comparison, &proof, request.command.is_none())?;
    Ok(proof)
}

/// Fails if a test fails in the checkout but passes in the user's tree, since it then needs something that
/// git lacks.
fn reject_broken_checkout(
    bench: &mut VersionRunner,
    project: &Project,
    comparison: &Comparison,
    after: &Results,
) -> Result<()> {
    let is_suspect = |result: &&FileResult| {
        matches!(result.outcome, Outcome::Failed | Outcome::Incomplete | Outcome::NoRunner | Outcome::Empty)
    };
    let mut suspects: Vec<_> = after.values().filter(is_suspect).map(|result| result.path.clone()).collect();
    suspects.sort_unstable();
    if suspects.is_empty() {
        return Ok(());
    }
    let unloaded = suspects.iter().filter(|&test| after[test].cases.is_empty());
    reject_other_dependencies(
        bench,
        project,
        &comparison.versions.after,
        &unloaded.cloned().collect::<Vec<_>>(),
    )?;
    if !comparison.versions.is_after_on_disk {
        return Ok(());
    }
    let in_place = bench.run_in_place(&suspects)?;
    let Some(test) = suspects.iter().find(|&test| in_place[test].outcome == Outcome::Passed) else {
        return Ok(());
    };
    let message = after[test].first_failure().map_or("", |failure| &failure.message);
    let problem = format!(
        "it passes in the working tree but not in a scratch checkout of the same content ({})",
        text::gist(message)
    );
    let mut ignored = crate::checkout::suspects(project.repo()?, test, message)?;
    // Do not suggest build output: symlinking it would give the old run the new code.
    ignored.retain(|found| {
        !conventions::BUILD_FOLDERS.contains(&path::name(found.trim_end_matches('/')))
            && path::extension(found) != "tsbuildinfo"
    });
    let such_as =
        if ignored.is_empty() { String::new() } else { format!(", such as {}", text::some_of(&ignored)) };
    let remedy = format!(
        "If it needs build output, set \"build\" in \"runners\". If it needs another ignored file{such_as}, pass it with --link or set \"link\""
    );
    Err(Error::new(Code::BrokenCheckout, test, problem, remedy))
}

/// Fails if a test did not load and its version needs other dependencies than are installed, since the result
/// then says nothing about that version.
fn reject_other_dependencies(
    bench: &VersionRunner,
    project: &Project,
    tree: &Tree,
    unloaded: &[String],
) -> Result<()> {
    if unloaded.is_empty() {
        return Ok(());
    }
    let (repo, harnesses) = (project.repo()?, bench.harnesses(unloaded)?);
    let tests =
        unloaded.iter().zip(&harnesses).filter_map(|(test, harness)| Some((&**test, harness.as_ref()?)));
    let head = repo.head()?.map(|head| repo.commit_tree(&head)).transpose()?.unwrap_or_default();
    let change = Change { files: tree.diff(&head), ..tree.clone().into() };
    let stale = installs::stale(project, &change, &tests.collect::<Vec<_>>())?;
    let Some(Stale { mismatch, tests }) = stale.iter().find(|stale| stale.mismatch.is_unmet()) else {
        return Ok(());
    };
    let problem = format!("it does not load, and its version's {}", mismatch.message().trim_end_matches('.'));
    let remedy = format!("With that version checked out: {}", mismatch.remedy().trim_end_matches('.'));
    Err(Error::new(Code::BrokenCheckout, text::some_of(tests), problem, remedy))
}
