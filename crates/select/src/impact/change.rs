//! [`Change`] is the input of test selection: the changed files, and the tree that they are analysed in. It
//! comes from git or from paths that a caller names.

use base::error::Result;
use base::git::{BlobId, Changes, Entry, Mode, Repo, Tree};
use base::path;

/// Changed files, with the tree that holds them.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// The project after the change.
    pub tree: Tree,
    /// The changed paths, sorted.
    pub files: Vec<String>,
    /// The old entries of deleted files. They are scanned too, so that imports of them still resolve.
    pub deleted: Vec<Entry>,
    /// The old entries of edited files, sorted by path. With them, only what differs inside a file counts. A
    /// changed file that has none counts as a whole.
    pub edited: Vec<Entry>,
    /// Changed files that git has never seen: ignored, or not written yet. They are scanned as empty.
    pub planned: Vec<Entry>,
}

impl From<Changes> for Change {
    fn from(Changes { after, paths, deleted, edited }: Changes) -> Self {
        Self { tree: after, files: paths, deleted, edited, planned: Vec::new() }
    }
}

impl From<Tree> for Change {
    /// A version of the project in which nothing has changed.
    fn from(tree: Tree) -> Self {
        Self { tree, ..Self::default() }
    }
}

impl Change {
    /// The change from `before` to `after`.
    pub fn between(before: &Tree, after: Tree) -> Self {
        let files = before.diff(&after);
        let old = files.iter().filter_map(|file| before.get(file)).cloned();
        let (edited, deleted) = old.partition(|entry| after.get(&entry.path).is_some());
        Self { tree: after, files, deleted, edited, planned: Vec::new() }
    }

    /// Treats the `named` paths as changed in `tree`. A path missing from the tree counts as deleted if the
    /// index or HEAD has it, and otherwise as planned.
    pub fn of_files(repo: &Repo, tree: Tree, named: Vec<String>) -> Result<Self> {
        let mut change = Self::from(tree);
        let mut absent = Vec::new();
        for name in named {
            match meant_by(&name, &change.tree, repo) {
                found if found.is_empty() => absent.push(name),
                found => change.files.extend(found),
            }
        }
        absent.sort_unstable();
        absent.dedup();
        let mut earlier = Vec::new();
        if !absent.is_empty() && repo.is_repository() {
            earlier.push(repo.index_tree()?);
            earlier.extend(repo.head()?.map(|head| repo.commit_tree(&head)).transpose()?);
        }
        for path in absent {
            match earlier.iter().find_map(|tree| tree.get(&path)) {
                Some(entry) => change.deleted.push(entry.clone()),
                None => {
                    change.planned.push(Entry { path: path.clone(), id: BlobId::of(b""), mode: Mode::File });
                }
            }
            change.files.push(path);
        }
        change.files.sort_unstable();
        change.files.dedup();
        Ok(change)
    }
}

/// The paths in `tree` that `name` refers to: itself, a folder's files, the submodule or symlinked folder
/// that holds it, or the same name in another case or Unicode form.
fn meant_by(name: &str, tree: &Tree, repo: &Repo) -> Vec<String> {
    if tree.get(name).is_some() {
        return vec![name.into()];
    }
    let mut meant: Vec<_> = tree.entries()[tree.beneath(name)].iter().collect();
    match path::ancestors(name).find_map(|folder| tree.get(folder)) {
        Some(link) if link.mode == Mode::Symlink => {
            let real = dunce::canonicalize(repo.root().join(name))
                .ok()
                .and_then(|real| repo.root().relative(real.to_str()?));
            meant.push(real.and_then(|real| tree.get(&real)).unwrap_or(link));
        }
        holder => meant.extend(holder.filter(|holder| holder.mode == Mode::Submodule)),
    }
    if meant.is_empty() {
        meant.extend(tree.entries().iter().filter(|entry| path::alike(&entry.path, name)));
    }
    meant.into_iter().map(|entry| entry.path.clone()).collect()
}
