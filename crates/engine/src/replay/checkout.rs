//! A clean checkout with its dependencies, made anew for every attempt.

use base::config::Settings;
use base::error::Result;
use base::git::{CommitId, Repo};

use super::Request;
use super::plan::Plan;
use crate::checkout::{self, Scratch};
use crate::run::Progress;
use crate::runner::{self, Site};

/// The scratch folder, which is only made once something has to run.
pub struct Checkout<'a> {
    repo: &'a Repo,
    site: &'a Site,
    install: Option<&'a str>,
    pub links: Vec<String>,
    scratch: Option<Scratch<'a>>,
}

impl<'a> Checkout<'a> {
    pub fn new(repo: &'a Repo, settings: &Settings, request: &'a Request, site: &'a Site) -> Self {
        // An install would write through a link into the user's tree, so it only gets those named for it.
        let links = match request.install {
            Some(_) => checkout::named_links(&request.links).collect(),
            None => checkout::links(settings, &request.links),
        };
        Self { repo, site, install: request.install.as_deref(), links, scratch: None }
    }

    /// Where the plan's tests can run, or why they cannot.
    pub fn prepare(
        &mut self,
        plan: &Plan,
        commit: &CommitId,
        progress: &mut dyn Progress,
    ) -> Result<Site, String> {
        let is_used = self.scratch.is_some();
        let site = match self.check_out(plan, commit) {
            // A test may have left what cannot be removed.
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

    /// A failure gives up the folder.
    fn check_out(&mut self, plan: &Plan, commit: &CommitId) -> Result<Site> {
        let mut scratch =
            self.scratch.take().map_or_else(|| Scratch::new(self.repo, self.links.clone()), Ok)?;
        let site = scratch.check_out(&plan.tree, Some(commit), plan.patches, self.site)?;
        self.scratch = Some(scratch);
        Ok(site)
    }
}
