//! Runs test files with the project's own runner, and returns a [`FileResult`] for each.
//!
//! Start at [`Harnesses::of`] and [`Harness::run`]. A [`Harness`] is a runner as one package uses it, and a
//! [`Site`] is the folder where tests run. `batch` splits the files into jobs, and `attempt` runs each job
//! under the supervision of `process`.
//!
//! Each runner (`js`, `python`, `go`, `cargo`, `ruby`, `custom`) turns a [`job::Job`] into a command, and
//! what that command reports into [`events::Event`]s. One [`judge`] reads those for every runner.

mod attempt;
mod batch;
mod cargo;
mod coarse;
mod custom;
#[cfg(test)]
mod detection_tests;
mod events;
mod go;
mod harness;
pub mod interrupt;
mod job;
mod js;
mod judge;
mod junit;
mod listing;
mod name_filter;
mod order;
mod process;
mod python;
mod result;
mod ruby;
mod script;
mod site;

use std::process::Command;

use events::Reader;
pub use harness::{Harness, Harnesses, Membership, setting_for};
use job::{Job, Unstartable};
pub use js::build_line;
pub use result::{Case, Failure, FailureKind, FileResult, Outcome, Status};
pub use script::Script;
pub use site::{Site, run_shell};

use base::config::RunnerName;
use select::conventions::Language;
use select::scan::Sources;

/// Every runner. A test goes to the first runner that is detected in the test's package folder, except that
/// [`js::Detector`] and [`python::Detector`] go by the project's own test command.
const RUNNERS: &[(RunnerName, &dyn Runner)] = &[
    (RunnerName::Vitest, &js::Vitest),
    (RunnerName::Jest, &js::Jest),
    (RunnerName::Mocha, &js::Mocha),
    (RunnerName::Ava, &js::Ava),
    (RunnerName::Node, &js::Node),
    (RunnerName::Bun, &js::Bun),
    (RunnerName::Pytest, &python::Pytest),
    (RunnerName::Unittest, &python::Unittest),
    (RunnerName::Go, &go::Go),
    (RunnerName::Cargo, &cargo::Cargo),
    (RunnerName::Rspec, &ruby::Rspec),
    (RunnerName::Minitest, &ruby::Minitest),
    (RunnerName::Command, &custom::Custom),
];

/// The interface that each supported test runner implements.
trait Runner: Sync {
    /// The folder that this runner would run `test` in, or `None` if it never takes such a file. This is
    /// called for every test, so it should read no file.
    fn home<'t>(&self, _sources: &Sources, _test: &'t str) -> Option<&'t str> {
        None
    }

    /// This runner's harness for the package in `home`, or `None` if the package does not use it. This is
    /// called once for each folder.
    fn detect(&self, _sources: &Sources, _home: &str) -> Option<Harness> {
        None
    }

    /// The group of a file. Only files of the same group can share a process.
    fn group<'f>(&self, _harness: &Harness, _file: &'f str) -> &'f str {
        ""
    }

    /// Whether the files of one process see what those before them left behind.
    fn shares_state(&self) -> bool {
        false
    }

    /// The language of the runner's tests, or `None` if its reporter cannot list them for a job without
    /// files.
    fn lists(&self, _harness: &Harness) -> Option<Language> {
        None
    }

    /// Checks that the runner is installed, without running a test.
    fn find(&self, job: &Job) -> Result<(), Unstartable> {
        job.command(job.harness.label()).map(drop)
    }

    /// The process that runs exactly the job's files.
    fn command(&self, job: &Job) -> Result<Command, Unstartable>;

    /// Turns the process's output into events, where no reporter of ours writes them all.
    fn reader<'j>(&self, _job: &'j Job) -> Option<Box<dyn Reader + 'j>> {
        None
    }
}

fn runner(name: RunnerName) -> Option<&'static dyn Runner> {
    RUNNERS.iter().find(|(known, _)| *known == name).map(|&(_, runner)| runner)
}
