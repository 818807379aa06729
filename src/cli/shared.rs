//! Flags that several commands take.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use crate::config::Config;
use crate::error::Result;
use crate::path::{self, Root};
use crate::select::{Depth, Project, Query};

/// Which change a command is about.
#[derive(Args)]
pub struct ChangeFlags {
    /// The changed files [default: those of `git status`]
    files: Vec<String>,
    /// Take all that has changed since the merge base with this revision
    #[arg(long, value_name = "REF", conflicts_with = "files")]
    base: Option<String>,
    /// Take the index in place of the working tree
    #[arg(long)]
    staged: bool,
    /// The most hops between files [default: no limit, the only safe choice]
    #[arg(long, value_name = "N")]
    depth: Option<Depth>,
}

impl ChangeFlags {
    pub fn query(&self, project: &Project) -> Query {
        let files: Vec<_> =
            self.files.iter().map(|file| from_current_folder(&project.config.root, file)).collect();
        Query {
            files: (!files.is_empty()).then_some(files),
            base: self.base.clone(),
            staged: self.staged,
            depth: self.depth.unwrap_or_default(),
        }
    }
}

/// Which project a command is about.
#[derive(Args)]
#[command(next_help_heading = "Project")]
pub struct ProjectFlags {
    /// The project's folder [default: the git root]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// A graph file to use in place of the default ones; repeat it for several
    #[arg(long, value_name = "FILE")]
    graph: Vec<String>,
    /// Use graph files alone, with no look at the working tree
    #[arg(long)]
    no_scan: bool,
}

impl ProjectFlags {
    pub fn open(&self) -> Result<Project> {
        let root = self.root.as_deref().map_or_else(|| Root::above(Path::new(".")), Root::at)?;
        let graph: Vec<_> = self.graph.iter().map(|file| from_current_folder(&root, file)).collect();
        Project::open(Config::load(json!({
            "root": root.path().to_string_lossy(),
            "graph": (!graph.is_empty()).then_some(graph),
            "scan": self.no_scan.then_some(false),
        }))?)
    }
}

/// Paths on a command line start at the current folder. One that only makes sense from the root is
/// taken from there, so that the output of this command or of git can be passed back in.
pub fn from_current_folder(root: &Root, typed: &str) -> String {
    let slashed = typed.replace('\\', "/");
    let absolute = match std::path::absolute(&slashed) {
        Ok(absolute) if !path::is_absolute(typed) => absolute,
        _ => return slashed,
    };
    let spelled = absolute.to_string_lossy();
    match root.relative(&spelled) {
        _ if !absolute.exists() && root.join(&slashed).exists() => slashed,
        Some(relative) => relative,
        None if absolute.exists() => spelled.into_owned(),
        None => slashed,
    }
}
