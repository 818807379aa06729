//! Finds the two versions that `prove` compares. It turns the user's options, a [`Range`], into a pair of
//! trees, [`Versions`].

use base::error::{Code, Error, Result};
use base::git::{CommitId, Repo, Scope, Tree};
use base::path;
use select::{Change, Project};

use crate::evidence::Ledger;

/// The versions that the user asked for. By default, uncommitted work against HEAD if there is any,
/// and otherwise HEAD against its parent.
#[derive(Debug, Default)]
pub struct Range {
    /// Start at the merge base with this revision.
    pub base: Option<String>,
    /// End at this commit.
    pub head: Option<String>,
    /// End at the index.
    pub staged: bool,
}

/// The project before and after a change.
#[derive(Debug)]
pub struct Versions {
    /// The old version.
    pub before: Tree,
    /// The new version, without the files that test runs have created, except for snapshots.
    pub after: Tree,
    /// The commit that the new version is, or is based on.
    pub head: Option<CommitId>,
    /// The names of the old and the new version in messages.
    pub names: (String, String),
    /// Whether the working tree holds the new version.
    pub is_after_on_disk: bool,
}

impl Versions {
    /// Creates the versions from two trees, for looking up a stored proof.
    pub fn between(project: &Project, before: &Tree, after: &Tree) -> Result<Self> {
        let ledger = Ledger::read(&project.config.root)?;
        let entries = after.entries().iter().filter_map(|entry| {
            let is_litter = ledger.is_byproduct(entry) && !is_snapshot(&entry.path);
            if is_litter { before.get(&entry.path) } else { Some(entry) }
        });
        let (before, after) = (before.clone(), Tree::new(entries.cloned().collect()));
        Ok(Self { before, after, head: None, names: Default::default(), is_after_on_disk: false })
    }

    /// Finds the versions that `range` means. It fails if there is no old code to compare with.
    pub(super) fn resolve(project: &Project, range: &Range) -> Result<Self> {
        let repo = project.repo()?;
        let head = match &range.head {
            Some(revision) => repo.resolve(revision)?,
            None => repo.head()?.ok_or_else(|| no_old_code("HEAD", "the repository has no commit yet"))?,
        };
        let working = Change::from(repo.changes(&Scope::default())?);
        let is_dirty = !Ledger::read(&project.config.root)?.without_byproducts(&working).files.is_empty();
        let is_uncommitted = range.head.is_none() && (range.staged || is_dirty);
        let before = match &range.base {
            Some(base) => repo.merge_base_of(base, Some(&head))?,
            None if is_uncommitted => head,
            None => parent(repo, &head)?,
        };
        let (after, name) = match (is_uncommitted, range.staged) {
            (false, _) => (repo.commit_tree(&head)?, head.short()),
            (true, true) => (repo.index_tree()?, "index".into()),
            (true, false) => (working.tree.clone(), "working tree".into()),
        };
        let is_after_on_disk = after == working.tree || (!is_dirty && Some(head) == repo.head()?);
        Ok(Self {
            head: Some(head),
            names: (before.short(), name),
            is_after_on_disk,
            ..Self::between(project, &repo.commit_tree(&before)?, &after)?
        })
    }
}

/// Whether `file` is a snapshot. A test writes it once and compares with it from then on, so the old source
/// must match it too.
fn is_snapshot(file: &str) -> bool {
    matches!(path::extension(file), "snap" | "snapshot" | "golden")
        || path::ancestors(file).any(|folder| {
            matches!(path::name(folder), "__snapshots__" | "snapshots" | "testdata" | "fixtures" | "golden")
        })
}

fn parent(repo: &Repo, commit: &CommitId) -> Result<CommitId> {
    match repo.resolve(&format!("{commit}~1")) {
        Err(_) if !repo.is_shallow() => Err(no_old_code(&commit.short(), "it is the first commit")),
        parent => parent,
    }
}

fn no_old_code(input: &str, cause: &str) -> Error {
    let problem = format!("{cause}, so there is no old code to compare with");
    Error::new(Code::NoOldCode, input, problem, "Prove the next change, or name an earlier one with --base")
}
