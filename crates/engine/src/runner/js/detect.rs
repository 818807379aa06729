//! Chooses the harness of a JavaScript test. The scan supplies the calls of runners in the package's scripts,
//! and this module picks the call that runs the test. Start at [`Detector::harness`].

use std::sync::LazyLock;

use base::config::RunnerName;
use base::path;
use regex::Regex;
use select::conventions;
use select::scan::js::detect::Invocation;
use select::scan::js::{self, Caller, Callers};
use select::scan::{Sources, Step, is_among};
use serde_json::Value as Json;

use super::steps;
use crate::runner::script::Example;
use crate::runner::{Harness, Membership, Script};

/// Programs that hand the work to other packages, so that their success says nothing about this package's
/// files.
const DELEGATORS: &str = "turbo nx lerna lage rush moon wireit exit true";
/// Flags with which a command never ends, or makes its own tests pass.
const UNFIT_FLAGS: &str = "--watch --watchAll -w -u --update --updateSnapshot --update-snapshots --ui";

/// Chooses the runner of each JavaScript test.
pub struct Detector<'a> {
    sources: &'a Sources<'a>,
    callers: Callers<'a>,
    scripts: steps::Memo,
}

impl<'a> Detector<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, callers: Callers::new(sources), scripts: steps::Memo::default() }
    }

    /// The harness of `test`, or `None` if no runner is known. `wanted` is the runner that the settings name,
    /// if any.
    pub fn harness(&self, test: &str, wanted: Option<RunnerName>) -> Option<Harness> {
        let callers = self.callers_of(test);
        let mut willing = callers.iter().filter(|caller| caller.takes != Some(false));
        let first = willing.next();
        // The usual case needs no look at the test itself.
        if let Some(first) = first.filter(|first| wanted.is_none() && first.takes == Some(true))
            && willing.all(|other| other.call.runner == first.call.runner)
            && let Some(name) = name_of(&first.call)
        {
            return self.with_later_calls(first, name, &callers);
        }
        let text = self.sources.find(test).and_then(|file| self.sources.text(file)).unwrap_or_default();
        let imported = imported_runner(&text);
        let wanted = wanted.or(imported.filter(|&name| name != RunnerName::Command));
        let runner_of = |caller: &Caller| {
            // `node test.js` runs a file just as `node --test` does.
            let is_given = caller.takes == Some(true) && imported != Some(RunnerName::Command);
            let is_node = is_among(caller.call.step.program(), "node tsx") && (is_given || wanted.is_some());
            name_of(&caller.call).unwrap_or(if is_node { RunnerName::Node } else { RunnerName::Command })
        };
        let fitting =
            callers.iter().map(|caller| (caller, runner_of(caller))).filter(|(caller, name)| match wanted {
                Some(wanted) => wanted == *name || (wanted, *name) == (RunnerName::Jest, RunnerName::Bun),
                None => caller.takes != Some(false),
            });
        let rank = |caller: &Caller, name| {
            let is_mismatch = imported == Some(RunnerName::Command) && name != RunnerName::Command;
            (caller.takes == Some(false), usize::MAX - caller.home.len(), caller.takes.is_none(), is_mismatch)
        };
        match fitting.min_by_key(|&(caller, name)| rank(caller, name)) {
            Some((caller, name)) => {
                let mut harness = self.with_later_calls(caller, name, &callers)?;
                if let Some(script) = harness.script.as_mut().filter(|_| caller.takes != Some(true)) {
                    script.example = self.example_at(path::parent(test));
                }
                Some(harness)
            }
            None => self.without_call(test, &text, wanted),
        }
    }

    /// A harness for each call of a known runner in and above the folder of `file`.
    pub fn calls_around(&self, file: &str) -> Vec<Harness> {
        let callers = self.callers.of(file);
        callers.iter().filter_map(|caller| self.called_by(caller, name_of(&caller.call)?)).collect()
    }

    /// The calls that may run `test`. A runner's own list of tests overrides what the scan inferred from its
    /// config.
    fn callers_of<'t>(&self, test: &'t str) -> Vec<Caller<'t>> {
        let mut callers = self.callers.of(test);
        let answer = |caller: &Caller| {
            let is_asked = caller.compiled.is_empty() && !self.sources.answers().listings().is_empty();
            is_asked.then(|| self.sources.answers().runs(&call_id(caller), test))?.or(caller.takes)
        };
        // A test that no call takes stays with the likeliest, whose runner then leaves it out.
        if callers.iter().any(|caller| answer(caller) == Some(true)) {
            for caller in &mut callers {
                caller.takes = answer(caller).or(caller.takes);
            }
        }
        callers
    }

    /// The harness for a test that none of the recognised calls runs.
    fn without_call(&self, test: &str, text: &str, wanted: Option<RunnerName>) -> Option<Harness> {
        let manifest = self.callers.manifest(path::parent(test));
        let (folder, json) = manifest.as_ref().map_or(("", &Json::Null), |it| (it.folder, &it.json));
        let script = Some(Script {
            package: folder.to_owned(),
            example: self.example_at(folder),
            ..Script::default()
        });
        let build = steps::preparation(&json["scripts"], "test").into_iter().collect();
        let is_plain_script = || {
            matches!(path::extension(test), "js" | "mjs" | "cjs")
                && test_syntax::declared(test, text).is_some_and(|declared| declared.tests.is_empty())
        };
        let harness = match (wanted, unfollowed_script(&json["scripts"])) {
            (None, Some(line)) => {
                Harness { folder: folder.to_owned(), env: npm_variables(json), ..Harness::custom(line) }
            }
            _ => Harness::new(wanted.or_else(|| is_plain_script().then_some(RunnerName::Node))?, folder),
        };
        Some(Harness { build, script, membership: Membership::Forced, ..harness })
    }

    /// A harness that only says which example `test` is in, if it is in one.
    pub fn of_example(&self, test: &str) -> Option<Harness> {
        let example = self.example_at(path::parent(test))?;
        let harness = Harness::new(RunnerName::Node, &example.folder);
        Some(Harness { script: Some(Script { example: Some(example), ..Script::default() }), ..harness })
    }

    /// The package around `folder`, if it lies in a folder for examples of the package above it.
    fn example_at(&self, folder: &str) -> Option<Example> {
        let manifest = conventions::is_example_folder(folder).then(|| self.callers.manifest(folder))??;
        let outer = self.callers.manifest(path::parent(manifest.folder))?;
        path::beneath(manifest.folder, outer.folder).filter(|way| conventions::is_example_folder(way))?;
        let lists = ["dependencies", "devDependencies"].map(|list| manifest.json[list].as_object());
        let dependencies = lists.into_iter().flatten().flat_map(|list| list.keys().cloned()).collect();
        Some(Example { folder: manifest.folder.to_owned(), dependencies })
    }

    /// The harness of `first`, with the other calls of its runner that the `test` script makes for the same
    /// test.
    fn with_later_calls(&self, first: &Caller, name: RunnerName, all: &[Caller]) -> Option<Harness> {
        let is_in_test_script = |caller: &Caller| {
            caller.takes == Some(true)
                && caller.home == first.home
                && caller.call.script.as_deref() == Some("test")
        };
        let is_later = |other: &&Caller| {
            is_in_test_script(first)
                && is_in_test_script(other)
                && other.call != first.call
                && name_of(&other.call) == Some(name)
        };
        let later = all.iter().filter(is_later).filter_map(|other| self.called_by(other, name));
        Some(self.called_by(first, name)?.and(later))
    }

    fn called_by(&self, caller: &Caller, name: RunnerName) -> Option<Harness> {
        let Caller { home, call, compiled, compiler_reads_other_files, .. } = caller;
        let manifest = self.callers.manifest(home).filter(|manifest| manifest.folder == *home);
        let json = manifest.as_ref().map_or(&Json::Null, |manifest| &manifest.json);
        let before = self.scripts.before(home, &json["scripts"], call);
        let mut build = before.build;
        if !compiled.is_empty() && build.is_empty() {
            // A pass on stale output is no evidence.
            build = Some(steps::lines_of(&json["scripts"], "build")).filter(|lines| !lines.is_empty())?;
        }
        let wrappers = needed_wrappers(&call.step.wrappers);
        let own = [&before.sourcing[..], &[call.step.line(wrappers.iter().chain(&call.step.words))]].concat();
        let is_fit = call.script.is_some() && !call.flags.iter().any(|flag| is_among(flag, UNFIT_FLAGS));
        let mut script = Script {
            package: (*home).to_owned(),
            env: call.step.env.clone(),
            paths: call.paths.clone(),
            compiled: compiled.clone(),
            driver: call.driver.clone(),
            line: is_fit.then(|| own.join(" && ")),
            example: self.example_at(home),
            ..Script::default()
        };
        let mut harness = Harness::new(name, &path::join(home, &call.step.folder)?);
        if name == RunnerName::Command {
            harness.launcher.push(script.line.take()?);
        } else {
            if !before.sourcing.is_empty() {
                let line = format!("{} && exec \"$@\"", before.sourcing.join(" && "));
                harness.launcher.extend(["bash".into(), "-c".into(), line, "bash".into()]);
            }
            let (program, flags) = program_and_flags(call);
            harness.launcher.extend(wrappers.into_iter().chain(program));
            harness.args = flags;
            harness.args.extend(compiler_reads_other_files.then(|| "--no-cache".to_owned()));
            harness.call_id = Some(call_id(caller));
        }
        // No script calls this runner, and its defaults look in few places, so it is given the files by name.
        if call.script.is_none() && matches!(name, RunnerName::Mocha | RunnerName::Ava) {
            (harness.membership, harness.call_id) = (Membership::Forced, None);
        }
        Some(Harness { env: npm_variables(json), build, script: Some(script), ..harness })
    }
}

