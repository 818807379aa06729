//! Decides how each test is run. A harness is a runner with the folder, flags and variables that one package
//! uses it with.
//!
//! Start at [`Harnesses::of`], which takes a test's path, detects its [`Harness`] and applies the `runners`
//! setting.

use std::sync::{Arc, Mutex, PoisonError};

use base::config::{OrFalse, RunnerName, RunnerRule};
use base::path;
use foldhash::{HashMap, HashSet};
use select::conventions::Language;
use select::scan::Sources;
use serde::Serialize;

use super::{Failure, Job, RUNNERS, Script, Site, Unstartable, js, python, runner};

/// A runner as one package uses it. A harness is hashed into evidence keys, so it holds no absolute path and
/// nothing that exists only on the disk.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Harness {
    /// The test runner.
    pub runner: RunnerName,
    /// The folder that the runner starts in, relative to the root.
    pub folder: String,
    /// The words that start the runner where the project has its own way, such as `uv run`. For
    /// [`RunnerName::Command`], the one shell line.
    pub launcher: Vec<String>,
    /// The project's flags for the runner.
    pub args: Vec<String>,
    /// The project's environment variables. If a name appears twice, the later value is used.
    pub env: Vec<(String, String)>,
    /// The shell lines to run before the tests.
    pub build: Vec<String>,
    /// What the project's own test command adds.
    pub script: Option<Script>,
    /// Further harnesses that the project's test command runs the same files with, as in a second
    /// environment.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Self>,
    /// Whether the runner has a say in which files it runs.
    #[serde(skip_serializing_if = "Membership::is_up_to_runner")]
    pub membership: Membership,
    /// True if some of `args` come from the `runners` setting.
    #[serde(skip)]
    pub has_added_args: bool,
    /// The id of the project's call of the runner among the stored [answers](select::scan::Answers), if it
    /// has one.
    #[serde(skip)]
    pub call_id: Option<String>,
}

/// How we know that a test belongs to its harness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub enum Membership {
    /// The scan inferred it. If the runner leaves the test out, that is the project's choice.
    #[default]
    Guessed,
    /// The runner listed the test, and so must run it.
    Listed,
    /// The settings assign the test, or none of the project's commands runs it. The runner is given the file
    /// by name.
    Forced,
}

impl Membership {
    #[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
    fn is_up_to_runner(&self) -> bool {
        *self != Self::Forced
    }
}

impl Harness {
    /// Creates a harness that runs `runner` in `folder` with its defaults.
    pub fn new(runner: RunnerName, folder: &str) -> Self {
        let (launcher, args, env, build, script) = Default::default();
        let (also, membership, has_added_args, call_id) = Default::default();
        let folder = folder.to_owned();
        Self { runner, folder, launcher, args, env, build, script, also, membership, has_added_args, call_id }
    }

    /// Creates a harness that runs a shell command in the root. The command may hold `{file}` and `{dir}`.
    pub fn custom(command: &str) -> Self {
        Self { launcher: vec![command.to_owned()], ..Self::new(RunnerName::Command, "") }
    }

    /// For messages and JSON: the runner's name, or the custom command.
    pub fn label(&self) -> String {
        if self.runner == RunnerName::Command { self.launcher.concat() } else { self.runner.label() }
    }

    /// Whether this harness runs the project's whole test command, whose files pass or fail together.
    pub fn is_coarse(&self) -> bool {
        self.runner == RunnerName::Command && self.script.is_some()
    }

    /// Whether this harness belongs to an example package that is not installed. Its tests are skipped unless
    /// a setting names them.
    pub fn is_unused_example(&self, site: &Site) -> bool {
        self.script.iter().flat_map(|script| &script.example).any(|example| example.is_unused(site))
    }

    /// Runs `pretest` or the configured build, if any. A failure holds the end of its output, and is of
    /// the kind `Load` if the build ran and failed.
    pub fn build(&self, site: &Site) -> Result<(), Failure> {
        if self.is_unused_example(site) {
            return Ok(());
        }
        self.build.iter().try_for_each(|line| match &self.script {
            Some(script) if !matches!(self.runner, RunnerName::Pytest | RunnerName::Unittest) => {
                site.prepare(&js::build_line(site, &script.package, line), &script.package, &self.env)
            }
            _ => site.prepare(line, &self.folder, &self.env),
        })
    }

    /// Checks that the runner of `tests` is installed. The error tells the user what to do.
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

    /// A harness for the project's unchanged call of the runner, which runs all of its tests. It is `None` if
    /// that call is unknown, or if the settings add flags.
    pub(super) fn whole_command(&self) -> Option<Self> {
        let script = self.script.as_ref().filter(|_| !self.has_added_args)?;
        let launcher = vec![script.line.clone()?];
        let script = Some(Script { line: None, ..script.clone() });
        Some(Self { runner: RunnerName::Command, launcher, args: Vec::new(), script, ..self.clone() })
    }

