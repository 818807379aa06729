//! The runner for `bun test`. This file builds the command, and [`report`] turns Bun's output and JUnit
//! report into events.

mod report;

use std::process::Command;

use base::path;

use super::{flags, launch};
use crate::runner::events::Reader;
use crate::runner::{Job, Runner, Unstartable};

/// The script's flags to drop: those that report, watch, measure coverage, rewrite snapshots, stop early or
/// choose files.
const REPLACED: &str = "--reporter --reporter-outfile --reporter-junit-suites --dots --only-failures --watch --hot \
    --coverage --coverage-reporter --coverage-dir -u --update-snapshots --bail --changed --shard --files-from \
    --path-ignore-patterns --inspect --inspect-brk";
const FILTERS: &str = "-t --test-name-pattern --grep --only";
/// With any of these set, Bun prints its results in another form.
const STYLING: [&str; 5] = ["AGENT", "CLAUDECODE", "REPL_ID", "FORCE_COLOR", "GITHUB_ACTIONS"];
const REPORT: &str = "junit.xml";

pub struct Bun;

impl Runner for Bun {
    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        let pattern = flags::name_pattern(job);
        let filters = if pattern.is_some() { FILTERS } else { "" };
        let mut command = launch::command(job, "bun")?;
        for name in STYLING {
            command.env_remove(name);
        }
        command.args(["test", "--no-install"]);
        if let Some(config) = config_without_coverage(job) {
            command.arg(format!("--config={}", job.write_file("bunfig.toml", &config)?.display()));
        }
        launch::add_flags(&mut command, flags::without(job, &format!("{REPLACED} {filters}")));
        command.arg("--reporter=junit").arg("--reporter-outfile").arg(job.temp_dir.join(REPORT));
        command.args(pattern.map(|pattern| format!("--test-name-pattern={pattern}")));
        // The paths are absolute, since Bun would match a relative one against any part of a path.
        command.args(launch::targets(job));
        Ok(command)
    }

    fn reader<'j>(&self, job: &'j Job) -> Option<Box<dyn Reader + 'j>> {
        let only_excludes = job.harness.args.iter().any(|word| word.contains("(?!"));
        let is_filtered = flags::has(job.harness.args.iter().map(String::as_str), FILTERS) && !only_excludes;
        Some(Box::new(report::Report::new(job, job.temp_dir.join(REPORT), is_filtered)))
    }
}

/// The project's `bunfig.toml` without its coverage settings. No flag switches off a configured threshold,
/// which a run of a few files would miss.
fn config_without_coverage(job: &Job) -> Option<String> {
    let mut config: toml::Table = job.text(&path::join(&job.harness.folder, "bunfig.toml")?).parse().ok()?;
    let test = config.get_mut("test")?.as_table_mut().filter(|test| test.contains_key("coverage"))?;
    test.retain(|key, _| !key.starts_with("coverage"));
    (!flags::has(job.harness.args.iter().map(String::as_str), "-c --config")).then(|| config.to_string())
}
