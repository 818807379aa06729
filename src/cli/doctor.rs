//! `probity-impact doctor`: examines the project's set-up, and prints a remedy for each problem.

use base::error::Result;
use clap::Args;

use super::shared::ProjectFlags;
use super::{Exit, print};
use crate::output;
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
    /// Prints the findings. The exit code is 1 if the set-up has a problem.
    pub fn run(&self) -> Result<Exit> {
        let report = doctor::examine(&self.project.root()?, self.project.open_scanned());
        if self.json { print::json(&report) } else { print::styled(output::setup::Doctor(&report)) }?;
        Ok(Exit::after(report.ok))
    }
}
