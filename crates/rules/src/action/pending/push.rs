//! Predicts what a `git push` would add to the remote: for each branch, the change from the last commit that
//! the remote has to the pushed one.

use base::error::Result;
use base::git::CommitId;

use super::simulation::{Simulation, counts_from_head};
use select::Change;

use super::{Event, Obstacle, Pending, cannot_foresee};
use crate::action::git_output::read_git;
use crate::action::line::Push;

/// How many digits of a commit id to show to a person.
const SHOWN_DIGITS: usize = 12;

impl Simulation<'_> {
    /// Returns one pending change for each branch that `push` sends.
    pub fn push(&self, push: &Push) -> Result<Vec<Pending>> {
        let location = self.repo.location()?;
        let checked_out = || read_git(location, &["symbolic-ref", "--quiet", "--short", "HEAD"]);
        let current = self.new_branch.clone().or_else(checked_out).unwrap_or("HEAD".into());
        let mut refspecs = push.refspecs.clone();
        if push.all_branches {
            let branches = read_git(location, &["for-each-ref", "--format=%(refname:short)", "refs/heads"]);
            refspecs.extend(branches.iter().flat_map(|listed| listed.lines()).map(String::from));
        }
        if refspecs.is_empty() || push.all_branches && !refspecs.contains(&current) {
            refspecs.push(current.clone());
        }
        let mut all = Vec::new();
        for refspec in &refspecs {
            let refspec = refspec.trim_start_matches('+');
            let (source, target) = refspec.split_once(':').unwrap_or((refspec, refspec));
            let [source, target] = [source, target].map(|name| {
                if matches!(name, "HEAD" | "@") { &current } else { name.trim_start_matches("refs/heads/") }
            });
            // A refspec without a source deletes a branch.
            if !source.is_empty() || refspec == ":" {
                all.push(self.send(source, source == current, target, push.remote.as_deref())?);
            }
        }
        Ok(all)
    }

    fn send(&self, source: &str, is_head: bool, target: &str, remote: Option<&str>) -> Result<Pending> {
        let (tip, tree) = if is_head {
            (self.head.commit, self.head.tree.clone())
        } else {
            let tip = if counts_from_head(source) { self.resolve(source) } else { self.repo.resolve(source) };
            let tip = tip.map_err(|_| cannot_foresee("what it pushes is not a commit yet"))?;
            (Some(tip), self.repo.commit_tree(&tip)?)
        };
        let shared =
            tip.map(|tip| self.shared_with_remote(tip, source, target, remote)).transpose()?.flatten();
        let before =
            shared.as_ref().map(|(commit, _)| self.repo.commit_tree(commit)).transpose()?.unwrap_or_default();
        let obstacle =
            if tree == self.head.tree { self.obstacle() } else { Some(Obstacle::Branch(source.into())) };
        let change = Change::between(&before, tree);
        Ok(Pending {
            message: self.head.made.as_ref().filter(|_| is_head).and_then(|(_, message)| message.clone()),
            base: shared.map(|(_, name)| name),
            tip,
            obstacle,
            ..self.pending(Event::Push, before, change)
        })
    }

    /// Returns the newest commit in the history of `tip` that the remote has, and a name for it to pass to
    /// `run --base`. `None` if they share no commit.
    fn shared_with_remote(
        &self,
        tip: CommitId,
        source: &str,
        target: &str,
        remote: Option<&str>,
    ) -> Result<Option<(CommitId, String)>> {
        let (location, tip) = (self.repo.location()?, tip.to_string());
        let named =
            remote.map_or(format!("{source}@{{push}}"), |remote| format!("refs/remotes/{remote}/{target}"));
        let upstream = [named, format!("{source}@{{upstream}}")].into_iter().find_map(|name| {
            let full = read_git(
                location,
                &["rev-parse", "--quiet", "--verify", "--symbolic-full-name", "--end-of-options", &name],
            )?;
            Some((
                read_git(location, &["merge-base", &tip, &full])?,
                full.strip_prefix("refs/remotes/")?.to_owned(),
            ))
        });
        // A new branch is compared with the commit at which it diverges from all remote branches.
        let shared = upstream.or_else(|| {
            let unpushed =
                read_git(location, &["rev-list", "--boundary", "--topo-order", &tip, "--not", "--remotes"])?;
            let commit = if unpushed.is_empty() {
                &tip
            } else {
                unpushed.lines().find_map(|line| line.strip_prefix('-'))?
            };
            Some((commit.into(), commit.get(..SHOWN_DIGITS)?.into()))
        });
        shared.map(|(commit, name)| Ok((self.repo.resolve(&commit)?, name))).transpose()
    }
}
