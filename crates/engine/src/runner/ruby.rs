//! The runners for `RSpec` and Minitest. Each builds a command that starts a main program of ours, from
//! `reporters/`, which loads the project's own gems and reports the results.

use std::process::Command;

use base::config::RunnerName;
use base::path;
use select::scan::Sources;

use super::helpers::{nearest, text_in};
use super::{Harness, Job, Runner, Unstartable};

const MARKERS: [&str; 4] = ["Gemfile", "gems.rb", ".rspec", "Rakefile"];

pub struct Rspec;
pub struct Minitest;

impl Runner for Rspec {
    fn home<'t>(&self, sources: &Sources, test: &'t str) -> Option<&'t str> {
        test.ends_with("_spec.rb").then(|| home(sources, test))
    }

    fn detect(&self, sources: &Sources, home: &str) -> Option<Harness> {
        // Minitest has specs too.
        let is_minitest = text_in(sources, home, ".rspec").is_none()
            && !mentions(sources, home, "rspec")
            && mentions(sources, home, "minitest");
        (!is_minitest).then(|| harness(RunnerName::Rspec, sources, home))
    }

    fn check_installed(&self, job: &Job) -> Result<(), Unstartable> {
        check_gem(job, "rspec/core")
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        ruby(job, &[], include_str!("reporters/rspec.rb"))
    }
}

impl Runner for Minitest {
    fn home<'t>(&self, sources: &Sources, test: &'t str) -> Option<&'t str> {
        (path::extension(test) == "rb").then(|| home(sources, test))
    }

    fn detect(&self, sources: &Sources, home: &str) -> Option<Harness> {
        let is_test_unit = mentions(sources, home, "test/unit") && !mentions(sources, home, "minitest");
        (!is_test_unit).then(|| harness(RunnerName::Minitest, sources, home))
    }

    fn check_installed(&self, job: &Job) -> Result<(), Unstartable> {
        check_gem(job, "minitest")
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        ruby(job, &["-Ilib", "-Itest", "-Ispec"], include_str!("reporters/minitest.rb"))
    }
}

/// The folder of the gem around `test`. Without a marker file, it is the folder that holds `spec` or `test`.
fn home<'t>(sources: &Sources, test: &'t str) -> &'t str {
    let by_layout =
        path::ancestors(test).filter(|folder| matches!(path::name(folder), "spec" | "test")).last();
    let by_layout = by_layout.map_or("", path::parent);
    nearest(sources, test, MARKERS).filter(|marked| marked.len() > by_layout.len()).unwrap_or(by_layout)
}

fn mentions(sources: &Sources, home: &str, word: &str) -> bool {
    let names = ["Gemfile", "Gemfile.lock", "Rakefile", "spec/spec_helper.rb", "test/test_helper.rb"];
    names.iter().filter_map(|name| text_in(sources, home, name)).any(|text| text.contains(word))
}

fn harness(runner: RunnerName, sources: &Sources, home: &str) -> Harness {
    let has_bundle =
        nearest(sources, &path::join(home, "_").unwrap_or_default(), ["Gemfile", "gems.rb"]).is_some();
    let launcher = if has_bundle { vec!["bundle".into(), "exec".into()] } else { Vec::new() };
    Harness { launcher, ..Harness::new(runner, home) }
}

fn interpreter(job: &Job) -> Result<Command, Unstartable> {
    let mut words = job.harness.launcher.iter().map(String::as_str).chain(["ruby"]);
    let mut command = job.command(words.next().unwrap_or_default())?;
    command.args(words);
    Ok(command)
}

fn check_gem(job: &Job, library: &str) -> Result<(), Unstartable> {
    let mut ruby = interpreter(job)?;
    ruby.args(["-r", library, "-e", ""]);
    job.require(ruby, &job.harness.label())
}

fn ruby(job: &Job, flags: &[&str], main: &str) -> Result<Command, Unstartable> {
    job.write_order()?;
    job.write_file("events.rb", include_str!("reporters/events.rb"))?;
    let mut command = interpreter(job)?;
    command.args(flags).arg(job.write_file("main.rb", main)?).args(&job.harness.args);
    // Bootsnap trusts a compiled file whose source has the same size and second.
    command.env("DISABLE_BOOTSNAP_COMPILE_CACHE", "1");
    Ok(command)
}
