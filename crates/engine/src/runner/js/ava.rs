//! The runner for AVA. It builds a command that preloads our reporter, `reporters/ava.mjs`.

use std::process::Command;

use select::conventions::Language;

use super::{flags, launch};
use crate::runner::{Harness, Job, Runner, Unstartable, site};

/// The script's flags to drop: those that report, watch, rewrite snapshots or stop early.
const REPLACED: &str = "-t --tap -w --watch -u --update-snapshots --fail-fast";

pub struct Ava;

impl Runner for Ava {
    fn lists(&self, harness: &Harness) -> Option<Language> {
        harness.script.as_ref().filter(|script| script.paths.is_empty()).map(|_| Language::JavaScript)
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        let reporter = launch::reporter(job, "ava.mjs", include_str!("../reporters/ava.mjs"))?;
        let mut command = launch::command(job, "ava")?;
        // AVA takes no reporter, so ours is loaded before it, and gives it the files too.
        let mut options = site::variable(&command, "NODE_OPTIONS").unwrap_or_default();
        options.push(format!(" --import={}", launch::url(&reporter)));
        command.env("NODE_OPTIONS", options);
        let titles = job.only.filter(|_| flags::name_pattern(job).is_some()).unwrap_or_default();
        let filters = if titles.is_empty() { "" } else { "-m --match" };
        launch::add_flags(&mut command, flags::without(job, &format!("{REPLACED} {filters}")));
        command.args(titles.iter().map(|test| format!("--match=*{}", test.name)));
        Ok(command)
    }
}
