//! Works out, from a package's scripts and configs, which files its runners treat as tests and what they load
//! for them. Start at [`Plan::read`].
//!
//! `script` expands the scripts into commands, `detect` finds the runners among those, and `flags` splits
//! their arguments. `config` evaluates config files. `jest`, `vitest` and `others` turn an invocation into
//! the sets of tests that `suite` defines.

mod config;
pub mod detect;
mod flags;
mod jest;
mod others;
mod script;
mod suite;
mod table;
mod vitest;

use std::ops::Range;
use std::sync::Arc;

use base::config::RunnerName;
pub use config::Config;
use config::files_named;
pub use detect::Invocation;
pub use script::steps;
pub use suite::{Suite, Types};
pub use table::Wrapper;

use super::data;
use super::resolve::Resolver;
pub(super) use crate::scan::is_among;
use base::path;

use crate::conventions;
use crate::scan::{FileId, Sources, Step, Via};

/// Flags whose value is loaded before every test.
const LOADING_FLAGS: &str = "-r --require --import --loader --experimental-loader --preload --file --env-file \
    --env-file-if-exists --test-global-setup --test-reporter --reporter -R --reporters --ui --setupFiles --tsconfig \
    --setupFilesAfterEnv --globalSetup --globalTeardown --env --testEnvironment --environment -e -f -P --project";
/// The programs whose arguments are code that they run.
const INTERPRETERS: &str = "node tsx ts-node babel-node bun zx jiti vite-node deno sh bash python python3";

/// The test setup of one folder: how its runners are invoked, and which tests they run.
#[derive(Default)]
pub struct Plan {
    /// The sets of tests that the runners run.
    pub suites: Vec<Suite>,
    /// Each distinct invocation, with the range of its entries in `suites`.
    pub calls: Vec<(Arc<Invocation>, Range<usize>)>,
    /// The files that the configs were read from.
    pub configs: Vec<FileId>,
    /// The scripts that run before the tests.
    pub preparations: Vec<FileId>,
    /// True if the runners are only installed, and no script or config mentions them.
    pub is_assumed: bool,
}

impl Plan {
    /// Reads the scripts and configs in `folder`.
    pub fn read(resolver: &Resolver, folder: &str) -> Self {
        let (sources, mut plan) = (resolver.sources(), Self::default());
        let manifest = resolver.packages().at(folder);
        let json = manifest.as_ref().map_or(&serde_json::Value::Null, |manifest| &manifest.json);
        let mut calls = detect::detect(json, &|name| data::first_in(sources, folder, [name]).is_some());
        for call in calls.iter_mut().filter(|call| call.script.is_some()) {
            call.step.env.splice(..0, node_options(sources, folder));
            others::look_into_script(resolver, call, folder);
        }
        let mut read: Vec<&Invocation> = Vec::new();
        for call in &calls {
            let Some(start) = path::join(folder, &call.step.folder) else { continue };
            // Most scripts differ only in flags such as `--watch`.
            if read.iter().any(|known| gist(known) == gist(call)) {
                continue;
            }
            read.push(call);
            let first = plan.suites.len();
            match call.runner {
                RunnerName::Vitest => vitest::add(&mut plan, resolver, call, &start),
                RunnerName::Jest => jest::add(&mut plan, resolver, call, &start),
                _ => others::add(&mut plan, resolver, call, &start),
            }
            plan.calls.push((Arc::new(call.clone()), first..plan.suites.len()));
            let mut shared = Suite::new(call.runner, &start);
            add_flags(resolver, call, &mut shared);
            let preparations = files_run_by(resolver, folder, &call.before);
            shared.needs.extend(preparations.iter().map(|&file| (file, Via::Setup)));
            plan.preparations.extend(preparations);
            for suite in &mut plan.suites[first..] {
                suite.needs.extend(&shared.needs);
                suite.module_folders.extend(shared.module_folders.iter().cloned());
            }
        }
        // A `test` script that calls something unknown may run any file that is named as a test.
        let is_followed = calls.iter().any(|call| call.script.as_deref() == Some("test"));
        if !calls.is_empty()
            && !is_followed
            && json["scripts"]["test"].as_str().is_some_and(|script| !script.starts_with("echo "))
        {
            plan.suites.push(Suite::new(RunnerName::Command, folder));
        }
        // While the manifest is broken, as by a merge, or its script cannot be read, its runner may be any.
        let is_unreadable =
            json.is_null() || steps(&json["scripts"], "test").iter().any(|step| step.words.is_empty());
        if manifest.is_some() && is_unreadable && !conventions::is_in_test_folder(&format!("{folder}/_")) {
            plan.suites.push(others::any(folder));
            return plan;
        }
        plan.is_assumed = plan.configs.is_empty()
            && calls.iter().all(|call| call.script.is_none() && json.get(call.step.program()).is_none());
        plan
    }

    fn push(&mut self, suite: Suite, config: &Config) {
        self.configs.extend(&config.files);
        self.configs.extend(suite.needs.iter().filter(|(_, via)| *via == Via::Config).map(|(file, _)| file));
        self.suites.push(suite);
    }

