//! Expands a `package.json` script into the programs that it runs, following calls of other scripts and
//! looking through wrappers such as `cross-env`. Start at [`steps`].

use base::path;
use serde_json::Value as Json;

use super::table::Wrapper;
use crate::scan::steps::{Step, assignment, is_among, steps_of};

/// The most script lines that are followed. It is more than real scripts need, and stops recursive ones.
const MAX_SCRIPTS: usize = 64;
/// The programs that are looked for after a wrapper.
const WRAPPED: &str = "node tsx ts-node babel-node bun npm pnpm yarn vitest jest mocha _mocha ava tap tape uvu borp \
    jasmine lab qunit react-scripts craco playwright karma cypress wtr web-test-runner";

/// Returns the steps of the script `name` in order, including those of its `pre` script and of the scripts
/// that it calls. A line that does not parse becomes a step without words.
pub fn steps(scripts: &Json, name: &str) -> Vec<Step> {
    let mut reader = Reader { scripts, steps: Vec::new(), budget: MAX_SCRIPTS };
    reader.script(name, &Step::default());
    reader.steps
}

struct Reader<'a> {
    scripts: &'a Json,
    steps: Vec<Step>,
    budget: usize,
}

impl Reader<'_> {
    /// The words of `outer` are arguments for the script's last command.
    fn script(&mut self, name: &str, outer: &Step) {
        if let Some(before) = self.scripts[format!("pre{name}")].as_str() {
            self.line(before, &Step { words: Vec::new(), ..outer.clone() });
        }
        if let Some(line) = self.scripts[name].as_str() {
            self.line(line, outer);
        }
    }

    fn line(&mut self, line: &str, outer: &Step) {
        let Some(left) = self.budget.checked_sub(1) else { return };
        self.budget = left;
        match steps_of(line, outer) {
            Some(steps) => {
                for mut step in steps {
                    self.command(&std::mem::take(&mut step.words), step);
                }
            }
            None => self.steps.push(Step::default()),
        }
    }

    fn command(&mut self, words: &[String], mut step: Step) {
        let Some((first, rest)) = words.split_first() else { return };
        if let Some(variable) = assignment(first) {
            step.env.push(variable);
            return self.command(rest, step);
        }
        match path::stem(first) {
            wrapper if Wrapper::named(wrapper).is_some() => {
                let is_start = |word: &String| {
                    assignment(word).is_some()
                        || is_among(path::stem(word), WRAPPED)
                        || Wrapper::named(word).is_some()
                };
                let (flags, inner) = rest.split_at(rest.iter().position(is_start).unwrap_or(0));
                step.wrappers.extend(std::iter::once(first).chain(flags).cloned());
                self.command(inner, step);
            }
            "npm" | "pnpm" | "yarn" | "bun" | "node" if self.package_manager(first, rest, &step) => {}
            "run-s" | "run-p" | "npm-run-all" | "concurrently" | "sh" | "bash" | "cross-env-shell"
                if !rest.iter().any(|word| path::extension(word) == "sh") =>
            {
                for word in rest.iter().filter(|word| !word.starts_with('-')) {
                    let pattern = word
                        .trim_start_matches("npm:")
                        .trim_start_matches("pnpm:")
                        .trim_start_matches("yarn:");
                    let all = self.scripts.as_object().into_iter().flat_map(serde_json::Map::keys);
                    let names: Vec<_> = all.filter(|name| fast_glob::glob_match(pattern, name)).collect();
                    for name in &names {
                        self.script(name, &step);
                    }
                    if names.is_empty() {
                        self.line(word, &step);
                    }
                }
            }
            _ => self.steps.push(Step { words: words.to_vec(), ..step }),
        }
    }

    /// Follows `npm run x`, `yarn x` and `pnpm exec x`. `false` if the program does something itself.
    fn package_manager(&mut self, program: &str, words: &[String], step: &Step) -> bool {
        let own = words.iter().take_while(|word| *word != "--");
        let elsewhere = "-r --recursive -F --filter -w --workspace --workspaces -ws -C --dir --prefix --cwd workspace workspaces";
        let mut words = words
            .iter()
            .map(String::as_str)
            .skip_while(|word| word.starts_with('-') && *word != "--run")
            .peekable();
        let is_run = words.next_if(|word| is_among(word, "run run-script --run")).is_some();
        if !is_run && matches!(program, "bun" | "node") {
            return false;
        }
        // The command runs in other packages, which have their own scripts.
        if own
            .take_while(|word| !is_among(word, WRAPPED))
            .any(|word| is_among(word.split('=').next().unwrap_or_default(), elsewhere))
        {
            return true;
        }
        let words: Vec<_> = words
            .skip_while(|word| word.starts_with('-'))
            .filter(|word| *word != "--")
            .map(String::from)
            .collect();
        match words.split_first() {
            // After a `cd`, the script is another package's.
            Some((name, _)) if !step.folder.is_empty() && (is_run || self.scripts.get(name).is_some()) => {
                return false;
            }
            Some((name, rest)) if self.scripts.get(name).is_some() => {
                self.script(name, &Step { words: rest.to_vec(), ..step.clone() });
            }
            // pnpm runs every script whose name fits a regular expression.
            Some((name, _))
                if let Some(pattern) = name.strip_prefix('/').and_then(|it| it.strip_suffix('/')) =>
            {
                let pattern = regress::Regex::new(pattern).ok();
                let all = self.scripts.as_object().into_iter().flat_map(serde_json::Map::keys);
                for name in all.filter(|name| pattern.as_ref().is_some_and(|it| it.find(name).is_some())) {
                    self.script(name, step);
                }
            }
            Some((name, _)) if program == "bun" && name.contains('.') => return false,
            _ => self.command(&words, step.clone()),
        }
        true
    }
}
