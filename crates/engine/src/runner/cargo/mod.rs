//! `cargo test`, which runs targets. Files get their results by their place in the tree of modules.

mod embedded;
mod layout;
mod libtest;
mod reader;
mod stale;

use std::path::Path;
use std::process::Command;

use base::config::RunnerName;
use base::path;
use indexmap::IndexSet;
use layout::Plan;
use select::scan::Sources;

use super::events::Reader;
use super::order::nearest;
use super::{Harness, Job, Runner, Unstartable};

const PLAN: &str = "plan.json";

pub struct Cargo;

impl Runner for Cargo {
    fn home<'t>(&self, sources: &Sources, test: &'t str) -> Option<&'t str> {
        nearest(sources, test, ["Cargo.toml"]).filter(|_| path::extension(test) == "rs")
    }

    fn detect(&self, _sources: &Sources, home: &str) -> Option<Harness> {
        Some(Harness::new(RunnerName::Cargo, home))
    }

    /// Name filters hold for every target of a run. Modules need them, and integration tests run whole.
    fn group<'f>(&self, harness: &Harness, file: &'f str) -> &'f str {
        path::beneath(file, &harness.folder).filter(|inside| inside.starts_with("src/")).map_or("", |_| "src")
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        let plan = Plan::of(job)?;
        job.ship(PLAN, &serde_json::to_string(&plan).map_err(std::io::Error::from)?)?;
        if let Some(folder) = &plan.target_folder {
            stale::prepare(folder, &plan.workspace);
        }
        if plan.is_idle {
            // Without a target, `cargo test` would take them all.
            let mut command = job.command("cargo")?;
            command.arg("version");
            return Ok(command);
        }
        let used = plan.files.iter().flat_map(|file| &file.places).map(|place| place.target);
        let flags = used.collect::<IndexSet<_>>().into_iter().flat_map(|target| plan.targets[target].flags());
        // One file that has to run unfiltered lifts the filters of all.
        let filters: Option<Vec<_>> = plan.files.iter().map(|file| file.filters.clone()).collect();
        cargo_test(job, &plan, flags, &filters.unwrap_or_default().concat())
    }

    fn reader<'j>(&self, job: &'j Job) -> Option<Box<dyn Reader + 'j>> {
        let plan = serde_json::from_slice(&std::fs::read(job.scratch.join(PLAN)).ok()?).ok()?;
        Some(Box::new(reader::Results::new(job, plan)))
    }
}

/// The project's flags for Cargo, and those for the test programs.
fn flags_of(harness: &Harness) -> (&[String], &[String]) {
    let mut parts = harness.args.splitn(2, |arg| arg == "--");
    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
}

fn cargo_test(
    job: &Job,
    plan: &Plan,
    targets: impl IntoIterator<Item = String>,
    filters: &[String],
) -> Result<Command, Unstartable> {
    let (for_cargo, for_tests) = flags_of(job.harness);
    // These would take away the result lines, or mix the tests' output into them.
    let is_harmless = |arg: &&String| !matches!(&***arg, "-q" | "--quiet" | "--nocapture" | "--no-capture");
    let mut command = job.command("cargo")?;
    command.args(["test", "--no-fail-fast", "--color=never", "--message-format=json"]).args(targets);
    command.args(plan.package.iter().flat_map(|package| ["--package", package]));
    command.args(for_cargo.iter().filter(is_harmless)).arg("--").args(for_tests.iter().filter(is_harmless));
    command.args(filters).env("CARGO_TERM_QUIET", "false").env("RUST_TEST_NOCAPTURE", "0");
    if let Some(folder) = plan.target_folder.as_deref().filter(|_| plan.is_redirected) {
        command.envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, Path::new(folder))));
    }
    Ok(command)
}