    /// The config and folder of each project that `pattern`, in the settings of `parent`, names.
    fn projects(resolver: &Resolver, parent: &Suite, pattern: &str) -> Vec<(Config, String)> {
        let sources = resolver.sources();
        let Some(glob) = parent.glob(pattern) else { return Vec::new() };
        let (mut projects, mut folders) = (Vec::new(), indexmap::IndexSet::new());
        for (file, path) in glob.candidates(sources).map(|file| (file, sources.path(file))) {
            let is_config = path.contains("config")
                || path::name(path).contains(if parent.runner == RunnerName::Jest { "jest" } else { "vite" });
            if is_config && !path::name(path).starts_with("tsconfig") && glob.matches(path) {
                projects.push((Config::read(resolver, file), path::parent(path).to_owned()));
            }
            folders.extend(path::ancestors(path).filter(|folder| glob.matches(folder)).last());
        }
        let config_in = |folder| match parent.runner {
            RunnerName::Jest => jest::config_in(resolver, folder),
            runner => Config::in_folder(resolver, runner, folder),
        };
        projects.extend(
            folders.into_iter().map(|folder| (config_in(folder).unwrap_or_default(), folder.to_owned())),
        );
        projects
    }
}

/// What npm and pnpm put into `NODE_OPTIONS` for the scripts in `folder`.
fn node_options(sources: &Sources, folder: &str) -> Option<(String, String)> {
    let npmrc = data::upward(folder).find_map(|folder| data::first_in(sources, folder, [".npmrc"]))?;
    let text = sources.text(npmrc)?;
    let mut settings = text.lines().filter_map(|line| line.split_once('='));
    let (_, options) = settings.rfind(|(key, _)| key.trim() == "node-options")?;
    Some(("NODE_OPTIONS".into(), options.trim().trim_matches(['"', '\'']).to_owned()))
}

/// Returns the parts of an invocation that can change its suites, for comparing invocations.
fn gist(call: &Invocation) -> impl PartialEq {
    let is_idle = |flag: &&String| {
        is_among(flag, "--watch --watchAll --coverage --ci --ui --run --verbose -u --update --bail")
    };
    let flags: Vec<_> = call.flags.iter().filter(|flag| !is_idle(flag)).collect();
    (call.runner, flags, &call.paths, &call.step.folder, &call.step.env, &call.node_flags)
}

/// Adds what the command line and its environment load.
fn add_flags(resolver: &Resolver, call: &Invocation, suite: &mut Suite) {
    let variable =
        |wanted| call.step.env.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| value);
    let options = variable("NODE_OPTIONS").flat_map(|options| options.split_whitespace().map(String::from));
    let flags = [&call.step.wrappers, &call.node_flags, &call.flags]
        .into_iter()
        .flatten()
        .cloned()
        .chain(options)
        .collect();
    let all = Invocation { flags, ..call.clone() };
    let driver = call.driver.iter().flat_map(|script| files_named(resolver, suite, script));
    let driver: Vec<_> = driver.map(|file| (file, Via::Setup)).collect();
    suite.needs.extend(driver);
    for text in all.values(LOADING_FLAGS) {
        let as_module = resolver.resolve(&suite.root, text);
        let is_root = call.runner == RunnerName::Vitest
            && suite.path(text).is_some_and(|path| resolver.sources().is_folder(&path));
        let files =
            files_named(resolver, suite, text).into_iter().chain(as_module.ids().filter(|_| !is_root));
        suite.needs.extend(files.map(|file| (file, Via::Setup)));
    }
    let named = call
        .step
        .env
        .iter()
        .filter_map(|(_, value)| data::first_in(resolver.sources(), &suite.root, [&**value]));
    suite.needs.extend(named.map(|file| (file, Via::Setup)).collect::<Vec<_>>());
    let folders: Vec<_> = variable("NODE_PATH")
        .flat_map(|list| list.split([':', ';']))
        .filter_map(|folder| suite.path(folder))
        .collect();
    suite.module_folders.extend(folders);
}

/// Returns the project's own scripts and configs that `steps` run from `folder`, without their input files.
pub fn files_run_by(resolver: &Resolver, folder: &str, steps: &[Step]) -> Vec<FileId> {
    let mut files = Vec::new();
    for step in steps {
        let suite = Suite::new(RunnerName::Command, &path::join(folder, &step.folder).unwrap_or_default());
        let mut words = step.words.iter().filter(|word| !word.starts_with('-') && *word != "run");
        let program = words.next().filter(|program| program.contains('/'));
        let script = is_among(step.program(), INTERPRETERS)
            .then(|| words.map(|word| files_named(resolver, &suite, word)).find(|files| !files.is_empty()));
        files.extend(
            program
                .into_iter()
                .flat_map(|program| files_named(resolver, &suite, program))
                .chain(script.flatten().into_iter().flatten()),
        );
    }
    files
}
