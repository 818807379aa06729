//! Chooses the harness of a Python test, from the call of a runner that the scan finds in the project's
//! configs. Start at [`Detector::harness`].

use std::sync::{Mutex, OnceLock, PoisonError};

use base::config::RunnerName;
use base::path;
use foldhash::HashMap;
use select::scan::Sources;
use select::scan::python::{Call, Projects};

use crate::runner::helpers::nearest;
use crate::runner::{Harness, Script};

/// Chooses the runner of each Python test.
pub struct Detector<'a> {
    sources: &'a Sources<'a>,
    projects: OnceLock<Projects<'a>>,
    by_home: Mutex<HashMap<String, Harness>>,
}

impl<'a> Detector<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, projects: OnceLock::new(), by_home: Mutex::default() }
    }

    /// The harness of `test`, or `None` if it is no Python test. `wanted` is the runner that the settings
    /// name, if any.
    pub fn harness(&self, test: &str, wanted: Option<RunnerName>) -> Option<Harness> {
        let projects = self.projects.get_or_init(|| Projects::new(self.sources));
        let is_python = path::extension(test) == "py";
        if !is_python && self.sources.answers().listing_of(test).is_none() && !projects.collects_as_text(test)
        {
            return None;
        }
        // Tests with the same nearest marker have the same markers above them, and so the same calls.
        let home = if projects.own_calls(test).len() > 1 {
            test
        } else {
            nearest(self.sources, test, Projects::markers()).unwrap_or_default()
        };
        let mut known = self.by_home.lock().unwrap_or_else(PoisonError::into_inner);
        let harness = known.entry(home.to_owned()).or_insert_with(|| {
            let first = projects.call_of(test);
            let own = projects.own_calls(test);
            // As in `pytest -m "not slow"` and then `pytest -m slow`.
            let is_later = |call: &&Call| {
                own.contains(&first) && **call != first && call.runner == first.runner && call.covers(test)
            };
            let later: Vec<_> = own.iter().filter(is_later).cloned().map(harness).collect();
            harness(first).and(later)
        });
        Some(match wanted {
            Some(name) if name != harness.runner => Harness::new(name, &harness.folder),
            _ => harness.clone(),
        })
    }
}

fn harness(Call { runner, folder, program, interpreter, flags, paths, env }: Call) -> Harness {
    let is_module = |program: &String| path::extension(program) != "py";
    let start: &[&str] = match (runner, program.first()) {
        (RunnerName::Pytest, _) => &["python", "-m", "pytest"],
        (_, None) => &["python", "-m", "unittest"],
        (RunnerName::Command, Some(program)) if is_module(program) && !program.contains('.') => &[],
        (_, Some(program)) if is_module(program) => &["python", "-m"],
        _ => &["python"],
    };
    let rest = [&program, &flags, &paths].into_iter().flatten().map(String::as_str);
    let line = shlex::try_join(start.iter().copied().chain(rest)).unwrap_or_default();
    let call_id = Some(format!("{folder}: {line}"));
    let script = Script { package: folder.clone(), env, paths, interpreter, ..Script::default() };
    if runner == RunnerName::Command {
        return Harness { folder, script: Some(script), ..Harness::custom(&line) };
    }
    // Plain unittest gets no fallback command: our reporter fits every version, and unittest passes where it
    // finds no test at all.
    let line = (runner == RunnerName::Pytest || !program.is_empty()).then_some(line);
    let script = Some(Script { line, ..script });
    Harness { launcher: program, args: flags, script, call_id, ..Harness::new(runner, &folder) }
}