    /// Adds `others` as harnesses to run after this one. Their builds also run before any test.
    pub(super) fn and(mut self, others: impl IntoIterator<Item = Self>) -> Self {
        for mut other in others {
            other.build.retain(|line| !self.build.contains(line));
            self.build.append(&mut other.build);
            self.also.push(other);
        }
        self
    }

    fn under(mut self, rule: &RunnerRule) -> Self {
        let also = std::mem::take(&mut self.also).into_iter().filter(|_| rule.runner.is_none());
        self.also = also.map(|other| other.under(rule)).collect();
        if let Some(args) = &rule.args {
            if rule.runner.is_some() {
                self.args.clear();
            }
            if self.is_coarse() {
                let words = shlex::try_join(args.iter().map(String::as_str)).unwrap_or_default();
                self.launcher = vec![format!("{} {words}", self.label())];
            }
            self.args.extend_from_slice(args);
            self.has_added_args = true;
        }
        if self.script.is_some() && (rule.runner.is_some() || rule.cwd.is_some()) {
            (self.membership, self.call_id) = (Membership::Forced, None);
        }
        if let Some(script) = self.script.as_mut().filter(|_| rule.files.is_some()) {
            script.example = None;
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
    python: python::Detector<'a>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    by_home: HashMap<(RunnerName, String), Option<Arc<Harness>>>,
    distinct: HashSet<Arc<Harness>>,
}

impl<'a> Harnesses<'a> {
    /// Creates the lookup. No file is read until a harness is asked for.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self {
            sources,
            js: js::Detector::new(sources),
            python: python::Detector::new(sources),
            known: Mutex::default(),
        }
    }

    /// The harness of `test`, or `None` if no runner is known for it. Equal harnesses are the same `Arc`.
    pub fn of(&self, test: &str) -> Option<Arc<Harness>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(rule) = self.rule_for(test) else {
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

    /// The harnesses that might run `file` and whose runners can list their tests. The file's own harness
    /// comes first.
    pub fn listable_calls(&self, file: &str) -> Vec<Arc<Harness>> {
        let rule = self.rule_for(file);
        let language =
            if path::name(file) == "package.json" { Some(Language::JavaScript) } else { Language::of(file) };
        let is_asked = matches!(Language::of(file), Some(Language::JavaScript | Language::Python));
        let mut harnesses: Vec<_> = is_asked.then(|| self.of(file)).flatten().into_iter().collect();
        if language == Some(Language::JavaScript) && rule.is_none_or(|rule| rule.command.is_none()) {
            let calls = self.js.calls_around(file).into_iter();
            harnesses.extend(calls.map(|call| Arc::new(rule.into_iter().fold(call, Harness::under))));
        }
        harnesses.retain(|harness| harness.listed_language().is_some());
        harnesses
    }

    fn rule_for(&self, test: &str) -> Option<&'a RunnerRule> {
        self.sources
            .settings
            .runners
            .iter()
            .find(|rule| rule.files.as_ref().is_none_or(|files| files.matches(test)))
    }

    /// Sets the membership of `harness` from what is known about `test`.
    fn with_membership(&self, test: &str, mut harness: Harness) -> Harness {
        let is_listed = |call_id: &String| self.sources.answers().runs(call_id, test) == Some(true);
        // If a runner lists no test at all, the project must call it differently than we do.
        let mut listings = self.sources.answers().listings().iter();
        let finds_none =
            listings.any(|it| harness.call_id.as_ref() == Some(&it.call_id) && it.tests.is_empty());
        if harness.script.is_some() && (finds_none || self.sources.settings.tests.include.matches(test)) {
            harness.membership = Membership::Forced;
        } else if harness.membership == Membership::Guessed && harness.call_id.as_ref().is_some_and(is_listed)
        {
            harness.membership = Membership::Listed;
        }
        harness
    }

    fn detect(&self, known: &mut Known, test: &str, wanted: Option<RunnerName>) -> Option<Arc<Harness>> {
        let listed = self.sources.answers().listing_of(test).map(|listing| listing.language);
        let may_be_python =
            wanted.is_none_or(|name| matches!(name, RunnerName::Pytest | RunnerName::Unittest));
        let mut shared = |harness| share(&mut known.distinct, self.with_membership(test, harness));
        match listed.or(Language::of(test)) {
            Some(Language::JavaScript) => return self.js.harness(test, wanted).map(shared),
            Some(Language::Python) | None
                if may_be_python && let Some(found) = self.python.harness(test, wanted) =>
            {
                return Some(shared(found));
            }
            _ => {}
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
