//! Checks the user's installed dependencies, which are symlinked into each checkout. It warns when a commit's
//! lockfiles differ from today's, and hashes what is installed so that a later install is noticed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base::error::{Result, Warning};
use base::git::{Commit, Repo, Tree, native_path};
use base::{path, text};
use select::conventions;

use crate::evidence::Key;

/// The lockfiles of a version of the project.
pub fn lockfiles(tree: &Tree) -> Tree {
    let is_lockfile = |name| conventions::lists_dependencies(name) && !conventions::is_manifest(name);
    Tree::new(tree.entries().iter().filter(|entry| is_lockfile(path::name(&entry.path))).cloned().collect())
}

/// Names the commits whose lockfiles are not those of the working tree.
pub fn lockfile_warning(repo: &Repo, commits: &[Commit]) -> Result<Option<Warning>> {
    let linked = lockfiles(&repo.working_tree()?);
    let (mut files, mut differing) = (BTreeSet::new(), Vec::new());
    for Commit { id, .. } in commits {
        // A commit whose files cannot be listed is reported elsewhere, as unable to run.
        let different = repo.commit_tree(id).map(|tree| lockfiles(&tree).diff(&linked)).unwrap_or_default();
        differing.extend((!different.is_empty()).then(|| id.short()));
        files.extend(different);
    }
    let message = format!(
        "The lockfile at {} differs from the linked one ({}), so the tests may have run with the wrong \
         dependencies. Pass --install to install each commit's own.",
        text::some_of(&differing),
        text::some_of(&Vec::from_iter(files)),
    );
    Ok((!differing.is_empty()).then(|| Warning::new("LOCKFILE_DIFFERS", message)))
}

/// A hash that changes when packages are installed, updated or removed in `links`. It only looks at the list
/// of packages, and not inside them.
pub fn state(repo: &Repo, working: &Tree, links: &[String]) -> Key {
    let manifests =
        working.entries().iter().filter(|entry| conventions::is_manifest(path::name(&entry.path)));
    let packages: BTreeSet<_> = manifests.map(|manifest| path::parent(&manifest.path)).collect();
    let folders = packages.into_iter().map(|package| repo.root().join(native_path(package)));
    let folders = folders.chain(repo.root().path().ancestors().map(Path::to_owned));
    let linked = folders.flat_map(|folder| links.iter().map(move |link| folder.join(link)));
    let mut seen = BTreeSet::new();
    for link in linked {
        let pythons =
            children(&link.join("lib")).chain([link.join("Lib")]).map(|lib| lib.join("site-packages"));
        let installed = pythons.chain([link.clone()]).flat_map(|folder| children(&folder));
        for file in installed.chain(link.is_file().then_some(link)) {
            // Python writes its caches into packages, and names their versions in the folders beside them.
            let is_timed = !file.parent().is_some_and(|folder| folder.ends_with("site-packages"));
            let time = file.metadata().and_then(|metadata| metadata.modified()).ok().filter(|_| is_timed);
            let time = time.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
            seen.insert((file.to_string_lossy().into_owned(), time));
        }
    }
    Key::of(&seen)
}

/// The entries of `folder`, without the caches that running tests leaves.
fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let is_cache = |name: &str| name.starts_with('.') || name == "__pycache__";
    entries.filter(move |entry| !is_cache(&entry.file_name().to_string_lossy())).map(|entry| entry.path())
}
