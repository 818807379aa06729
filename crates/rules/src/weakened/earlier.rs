//! Catches a weakening that is split over two commits: a test failed on this source, and a commit just before
//! this one removed or weakened the test without touching source.
//!
//! Neither commit changes both source and tests, so only the recorded failure ties the two together.

use base::config::SETTINGS_FILE;
use base::error::Result;
use base::git::Tree;
use engine::evidence::{self, Ledger};
use select::conventions;
use select::graph::Kind;
use select::{Change, Project};

use super::Loss;
use super::excuses::Excuse;

const MAX_COMMITS: usize = 5;

/// The losses in the commits that `change` builds on, and the trailers of those commits. `parent` is the tree
/// of the last of those commits, and `None` means HEAD's.
pub fn find(
    project: &Project,
    ledger: &Ledger,
    change: &Change,
    parent: Option<&Tree>,
) -> Result<(Vec<Loss>, Vec<Excuse>)> {
    let settings = &project.config.settings;
    let is_source = |file: &String| {
        conventions::kind_of(file, None, &settings.tests) == Kind::Source
            && conventions::Language::of(file).is_some()
            && conventions::governs(base::path::name(file)).is_none()
    };
    let id = |file: &str| change.tree.get(file).map(|entry| entry.id);
    let failures: Vec<_> = (ledger.failures())
        .filter(|(result, changed)| {
            let mut source = changed.iter().filter(|(file, _)| is_source(file));
            !changed.contains_key(&result.test)
                && source.clone().any(|(file, _)| change.files.binary_search(file).is_ok())
                && source.all(|(file, &then)| then == id(file))
        })
        .collect();
    let repo = project.repo()?;
    let Some(head) = &(!failures.is_empty()).then(|| repo.head()).transpose()?.flatten() else {
        return Ok(Default::default());
    };
    let latest = parent.map_or_else(|| repo.commit_tree(head), |tree| Ok(tree.clone()))?;
    for commit in repo.last_commits(head, MAX_COMMITS + 1)?.iter().rev() {
        let before = repo.commit_tree(&commit.id)?;
        match &before.diff(&latest)[..] {
            [] => continue,
            since if since.iter().any(is_source) => break,
            _ => {}
        }
        let mut failed = Vec::new();
        for (result, changed) in &failures {
            let kept = before.entries().iter().filter(|entry| !changed.contains_key(&entry.path));
            let then =
                Tree::new(kept.chain(changed.keys().filter_map(|it| change.tree.get(it))).cloned().collect());
            let inputs = evidence::inputs(project, &then, |test| test == result.test)?;
            failed.extend(
                inputs.get(&result.test).filter(|it| evidence::holds(result.key, it)).map(|_| &result.test),
            );
        }
        if !failed.is_empty() {
            let mut losses =
                super::find(project, ledger, &before, &Change::between(&before, change.tree.clone()))?;
            // A commit that only quarantines a test is the way to record a known failure.
            losses.retain(|loss| failed.contains(&&loss.path) && loss.through != SETTINGS_FILE);
            return Ok((losses, Excuse::since(project, &commit.id.to_string(), head)?));
        }
    }
    Ok(Default::default())
}
