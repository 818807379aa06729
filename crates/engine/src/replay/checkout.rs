//! Prepares a clean checkout of a commit for every attempt, with its dependencies either symlinked or
//! installed. [`CommitCheckout::prepare`] returns the site where the tests run.

use base::config::Settings;
use base::error::Result;
use base::git::{CommitId, Repo};

use super::Request;
use super::plan::Plan;
use crate::checkout::{self, Checkout};
use crate::run::Progress;
use crate::runner::{self, Site};

/// The temporary folder of a replay, which is only created once something has to run.
pub struct CommitCheckout<'a> {
    repo: &'a Repo,
    site: &'a Site,
    install: Option<&'a str>,
    /// The ignored paths that are symlinked into the checkout.
    pub links: Vec<String>,
    scratch: Option<Checkout<'a>>,
}

impl<'a> CommitCheckout<'a> {
    pub fn new(repo: &'a Repo, settings: &Settings, request: &'a Request, site: &'a Site) -> Self {
        // An install would write through a symlink into the user's tree, so it only gets the paths that the
        // request names.
        let links = match request.install {
            Some(_) => checkout::named_links(&request.links).collect(),
            None => checkout::links(settings, &request.links),
        };
        Self { repo, site, install: request.install.as_deref(), links, scratch: None }
    }

    /// Checks out the plan's tree, and runs the install command if there is one. The error says why no test
    /// can run.
    pub fn prepare(
        &mut self,
        plan: &Plan,
        commit: &CommitId,
        progress: &mut dyn Progress,
    ) -> Result<Site, String> {
        let is_used = self.scratch.is_some();
        let site = match self.check_out(plan, commit) {
            // A test may have left files that cannot be removed, so try again in a new folder.
            Err(_) if is_used => self.check_out(plan, commit),
            site => site,
        };
        let site = site.map_err(|error| error.to_string())?;
        if let Some(install) = self.install {
            progress.step(install);
            runner::run_shell(&site, "", install).map_err(|failure| failure.message)?;
        }
        Ok(site)
    }

    /// Checks out the plan's tree. After a failure the folder is dropped, and the next call creates a new
    /// one.
    fn check_out(&mut self, plan: &Plan, commit: &CommitId) -> Result<Site> {
        let mut scratch =
            self.scratch.take().map_or_else(|| Checkout::new(self.repo, self.links.clone()), Ok)?;
        let site = scratch.check_out(&plan.tree, Some(commit), plan.patches, self.site)?;
        self.scratch = Some(scratch);
        Ok(site)
    }
}
