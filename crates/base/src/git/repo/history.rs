//! Resolves revisions to commits, finds merge bases, and lists a commit's files as a [`Tree`].

use crate::error::{Code, Error, Result};
use crate::git::{CommitId, Repo, Tree, memo};

const UNSHALLOW: &str = "Fetch the history with `git fetch --unshallow origin \
    \"+refs/heads/*:refs/remotes/origin/*\"`, or set `fetch-depth: 0` on GitHub's checkout action";

impl Repo {
    /// The commit that is checked out, or `None` before the first commit.
    pub fn head(&self) -> Result<Option<CommitId>> {
        self.git()?.backend.resolve("HEAD")
    }

    /// The commit that a branch, a tag, an id or an expression such as `HEAD~2` names.
    pub fn resolve(&self, revision: &str) -> Result<CommitId> {
        let backend = &self.git()?.backend;
        let is_plausible = !revision.is_empty() && !revision.starts_with('-') && !revision.contains('\0');
        let found = if is_plausible { backend.resolve(revision)? } else { None };
        found.ok_or_else(|| {
            let remedy = "Check the spelling, or fetch it with `git fetch`";
            self.lacks_history(Code::UnknownRevision, revision, "it names no commit", remedy)
        })
    }

    /// The last commit that `revision` and HEAD share.
    pub fn merge_base(&self, revision: &str) -> Result<CommitId> {
        self.merge_base_of(revision, self.head()?.as_ref())
    }

    /// The last commit that `revision` and `head` share.
    pub fn merge_base_of(&self, revision: &str, head: Option<&CommitId>) -> Result<CommitId> {
        let other = self.resolve(revision)?;
        let base = head.map(|head| self.git()?.backend.merge_base(head, &other)).transpose()?;
        base.flatten().ok_or_else(|| {
            let remedy = "Name a commit from the history of this branch";
            self.lacks_history(Code::NoMergeBase, revision, "it shares no history with HEAD", remedy)
        })
    }

    /// Whether the clone lacks old commits.
    pub fn is_shallow(&self) -> bool {
        self.location().is_ok_and(|location| location.common_dir.join("shallow").exists())
    }

    /// The files of a commit.
    pub fn commit_tree(&self, commit: &CommitId) -> Result<Tree> {
        self.cached_tree(commit, self.head()?.as_ref() == Some(commit))
    }

    /// Lists a commit's files through the cache. HEAD has its own cache file, so that reading other commits
    /// does not evict it.
    pub(super) fn cached_tree(&self, commit: &CommitId, is_head: bool) -> Result<Tree> {
        let git = self.git()?;
        let (name, key) = (if is_head { "head" } else { "base" }, memo::key((commit, &git.location.prefix)));
        self.store.latest(name, key, || Ok(Tree::new(git.backend.files(commit)?)))
    }

    fn lacks_history(&self, code: Code, revision: &str, problem: &str, remedy: &str) -> Error {
        if self.is_shallow() {
            Error::new(code, revision, format!("{problem} in this shallow clone"), UNSHALLOW)
        } else {
            Error::new(code, revision, problem, remedy)
        }
    }
}
