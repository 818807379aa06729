//! Builds the final [`Weakening`] report of a change. It finds the losses, and separates those that a commit
//! declares as intended with a `Tests-Changed` trailer. Start at [`Weakening::of_query`].

use base::error::Result;
use engine::evidence::{Ledger, TestStatus};
use select::{Change, Project, Query};
use serde::Serialize;

use super::excuses::Excuse;
use super::{Loss, earlier};
use crate::action::{Event, Pending};

/// The checks that a change removes from its tests, and the reasons that its commits give.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Weakening {
    /// The losses that no trailer covers.
    pub weakened: Vec<Loss>,
    /// The losses that a trailer covers.
    pub changed_on_purpose: Vec<Loss>,
    /// The reason in each `Tests-Changed` trailer.
    pub tests_changed: Vec<String>,
}

impl Weakening {
    /// The report for the change that `query` names. `message` is the message of the commit being made, if
    /// any, and `tests` are the tests that the change reaches.
    pub fn of_query(
        project: &Project,
        ledger: &Ledger,
        query: &Query,
        change: &Change,
        message: Option<&str>,
        tests: &[TestStatus],
    ) -> Result<Self> {
        let repo = project.repo()?;
        // With only some files named, a test that moved would seem to be gone.
        let Some(head) = query.files.is_none().then(|| repo.head()).transpose()?.flatten() else {
            return Ok(Self::default());
        };
        let mut excuses: Vec<_> = message.and_then(Excuse::in_message).into_iter().collect();
        let mut start = head;
        if let Some(base) = &query.base {
            excuses.extend(Excuse::since(project, base, &head)?);
            start = repo.merge_base(base)?;
        }
        let mut losses = if super::may_weaken(&project.config, change, tests) {
            super::find(project, ledger, &repo.commit_tree(&start)?, change)?
        } else {
            Vec::new()
        };
        if losses.is_empty() && query.base.is_none() {
            let trailers;
            (losses, trailers) = earlier::find(project, ledger, change, None)?;
            excuses.extend(trailers);
        }
        Self::sorted(project, change, losses, &excuses)
    }

    /// The report for a commit or a push that an agent is about to make.
    pub(crate) fn of_pending(pending: &Pending, ledger: &Ledger, may_weaken: bool) -> Result<Self> {
        let Pending { project, before, change, .. } = pending;
        let mut excuses: Vec<_> =
            pending.message.as_deref().and_then(Excuse::in_message).into_iter().collect();
        if let Some((base, tip)) = pending.base.as_ref().zip(pending.tip) {
            excuses.extend(Excuse::since(project, base, &tip)?);
        }
        let mut losses = if may_weaken { super::find(project, ledger, before, change)? } else { Vec::new() };
        if losses.is_empty() && pending.event == Event::Commit {
            let trailers;
            (losses, trailers) = earlier::find(project, ledger, change, Some(before))?;
            excuses.extend(
                trailers.into_iter().chain(pending.parent_message.as_deref().and_then(Excuse::in_message)),
            );
        }
        Self::sorted(project, change, losses, &excuses)
    }

    /// Splits `losses` by whether a trailer covers them.
    fn sorted(project: &Project, change: &Change, mut losses: Vec<Loss>, excuses: &[Excuse]) -> Result<Self> {
        let repo = project.repo()?;
        // A file that a merge takes unchanged from the other branch was already checked there.
        if let Some(merged) = (!losses.is_empty()).then(|| repo.resolve("MERGE_HEAD").ok()).flatten() {
            let merged = repo.commit_tree(&merged)?;
            losses.retain(|loss| merged.get(&loss.through) != change.tree.get(&loss.through));
        }
        let (changed_on_purpose, weakened) =
            losses.into_iter().partition(|loss| excuses.iter().any(|it| it.covers(loss)));
        Ok(Self {
            weakened,
            changed_on_purpose,
            tests_changed: excuses.iter().map(|it| it.reason.clone()).collect(),
        })
    }
}
