//! Which test runners a package has, and how its scripts call them. Needs only its `package.json`
//! and the names of the files beside it.

use serde_json::Value as Json;

pub use super::script::Step;
use super::script::{is_among, steps};
use crate::path;

/// The flags of Node that take a value.
const NODE_VALUES: &str = "-r --require --import --loader --experimental-loader -C --conditions --env-file \
    --env-file-if-exists --test-reporter --test-reporter-destination --test-name-pattern --test-skip-pattern \
    --test-timeout --test-concurrency --test-shard --test-isolation --test-global-setup --test-coverage-include \
    --test-coverage-exclude --tsconfig -P --project --disable-warning";
/// Programs that run scripts as Node does.
const NODES: &str = "node tsx ts-node babel-node";

/// A program that runs JavaScript tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Runner {
    Vitest,
    Jest,
    Mocha,
    Ava,
    /// `node --test`.
    Node,
    /// `bun test`.
    Bun,
    /// Any other, such as tap or a plain script: [`Step::program`] names it.
    Other,
}

impl Runner {
    /// The names of its config files, in the order in which it looks for them.
    pub fn config_names(self) -> impl Iterator<Item = String> {
        let (stems, extensions) = match self {
            Self::Vitest => ("vitest.config vite.config", "ts mts cts js mjs cjs"),
            Self::Jest => ("jest.config", "js ts mjs cjs mts cts json"),
            Self::Mocha => (".mocharc", "cjs js mjs yaml yml jsonc json"),
            Self::Ava => ("ava.config", "js cjs mjs"),
            Self::Bun => ("bunfig", "toml"),
            Self::Node | Self::Other => ("", ""),
        };
        stems
            .split_whitespace()
            .flat_map(move |stem| extensions.split(' ').map(move |extension| format!("{stem}.{extension}")))
    }

    fn takes_value(self, flag: &str) -> bool {
        let flags = match self {
            Self::Vitest => {
                "-c --config -r --root --dir --project --workspace --reporter --outputFile --environment --pool --mode \
                 -t --testNamePattern --exclude --shard --retry --bail --maxWorkers --minWorkers --testTimeout --hookTimeout"
            }
            Self::Jest => {
                "-c --config --rootDir --roots --projects --selectProjects --preset --env --testEnvironment --testMatch \
                 --testRegex --testPathPattern --testPathPatterns --testPathIgnorePatterns -t --testNamePattern -w \
                 --maxWorkers --reporters --setupFiles --setupFilesAfterEnv --globalSetup --globalTeardown --testTimeout \
                 --shard --outputFile --coverageDirectory --coverageReporters --collectCoverageFrom --modulePaths"
            }
            Self::Mocha => {
                "--config --package --opts -r --require --import --loader --file --spec --ignore --exclude --extension \
                 --compilers -R --reporter -O --reporter-option --reporter-options -t --timeout -s --slow -u --ui -g \
                 --grep -f --fgrep -j --jobs -n --node-option --retries --global --globals --watch-files --watch-extensions"
            }
            Self::Ava => "--config -c --concurrency -m --match -T --timeout --node-arguments",
            Self::Bun => {
                "-r --preload -c --config -t --test-name-pattern --timeout --reporter --reporter-outfile --env-file"
            }
            Self::Node => NODE_VALUES,
            Self::Other => "-r --require --import --loader -R --reporter -t --timeout -i --ignore",
        };
        is_among(flag, flags)
    }
}

/// One call of a runner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// Which runner it is.
    pub runner: Runner,
    /// The script that it was found through. `None` if only a config or a dependency tells of it.
    pub script: Option<String>,
    /// The command as a whole, with its folder and environment.
    pub step: Step,
    /// Node's own flags, as in `node --experimental-vm-modules node_modules/.bin/jest`.
    pub node_flags: Vec<String>,
    /// The runner's flags with their values, without a subcommand such as `run`.
    pub flags: Vec<String>,
    /// The files, folders, globs or filters that it is given.
    pub paths: Vec<String>,
    /// The steps that its script runs first, `pretest` included.
    pub before: Vec<Step>,
}

