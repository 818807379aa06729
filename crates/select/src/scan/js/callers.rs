//! Finds the runner invocations in the project's scripts and configs that may run a given test file. Start at
//! [`Callers::of`].

use std::sync::Arc;

use base::config::RunnerName;
use base::path;

use super::data::upward;
use super::resolve::{Manifest, Resolver};
use super::runners::{Invocation, Plan, Suite, Types};
use crate::scan::Sources;
use crate::scan::memo::Memo;

/// A runner invocation that may run a given test.
#[derive(Clone)]
pub struct Caller<'a> {
    /// The folder of the package or config that defines the invocation.
    pub home: &'a str,
    /// The runner and its arguments.
    pub call: Arc<Invocation>,
    /// Whether the invocation's patterns match the test. `None` if they leave that to the file's name.
    pub takes: Option<bool>,
    /// If the runner gets the test's compiled form, the possible pairs of source folder and output folder.
    pub compiled: Vec<(String, String)>,
    /// True if the compiler may read more than the file that it is given, which the runner's cache would
    /// miss.
    pub compiler_reads_other_files: bool,
}

/// Finds the invocations that may run a test. Each package's scripts and configs are read lazily.
pub struct Callers<'a> {
    resolver: Resolver<'a>,
    plans: Memo<Plan>,
}

impl<'a> Callers<'a> {
    /// Creates the lookup without reading any file.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { resolver: Resolver::new(sources), plans: Memo::default() }
    }

    /// Returns the nearest `package.json` in or above `folder`, if there is one.
    pub fn manifest(&self, folder: &str) -> Option<Arc<Manifest<'a>>> {
        self.resolver.packages().above(folder).next()
    }

    /// Returns the invocations defined in and above the folder of `test`, nearest first. Within a folder,
    /// those of the `test` script come first.
    pub fn of<'t>(&self, test: &'t str) -> Vec<Caller<'t>> {
        let mut callers = Vec::new();
        for home in upward(path::parent(test)) {
            let plan = self.plans.get(home, || Plan::read(&self.resolver, home));
            for (call, suites) in &plan.calls {
                let suites = &plan.suites[suites.clone()];
                let compiled = self.compiled(test, home, call, suites);
                let takes = if compiled.is_empty() { takes(suites, test) } else { Some(true) };
                let compiler_reads_other_files = suites.iter().any(|suite| suite.compiler_reads_other_files);
                callers.push(Caller {
                    home,
                    call: Arc::clone(call),
                    takes,
                    compiled,
                    compiler_reads_other_files,
                });
            }
        }
        callers
    }

    fn compiled(&self, test: &str, home: &str, call: &Invocation, suites: &[Suite]) -> Vec<(String, String)> {
        let Some(script) =
            compiled_name(test).filter(|_| !matches!(call.runner, RunnerName::Vitest | RunnerName::Bun))
        else {
            return Vec::new();
        };
        let tsconfigs = upward(path::parent(test)).map(|folder| self.resolver.tsconfigs(folder));
        let mut outputs: Vec<(String, String)> = Vec::new();
        for (to, roots) in tsconfigs.flat_map(|found| found.outputs.clone()) {
            outputs.extend(roots.into_iter().map(|from| (from, to.clone())));
        }
        outputs.retain(|(from, _)| path::beneath(test, from).is_some());
        outputs.sort_by_key(|(from, _)| from.len());
        let built = suites.iter().flat_map(|suite| &suite.built).filter(|built| built.sources.matches(test));
        let mut built: Vec<_> = built.map(|built| (built.from.clone(), built.to.clone())).collect();
        if !built.is_empty() {
            outputs.retain(|output| !built.contains(output) && built.iter().any(|(_, to)| *to == output.1));
            built.append(&mut outputs);
            return built;
        }
        let has_tsc = call
            .before
            .iter()
            .any(|step| step.program() == "tsc" && !step.words.contains(&"--noEmit".into()));
        if outputs.is_empty() && has_tsc {
            outputs.push((home.to_owned(), home.to_owned()));
        }
        let finds_both = call.runner == RunnerName::Node && call.paths.is_empty();
        let prefers_output = takes(suites, test) != Some(true)
            || (finds_both && has_tsc && suites.iter().all(|suite| suite.types == Types::Stripped));
        outputs.retain(|(from, to)| {
            let output =
                path::beneath(&script, from).and_then(|rest| path::join(to, rest)).unwrap_or_default();
            let mut given = call.paths.iter().filter_map(|given| path::join(home, given));
            let is_named =
                from != to && given.any(|given| given == *to || path::beneath(&given, to).is_some());
            let is_found =
                takes(suites, &output) == Some(true) && (has_tsc || takes(suites, test) == Some(false));
            prefers_output && (is_named || is_found)
        });
        outputs
    }
}

/// Returns `source` with the extension that `tsc` gives its output, or `None` if it is not TypeScript.
pub fn compiled_name(source: &str) -> Option<String> {
    let (stem, extension) = source.rsplit_once('.')?;
    let extension = match extension {
        "ts" | "tsx" => "js",
        "mts" => "mjs",
        "cts" => "cjs",
        _ => return None,
    };
    Some(format!("{stem}.{extension}"))
}

fn takes(suites: &[Suite], file: &str) -> Option<bool> {
    let verdicts: Vec<_> = suites.iter().map(|suite| suite.takes(file, true)).collect();
    [Some(true), None].into_iter().find(|verdict| verdicts.contains(verdict)).unwrap_or(Some(false))
}