fn call_id(Caller { home, call, .. }: &Caller) -> String {
    let Step { folder, env, words, .. } = &call.step;
    format!("{home}/{folder}: {env:?} {words:?}")
}

/// The `test` script, if it runs something that may be a test runner and none that we know.
fn unfollowed_script(scripts: &Json) -> Option<&str> {
    let run = js::steps(scripts, "test");
    let own = run.get(js::steps(scripts, "pretest").len()..)?;
    let may_run_tests = |step: &Step| !steps::is_check(step) && !is_among(step.program(), "tsc rimraf rm");
    let is_unfit = |step: &Step| Invocation::of(step).is_some() || is_among(step.program(), DELEGATORS);
    scripts["test"].as_str().filter(|_| own.iter().any(may_run_tests) && !own.iter().any(is_unfit))
}

/// The name of the call's runner, or `None` if we have no reporter for it.
fn name_of(call: &Invocation) -> Option<RunnerName> {
    Some(call.runner).filter(|&runner| runner != RunnerName::Command)
}

/// The runner that a test's text imports. It is [`RunnerName::Command`] if we have no reporter for that
/// runner.
fn imported_runner(text: &str) -> Option<RunnerName> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        let names = "node:test|bun:test|vitest|ava|mocha|@jest/globals|tape|tap|uvu|@playwright/test";
        Regex::new(&format!(r#"(?-u)\b(?:from|require|import)[\s(]*['"]({names})['"]"#)).expect("it is valid")
    });
    Some(match &IMPORT.captures(text)?[1] {
        "node:test" => RunnerName::Node,
        "bun:test" => RunnerName::Bun,
        "vitest" => RunnerName::Vitest,
        "ava" => RunnerName::Ava,
        "mocha" => RunnerName::Mocha,
        "@jest/globals" => RunnerName::Jest,
        _ => RunnerName::Command,
    })
}

