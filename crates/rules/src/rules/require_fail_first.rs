//! The rule `requireFailFirst`: it blocks a commit unless `prove` has shown that the commit's changed tests
//! fail on the old source. It only reads recorded proofs. Start at [`judge`].

use std::path::Path;

use base::error::Result;
use base::git::Tree;
use base::{path, text};
use engine::evidence::{self, Ledger};
use engine::prove::{ChangedTest, Comparison, FileProof, Proofs, Verdict, Versions};
use select::conventions;
use serde::Deserialize;
use serde_json::Value;

use super::rule::{Request, Rule, parse_options};
use crate::action::{Action, Event, Host, Pending, trailer};
use crate::block::{Block, Need};
use crate::deadline::Deadline;
use crate::weakened::Weakening;
use crate::wording::{self, LINE_BYTES, clipped};

const TRAILER: &str = "Refactor";
const MAX_FILES: usize = 4;

/// The options of `requireFailFirst`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(optional_fields))]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object such as { strict, requireTest }"
)]
pub struct FailFirstOptions {
    /// The project's folder. Default: the git root above the current folder.
    pub root: Option<String>,
    /// Also block on a vacuous test beside one that proves. Default: `false`.
    #[cfg_attr(feature = "types", ts(as = "Option<bool>"))]
    pub strict: bool,
    /// Also block a change to source that comes with no test. Default: `false`.
    #[cfg_attr(feature = "types", ts(as = "Option<bool>"))]
    pub require_test: bool,
    /// A line to put before each block's message.
    pub reason: Option<String>,
    /// The seconds that all our rules together may take over one action, before they block without a verdict.
    /// Default: 20.
    #[cfg_attr(feature = "types", ts(as = "Option<f64>"))]
    pub deadline: Deadline,
}

/// The rule, for the table of rules.
pub struct RequireFailFirst;

impl Rule for RequireFailFirst {
    fn judge(&self, request: Request) -> Result<Option<Block>> {
        let options: FailFirstOptions = request.options()?;
        let (deadline, reason) = (options.deadline, options.reason.clone());
        Ok(request
            .decide(deadline, reason.as_deref(), move |action, current| judge(action, &options, current)))
    }

    fn check_options(&self, options: Value, source: &str) -> Result<()> {
        parse_options::<FailFirstOptions>(options, source).map(drop)
    }
}

fn judge(action: &Action, options: &FailFirstOptions, current: &Path) -> Result<Option<Block>> {
    let Action::Command(command) = action else { return Ok(None) };
    let host = Host::new(options.root.as_deref(), current)?;
    for pending in Pending::of(&host.read_guarding_state(command)?, &host, &[Event::Commit])? {
        if !is_exempt(&pending)?
            && let Some(need) = objection(&pending, options, &host)?
        {
            return Ok(Some(Block::of(Event::Commit, options.reason.as_deref(), vec![need])));
        }
    }
    Ok(None)
}

/// Whether a commit needs no proof. A first commit has no old code, the commits of a merge were each judged
/// separately, and a `Refactor` trailer declares that behaviour does not change.
fn is_exempt(pending: &Pending) -> Result<bool> {
    let is_merge = pending.project.repo()?.location()?.git_dir.join("MERGE_HEAD").exists();
    Ok(is_merge
        || pending.before.entries().is_empty()
        || pending.message.as_deref().and_then(|message| trailer(message, TRAILER)).is_some())
}

