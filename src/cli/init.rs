//! `probity-impact init`: lists the project's tests and runners, and creates the Probity config and any hooks
//! that are asked for.

use base::error::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::shared::ProjectFlags;
use super::{Exit, print};
use crate::output;
use crate::setup::Agent;
use crate::setup::init::{self, Request};

/// Show the project's tests and runners, and create a Probity config. Your own lines are never changed.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  probity-impact init\n  probity-impact init --agent claude-code --git-hook --skill"
)]
pub struct Init {
    /// Also have this agent call Probity; repeat it for several
    #[arg(long, value_name = "NAME", value_parser = agent())]
    agent: Vec<Agent>,
    /// Also add a git pre-commit hook that runs `check --staged`
    #[arg(long)]
    git_hook: bool,
    /// Also add the skill file, which tells agents how to show that a change works
    #[arg(long)]
    skill: bool,
    /// Print what was found and done as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: ProjectFlags,
}

/// Returns the parser for the value of `--agent`.
pub fn agent() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::ALL.map(Agent::name))
        .try_map(|name| Agent::named(&name).ok_or("unknown"))
}

impl Init {
    /// Creates the files, and prints what was found and done.
    pub fn run(&self) -> Result<Exit> {
        let request = Request { agents: self.agent.clone(), git_hook: self.git_hook, skill: self.skill };
        let report = init::init(&self.project.open_scanned()?, &request)?;
        if self.json { print::json(&report) } else { print::styled(output::setup::Init(&report)) }?;
        Ok(Exit::Fine)
    }
}
