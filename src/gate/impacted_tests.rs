//! The rule `requireImpactedTests`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Block, Deadline, Event, Host, Pending, Verdict, guard};
use crate::config::OneOrMany;
use crate::error::Result;
use crate::select::Depth;

/// The options of `requireImpactedTests`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object such as { before, reason }"
)]
pub struct ImpactedTestsOptions {
    /// The project's folder. Default: the git root above the current folder.
    pub root: Option<String>,
    /// What to stand in front of. Default: `['commit']`.
    #[cfg_attr(test, ts(optional, type = "GitEvent | readonly GitEvent[]"))]
    pub before: Option<OneOrMany<Event>>,
    /// The most hops between files. Default: no limit, which is the only safe choice.
    #[cfg_attr(test, ts(as = "Option<u32>"))]
    pub depth: Depth,
    /// Let a commit change source and weaken a test without a `Tests-Changed` trailer. Default: `false`.
    #[cfg_attr(test, ts(as = "Option<bool>"))]
    pub allow_weakened_tests: bool,
    /// A line to put before each block's message.
    pub reason: Option<String>,
    /// The seconds that all our rules together may take over one action, before they block without a verdict.
    /// Default: 20.
    #[cfg_attr(test, ts(as = "Option<f64>"))]
    pub deadline: Deadline,
}

/// Why the shell line `command` must not run, if it must not. `current` is the folder of the process.
pub fn require_impacted_tests(
    command: String,
    options: ImpactedTestsOptions,
    current: PathBuf,
) -> Option<Block> {
    let reason = options.reason.clone();
    guard(options.deadline, move || judge(&command, &options, &current))
        .unwrap_or_else(|error| Some(Block::refusal(&error, reason.as_deref())))
}

fn judge(command: &str, options: &ImpactedTestsOptions, current: &Path) -> Result<Option<Block>> {
    let host = Host::new(options.root.as_deref(), current)?;
    let line = host.read_guarding_state(command)?;
    let events = options.before.as_ref().map_or(&[Event::Commit][..], OneOrMany::as_slice);
    // A push is judged first, since the run that it asks for also covers a commit before it.
    let mut all = Pending::of(&line, &host, events)?;
    all.sort_by_key(|pending| pending.event != Event::Push);
    for pending in all {
        let verdict = Verdict::of_pending(&pending, options, &host.folder)?;
        if !verdict.ok {
            return Ok(Some(Block::of(
                pending.event,
                options.reason.as_deref(),
                verdict.needs(Some(&pending)),
            )));
        }
    }
    Ok(None)
}
