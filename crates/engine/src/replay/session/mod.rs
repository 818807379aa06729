//! Replays one commit after another, and stores each in the history as it ends. Start at [`Session::replay`],
//! which plans a commit's tests. [`rounds`] runs those that need a result.

mod rounds;

use std::sync::Arc;

use base::error::{Error, Result};
use base::git::{Commit, CommitId};
use foldhash::HashMap;
use indexmap::IndexMap;
use rounds::Rounds;
use select::Project;

use super::checkout::CommitCheckout;
use super::discrepancy::Local;
use super::history::History;
use super::overlay::Overlay;
use super::plan::{self, Plan, Test};
use super::record::{Cause, Unrun, Visit};
use super::{Report, Request, dependencies};
use crate::evidence::Key;
use crate::run::Progress;
use crate::runner::{Site, interrupt};

/// The state of one call of `replay`.
pub struct Session<'a> {
    project: &'a Project,
    request: &'a Request,
    overlay: Option<&'a Overlay>,
    history: History,
    checkout: CommitCheckout<'a>,
    local: Local<'a>,
    /// A hash of the symlinked paths and the install command. Results are never shared between modes.
    mode: Key,
    setup: Key,
    environment: Key,
    /// How many results this session has produced for each key. With `--full`, the count restarts at each
    /// commit.
    made: HashMap<Key, usize>,
}

/// Why a commit's replay ends early.
enum Stop {
    /// This commit cannot run, and the next may.
    CannotRun(String),
    Fatal(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

#[expect(clippy::needless_pass_by_value, reason = "it is for `map_err`")]
fn cannot_run(error: Error) -> Stop {
    Stop::CannotRun(error.to_string())
}

impl<'a> Session<'a> {
    pub fn new(
        project: &'a Project,
        request: &'a Request,
        overlay: Option<&'a Overlay>,
        site: &'a Site,
    ) -> Result<Self> {
        let repo = project.repo()?;
        let (working, checkout) =
            (repo.working_tree()?, CommitCheckout::new(repo, &project.config.settings, request, site));
        let mode = Key::of(&(&request.install, &checkout.links));
        let version = env!("CARGO_PKG_VERSION");
        Ok(Self {
            project,
            request,
            overlay,
            history: History::read(repo.root())?,
            local: Local::new(repo, &working, request.install.is_none())?,
            mode,
            setup: Key::of(&(mode, overlay.map(Overlay::key), &project.config.fingerprint, version)),
            environment: Key::of(&(dependencies::state(repo, &working, &checkout.links), site.timeout)),
            checkout,
            made: HashMap::default(),
        })
    }

    /// Whether the commit is stored without a failing test, and with as many results as the request asks for.
    ///
    /// A failing commit is looked at again, since new evidence may make its failure a discrepancy.
    pub fn is_settled(&self, commit: &Commit) -> bool {
        let is_done = |key| {
            self.history.known(key, commit.id).is_some_and(|known| !known.is_red())
                && self.need(key, commit.id, false).is_none()
        };
        self.history.visit(commit.id, self.setup).is_some_and(|visit| {
            visit.error.is_none()
                && visit.unrun.is_empty()
                && self.history.keys(visit.suite).into_iter().all(is_done)
        })
    }

    /// Replays and stores the commit. Returns `false` if it was stored already and nothing had to run.
    pub fn replay(&mut self, commit: &Commit, progress: &mut dyn Progress) -> Result<bool> {
        if self.request.full {
            self.made.clear();
        }
        let earlier = self.history.visit(commit.id, self.setup).cloned();
        let blank = Visit::new(commit.clone(), self.setup, self.request.install.clone(), Key::of(&()));
        let mut visit = blank.clone();
        let (keys, has_run) = match self.fill(&mut visit, earlier.as_ref(), progress) {
            Ok(filled) => filled,
            Err(Stop::Fatal(error)) => return Err(error),
            Err(Stop::CannotRun(reason)) => {
                visit = Visit { error: Some(reason), ..blank };
                (Vec::new(), true)
            }
        };
        interrupt::check()?;
        visit.suite = self.history.add_suite(&keys)?;
        self.history.add_visit(visit)?;
        Ok(has_run || earlier.is_none())
    }

    /// Builds the report for `commits`, which must all have been replayed or settled.
    pub fn report(&self, commits: &[Commit]) -> Report {
        let visits = commits.iter().filter_map(|commit| self.history.visit(commit.id, self.setup));
        let visits: Vec<_> = visits.map(std::slice::from_ref).collect();
        Report::new(&self.history, &visits, &self.project.config.settings)
    }

    /// Returns the keys that have a result, and whether a checkout was made.
    fn fill(
        &mut self,
        visit: &mut Visit,
        earlier: Option<&Visit>,
        progress: &mut dyn Progress,
    ) -> Result<(Vec<Key>, bool), Stop> {
        let (today, commit) = (self.project, visit.commit.id);
        let tree = today.repo()?.commit_tree(&commit).map_err(cannot_run)?;
        let own = plan::project_at(today, &tree).map_err(cannot_run)?;
        let project = own.as_ref().unwrap_or(today);
        let (mut keys, mut has_run) = (Vec::new(), false);
        // The commit's own tests never see the overlay, so hidden ones cannot change their results.
        for overlay in std::iter::once(None).chain(self.overlay.map(Some)) {
            let plan = Plan::new(project, &tree, self.mode, overlay).map_err(cannot_run)?;
            // No key tells whether a commit installs and builds.
            let must_prepare = !plan.hidden
                && (self.request.install.is_some() || !plan.builds.is_empty())
                && earlier.is_none_or(|earlier| earlier.error.is_some());
            let rounds = self.run_plan(project, &plan, commit, must_prepare, progress)?;
            has_run |= rounds.count > 0;

            let mut unrun: IndexMap<_, Vec<_>> = IndexMap::new();
            for test in &plan.tests {
                match rounds.unstarted.get(&test.key) {
                    Some(reason) => {
                        unrun.entry(Arc::clone(reason)).or_default().push(test.path.as_str().into());
                    }
                    None => keys.push(test.key),
                }
            }
            if !plan.hidden {
                let first_reason = unrun.keys().next().filter(|_| keys.is_empty()).map(ToString::to_string);
                visit.error = rounds.build_failure.clone().or(first_reason);
                visit.discrepancies = self.discrepancies(&plan, commit, &rounds, earlier);
            }
            visit.unrun.extend(unrun.into_iter().map(|(reason, paths)| Unrun {
                reason,
                hidden: plan.hidden,
                paths,
            }));
        }
        Ok((keys, has_run))
    }

    /// The discrepancies of a commit. One that was found before is kept while the test fails, even after its
    /// evidence has gone.
    fn discrepancies(
        &self,
        plan: &Plan,
        commit: CommitId,
        rounds: &Rounds,
        earlier: Option<&Visit>,
    ) -> Vec<Cause> {
        let earlier = earlier.iter().flat_map(|visit| &visit.discrepancies);
        let earlier: HashMap<_, _> = earlier.map(|cause| (&*cause.path, cause)).collect();
        let cause = |test: &Test| {
            let message = self.failure(test, commit, rounds)?;
            earlier.get(test.path.as_str()).copied().cloned().or_else(|| {
                let reached_by = rounds.green.as_ref()?.get(&test.path)?.as_ref();
                let suspects = self.local.suspects(&plan.tree, &test.path, &message, reached_by);
                Some(Cause { path: test.path.as_str().into(), suspects })
            })
        };
        plan.tests.iter().filter_map(cause).collect()
    }
}