/// Returns what the commit lacks and how to provide it, or `None` if the commit may go ahead.
fn objection(pending: &Pending, options: &FailFirstOptions, host: &Host) -> Result<Option<Need>> {
    let project = &*pending.project;
    let mut comparison =
        Comparison::new(project, Versions::between(project, &pending.before, &pending.change.tree)?)?;
    // A test that is weakened on purpose is not meant to fail on the old source.
    if pending.changes_tests_on_purpose() {
        let excused =
            Weakening::of_pending(pending, &Ledger::read(&project.config.root)?, true)?.changed_on_purpose;
        comparison.tests.retain(|test| excused.iter().all(|loss| loss.path != test.path));
    }
    // Both runs share their dependencies, so no test can prove a change to a manifest alone.
    let source: Vec<_> =
        comparison.source.iter().filter(|file| !conventions::lists_dependencies(path::name(file))).collect();
    // Removing a feature with some tests of a file is judged like deleting that whole test file.
    let brings_no_test = comparison.tests.iter().all(ChangedTest::has_only_lost_tests);
    if source.is_empty() || (brings_no_test && !options.require_test) {
        return Ok(None);
    }

    // A `prove` earlier in the line counts as proof: the line stops if it fails, and it only passes on an
    // edited test if that test fails on the old source.
    let has_edited_test = !comparison.tests.iter().all(ChangedTest::is_untouched);
    for proved in
        pending.proofs.iter().filter(|proved| has_edited_test && (proved.is_strict || !options.strict))
    {
        if proved.before == pending.before && has_same_inputs(pending, &comparison, &proved.after)? {
            return Ok(None);
        }
    }

    let proofs = Proofs::read(&project.config.root)?;
    let found = proofs.on(project, &comparison)?;
    // A file that only gains imports or loses a test claims nothing about the source, so it need only pass.
    let judged = comparison.tests.iter().zip(&found).filter(|(test, proof)| {
        !(test.is_untouched() && proof.is_some_and(|proof| proof.verdict == Verdict::Vacuous))
    });
    let faults = judged
        .filter_map(|(test, proof)| Some(format!("- {}: {}", test.path, fault(*proof, options.strict)?)));
    let faults: Vec<_> = faults.map(|line| clipped(&line, LINE_BYTES)).collect();
    let (heading, repair) = if !faults.is_empty() {
        let has_failed = found.iter().flatten().any(|proof| !proof.is_ok(options.strict));
        (
            "its tests have not been shown to fail without it.".into(),
            has_failed.then_some("Strengthen or fix the tests, and run"),
        )
    } else if found.iter().flatten().all(|proof| proof.verdict != Verdict::Proves) {
        let source = clipped(&text::some_of(&source), LINE_BYTES);
        (
            format!("it changes source ({source}) and has no test that fails without that."),
            Some("Add such a test to the commit, and run"),
        )
    } else {
        return Ok(None);
    };
    let (staging, command) = remedy(pending, &comparison, options.strict, host)?;
    let exemption =
        format!("If behaviour does not change, commit with --trailer \"{TRAILER}: <reason>\" instead.");
    let advice = std::iter::once(exemption).chain(staging.map(Into::into)).collect();
    Ok(Some(Need { shown: MAX_FILES, advice, command: Some(command), repair, ..Need::new(heading, faults) }))
}

/// Whether the changed tests have the same inputs in `tree` as in the commit.
fn has_same_inputs(pending: &Pending, comparison: &Comparison, tree: &Tree) -> Result<bool> {
    let project = &*pending.project;
    let is_changed = |path: &str| comparison.tests.iter().any(|test| test.path == path);
    let ours = evidence::inputs(project, &comparison.versions.after, is_changed)?;
    let theirs =
        evidence::inputs(project, &Versions::between(project, &pending.before, tree)?.after, is_changed)?;
    Ok(ours
        .iter()
        .all(|(test, inputs)| theirs.get(test).is_some_and(|other| evidence::holds(other.key, inputs))))
}

fn fault(proof: Option<&FileProof>, strict: bool) -> Option<String> {
    // A proof that was made with no source change says nothing about the old source.
    let Some(proof) = proof.filter(|proof| proof.verdict != Verdict::TestsOnly) else {
        return Some("not proved on this content".into());
    };
    match proof.tests.iter().find(|test| !test.verdict.is_ok()) {
        _ if proof.is_ok(strict) => None,
        Some(test) => Some(format!("{} \"{}\": {}", test.verdict.name(), test.name, test.why)),
        None => Some(format!("{}: {}", proof.verdict.name(), proof.why)),
    }
}

/// Returns any advice to follow first, and the `prove` command that would test this commit's content.
fn remedy(
    pending: &Pending,
    comparison: &Comparison,
    strict: bool,
    host: &Host,
) -> Result<(Option<&'static str>, String)> {
    let (project, repo) = (&*pending.project, pending.project.repo()?);
    let differs = !has_same_inputs(pending, comparison, &repo.working_tree()?)?;
    let advice = (differs && repo.index_tree()? != pending.change.tree).then_some(
        "The working tree holds more than this commit, so first stage exactly its content with a separate command.",
    );

    let mut words = vec!["prove"];
    words.extend(differs.then_some("--staged"));
    words.extend(strict.then_some("--strict"));
    words.extend(pending.base.iter().flat_map(|base| ["--base", base]));
    Ok((advice, wording::command(&words, project, &host.folder)?))
}
