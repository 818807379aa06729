//! Detects which test runners a package has, and how its scripts call them. [`detect()`] needs only the
//! `package.json` and the names of the files beside it, and returns an [`Invocation`] for each call.

use base::config::RunnerName;
use base::path;
use serde_json::Value as Json;

use super::flags::Takes;
use super::script::steps;
use super::table::{Conventions, NODE_VALUES};
use crate::scan::{Step, is_among};

/// Programs that run scripts as Node does.
const NODES: &str = "node tsx ts-node babel-node";

/// One call of a runner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// The runner that is called.
    pub runner: RunnerName,
    /// The name of the script that leads to the call. `None` if only a config or a dependency implies it.
    pub script: Option<String>,
    /// The command as a whole, with its folder and environment.
    pub step: Step,
    /// Node's own flags, as in `node --experimental-vm-modules node_modules/.bin/jest`.
    pub node_flags: Vec<String>,
    /// The runner's flags with their values, without a subcommand such as `run`.
    pub flags: Vec<String>,
    /// The files, folders, globs or filters that the runner is given.
    pub paths: Vec<String>,
    /// The steps that the script runs before the runner, including those of `pretest`.
    pub before: Vec<Step>,
    /// The project's own script that starts the runner through its API, as in `node test.js`.
    pub driver: Option<String>,
}

/// Returns the runner invocations of the package with `manifest`, those of its `test` script first.
/// `has_file` tells whether a file with a given name is beside the manifest.
pub fn detect(manifest: &Json, has_file: &dyn Fn(&str) -> bool) -> Vec<Invocation> {
    let scripts = &manifest["scripts"];
    let others =
        scripts.as_object().into_iter().flat_map(serde_json::Map::keys).filter(|name| *name != "test");
    let mut found: Vec<Invocation> = Vec::new();
    for name in std::iter::once("test").chain(others.map(String::as_str)) {
        // An unknown runner's whole command has to be run, so outside `test` it is only a last resort.
        let takes_unknown = name == "test" || (name.starts_with("test") && found.is_empty());
        let mut before = Vec::new();
        for step in steps(scripts, name) {
            match Invocation::of(&step).filter(|call| takes_unknown || call.runner != RunnerName::Command) {
                Some(call) if found.iter().any(|known| known.step == step && known.runner == call.runner) => {
                }
                Some(call) => {
                    found.push(Invocation { script: Some(name.to_owned()), before: before.clone(), ..call });
                }
                None => before.push(step),
            }
        }
    }
    let has_script =
        found.iter().any(|call| call.runner != RunnerName::Command || call.script.as_deref() == Some("test"));
    for (runner, name) in [
        (RunnerName::Vitest, "vitest"),
        (RunnerName::Jest, "jest"),
        (RunnerName::Mocha, "mocha"),
        (RunnerName::Ava, "ava"),
    ] {
        let is_own = |config: &String| !config.starts_with("vite.");
        let has_config = manifest.get(name).is_some()
            || Conventions::of(runner).config_names().filter(is_own).any(|config| has_file(&config));
        let is_installed =
            ["devDependencies", "dependencies"].iter().any(|key| manifest[key].get(name).is_some());
        // If a script other than `test` has its own config or filter, the other tests are run by hand.
        let is_aside = |call: &Invocation| {
            let is_narrow = !call.paths.is_empty() && matches!(runner, RunnerName::Vitest | RunnerName::Jest);
            call.script.as_deref() != Some("test")
                && (is_narrow || !call.values("--config -c --project --selectProjects").is_empty())
        };
        if (has_config || (is_installed && !has_script))
            && found.iter().all(|call| call.runner != runner || is_aside(call))
        {
            let call = Invocation::of(&Step { words: vec![name.to_owned()], ..Step::default() });
            found.extend(call.map(|call| Invocation { before: steps(scripts, "pretest"), ..call }));
        }
    }
    found
}

impl Invocation {
    /// Parses `step` as a call of a runner. Returns `None` if it does not run tests.
    pub fn of(step: &Step) -> Option<Self> {
        let (mut program, mut words, mut node_flags) = (step.program(), step.words.get(1..)?, &[][..]);
        let is_node_test = is_among(program, NODES) && words.iter().any(|word| word == "--test");
        if is_among(program, NODES) && !is_node_test {
            let script = (0..words.len()).find(|&at| {
                !words[at].starts_with('-') && (at == 0 || !is_among(&words[at - 1], NODE_VALUES))
            })?;
            (node_flags, words) = words.split_at(script);
            if words[0].contains("node_modules/") {
                (program, words) = (path::stem(&words[0]), &words[1..]);
            }
        }
        let (runner, skipped) = match (program, words.first().map_or("", String::as_str)) {
            _ if is_node_test => (RunnerName::Node, 0),
            ("vitest", "bench" | "init" | "list" | "related") => return None,
            ("vitest", command) => (RunnerName::Vitest, is_among(command, "run watch dev").into()),
            ("jest", _) => (RunnerName::Jest, 0),
            ("react-scripts" | "craco", "test") => (RunnerName::Jest, 1),
            ("mocha" | "_mocha" | "ts-mocha", _) => (RunnerName::Mocha, 0),
            ("ava", _) => (RunnerName::Ava, 0),
            ("bun", "test") => (RunnerName::Bun, 1),
            (
                "tap" | "tape" | "uvu" | "borp" | "jasmine" | "lab" | "qunit" | "wtr" | "web-test-runner",
                _,
            ) => (RunnerName::Command, 0),
            ("playwright" | "deno" | "ng", "test") | ("karma", "start") | ("cypress", "run") => {
                (RunnerName::Command, 1)
            }
            (node, script)
                if is_among(node, NODES) && (script.contains("test") || script.contains("spec")) =>
            {
                (RunnerName::Command, 0)
            }
            _ => return None,
        };
        let (flags, paths, before) = Default::default();
        let mut call = Self {
            runner,
            script: None,
            step: step.clone(),
            node_flags: node_flags.to_vec(),
            flags,
            paths,
            before,
            driver: None,
        };
        call.extend(words[skipped..].iter().cloned());
        Some(call)
    }

    /// Appends `words` to the runner's arguments, sorting them into flags and paths.
    pub(super) fn extend(&mut self, words: impl IntoIterator<Item = String>) {
        let mut takes = Takes::Nothing;
        for word in words {
            if word.starts_with('-') {
                takes = Takes::of(self.runner, &word);
                self.flags.extend(Some(word).filter(|word| !is_among(word, "-- --test")));
            } else if takes.accepts(&word) {
                self.flags.push(word);
                takes = if takes == Takes::Many { takes } else { Takes::Nothing };
            } else {
                self.paths.push(word);
                takes = Takes::Nothing;
            }
        }
    }

    /// Returns the values of the flags in the space-separated `names`, whether written with a space or `=`.
    pub fn values(&self, names: &str) -> Vec<&str> {
        let mut values = Vec::new();
        for flag in self.flags.chunk_by(|_, next| !next.starts_with('-')) {
            let (name, joined) =
                flag[0].split_once('=').map_or((&*flag[0], None), |(name, value)| (name, Some(value)));
            if is_among(name, names) {
                values.extend(joined.into_iter().chain(flag[1..].iter().map(String::as_str)));
            }
        }
        values
    }
}
