//! Finds the shell lines that a test script runs before it calls its runner, such as a build. Start at
//! [`Memo::before`].
//!
//! The scan tells which programs a piece of script runs. The pieces themselves are kept as written, so
//! that their globs, variables and redirections mean to the shell what they always do.

use std::sync::{Mutex, PoisonError};

use select::scan::js::detect::Invocation;
use select::scan::js::steps;
use select::scan::{Step, is_among, pieces_of, steps_of};
use serde_json::Value as Json;

/// Programs that check code or print, and so make nothing that a test could need.
const CHECKERS: &str = "eslint xo standard semistandard ts-standard tslint jshint oxlint biome prettier stylelint \
    markdownlint markdownlint-cli2 cspell knip tsd publint attw flow echo eclint editorconfig-checker lockfile-lint";
/// The limit on nested scripts, which may call each other in a cycle.
const MAX_DEPTH: usize = 8;

/// The shell lines before a call.
#[derive(Clone, Default)]
pub struct Before {
    /// Build lines, each of which runs in a shell of its own.
    pub build: Vec<String>,
    /// Lines that must run in the runner's own shell, as `. ./env.sh` must.
    pub sourcing: Vec<String>,
}

/// A cache, so that each call's script is read only once.
#[derive(Default)]
pub struct Memo(Mutex<foldhash::HashMap<Call, Before>>);

/// A call's package, words and script.
type Call = (String, Vec<String>, Option<String>);

impl Memo {
    /// What the `scripts` of the package in `home` do before `call`.
    pub fn before(&self, home: &str, scripts: &Json, call: &Invocation) -> Before {
        let key = (home.to_owned(), call.step.words.clone(), call.script.clone());
        let read = || {
            let mut reader = Reader { scripts, call, before: Before::default() };
            if let Some(name) = &call.script {
                reader.script(name, MAX_DEPTH);
            }
            // `test:unit` is meant to be run after the same build as `test`.
            if call.script.as_deref() != Some("test") && reader.before.build.is_empty() {
                reader.before.build.extend(preparation(scripts, "test"));
            }
            reader.before
        };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(read).clone()
    }
}

/// The `pre` script of the script `name`, unless it only checks code.
pub fn preparation(scripts: &Json, name: &str) -> Option<String> {
    let name = format!("pre{name}");
    let (line, run) = (scripts[&name].as_str()?, steps(scripts, &name));
    let only_checks = !run.is_empty() && run.iter().all(is_check) && !line.contains('>');
    (!only_checks).then(|| line.to_owned())
}

/// The script `name` with its `pre` and `post` scripts.
pub fn lines_of(scripts: &Json, name: &str) -> Vec<String> {
    let line = |prefix| scripts[format!("{prefix}{name}")].as_str().map(String::from);
    ["pre", "", "post"].into_iter().filter_map(line).collect()
}

struct Reader<'r> {
    scripts: &'r Json,
    call: &'r Invocation,
    before: Before,
}

impl Reader<'_> {
    /// Reads the script `name` up to the call.
    fn script(&mut self, name: &str, depth: usize) {
        self.before.build.extend(preparation(self.scripts, name));
        let (mut kept, mut has_work) = (Vec::new(), false);
        let commands = pieces_of(self.scripts[name].as_str().unwrap_or_default());
        for command in commands.iter().map(String::as_str) {
            let run = self.steps_of(command);
            if self.reaches_call(&run) {
                self.before.build.extend(has_work.then(|| kept.join(" && ")));
                return self.delegate(command, depth);
            }
            let program = command.split_whitespace().next().unwrap_or_default();
            // `set A=1` is cmd's way to set a variable, which the step already has.
            let sets_options = program == "set" && !command.contains('=');
            if is_among(program, ". source") || sets_options {
                self.before.sourcing.push(command.to_owned());
            }
            if is_among(program, ". source set cd export") {
                kept.push(command);
            } else if is_build(&run) {
                kept.push(command);
                has_work = true;
            }
        }
    }

    /// Follows `npm run unit` or `run-s build unit` into the script that holds the call.
    fn delegate(&mut self, command: &str, depth: usize) {
        let words = words_of(command);
        let is_delegating =
            |word: &String| is_among(word, "npm pnpm yarn run --run run-s run-p npm-run-all concurrently");
        let Some(depth) = depth.checked_sub(1) else { return };
        for word in words.iter().skip_while(|word| !is_delegating(word)).skip(1) {
            let names = self.scripts.as_object().into_iter().flat_map(serde_json::Map::keys);
            for name in names.filter(|name| fast_glob::glob_match(word.trim_start_matches("npm:"), name)) {
                let run = steps(self.scripts, name);
                if self.reaches_call(&run) {
                    return self.script(name, depth);
                } else if is_build(&run) {
                    self.before.build.extend(lines_of(self.scripts, name));
                }
            }
        }
    }

    fn steps_of(&self, command: &str) -> Vec<Step> {
        let mut scripts = self.scripts.clone();
        scripts[" "] = command.into();
        steps(&scripts, " ")
    }

    /// Whether `run` includes the call. A prefix is enough, since an outer script may have added arguments.
    fn reaches_call(&self, run: &[Step]) -> bool {
        run.iter().any(|step| self.call.step.words.starts_with(&step.words) && is_runner(step))
    }
}

fn is_runner(step: &Step) -> bool {
    Invocation::of(step).is_some()
}

fn words_of(command: &str) -> Vec<String> {
    steps_of(command, &Step::default()).into_iter().flatten().flat_map(|step| step.words).collect()
}

/// Whether `step` only checks code, and so neither runs tests nor makes anything for them.
pub fn is_check(step: &Step) -> bool {
    is_among(step.program(), CHECKERS) || step.words.iter().any(|word| word == "--noEmit")
}

/// Whether `run` builds something. No step at all means that the work is done in other packages, as by
/// `pnpm -r build`.
fn is_build(run: &[Step]) -> bool {
    !run.iter().any(is_runner) && (run.is_empty() || !run.iter().all(is_check))
}
