//! The rule `requireFailFirst`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::wording::{self, LINE_BYTES, clipped};
use super::{Deadline, Event, Host, Pending, guard};
use crate::error::Result;
use crate::prove::{ChangedTest, Comparison, FileProof, Proofs, Verdict, Versions};
use crate::{conventions, evidence, path, text};

const TRAILER: &str = "Refactor";
const MAX_FILES: usize = 4;

/// The options of `requireFailFirst`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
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
    #[cfg_attr(test, ts(as = "Option<bool>"))]
    pub strict: bool,
    /// Also block a change to source that comes with no test. Default: `false`.
    #[cfg_attr(test, ts(as = "Option<bool>"))]
    pub require_test: bool,
    /// A line to put before each block's message.
    pub reason: Option<String>,
    /// The seconds after which the rule blocks without a verdict. Default: 20.
    #[cfg_attr(test, ts(as = "Option<f64>"))]
    pub deadline: Deadline,
}

/// Why the shell line `command` must not run, if it must not. `current` is the folder of the process.
pub fn require_fail_first(command: String, options: FailFirstOptions, current: PathBuf) -> Option<String> {
    let reason = options.reason.clone();
    guard(options.deadline, move || judge(&command, &options, &current))
        .unwrap_or_else(|error| Some(wording::refusal(&error, reason.as_deref())))
}

fn judge(command: &str, options: &FailFirstOptions, current: &Path) -> Result<Option<String>> {
    let host = Host::new(options.root.as_deref(), current)?;
    for pending in Pending::of(&host.read_guarding_state(command)?, &host, &[Event::Commit])? {
        if !is_exempt(&pending)?
            && let Some(objection) = objection(&pending, options, &host)?
        {
            let exemption = format!(
                "If behaviour does not change, commit with --trailer \"{TRAILER}: <reason>\" instead."
            );
            let opening = wording::opening(options.reason.as_deref());
            return Ok(Some(format!(
                "{opening} The commit is blocked: {}\n{exemption}\n{}",
                objection.0, objection.1
            )));
        }
    }
    Ok(None)
}

/// A first commit has no old code, and the commits of a merge were each judged by themselves.
fn is_exempt(pending: &Pending) -> Result<bool> {
    let is_merge = pending.project.repo()?.location()?.git_dir.join("MERGE_HEAD").exists();
    Ok(is_merge
        || pending.before.entries().is_empty()
        || pending.message.as_deref().is_some_and(has_refactor_trailer))
}

/// The subject does not count, or every `refactor: ...` of a conventional commit would.
fn has_refactor_trailer(message: &str) -> bool {
    let body = message.lines().skip_while(|line| !line.trim().is_empty());
    body.filter_map(|line| line.split_once(':')).any(|(key, reason)| {
        key.trim_end().eq_ignore_ascii_case(TRAILER)
            && reason.trim() != "<reason>"
            && reason.contains(char::is_alphanumeric)
    })
}

