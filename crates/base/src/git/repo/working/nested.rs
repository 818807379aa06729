//! Computes one id for the whole state of a submodule, or of another repository inside the project.

use crate::error::{Code, Error, Result};
use crate::git::location::{self, Environment};
use crate::git::repo::Git;
use crate::git::{BlobId, Repo, Scope};
use crate::path::Root;

const MAX_NESTING: usize = 16;

/// Returns the id of the commit checked out at `path`, or a hash of that commit and the uncommitted changes
/// if there are any. Returns `None` if `path` holds no repository.
pub fn identify(outer: &Repo, path: &str) -> Result<Option<BlobId>> {
    let folder = outer.on_disk(path);
    if location::git_dir_at(&folder).is_none() {
        return Ok(None);
    }
    if outer.nesting == MAX_NESTING {
        let problem = format!("repositories are nested more than {MAX_NESTING} deep");
        return Err(Error::new(Code::LimitExceeded, folder.display(), problem, "Ignore the outermost"));
    }
    let root = Root::at(&folder)?;
    let mut repo = Repo::new(&root, Git::find(&root, &Environment::default()), outer.store.nested(path))?;
    repo.nesting = outer.nesting + 1;
    if !repo.is_repository() {
        return Ok(None);
    }
    let (head, changes) = (repo.head()?, repo.changes(&Scope::default())?);
    if let Some(head) = head.filter(|_| changes.paths.is_empty()) {
        return Ok(Some(head.0));
    }
    // Evidence outlives this build, so the id is computed from plain text: `Hash` may differ between builds.
    let lines = changes.paths.iter().map(|path| match changes.after.get(path) {
        Some(entry) => format!("{:o} {} {path}\0", entry.mode.bits(), entry.id),
        None => format!("deleted {path}\0"),
    });
    let state: String = head.map(|head| head.to_string()).into_iter().chain(lines).collect();
    Ok(Some(outer.settings.format.hash(state.as_bytes())))
}
