//! `probity-impact select`

use clap::Args;

use super::shared::{ProjectFlags, from_current_folder};
use super::{Exit, output};
use crate::error::Result;
use crate::select::{Depth, Query};

/// List the tests that a change reaches, nearest first.
#[derive(Args)]
#[command(after_help = "Example:\n  probity-impact select src/cart.ts --json")]
pub struct Select {
    /// The changed files
    #[arg(required = true)]
    files: Vec<String>,
    /// The most hops between files [default: no limit, the only safe choice]
    #[arg(long, value_name = "N")]
    depth: Option<Depth>,
    /// Print the whole selection, with its reasons, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: ProjectFlags,
}

impl Select {
    pub fn run(&self) -> Result<Exit> {
        let project = self.project.open()?;
        let files = self.files.iter().map(|file| from_current_folder(&project.config.root, file)).collect();
        let selection =
            project.select(&Query { files: Some(files), depth: self.depth.unwrap_or_default() })?;
        if self.json {
            output::json(&selection)?;
        } else {
            output::result(&selection.tests.iter().flat_map(|test| [&test.path, "\n"]).collect::<String>())?;
            for widening in &selection.widened {
                output::note(&format!("widened: {}: {}", widening.file, widening.reason));
            }
        }
        output::warnings(&selection.warnings);
        Ok(Exit::Fine)
    }
}
