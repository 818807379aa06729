//! Keeps an HTML report that is written into the working tree from counting as a change, which would make the
//! evidence of every test stale.

use std::path::Path;

use base::error::Result;
use engine::evidence::Ledger;
use select::Project;

/// Records `file` as a byproduct, like the files that test runs create. It does not if git tracks the file,
/// or if the report overwrote one of the user's files.
pub fn record_as_byproduct(project: &Project, file: &Path, is_new: bool) -> Result<()> {
    let (root, repo) = (&project.config.root, project.repo()?);
    let path = dunce::canonicalize(file).ok().and_then(|real| root.relative(real.to_str()?));
    let Some(path) = path.filter(|_| repo.is_repository()) else { return Ok(()) };
    let Some(id) = repo.working_tree()?.get(&path).map(|entry| entry.id) else { return Ok(()) };

    let committed = repo.head()?.map(|head| repo.commit_tree(&head)).transpose()?.unwrap_or_default();
    let is_tracked = committed.get(&path).is_some() || repo.index_tree()?.get(&path).is_some();
    let mut ledger = Ledger::read(root)?;
    let mut byproducts = ledger.byproducts().clone();
    if !is_tracked && (is_new || byproducts.contains_key(&path)) {
        byproducts.insert(path, id);
    }
    ledger.set_byproducts(byproducts)
}
