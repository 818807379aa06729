//! `probity-impact doctor`

use clap::Args;

use super::shared::ProjectFlags;
use super::{Exit, output};
use crate::error::Result;
use crate::report;
use crate::setup::doctor;

/// Check the set-up, and give a remedy for each problem. Runs no test.
#[derive(Args)]
#[command(after_help = "Example:\n  probity-impact doctor")]
pub struct Doctor {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: ProjectFlags,
}

impl Doctor {
    pub fn run(&self) -> Result<Exit> {
        let report = doctor::examine(&self.project.root()?, self.project.open_scanned());
        if self.json { output::json(&report) } else { output::styled(report::setup::Doctor(&report)) }?;
        Ok(Exit::after(report.ok))
    }
}
