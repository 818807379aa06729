//! What a test script does before it calls its runner, in the script's own words.
//!
//! The scan tells which programs a piece of script runs. The pieces themselves are kept as written, so
//! that their globs, variables and redirections mean to the shell what they always do.

use std::sync::{Mutex, PoisonError};

use serde_json::{Value as Json, json};

use crate::scan::js::detect::{self, Invocation, Step};
use crate::scan::js::{is_among, steps};

/// Programs that check code or print, and so make nothing that a test could need.
const CHECKERS: &str = "eslint xo standard semistandard ts-standard tslint jshint oxlint biome prettier stylelint \
    markdownlint markdownlint-cli2 cspell knip tsd publint attw flow echo";
/// An end to scripts that call each other.
const MAX_DEPTH: usize = 8;

/// The shell lines before a call.
#[derive(Clone, Default)]
pub struct Before {
    /// Each runs by itself.
    pub build: Vec<String>,
    /// These must run in the runner's own shell, as `. ./env.sh` must.
    pub sourcing: Vec<String>,
}

/// Reads each call's script once.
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
                reader.before.build.extend(scripts["pretest"].as_str().map(String::from));
            }
            reader.before
        };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(read).clone()
    }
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
        self.before.build.extend(self.scripts[format!("pre{name}")].as_str().map(String::from));
        let (mut kept, mut has_work) = (Vec::new(), false);
        for command in commands(self.scripts[name].as_str().unwrap_or_default()) {
            let run = self.steps_of(command);
            if self.reaches_call(&run) {
                self.before.build.extend(has_work.then(|| kept.join(" && ")));
                return self.delegate(command, depth);
            }
            let program = command.split_whitespace().next().unwrap_or_default();
            if is_among(program, ". source set") {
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
        let words = shlex::split(command).unwrap_or_default();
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

    /// An outer script may have added arguments to the call.
    fn reaches_call(&self, run: &[Step]) -> bool {
        run.iter().any(|step| self.call.step.words.starts_with(&step.words) && is_runner(step))
    }
}

fn is_runner(step: &Step) -> bool {
    let line = shlex::try_join(step.words.iter().map(String::as_str)).unwrap_or_default();
    !detect::detect(&json!({ "scripts": { "test": line } }), &|_| false).is_empty()
}

/// No step at all means that the work is done in other packages, as by `pnpm -r build`.
fn is_build(run: &[Step]) -> bool {
    let is_check =
        |step: &Step| is_among(step.program(), CHECKERS) || step.words.iter().any(|word| word == "--noEmit");
    !run.iter().any(is_runner) && (run.is_empty() || !run.iter().all(is_check))
}

/// Cuts `line` at each `&&` and `;` outside quotes and brackets.
fn commands(line: &str) -> Vec<&str> {
    let (mut commands, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, character) in line.char_indices() {
        let so_far = line.get(start..at).unwrap_or_default();
        let is_bare = || shlex::split(so_far).is_some();
        let first = so_far.split_whitespace().next().unwrap_or_default();
        let is_compound = is_among(first, "if for while {")
            && !["fi", "done", "}"].iter().any(|end| so_far.trim_end().ends_with(end));
        match character {
            '(' if is_bare() => depth += 1,
            ')' if is_bare() => depth = depth.saturating_sub(1),
            ';' | '&'
                if depth == 0
                    && !is_compound
                    && (character == ';' || line[at..].starts_with("&&"))
                    && is_bare() =>
            {
                commands.push(so_far.trim());
                start = at + if character == ';' { 1 } else { 2 };
            }
            _ => {}
        }
    }
    commands.push(line[start..].trim());
    commands.retain(|command| !command.is_empty());
    commands
}
