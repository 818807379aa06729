//! The `doctor` check that the installed packages are those that the manifests and lockfiles ask for.

use base::error::Result;
use base::git::Scope;
use engine::installs::{self, Stale};
use select::{Change, Project};

use super::Finding;
use crate::setup::Survey;

/// A problem for each mismatch that would make `run` refuse to run tests.
pub fn findings(project: &Project, survey: &Survey) -> Result<Vec<Finding>> {
    let repo = project.repo()?;
    let change: Change = if repo.is_repository() {
        repo.changes(&Scope { base: None, staged: false })?.into()
    } else {
        repo.working_tree()?.into()
    };
    let tests =
        survey.suites.iter().flat_map(|suite| suite.tests.iter().map(|test| (&**test, &suite.harness)));
    let stale = installs::stale(project, &change, &tests.collect::<Vec<_>>())?;
    let finding =
        |Stale { mismatch, .. }| Finding::problem("dependencies", mismatch.message(), mismatch.remedy());
    Ok(stale.into_iter().map(finding).collect())
}
