//! From the calls that the scan finds in a package to the harness of one test.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;

use super::{Script, steps};
use crate::config::RunnerName;
use crate::path;
use crate::runner::Harness;
use crate::scan::Sources;
use crate::scan::js::detect::{Invocation, Runner};
use crate::scan::js::{Caller, Callers, is_among};
use crate::suite;

/// Wrappers that only measure, find files or start a program, which is done here.
const IDLE_WRAPPERS: &str = "cross-env env npx pnpx bunx exec dlx c8 istanbul time glob";
/// Wrappers that give the runner its environment, a display or a compiler.
const NEEDED_WRAPPERS: &str = "dotenv dotenvx env-cmd xvfb-run nyc";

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

    /// The harness of `test`, which is of the runner `wanted` if the settings name one.
    pub fn harness(&self, test: &str, wanted: Option<RunnerName>) -> Option<Harness> {
        let callers = self.callers.of(test);
        let mut willing = callers.iter().filter(|caller| caller.takes != Some(false));
        let first = willing.next();
        // The usual case needs no look at the test itself.
        if let Some(first) = first.filter(|first| wanted.is_none() && first.takes == Some(true))
            && willing.all(|other| other.call.runner == first.call.runner)
            && let Some(name) = name_of(&first.call)
        {
            return self.called_by(first, name);
        }
        let text = self.sources.find(test).and_then(|file| self.sources.text(file)).unwrap_or_default();
        let wanted = wanted.or_else(|| imported_runner(&text));
        let fitting = callers.iter().filter_map(|caller| Some((caller, name_of(&caller.call)?)));
        let fitting = fitting.filter(|(caller, name)| match wanted {
            Some(wanted) => wanted == *name || (wanted, *name) == (RunnerName::Jest, RunnerName::Bun),
            None => caller.takes != Some(false),
        });
        let rank = |caller: &Caller| {
            (caller.takes == Some(false), usize::MAX - caller.home.len(), caller.takes.is_none())
        };
        if let Some((caller, name)) = fitting.min_by_key(|(caller, _)| rank(caller)) {
            return self.called_by(caller, name);
        }
        let is_plain_script = || {
            matches!(path::extension(test), "js" | "mjs" | "cjs")
                && suite::declared(test, &text).is_some_and(|declared| declared.tests.is_empty())
        };
        let name = wanted.or_else(|| is_plain_script().then_some(RunnerName::Node))?;
        let manifest = self.callers.manifest(path::parent(test));
        let mut harness = Harness::new(name, manifest.as_ref().map_or("", |manifest| manifest.folder));
        harness.script = Some(Script { package: harness.folder.clone(), ..Script::default() });
        harness.build.extend(
            manifest.and_then(|manifest| manifest.json["scripts"]["pretest"].as_str().map(String::from)),
        );
        Some(harness)
    }

    fn called_by(&self, Caller { home, call, compiled, .. }: &Caller, name: RunnerName) -> Option<Harness> {
        let manifest = self.callers.manifest(home).filter(|manifest| manifest.folder == *home);
        let json = manifest.as_ref().map_or(&Json::Null, |manifest| &manifest.json);
        let before = self.scripts.before(home, &json["scripts"], call);
        let mut build = before.build;
        if !compiled.is_empty() && build.is_empty() {
            // A pass on stale output is no evidence.
            build = Some(steps::lines_of(&json["scripts"], "build")).filter(|lines| !lines.is_empty())?;
        }
        let mut launcher = Vec::new();
        if !before.sourcing.is_empty() {
            let line = format!("{} && exec \"$@\"", before.sourcing.join(" && "));
            launcher.extend(["bash".into(), "-c".into(), line, "bash".into()]);
        }
        launcher.extend(needed_wrappers(&call.step.wrappers));
        let (program, args) = program_and_flags(call);
        launcher.extend(program);
        let script = Script {
            package: (*home).to_owned(),
            env: call.step.env.clone(),
            paths: call.paths.clone(),
            compiled: compiled.clone(),
        };
        Some(Harness {
            launcher,
            args,
            env: npm_variables(json),
            build,
            script: Some(script),
            ..Harness::new(name, &path::join(home, &call.step.folder)?)
        })
    }
}

fn name_of(call: &Invocation) -> Option<RunnerName> {
    Some(match call.runner {
        Runner::Vitest => RunnerName::Vitest,
        Runner::Jest => RunnerName::Jest,
        Runner::Mocha => RunnerName::Mocha,
        Runner::Ava => RunnerName::Ava,
        Runner::Bun => RunnerName::Bun,
        Runner::Node => RunnerName::Node,
        // `node test.js` runs a file just as `node --test` does.
        Runner::Other if is_among(call.step.program(), "node tsx") => RunnerName::Node,
        Runner::Other => return None,
    })
}

fn imported_runner(text: &str) -> Option<RunnerName> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        let names = "node:test|bun:test|vitest|ava|mocha|@jest/globals";
        Regex::new(&format!(r#"(?-u)\b(?:from|require|import)[\s(]*['"]({names})['"]"#)).expect("it is valid")
    });
    Some(match &IMPORT.captures(text)?[1] {
        "node:test" => RunnerName::Node,
        "bun:test" => RunnerName::Bun,
        "vitest" => RunnerName::Vitest,
        "ava" => RunnerName::Ava,
        "mocha" => RunnerName::Mocha,
        _ => RunnerName::Jest,
    })
}

/// The words that start the runner, and its flags.
fn program_and_flags(call: &Invocation) -> (Vec<String>, Vec<String>) {
    let length = match (call.runner, call.step.program()) {
        (Runner::Node, _) => 1,
        (Runner::Other, _) => return (call.step.words[..1].to_vec(), call.node_flags.clone()),
        (_, "node" | "tsx" | "ts-node" | "babel-node") => call.node_flags.len() + 2,
        (_, "react-scripts" | "craco") => 2,
        _ => 1,
    };
    // The flags in `mocha $(find test -name '*.js')` are those of `find`.
    let substituted =
        call.step.words.iter().skip_while(|word| !word.starts_with("$(") && !word.starts_with('`'));
    let mut is_inside = true;
    let substituted: Vec<_> = substituted
        .take_while(|word| std::mem::replace(&mut is_inside, !word.ends_with([')', '`'])))
        .collect();
    let flags = call.flags.iter().filter(|flag| !substituted.contains(flag));
    (call.step.words.iter().take(length).cloned().collect(), flags.cloned().collect())
}

fn needed_wrappers(words: &[String]) -> Vec<String> {
    let is_wrapper =
        |word: &str| is_among(path::stem(word), IDLE_WRAPPERS) || is_among(path::stem(word), NEEDED_WRAPPERS);
    let wrappers = words.chunk_by(|_, next| !is_wrapper(next));
    let mut needed = Vec::new();
    for wrapper in wrappers.filter(|wrapper| is_among(path::stem(&wrapper[0]), NEEDED_WRAPPERS)) {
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
fn npm_variables(manifest: &Json) -> Vec<(String, String)> {
    let config = manifest["config"].as_object().into_iter().flatten();
    let fields = ["name", "version"].map(|key| (key.to_owned(), &manifest[key]));
    let fields = fields.into_iter().chain(config.map(|(key, value)| (format!("config_{key}"), value)));
    let variable = |(key, value): (String, &Json)| {
        let text = value.as_str().map(String::from).or_else(|| value.as_number().map(ToString::to_string))?;
        Some((format!("npm_package_{key}"), text))
    };
    fields.filter_map(variable).collect()
}
