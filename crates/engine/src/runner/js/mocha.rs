//! The runner for Mocha. It builds the command that runs a job's files with `reporters/mocha.cjs`.

use std::process::Command;

use select::conventions::Language;

use super::{flags, launch, recorder};
use crate::runner::{Harness, Job, Runner, Unstartable};

/// The script's flags to drop: those that report, watch or stop early. Parallel mode goes too, since it loads
/// files where the reporter cannot see them.
const REPLACED: &str = "-R --reporter -O --reporter-option --reporter-options -w --watch -b --bail -p --parallel \
    -j --jobs --dry-run --inspect --inspect-brk --fail-zero";

pub struct Mocha;

impl Runner for Mocha {
    fn shares_state(&self) -> bool {
        true
    }

    fn lists(&self, harness: &Harness) -> Option<Language> {
        (!launch::has_computed_paths(harness)).then_some(Language::JavaScript)
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        let reporter = launch::reporter(job, "mocha.cjs", include_str!("../reporters/mocha.cjs"))?;
        let pattern = flags::name_pattern(job);
        let filters = if pattern.is_some() { "-g --grep -f --fgrep -i --invert" } else { "" };
        let mut command = launch::command(job, "mocha")?;
        recorder::add(job, &mut command)?;
        if let Some(driver) = job.harness.script.as_ref().and_then(|script| script.driver.as_ref()) {
            command.arg("--require").arg(reporter).arg(driver).args(job.own_paths()).args(&job.harness.args);
            return Ok(command);
        }
        // The reporter picks our files from those that Mocha finds, and Mocha only starts if it finds some.
        if job.is_forced() || launch::has_computed_paths(job.harness) {
            command.args(launch::targets(job));
        }
        command.args(job.own_paths());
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