/// The words that start the runner, and its flags.
fn program_and_flags(call: &Invocation) -> (Vec<String>, Vec<String>) {
    let length = match (call.runner, call.step.program()) {
        (RunnerName::Node, _) => 1,
        (RunnerName::Command, _) => return (call.step.words[..1].to_vec(), call.node_flags.clone()),
        _ if call.driver.is_some() => call.node_flags.len() + 1,
        (_, "node" | "tsx" | "ts-node" | "babel-node") => call.node_flags.len() + 2,
        (_, "react-scripts" | "craco") => 2,
        _ => 1,
    };
    (call.step.words.iter().take(length).cloned().collect(), call.flags.clone())
}

fn needed_wrappers(words: &[String]) -> Vec<String> {
    let kind = |word: &str| js::Wrapper::named(path::stem(word));
    let wrappers = words.chunk_by(|_, next| kind(next).is_none());
    let mut needed = Vec::new();
    for wrapper in wrappers.filter(|wrapper| kind(&wrapper[0]) == Some(js::Wrapper::Needed)) {
        if path::stem(&wrapper[0]) == "nyc" {
            // Its config may load a compiler, but its thresholds are for the whole suite.
            needed
                .extend(wrapper.iter().filter(|word| !is_among(word, "-- --check-coverage --all")).cloned());
            needed.extend(["--check-coverage=false", "--all=false", "--silent=true"].map(String::from));
        } else {
            needed.extend_from_slice(wrapper);
        }
    }
    needed
}

/// What package managers tell a script about its package.
pub fn npm_variables(manifest: &Json) -> Vec<(String, String)> {
    let config = manifest["config"].as_object().into_iter().flatten();
    let fields = ["name", "version"].map(|key| (key.to_owned(), &manifest[key]));
    let fields = fields.into_iter().chain(config.map(|(key, value)| (format!("config_{key}"), value)));
    let variable = |(key, value): (String, &Json)| {
        let text = value.as_str().map(String::from).or_else(|| value.as_number().map(ToString::to_string))?;
        Some((format!("npm_package_{key}"), text))
    };
    fields.filter_map(variable).collect()
}