/// What is wrong, and what to do about it.
fn objection(pending: &Pending, options: &FailFirstOptions, host: &Host) -> Result<Option<(String, String)>> {
    let project = &*pending.project;
    let comparison =
        Comparison::new(project, Versions::between(project, &pending.before, &pending.change.tree)?)?;
    // Both runs share their dependencies, so no test can prove a change to a manifest alone.
    let source: Vec<_> =
        comparison.source.iter().filter(|file| !conventions::lists_dependencies(path::name(file))).collect();
    // A feature that goes with its tests is judged as if their whole file had gone.
    let brings_no_test = comparison.tests.iter().all(ChangedTest::has_only_lost_tests);
    if source.is_empty() || (brings_no_test && !options.require_test) {
        return Ok(None);
    }

    let proofs = Proofs::read(&project.config.root)?;
    let found = proofs.on(project, &comparison)?;
    // New imports or a removed test claim nothing about the source, so the file need only pass.
    let judged = comparison.tests.iter().zip(&found).filter(|(test, proof)| {
        !(test.is_untouched() && proof.is_some_and(|proof| proof.verdict == Verdict::Vacuous))
    });
    let faults = judged
        .filter_map(|(test, proof)| Some(format!("- {}: {}", test.path, fault(*proof, options.strict)?)));
    let faults: Vec<_> = faults.map(|line| clipped(&line, LINE_BYTES)).collect();
    let (problem, first) = if !faults.is_empty() {
        let rest = (faults.len() > MAX_FILES).then(|| format!("- and {} more", faults.len() - MAX_FILES));
        let lines: Vec<_> = faults.iter().take(MAX_FILES).cloned().chain(rest).collect();
        let has_failed = found.iter().flatten().any(|proof| !proof.is_ok(options.strict));
        (
            format!("its tests have not been shown to fail without it.\n{}", lines.join("\n")),
            if has_failed { "Strengthen or mend the tests, and run" } else { "Run" },
        )
    } else if found.iter().flatten().all(|proof| proof.verdict != Verdict::Proves) {
        let source = clipped(&text::some_of(&source), LINE_BYTES);
        (
            format!("it changes source ({source}) and has no test that fails without that."),
            "Add such a test to the commit, and run",
        )
    } else {
        return Ok(None);
    };
    let (advice, command) = remedy(pending, &comparison, options.strict, host)?;
    Ok(Some((problem, format!("{advice}{first} this command on its own, then try again:\n{command}"))))
}

fn fault(proof: Option<&FileProof>, strict: bool) -> Option<String> {
    // What passed when no source had changed has not met the old source yet.
    let Some(proof) = proof.filter(|proof| proof.verdict != Verdict::TestsOnly) else {
        return Some("not proved on this content".into());
    };
    match proof.tests.iter().find(|test| !test.verdict.is_ok()) {
        _ if proof.is_ok(strict) => None,
        Some(test) => Some(format!("{} \"{}\": {}", test.verdict.name(), test.name, test.why)),
        None => Some(format!("{}: {}", proof.verdict.name(), proof.why)),
    }
}

/// The `prove` that would see this content, and anything to do before it.
fn remedy(
    pending: &Pending,
    comparison: &Comparison,
    strict: bool,
    host: &Host,
) -> Result<(&'static str, String)> {
    let (project, repo) = (&*pending.project, pending.project.repo()?);
    let is_changed = |path: &str| comparison.tests.iter().any(|test| test.path == path);
    let working = Versions::between(project, &pending.before, &repo.working_tree()?)?.after;
    let (ours, theirs) = (
        evidence::inputs(project, &comparison.versions.after, is_changed)?,
        evidence::inputs(project, &working, is_changed)?,
    );
    let differs =
        ours.iter().any(|(test, inputs)| theirs.get(test).is_none_or(|other| other.key != inputs.key));
    let advice = if differs && repo.index_tree()? != pending.change.tree {
        "The working tree holds more than this commit, so first stage exactly its content with a separate command.\n"
    } else {
        ""
    };

    let mut words = vec!["prove"];
    words.extend(differs.then_some("--staged"));
    words.extend(strict.then_some("--strict"));
    words.extend(pending.base.iter().flat_map(|base| ["--base", base]));
    Ok((advice, wording::command(&words, project, &host.folder)?))
}

#[cfg(test)]
mod tests {
    use super::has_refactor_trailer;

    #[test]
    fn a_refactor_needs_a_trailer_with_a_reason() {
        assert!(has_refactor_trailer("Move fees\n\nBody.\n\nrefactor: only moves code\nSigned-off-by: x"));
        for message in [
            "refactor: move fees",
            "Move\nRefactor: x",
            "Move\n\nRefactor:",
            "Move\n\nRefactor: <reason>",
            "Move\n\nRefactor: …",
        ] {
            assert!(!has_refactor_trailer(message), "{message}");
        }
    }
}
