//! The rule `requireImpactedTests`: it blocks a commit or a push unless every test that the change reaches is
//! recorded as green on that exact content. Start at [`judge`].

use std::path::Path;

use base::config::OneOrMany;
use base::error::{Code, Error, Result};
use select::Depth;
use serde::Deserialize;
use serde_json::Value;

use super::rule::{Request, Rule, parse_options};
use crate::action::{Action, Event, Host, Line, Pending, read_git};
use crate::block::Block;
use crate::deadline::Deadline;
use crate::verdict::Verdict;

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

/// The rule, for the table of rules.
pub struct RequireImpactedTests;

impl Rule for RequireImpactedTests {
    fn judge(&self, request: Request) -> Result<Option<Block>> {
        let options: ImpactedTestsOptions = request.options()?;
        let (deadline, reason) = (options.deadline, options.reason.clone());
        Ok(request
            .decide(deadline, reason.as_deref(), move |action, current| judge(action, &options, current)))
    }

    fn check_options(&self, options: Value, source: &str) -> Result<()> {
        parse_options::<ImpactedTestsOptions>(options, source).map(drop)
    }
}

fn judge(action: &Action, options: &ImpactedTestsOptions, current: &Path) -> Result<Option<Block>> {
    let Action::Command(command) = action else { return Ok(None) };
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
        let verdict = verdict_on(&pending, options, &host.folder)?;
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

fn verdict_on(pending: &Pending, options: &ImpactedTestsOptions, folder: &Path) -> Result<Verdict> {
    Verdict::of_pending(pending, options.depth, options.allow_weakened_tests, folder)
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
            if !there.change.files.is_empty() && !verdict_on(&there, options, &top)?.ok {
                let problem = "the commit would hold nothing here, and would be blocked in that work tree";
                let remedy =
                    "Name the work tree that you mean by its absolute path, as in `git -C /path commit`";
                return Err(Error::new(Code::UnclearCommand, top.display(), problem, remedy));
            }
        }
    }
    Ok(())
}
