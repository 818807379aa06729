//! `probity-impact check`

use std::path::Path;

use clap::Args;

use super::shared::{ChangeFlags, ProjectFlags};
use super::{Exit, output};
use crate::error::Result;
use crate::gate::Verdict;

/// Tell whether every test that a change reaches is green on this content. Runs nothing.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  probity-impact check\n  probity-impact check --staged    # in a git pre-commit hook"
)]
pub struct Check {
    #[command(flatten)]
    change: ChangeFlags,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: ProjectFlags,
}

impl Check {
    pub fn run(&self) -> Result<Exit> {
        let project = self.project.open_scanned()?;
        let verdict = Verdict::of_query(&project, &self.change.query(&project), Path::new("."))?;
        output::warnings(&verdict.warnings);
        if self.json {
            output::json(&verdict)?;
        } else {
            output::result(&(verdict.text() + "\n"))?;
        }
        Ok(Exit::after(verdict.ok))
    }
}
