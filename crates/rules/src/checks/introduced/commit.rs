//! Applies the checks to the commits of a shell line. This catches faults in files that were written
//! without the hook seeing it, for example by a shell command.

use base::error::Result;
use select::conventions::Language;
use select::graph::Kind;

use super::{Judge, errors_since, suspects};
use crate::action::{Event, Host, Pending};
use crate::checks::found::Found;
use crate::checks::novelty::Renames;
use crate::checks::plan::Plan;
use crate::checks::run::run;
use crate::checks::version::{Version, plain_files, with_version};
use crate::checks::{Check, Finding};

/// Returns the new errors of the first commit in `command` that introduces any.
pub fn introduced(judge: &Judge, host: &Host, command: &str) -> Result<Vec<Finding>> {
    for pending in Pending::of(&host.read(command), host, &[Event::Commit])? {
        let mut findings = of_commit(judge, &pending)?;
        // A `Tests-Changed` trailer supplies the reason that a disabled test lacks.
        findings.retain(|finding| finding.check != Check::Disabled || !pending.changes_tests_on_purpose());
        if !findings.is_empty() {
            return Ok(findings);
        }
    }
    Ok(Vec::new())
}

fn of_commit(judge: &Judge, pending: &Pending) -> Result<Vec<Finding>> {
    let (repo, tree, changed) = (pending.project.repo()?, &pending.change.tree, &pending.change.files);
    let config = judge.config_of(pending)?;
    let (settings, plan) = (&config.settings, judge.plan(&config.settings)?);
    // A finding counts only if it is new to every parent, since what a merge brings in was not written here.
    let merged = repo.resolve("MERGE_HEAD").ok().map(|commit| repo.commit_tree(&commit)).transpose()?;
    let parents: Vec<_> = std::iter::once(&pending.before).chain(&merged).collect();

    with_version(settings, &|| Ok((repo, tree)), None, |version| {
        let mut findings = Vec::new();
        for &check in judge.checks {
            let takes_all = changed.iter().any(|file| affects_others(check, version, file));
            let is_affected =
                |path: &&str| takes_all || changed.binary_search_by(|file| file.as_str().cmp(path)).is_ok();
            let now = run(check, &plan, version, &plain_files(tree).filter(is_affected).collect::<Vec<_>>());
            let since = |&parent| {
                with_version(settings, &|| Ok((repo, parent)), None, |before| {
                    new_errors(
                        check,
                        &plan,
                        &now,
                        before,
                        &Renames::between((parent, before), (tree, version)),
                    )
                })
            };
            let each = parents.iter().map(since).collect::<Result<Vec<_>>>()?;
            findings.extend(
                each[0].iter().filter(|finding| each.iter().all(|new| new.contains(finding))).cloned(),
            );
        }
        Ok(findings)
    })?
}

/// Whether a change to `file` can cause a finding of `check` in another file.
fn affects_others(check: Check, version: &Version, file: &str) -> bool {
    match check {
        // A helper that no longer asserts turns the tests that call it into placeholders.
        Check::Placeholder => Language::of(file).is_some() && version.kind_by_name(file) == Kind::Support,
        // A re-export, an alias or a new file can change what another file's import resolves to.
        Check::LayerOrder => !select::conventions::is_inert(file),
        Check::SiblingTest => !version.has(file),
        _ => false,
    }
}

/// The errors of `now` that are new since `before`, of which only the files with a suspect are checked.
fn new_errors(check: Check, plan: &Plan, now: &Found, before: &Version, renames: &Renames) -> Vec<Finding> {
    let mut paths = renames.all_earlier(suspects(now));
    paths.retain(|path| before.has(path));
    errors_since(&run(check, plan, before, &paths), now, renames)
}
