//! Which runner takes a test, and how its package uses that runner.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{Failure, Job, RUNNERS, Site, Unstartable, js, runner};
use crate::config::{OrFalse, RunnerName, RunnerRule};
use crate::conventions::Language;
use crate::path;
use crate::scan::Sources;

/// A runner as one package uses it. It goes into evidence keys, so it holds no absolute path and
/// nothing that is only on the disk.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Harness {
    /// Whose results to expect.
    pub runner: RunnerName,
    /// The folder that it runs in.
    pub folder: String,
    /// The words that start the runner where the project has its own way, such as `uv run`. For
    /// [`RunnerName::Command`], the one shell line.
    pub launcher: Vec<String>,
    /// The project's flags for the runner.
    pub args: Vec<String>,
    /// The project's environment variables. Of two with one name, the later counts.
    pub env: Vec<(String, String)>,
    /// Shell lines to run first.
    pub build: Vec<String>,
    /// What only a `package.json` script has.
    pub script: Option<js::Script>,
}

impl Harness {
    /// `runner` with its defaults.
    pub fn new(runner: RunnerName, folder: &str) -> Self {
        let (launcher, args, env, build, script) = Default::default();
        Self { runner, folder: folder.to_owned(), launcher, args, env, build, script }
    }

    /// A shell command for the whole root, which may hold `{file}` and `{dir}`.
    pub fn custom(command: &str) -> Self {
        Self { launcher: vec![command.to_owned()], ..Self::new(RunnerName::Command, "") }
    }

    /// For messages and JSON: the runner's name, or the custom command.
    pub fn label(&self) -> String {
        if self.runner == RunnerName::Command { self.launcher.concat() } else { self.runner.label() }
    }

    /// Runs `pretest` or the configured build, if any. A failure holds the end of its output, and is of
    /// the kind `Load` if the build ran and failed.
    pub fn build(&self, site: &Site) -> Result<(), Failure> {
        self.build.iter().try_for_each(|line| match &self.script {
            Some(script) => {
                site.prepare(&js::build_line(site, &script.package, line), &script.package, &self.env)
            }
            None => site.prepare(line, &self.folder, &self.env),
        })
    }

    /// Checks that the runner of `tests` is installed, and otherwise says what to do.
    pub fn find_runner(&self, site: &Site, tests: &[String]) -> Result<(), String> {
        let scratch = tempfile::tempdir().map_err(|cause| Unstartable::from(cause).0)?;
        let job = Job { site, harness: self, files: tests, only: None, scratch: scratch.path() };
        runner(self.runner).map_or(Ok(()), |runner| runner.find(&job)).map_err(|Unstartable(why)| why)
    }

    /// The Python that would run `test`, if there is one.
    pub fn python(&self, site: &Site, test: &str) -> Option<std::path::PathBuf> {
        let scratch = tempfile::tempdir().ok()?;
        let job = Job { site, harness: self, files: &[test.to_owned()], only: None, scratch: scratch.path() };
        super::python::program(&job)
    }

    fn under(mut self, rule: &RunnerRule) -> Self {
        if let Some(args) = &rule.args {
            if rule.runner.is_some() {
                self.args.clear();
            }
            self.args.extend_from_slice(args);
        }
        self.env.extend(rule.env.clone().unwrap_or_default());
        match &rule.build {
            Some(OrFalse::Value(line)) => self.build = vec![line.clone()],
            Some(OrFalse::False(_)) => self.build.clear(),
            None => {}
        }
        Self { folder: rule.folder().unwrap_or(self.folder), ..self }
    }
}

/// Finds each test's harness, and looks at each package only once.
pub struct Harnesses<'a> {
    sources: &'a Sources<'a>,
    js: js::Detector<'a>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    by_home: HashMap<(RunnerName, String), Option<Arc<Harness>>>,
    distinct: HashSet<Arc<Harness>>,
}

impl<'a> Harnesses<'a> {
    /// Reads nothing yet.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, js: js::Detector::new(sources), known: Mutex::default() }
    }

    /// How to run `test`, if that is known. Equal harnesses are the same `Arc`.
    pub fn of(&self, test: &str) -> Option<Arc<Harness>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let mut rules = self.sources.settings.runners.iter();
        let Some(rule) = rules.find(|rule| rule.files.as_ref().is_none_or(|files| files.matches(test)))
        else {
            return self.detect(&mut known, test, None);
        };
        let harness = match (&rule.command, rule.runner) {
            (Some(command), _) => Harness::custom(command),
            (None, None) => Arc::unwrap_or_clone(self.detect(&mut known, test, None)?),
            (None, Some(name)) => self.detect(&mut known, test, Some(name)).map_or_else(
                || {
                    let home = runner(name).and_then(|runner| runner.home(self.sources, test));
                    Harness::new(name, home.unwrap_or_else(|| self.sources.package_of(test)))
                },
                Arc::unwrap_or_clone,
            ),
        };
        Some(share(&mut known.distinct, harness.under(rule)))
    }

    fn detect(&self, known: &mut Known, test: &str, wanted: Option<RunnerName>) -> Option<Arc<Harness>> {
        if Language::of(test) == Some(Language::JavaScript) {
            return self.js.harness(test, wanted).map(|harness| share(&mut known.distinct, harness));
        }
        let mut runners = RUNNERS.iter().filter(|(name, _)| wanted.is_none_or(|wanted| wanted == *name));
        runners.find_map(|&(name, runner)| {
            let home = runner.home(self.sources, test)?;
            let detect = || Some(share(&mut known.distinct, runner.detect(self.sources, home)?));
            known.by_home.entry((name, home.to_owned())).or_insert_with(detect).clone()
        })
    }
}

fn share(distinct: &mut HashSet<Arc<Harness>>, harness: Harness) -> Arc<Harness> {
    distinct.get(&harness).cloned().unwrap_or_else(|| {
        let shared = Arc::new(harness);
        distinct.insert(Arc::clone(&shared));
        shared
    })
}

/// The setting to add for a test with no harness, as one line of JSON.
pub fn setting_for(test: &str) -> String {
    let (files, program) = match path::extension(test) {
        "" => (globset::escape(test), "<program>"),
        extension => {
            let program = match extension {
                "sh" | "bash" => "bash",
                "zsh" | "bats" | "lua" => extension,
                "js" | "mjs" | "cjs" => "node",
                "ts" | "mts" | "cts" => "tsx",
                "php" => "vendor/bin/phpunit",
                "exs" => "mix test",
                "dart" => "dart test",
                "zig" => "zig test",
                "t" => "prove -l",
                _ => "<program>",
            };
            let folder = globset::escape(&test[..test.len() - path::name(test).len()]);
            (format!("{folder}**/*.{}", globset::escape(extension)), program)
        }
    };
    serde_json::json!({ "runners": [{ "files": files, "command": format!("{program} {{file}}") }] })
        .to_string()
}
