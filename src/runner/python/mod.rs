//! pytest, unittest and Django's runner, each with a reporter of ours.

mod bytecode;
mod interpreter;

use std::process::Command;

pub use interpreter::program;

use super::order::{nearest, text_in};
use super::{Harness, Job, Runner, Unstartable, site};
use crate::config::RunnerName;
use crate::scan::Sources;
use crate::scan::python::{self, Projects};
use crate::{conventions, path};

/// How many test files are read where nothing else tells which runner they are written for.
const SAMPLE_SIZE: usize = 8;
/// The script with which Django itself, and many of its apps, run their tests.
const APP_SCRIPT: &str = "runtests.py";

pub struct Pytest;
pub struct Unittest;

impl Runner for Pytest {
    fn home<'t>(&self, sources: &Sources, test: &'t str) -> Option<&'t str> {
        home(sources, test)
    }

    fn detect(&self, sources: &Sources, home: &str) -> Option<Harness> {
        Some(harness(sources, home)).filter(|harness| harness.runner == RunnerName::Pytest)
    }

    fn find(&self, job: &Job) -> Result<(), Unstartable> {
        let virtualenv = interpreter::virtualenv(job);
        if virtualenv.is_none() && job.command("pytest").is_ok() {
            return Ok(());
        }
        let mut python = interpreter::python(job, virtualenv.as_deref())?;
        python.args(["-B", "-c", "import pytest"]);
        job.require(python, "pytest")
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        const PLUGIN: &str = "probity_impact_pytest";
        job.ship(&format!("{PLUGIN}.py"), include_str!("../reporters/probity_impact_pytest.py"))?;
        let virtualenv = interpreter::virtualenv(job);
        // Outside a virtualenv, pytest may have a Python of its own, as it does under pipx.
        let mut command =
            if let Some(mut pytest) = job.command("pytest").ok().filter(|_| virtualenv.is_none()) {
                site::prepend(&mut pytest, "PYTHONPATH", [job.folder()]);
                pytest
            } else {
                let mut python = interpreter::python(job, virtualenv.as_deref())?;
                python.args(["-m", PLUGIN]);
                python
            };
        // An empty cache also leaves `--last-failed` nothing to filter by.
        let cache = format!("cache_dir={}", job.scratch.join("cache").display());
        command.args(["-p", PLUGIN, "--continue-on-collection-errors", "-o", &cache]).args(&job.harness.args);
        prepared(job, command)
    }
}

impl Runner for Unittest {
    fn home<'t>(&self, sources: &Sources, test: &'t str) -> Option<&'t str> {
        home(sources, test)
    }

    fn detect(&self, sources: &Sources, home: &str) -> Option<Harness> {
        Some(Harness { runner: RunnerName::Unittest, ..harness(sources, home) })
    }

    fn find(&self, job: &Job) -> Result<(), Unstartable> {
        interpreter::python(job, interpreter::virtualenv(job).as_deref()).map(drop)
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        const MAIN: &str = "probity_impact_unittest";
        job.ship(&format!("{MAIN}.py"), include_str!("../reporters/probity_impact_unittest.py"))?;
        let mut command = interpreter::python(job, interpreter::virtualenv(job).as_deref())?;
        command.args(["-m", MAIN]).args(&job.harness.launcher).args(&job.harness.args);
        prepared(job, command)
    }
}

/// Tests with the same nearest marker have the same markers above them, and so the same runner.
fn home<'t>(sources: &Sources, test: &'t str) -> Option<&'t str> {
    let markers = Projects::markers().chain(["conftest.py", APP_SCRIPT]);
    (path::extension(test) == "py").then(|| nearest(sources, test, markers).unwrap_or_default())
}

fn harness(sources: &Sources, home: &str) -> Harness {
    let run = Projects::new(sources).run_of(&path::join(home, "test.py").unwrap_or_default());
    let through = |folder, script: &[&str]| Harness {
        launcher: script.iter().map(|&word| word.into()).collect(),
        ..Harness::new(RunnerName::Unittest, folder)
    };
    let is_django_app = || text_in(sources, home, APP_SCRIPT).is_some_and(|text| text.contains("get_runner"));
    match run.runner {
        python::Runner::Django => through(&run.root, &["manage.py", "test"]),
        python::Runner::Unittest if is_django_app() => through(home, &[APP_SCRIPT]),
        python::Runner::Unittest if is_written_for_unittest(sources, &run.root) => through(&run.root, &[]),
        _ => Harness::new(RunnerName::Pytest, &run.root),
    }
}

/// pytest runs both styles, but unittest needs nothing installed.
fn is_written_for_unittest(sources: &Sources, folder: &str) -> bool {
    let is_test = |path| path::extension(path) == "py" && conventions::is_test_name(path);
    let tests = sources.beneath(folder).filter(|&file| is_test(sources.path(file)));
    let needs_pytest = |text: String| {
        let starts = ["def test", "async def test", "import pytest", "from pytest"];
        let is_bare_class = |line: &str| line.starts_with("class Test") && !line.contains('(');
        text.lines().any(|line| is_bare_class(line) || starts.iter().any(|start| line.starts_with(start)))
    };
    !tests.take(SAMPLE_SIZE).filter_map(|file| sources.text(file)).any(needs_pytest)
}

fn prepared(job: &Job, mut command: Command) -> Result<Command, Unstartable> {
    job.ship_order()?;
    job.ship("probity_impact_events.py", include_str!("../reporters/probity_impact_events.py"))?;
    job.ship("probity_impact_copies.py", include_str!("../reporters/probity_impact_copies.py"))?;
    site::prepend(&mut command, "PYTHONPATH", [job.scratch]);
    // It would strip every `assert`.
    command.env_remove("PYTHONOPTIMIZE");
    bytecode::keep_fresh(job, &mut command);
    Ok(command)
}
