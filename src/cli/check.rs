//! `probity-impact check`: prints whether the recorded evidence covers a change, without running tests. It
//! gives the verdict of `requireImpactedTests` to people, git hooks and CI.

use std::path::{Path, PathBuf};

use base::disk;
use base::error::{Error, Result};
use clap::Args;
use rules::{CheckOptions, Verdict};

use super::shared::{ChangeFlags, ExactFlag, ProjectFlags};
use super::{Exit, print};

/// Tell whether every test that a change reaches is green on this content, and none is weakened. Runs nothing.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  probity-impact check\n  probity-impact check --staged    # in a git pre-commit hook"
)]
pub struct Check {
    #[command(flatten)]
    change: ChangeFlags,
    /// Look for a Tests-Changed trailer in this commit message, as in a commit-msg hook
    #[arg(long, value_name = "FILE")]
    message_file: Option<PathBuf>,
    /// Let the change weaken tests without a Tests-Changed trailer
    #[arg(long)]
    allow_weakened_tests: bool,
    #[command(flatten)]
    exact: ExactFlag,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: ProjectFlags,
}

impl Check {
    /// Prints the verdict. The exit code is 1 if the change would be blocked.
    pub fn run(&self) -> Result<Exit> {
        let project = self.project.open_for(&self.exact)?;
        let message = match &self.message_file {
            Some(file) => {
                Some(disk::decode(&std::fs::read(file).map_err(|cause| Error::io(file, &cause))?).into())
            }
            None => rules::message_of_running_commit(),
        };
        let terms = CheckOptions { message, allows_weakened_tests: self.allow_weakened_tests };
        let verdict = Verdict::of_query(&project, &self.change.query(&project), &terms, Path::new("."))?;
        print::warnings(&verdict.warnings);
        if self.json {
            print::json(&verdict)?;
        } else {
            print::result(&(verdict.text() + "\n"))?;
        }
        Ok(Exit::after(verdict.ok))
    }
}