/// The runners that the package with `manifest` calls, those of its `test` script first. `has_file` says
/// whether a file of some name lies beside the manifest.
pub fn detect(manifest: &Json, has_file: &dyn Fn(&str) -> bool) -> Vec<Invocation> {
    let scripts = &manifest["scripts"];
    let others =
        scripts.as_object().into_iter().flat_map(serde_json::Map::keys).filter(|name| *name != "test");
    let mut found: Vec<Invocation> = Vec::new();
    for name in std::iter::once("test").chain(others.map(String::as_str)) {
        let mut before = Vec::new();
        for step in steps(scripts, name) {
            match Invocation::of(&step).filter(|call| name == "test" || call.runner != Runner::Other) {
                Some(call) if found.iter().any(|known| known.step == step && known.runner == call.runner) => {
                }
                Some(call) => {
                    found.push(Invocation { script: Some(name.to_owned()), before: before.clone(), ..call });
                }
                None => before.push(step),
            }
        }
    }
    let has_script = !found.is_empty();
    for (runner, name) in
        [(Runner::Vitest, "vitest"), (Runner::Jest, "jest"), (Runner::Mocha, "mocha"), (Runner::Ava, "ava")]
    {
        let is_own = |config: &String| !config.starts_with("vite.");
        let has_config = manifest.get(name).is_some()
            || runner.config_names().filter(is_own).any(|config| has_file(&config));
        let is_installed =
            ["devDependencies", "dependencies"].iter().any(|key| manifest[key].get(name).is_some());
        // A side script with a config of its own leaves the main config to be run by hand.
        let is_aside = |call: &Invocation| {
            call.script.as_deref() != Some("test") && !call.values("--config -c").is_empty()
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
    fn of(step: &Step) -> Option<Self> {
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
            _ if is_node_test => (Runner::Node, 0),
            ("vitest", "bench" | "init" | "list" | "related") => return None,
            ("vitest", command) => (Runner::Vitest, is_among(command, "run watch dev").into()),
            ("jest", _) => (Runner::Jest, 0),
            ("react-scripts" | "craco", "test") => (Runner::Jest, 1),
            ("mocha" | "_mocha" | "ts-mocha", _) => (Runner::Mocha, 0),
            ("ava", _) => (Runner::Ava, 0),
            ("bun", "test") => (Runner::Bun, 1),
            ("tap" | "tape" | "uvu" | "borp" | "jasmine" | "lab" | "qunit", _) => (Runner::Other, 0),
            (node, script)
                if is_among(node, NODES) && (script.contains("test") || script.contains("spec")) =>
            {
                (Runner::Other, 0)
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
        };
        call.extend(words[skipped..].iter().cloned());
        Some(call)
    }

    /// Adds more of the runner's arguments.
    pub(super) fn extend(&mut self, words: impl IntoIterator<Item = String>) {
        let mut words = words.into_iter().filter(|word| !is_among(word, "-- --test"));
        while let Some(word) = words.next() {
            if word.starts_with('-') {
                let value = self.runner.takes_value(&word).then(|| words.next()).flatten();
                self.flags.extend(std::iter::once(word).chain(value));
            } else if word.parse::<f64>().is_ok() || is_among(&word, "true false") {
                self.flags.push(word);
            } else {
                self.paths.push(word);
            }
        }
    }

    /// The values of the flags called any of `names`, whether written with a space or `=`.
    pub fn values(&self, names: &str) -> Vec<&str> {
        let value_at = |(at, word): (usize, &'_ String)| match word.split_once('=') {
            Some((name, _)) if is_among(name, names) => Some(&self.flags[at][name.len() + 1..]),
            _ => is_among(word, names).then(|| self.flags.get(at + 1).map(String::as_str)).flatten(),
        };
        self.flags.iter().enumerate().filter_map(value_at).collect()
    }
}
