//! Mocha.

use std::process::Command;

use super::{flags, launch};
use crate::path;
use crate::runner::{Job, Runner, Unstartable};

/// What reports, watches or stops early. Its parallel mode would load files out of the reporter's sight.
const REPLACED: &str = "-R --reporter -O --reporter-option --reporter-options -w --watch -b --bail -p --parallel \
    -j --jobs --dry-run --inspect --inspect-brk --fail-zero";

pub struct Mocha;

impl Runner for Mocha {
    fn find(&self, job: &Job) -> Result<(), Unstartable> {
        launch::command(job, &job.harness.label()).map(drop)
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        let reporter = launch::reporter(job, "mocha.cjs", include_str!("../reporters/mocha.cjs"))?;
        let pattern = flags::name_pattern(job);
        let filters = if pattern.is_some() { "-g --grep -f --fgrep -i --invert" } else { "" };
        let mut command = launch::command(job, "mocha")?;
        // The reporter picks our files, and keeps the helpers among those that Mocha would load.
        let given = job.harness.script.as_ref().map_or(&[][..], |script| &script.paths);
        if !given.is_empty() || !has_default_spec(job) {
            command.args(launch::targets(job)).args(given);
        }
        launch::add_flags(&mut command, flags::without(job, &format!("{REPLACED} {filters}")));
        command
            .args(["--no-watch", "--no-parallel", "--require"])
            .arg(&reporter)
            .arg("--reporter")
            .arg(&reporter);
        command.args(pattern.map(|pattern| format!("--grep={pattern}")));
        Ok(command)
    }
}

/// Whether Mocha finds a file when it is given none, as it must if it is to start.
fn has_default_spec(job: &Job) -> bool {
    let kind = job.target(&job.files[0]);
    let is_alike =
        |file: std::path::PathBuf| file.extension().is_some_and(|end| end == path::extension(&kind));
    let entries = std::fs::read_dir(job.folder().join("test")).into_iter().flatten().flatten();
    matches!(path::extension(&kind), "js" | "cjs" | "mjs") && entries.map(|entry| entry.path()).any(is_alike)
}
