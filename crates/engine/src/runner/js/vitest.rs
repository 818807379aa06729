//! Vitest.

use std::process::Command;

use select::conventions::Language;

use super::{flags, launch};
use crate::runner::{Harness, Job, Runner, Unstartable};

/// What reports, watches, measures, rewrites snapshots, stops early or chooses files.
const REPLACED: &str = "--reporter --outputFile -w --watch --run --ui --open --api --standalone --coverage -u --update \
    --bail --changed --shard --merge-reports --inspect --inspect-brk \
    --includeTaskLocation";

pub struct Vitest;

impl Runner for Vitest {
    fn lists(&self, _harness: &Harness) -> Option<Language> {
        Some(Language::JavaScript)
    }

    fn find(&self, job: &Job) -> Result<(), Unstartable> {
        launch::command(job, &job.harness.label()).map(drop)
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        let reporter = launch::reporter(job, "vitest.mjs", include_str!("../reporters/vitest.mjs"))?;
        let pattern = flags::name_pattern(job);
        let filters = if pattern.is_some() { "-t --testNamePattern" } else { "" };
        let mut command = launch::command(job, "vitest")?;
        // Vitest takes these for parts of paths, and the reporter then narrows its choice to them.
        command.arg("run").args(launch::targets(job));
        if job.files.is_empty() {
            command.args(launch::literal_paths(job));
        }
        launch::add_flags(&mut command, flags::without(job, &format!("{REPLACED} {filters}")));
        command.args(["--coverage.enabled=false", "--no-update", "--bail=0", "--reporter"]).arg(reporter);
        command.args(job.site.verbose.then_some("--reporter=default"));
        command.args(pattern.map(|pattern| format!("--testNamePattern={pattern}")));
        Ok(command)
    }
}
