//! The rule `requireImpactedTests`: it blocks a commit or a push unless every test that the change reaches is
//! recorded as green on that exact content. Start at [`require_impacted_tests`].

use std::path::{Path, PathBuf};

use base::config::OneOrMany;
use base::error::{Code, Error, Result};
use select::Depth;
use serde::Deserialize;

use super::git_output::read_git;
use super::{Block, Deadline, Event, Host, Line, Pending, Verdict, guard};

/// The options of `requireImpactedTests`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(optional_fields))]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object such as { before, reason }"
)]
pub struct ImpactedTestsOptions {
    /// The project's folder. Default: the git root above the current folder.
    pub root: Option<String>,
    /// The git events that the rule checks. Default: `['commit']`.
    #[cfg_attr(feature = "types", ts(optional, type = "GitEvent | readonly GitEvent[]"))]
    pub before: Option<OneOrMany<Event>>,
    /// The most hops between files. Default: no limit, which is the only safe choice.
    #[cfg_attr(feature = "types", ts(as = "Option<u32>"))]
    pub depth: Depth,
    /// Let a commit change source and weaken a test without a `Tests-Changed` trailer. Default: `false`.
    #[cfg_attr(feature = "types", ts(as = "Option<bool>"))]
    pub allow_weakened_tests: bool,
    /// A line to put before each block's message.
    pub reason: Option<String>,
    /// The seconds that all our rules together may take over one action, before they block without a verdict.
    /// Default: 20.
    #[cfg_attr(feature = "types", ts(as = "Option<f64>"))]
    pub deadline: Deadline,
}

/// Judges the shell line `command`, and returns `None` if it may run. `current` is the working directory of
/// this process. An error or a missed deadline also blocks.
pub fn require_impacted_tests(
    command: String,
    options: ImpactedTestsOptions,
    current: PathBuf,
) -> Option<Block> {
    let reason = options.reason.clone();
    guard(options.deadline, move || judge(&command, &options, &current))
        .unwrap_or_else(|error| Some(Block::of_error(&error, reason.as_deref())))
}

fn judge(command: &str, options: &ImpactedTestsOptions, current: &Path) -> Result<Option<Block>> {
    let host = Host::new(options.root.as_deref(), current)?;
    let line = host.read_guarding_state(command)?;
    let events = options.before.as_ref().map_or(&[Event::Commit][..], OneOrMany::as_slice);
    // A push is judged first, since the run that it asks for also covers a commit before it.
    let mut all = Pending::of(&line, &host, events)?;
    all.sort_by_key(|pending| pending.event != Event::Push);
    if !all.is_empty() && all.iter().all(|it| it.event == Event::Commit && it.change.files.is_empty()) {
        refuse_if_meant_elsewhere(command, options, &host, &all[0])?;
    }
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

/// Some agents run a line in a folder that the hook is not told about. A commit that would be empty here is
/// then probably meant for another work tree, so this fails if any other work tree would block it.
fn refuse_if_meant_elsewhere(
    command: &str,
    options: &ImpactedTestsOptions,
    host: &Host,
    here: &Pending,
) -> Result<()> {
    let location = here.project.repo()?.location()?;
    let listed = read_git(location, &["worktree", "list", "--porcelain"]).unwrap_or_default();
    for top in listed.lines().filter_map(|line| dunce::canonicalize(line.strip_prefix("worktree ")?).ok()) {
        if top == location.top {
            continue;
        }
        // A line that makes no sense there, such as one that adds a missing file, is not meant for it.
        for there in Pending::of(&Line::read(command, &top), host, &[Event::Commit]).unwrap_or_default() {
            if !there.change.files.is_empty() && !Verdict::of_pending(&there, options, &top)?.ok {
                let problem = "the commit would hold nothing here, and would be blocked in that work tree";
                let remedy =
                    "Name the work tree that you mean by its absolute path, as in `git -C /path commit`";
                return Err(Error::new(Code::UnclearCommand, top.display(), problem, remedy));
            }
        }
    }
    Ok(())
}
