//! Jest.

use std::process::Command;

use super::{flags, launch};
use crate::runner::{Job, Runner, Unstartable};

/// What reports, watches, measures, rewrites snapshots, stops early or chooses files.
const REPLACED: &str = "--reporters --json --outputFile --testResultsProcessor --watch --watchAll --coverage \
    --collectCoverage --coverageThreshold -u --updateSnapshot -b --bail -o --onlyChanged -f --onlyFailures \
    --changedSince --changedFilesWithAncestor --lastCommit --findRelatedTests --runTestsByPath --shard \
    --testPathPattern --testPathPatterns --selectProjects --ignoreProjects --listTests --passWithNoTests \
    --testLocationInResults";

pub struct Jest;

impl Runner for Jest {
    fn find(&self, job: &Job) -> Result<(), Unstartable> {
        launch::command(job, &job.harness.label()).map(drop)
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        let reporter = launch::reporter(job, "jest.cjs", include_str!("../reporters/jest.cjs"))?;
        let pattern = flags::name_pattern(job);
        let filters = if pattern.is_some() { "-t --testNamePattern" } else { "" };
        let mut command = launch::command(job, "jest")?;
        launch::add_flags(&mut command, flags::without(job, &format!("{REPLACED} {filters}")));
        command.arg("--reporters").arg(reporter).args(job.site.verbose.then_some("--reporters=default"));
        command.args(pattern.map(|pattern| format!("--testNamePattern={pattern}")));
        command.args(["--watchAll=false", "--coverage=false", "--updateSnapshot=false", "--bail=0"]);
        command.args(["--testLocationInResults", "--runTestsByPath"]).args(launch::targets(job));
        Ok(command)
    }
}
