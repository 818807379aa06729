//! Finds and explains discrepancies: tests that were green in the working tree, and fail in a clean checkout.
//! [`Local::green`] reads what `run` recorded, and [`Local::suspects`] lists the files that the checkout
//! lacks.

use std::cell::OnceCell;

use base::disk;
use base::error::Result;
use base::git::{Entry, Repo, Tree};
use foldhash::HashMap;
use indexmap::IndexSet;
use select::conventions;
use select::{Change, Depth, Project, Reach};

use super::dependencies;
use super::plan::{Plan, Test};
use crate::checkout;
use crate::evidence::{self, Inputs, Ledger};

const MAX_SUSPECTS: usize = 10;

/// The tests that were green in the working tree, each with the untracked file that it had there, if any.
pub type Green = HashMap<String, Option<String>>;

/// The user's working tree and its evidence.
pub struct Local<'a> {
    repo: &'a Repo,
    ledger: Ledger,
    lockfiles: Tree,
    /// The files that HEAD lacks.
    untracked: Vec<Entry>,
    /// The dependency folders that the working tree has, and that are not symlinked into the checkout.
    unlinked: Vec<String>,
    is_linked: bool,
    ignored: OnceCell<Vec<String>>,
}

impl<'a> Local<'a> {
    pub fn new(repo: &'a Repo, working: &Tree, is_linked: bool) -> Result<Self> {
        let head = repo.head()?.map(|head| repo.commit_tree(&head)).transpose()?.unwrap_or_default();
        let untracked = working.entries().iter().filter(|entry| head.get(&entry.path).is_none());
        let unlinked =
            checkout::DEFAULT_LINKS.iter().filter(|name| !is_linked && repo.root().join(name).exists());
        Ok(Self {
            repo,
            ledger: Ledger::read(repo.root())?,
            lockfiles: dependencies::lockfiles(working),
            untracked: untracked.cloned().collect(),
            unlinked: unlinked.map(|name| format!("{name}/")).collect(),
            is_linked,
            ignored: OnceCell::new(),
        })
    }

    /// The plan's tests that `run` saw green on the commit's content, or on that and today's untracked files.
    pub fn green(&self, project: &Project, plan: &Plan) -> Result<Green> {
        let has_evidence = |test: &str| self.ledger.history(test).next().is_some();
        let green_in = |tree: &Tree, inputs: HashMap<String, Inputs>| {
            let states = evidence::states_in(project, &self.ledger, tree, inputs);
            states
                .map(|states| states.into_iter().filter(|(_, state)| state.is_green()).map(|(test, _)| test))
        };
        let mut green = Green::default();
        if plan.hidden || !plan.tests.iter().any(|test| has_evidence(&test.path)) {
            return Ok(green);
        }
        let as_committed = plan.tests.iter().map(|test| (test.path.clone(), test.inputs.clone()));
        green.extend(green_in(&plan.tree, as_committed.collect())?.map(|test| (test, None)));

        let with_untracked = Tree::new([plan.tree.entries(), &self.untracked].concat());
        let mut trees = [plan.tree.clone(), with_untracked]
            .map(|tree| self.ledger.without_byproducts(&Change::from(tree)).tree)
            .to_vec();
        trees.dedup();
        for tree in trees.into_iter().filter(|tree| *tree != plan.tree) {
            let tests = green_in(&tree, evidence::inputs(project, &tree, has_evidence)?)?;
            let mut reached = reached_by(project, plan.tree.diff(&tree), tree)?;
            for test in tests {
                let file = reached.remove(&test);
                green.entry(test).or_insert(file);
            }
        }

        // Where files share a verdict, one that has changed since it ran explains the failure of all.
        let firsts = plan.tests.iter().filter(|test| test.batch_mates[0] == test.path);
        for Test { batch_mates, .. } in firsts {
            if batch_mates.iter().any(|file| has_evidence(file) && !green.contains_key(file)) {
                for file in batch_mates.iter() {
                    green.remove(file);
                }
            }
        }
        Ok(green)
    }

    /// What may explain that `test` fails with `message` in a checkout of `tree`, likeliest first.
    pub fn suspects(
        &self,
        tree: &Tree,
        test: &str,
        message: &str,
        reached_by: Option<&String>,
    ) -> Vec<String> {
        // Errors are ignored: suspects only explain a discrepancy, which must be reported even without them.
        let ignored = self.ignored.get_or_init(|| checkout::suspects(self.repo, "", "").unwrap_or_default());
        let source = tree.get(test).and_then(|entry| self.repo.read(entry).ok()).unwrap_or_default();
        let untracked = self
            .untracked
            .iter()
            .map(|entry| &entry.path)
            .filter(|file| tree.get(file).is_none() && !conventions::is_tool_output(file));
        let lockfiles =
            if self.is_linked { dependencies::lockfiles(tree).diff(&self.lockfiles) } else { Vec::new() };

        let mut others: Vec<_> = ignored.iter().chain(untracked).cloned().collect();
        checkout::rank_suspects(&mut others, test, &disk::decode(&source));
        let all = reached_by.into_iter().chain(&lockfiles).chain(&self.unlinked).cloned().chain(others);
        let mut suspects = Vec::from_iter(all.collect::<IndexSet<_>>());
        checkout::rank_suspects(&mut suspects, "", message);
        suspects.truncate(MAX_SUSPECTS);
        suspects
    }
}

/// Each test of `tree` that one of `files` reaches, with the nearest of them.
fn reached_by(project: &Project, mut files: Vec<String>, tree: Tree) -> Result<HashMap<String, String>> {
    files.retain(|file| tree.get(file).is_some());
    project.with_view(&Change::from(tree), |view| {
        let tests = Reach::new(&view.graph(), &files, Depth::default()).selection().tests;
        tests.into_iter().map(|mut test| (test.path, test.via.swap_remove(0))).collect()
    })
}
