//! The runner for `cargo test`. Cargo runs targets and not files, so each result is assigned to a file by its
//! module path.
//!
//! [`layout`] plans which targets to run, [`reader`] and [`libtest`] parse the output, and [`stale`] and
//! [`embedded`] remove outdated builds that Cargo would reuse.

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
use super::helpers::nearest;
use super::{Harness, Job, Runner, Unstartable};

const PLAN: &str = "plan.json";

pub struct Cargo;

impl Runner for Cargo {
    fn home<'t>(&self, sources: &Sources, test: &'t str) -> Option<&'t str> {
        (path::extension(test) == "rs").then(|| nearest(sources, test, ["Cargo.toml"]))?
    }

    fn detect(&self, _sources: &Sources, home: &str) -> Option<Harness> {
        Some(Harness::new(RunnerName::Cargo, home))
    }

    /// Name filters apply to every target of a run. Files in `src` need filters and integration tests run
    /// unfiltered, so the two get separate processes.
    fn group<'f>(&self, harness: &Harness, file: &'f str) -> &'f str {
        path::beneath(file, &harness.folder).filter(|inside| inside.starts_with("src/")).map_or("", |_| "src")
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        let plan = Plan::of(job)?;
        job.write_file(PLAN, &serde_json::to_string(&plan).map_err(std::io::Error::from)?)?;
        if let Some(folder) = &plan.target_folder {
            stale::prepare(folder, &plan.workspace);
        }
        if plan.is_idle {
            // Without a target flag, `cargo test` would run every target.
            let mut command = job.command("cargo")?;
            command.arg("version");
            return Ok(command);
        }
        let used = plan.files.iter().flat_map(|file| &file.places).map(|place| place.target);
        let flags = used
            .collect::<IndexSet<_>>()
            .into_iter()
            .flat_map(|target| layout::flags_for(&plan.targets[target]));
        // If one file has to run unfiltered, no filter is passed at all.
        let filters: Option<Vec<_>> = plan.files.iter().map(|file| file.filters.clone()).collect();
        cargo_test(job, &plan, flags, &filters.unwrap_or_default().concat())
    }

    fn reader<'j>(&self, job: &'j Job) -> Option<Box<dyn Reader + 'j>> {
        let plan = serde_json::from_slice(&std::fs::read(job.temp_dir.join(PLAN)).ok()?).ok()?;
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
