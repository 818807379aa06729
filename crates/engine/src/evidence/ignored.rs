//! Selects the tests that read a file which git ignores, such as `.env`. No diff shows a change to it.

use base::config::Reuse;
use base::error::Result;
use base::path;
use select::{Change, Depth, Project, SelectedTest};

use super::{Ledger, SeenInputs};
use crate::runner::Harnesses;

const ENV_FILE_FLAG: &str = "--env-file";

/// Adds to `selected` the tests whose ignored inputs have changed since they ran, or are not known yet.
pub fn add_readers(
    project: &Project,
    ledger: &Ledger,
    change: &Change,
    seen: &SeenInputs,
    depth: Depth,
    selected: &mut Vec<SelectedTest>,
) -> Result<()> {
    if project.config.settings.reuse == Reuse::Exact {
        return Ok(());
    }
    let mut known: foldhash::HashSet<_> = selected.iter().map(|test| test.path.clone()).collect();
    let links = project.seen_links();
    let readers: std::collections::BTreeSet<_> =
        links.readers(|file| !seen.fingerprints().is_tracked(file)).collect();
    let reader = |test: &str| {
        let file = seen.changed_ignored_file(ledger.latest_used(test)?)?;
        Some(SelectedTest { path: test.into(), depth: 1, via: vec![file, test.into()] })
    };
    let readers: Vec<_> =
        readers.into_iter().filter(|test| !known.contains(*test)).filter_map(reader).collect();
    let all = readers.into_iter().chain(with_unknown_env_file(project, ledger, change, depth)?);
    selected.extend(all.filter(|test| known.insert(test.path.clone())));
    Ok(())
}

/// The tests that depend on an edited file, are given an env file, and have no record of its content. An edit
/// that changes no code is only known to leave a result alone if the other inputs are known too.
fn with_unknown_env_file(
    project: &Project,
    ledger: &Ledger,
    change: &Change,
    depth: Depth,
) -> Result<Vec<SelectedTest>> {
    let repo = project.repo()?;
    let folders: std::collections::BTreeSet<_> =
        change.edited.iter().flat_map(|old| path::ancestors(&old.path)).collect();
    let mut manifests =
        folders.into_iter().filter_map(|folder| change.tree.get(&path::join(folder, "package.json")?));
    if !manifests.any(|it| repo.read(it).is_ok_and(|text| base::disk::decode(&text).contains(ENV_FILE_FLAG)))
    {
        return Ok(Vec::new());
    }
    let manifests = change.edited.iter().filter(|old| select::conventions::Language::of(&old.path).is_none());
    let mut tests = project
        .select_scanned(&Change { edited: manifests.cloned().collect(), ..change.clone() }, depth)?
        .tests;
    project.with_sources(&change.tree, |sources| {
        let harnesses = Harnesses::new(sources);
        let has_flag = |test: &str| {
            harnesses.of(test).is_some_and(|it| {
                it.launcher.iter().chain(&it.args).any(|word| word.starts_with(ENV_FILE_FLAG))
            })
        };
        tests.retain(|test| ledger.latest_used(&test.path).is_none() && has_flag(&test.path));
    })?;
    Ok(tests)
}
