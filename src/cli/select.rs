//! `probity-impact select`

use clap::Args;

use super::shared::{ChangeFlags, GraphFlags};
use super::{Exit, output};
use crate::error::Result;

/// List the tests that a change reaches, nearest first.
#[derive(Args)]
#[command(after_help = "Examples:\n  probity-impact select\n  probity-impact select src/cart.ts --json\n  \
                        probity-impact select --base origin/main -z | xargs -0 -r vitest run")]
pub struct Select {
    #[command(flatten)]
    change: ChangeFlags,
    /// Print the whole selection, with its reasons, as JSON
    #[arg(long)]
    json: bool,
    /// End each path with NUL instead of a newline
    #[arg(short = 'z', short_alias = '0', long, conflicts_with = "json")]
    null: bool,
    #[command(flatten)]
    project: GraphFlags,
}

impl Select {
    pub fn run(&self) -> Result<Exit> {
        let project = self.project.open()?;
        let selection = project.select(&self.change.query(&project))?;
        if self.json {
            output::json(&selection)?;
        } else {
            let end = if self.null { "\0" } else { "\n" };
            output::result(&selection.tests.iter().flat_map(|test| [&test.path, end]).collect::<String>())?;
            output::notes(
                "widened",
                selection.widened.iter().map(|widening| format!("{}: {}", widening.file, widening.reason)),
            );
            output::notes("no test reaches", &selection.untested);
        }
        output::warnings(&selection.warnings);
        Ok(Exit::Fine)
    }
}
