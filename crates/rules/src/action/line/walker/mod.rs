//! Simulates the shell's control flow: lists, pipelines, conditions, loops and subshells. It records every
//! route to a commit or a push, within limits on nesting and total work. Start at [`Walker::follow`].
//!
//! `expand` turns words into arguments. `builtins` dispatches each command to `git`, `wrappers` (such as
//! `env`), `scripts` (such as `npm run`) or `programs`. They call each other only through [`Walker`].

mod builtins;
mod expand;
mod git;
mod programs;
mod scripts;
mod wrappers;

use std::rc::Rc;

use base::shell::{self, Command, Join, Kind, Redirect, Script, Statement, Word};

use super::call::Call;
use super::flow::{Flow, State};
use super::holes::{HOLE, bounded, is_known};
use super::{Act, Line, printed};

/// The deepest nesting of blocks, functions, wrappers and aliases, counted together.
const MAX_NESTING: usize = 100;
/// The most commands to follow. A command counts once for every state that reaches it.
const MAX_COMMANDS: usize = 20_000;
const BYTES_PER_COMMAND: usize = 128;
const MAX_UNROLLED: usize = 64;

/// The interpreter that follows one shell line. The child modules add methods to it.
#[derive(Default)]
pub struct Walker {
    /// The result so far.
    line: Line,
    /// The states in which the current shell has exited.
    exits: Flow,
    /// How many commands around the current one test its status, which suspends `set -e`.
    condition_depth: usize,
    nesting: usize,
    commands: usize,
    is_past_limit: bool,
}

impl Walker {
    /// Analyses a whole line. If the line exceeds a limit, its commits are guessed from its words.
    pub fn follow(source: &str, state: State) -> Line {
        let mut walker = Self::default();
        // Agents do not say which shell they use, so a line is judged if it commits as PowerShell or as Bash.
        if shell::powershell::read(source).is_clearly_powershell {
            walker.powershell(source, state.clone());
        }
        if walker.line.routes.is_empty() {
            walker.source(source, state.clone(), None);
        }
        if walker.is_past_limit {
            (walker.commands, walker.line.routes) = (0, Vec::new());
            walker.guess(source, state);
        }
        walker.line
    }

    /// Parses and follows shell source. If it does not parse, its commits are guessed from its words.
    fn source(&mut self, source: &str, state: State, input: Option<&str>) -> Flow {
        self.spend(source.len() / BYTES_PER_COMMAND);
        match shell::parse(source) {
            Some(script) => self.script(&script, state, input),
            None => self.guess(source, state),
        }
    }

    /// Charges the budget for work that takes as long as following this many commands.
    fn spend(&mut self, commands: usize) {
        self.commands += commands;
    }

    /// Runs `inner` one nesting level deeper. Past a limit, it notes that and returns an empty flow.
    fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.commands += 1;
        if self.nesting == MAX_NESTING || self.commands > MAX_COMMANDS {
            self.is_past_limit = true;
            return Flow::default();
        }
        self.nesting += 1;
        let flow = inner(self);
        self.nesting -= 1;
        flow
    }

    /// Runs `inner` in a subshell. Its changes to the shell are then undone, except for git's settings.
    fn subshell(&mut self, state: State, inner: impl FnOnce(&mut Self, State) -> Flow) -> Flow {
        let (shell, outer_exits) = (state.shell.clone(), std::mem::take(&mut self.exits));
        let mut flow = inner(self, state);
        flow.add(std::mem::replace(&mut self.exits, outer_exits));
        flow.with_shells(|inner| {
            let git_settings = std::mem::take(&mut inner.git_settings);
            inner.clone_from(&shell);
            inner.git_settings = git_settings;
        })
    }

    /// Runs `next` from each of `states`, and merges the results.
    fn each(&mut self, states: Vec<State>, mut next: impl FnMut(&mut Self, State) -> Flow) -> Flow {
        let (mut flow, is_single) = (Flow::default(), states.len() == 1);
        for state in states {
            let mut more = next(self, state);
            flow.output = more.output.take().filter(|_| is_single);
            flow.add(more);
        }
        flow
    }

    /// Follows the statements of a parsed script in order. `input` is its standard input, if that is known.
    fn script(&mut self, script: &Script, state: State, input: Option<&str>) -> Flow {
        let mut flow = Flow::ok(state);
        for statement in script {
            flow = self.each(flow.states(), |walker, state| walker.statement(statement, state, input));
        }
        Flow { output: flow.output.filter(|_| script.len() == 1), ..flow }
    }

    fn statement(&mut self, statement: &Statement, state: State, input: Option<&str>) -> Flow {
        let Statement { commands, is_background } = statement;
        if !is_background {
            return self.chain(commands, state, input);
        }
        // A background command races with everything that follows.
        let state = state.after(&format!("{} &", commands[0].text).into(), Act::Unclear);
        self.subshell(state.clone(), |walker, state| walker.chain(commands, state, None));
        Flow::ok(state)
    }

    fn chain(&mut self, commands: &[Command], state: State, input: Option<&str>) -> Flow {
        let mut flow = Flow::ok(state);
        let pipelines: Vec<_> = commands.chunk_by(|_, next| next.join == Join::Pipe).collect();
        for (position, pipeline) in pipelines.iter().enumerate() {
            let going_on = if pipeline[0].join == Join::Or { &mut flow.failed } else { &mut flow.ok };
            let is_tested = usize::from(position + 1 < pipelines.len() || pipeline[0].is_negated);
            self.condition_depth += is_tested;
            let mut more =
                self.each(std::mem::take(going_on), |walker, state| walker.pipeline(pipeline, state, input));
            // Under `set -e`, a group that fails through a tested command does not exit, so only simple
            // commands count.
            let is_simple = pipeline.iter().all(|command| matches!(command.kind, Kind::Simple { .. }));
            if self.condition_depth == 0 && is_simple {
                let failed =
                    more.failed.extract_if(.., |state| state.shell.options.exits_on_failure).collect();
                self.exits.add(Flow { failed, ..Flow::default() });
            }
            self.condition_depth -= is_tested;
            if pipeline[0].is_negated {
                std::mem::swap(&mut more.ok, &mut more.failed);
            }
            flow.output = more.output.take().filter(|_| position == 0);
            flow.add(more);
        }
        flow
    }

    fn pipeline(&mut self, commands: &[Command], state: State, input: Option<&str>) -> Flow {
        if let [only] = commands {
            return self.command(only, state, input);
        }
        let remembers_failure = state.shell.options.fails_pipelines;
        let mut flow = Flow { output: input.map(Into::into), ..Flow::ok(state) };
        for command in commands {
            let input = flow.output.take();
            let run = |walker: &mut Self, state| {
                walker.subshell(state, |walker, state| walker.command(command, state, input.as_deref()))
            };
            let failed = if remembers_failure { std::mem::take(&mut flow.failed) } else { Vec::new() };
            flow = self.each(flow.states(), run);
            flow.add(Flow { failed: self.each(failed, run).states(), ..Flow::default() });
        }
        flow
    }

    fn command(&mut self, command: &Command, mut state: State, input: Option<&str>) -> Flow {
        let (mut input, mut targets) = (input.map(String::from), Vec::new());
        for redirect in &command.redirects {
            match redirect {
                Redirect::Text(text) => input = Some(self.text(text, &mut state)),
                Redirect::Read(file) => {
                    let file = self.text(file, &mut state);
                    input = state.text_if_unmodified(&file);
                }
                Redirect::Write { target, appends } => {
                    targets.push((self.text(target, &mut state), *appends));
                }
            }
        }
        let (input, text) = (input.as_deref(), &command.text);
        // When a command only writes known text to a file, such as a commit message, the text is recorded
        // too.
        let content = self.plain_output(command, &state, input);
        for (target, appends) in targets {
            let earlier = if appends { state.text_of(&target) } else { Some(String::new()) };
            let is_new = || state.shell.path(&target).is_some_and(|path| !path.exists());
            let earlier = earlier.or_else(|| is_new().then(String::new));
            state =
                self.write(state, text, &target, earlier.zip(content.as_deref()).map(|(old, new)| old + new));
        }
        self.nested(|walker| match &command.kind {
            Kind::Simple { assignments, words } => walker.simple(assignments, words, state, input, text),
            Kind::Group(script) => walker.script(script, state, input),
            Kind::Subshell(script) => {
                walker.subshell(state, |walker, state| walker.script(script, state, input))
            }
            Kind::If { condition, then, otherwise } => {
                walker.condition_depth += 1;
                let Flow { ok, failed, .. } = walker.script(condition, state, None);
                walker.condition_depth -= 1;
                let mut flow = walker.each(ok, |walker, state| walker.script(then, state, None));
                flow.add(walker.each(failed, |walker, state| walker.script(otherwise, state, None)));
                Flow { output: None, ..flow }
            }
            Kind::For { variable, values, body } => walker.repeat(variable, values, body, state, text),
            Kind::Function { name, body } => {
                state.shell.functions.insert(name.clone(), body.clone());
                Flow::ok(state)
            }
        })
    }

    /// What a redirected command prints, if it does nothing else.
    fn plain_output(&mut self, command: &Command, state: &State, input: Option<&str>) -> Option<String> {
        let Kind::Simple { words, .. } = &command.kind else { return None };
        let is_literal = words.iter().flatten().all(|part| matches!(part.piece, shell::Piece::Text(_)));
        if command.redirects.is_empty() || !is_literal {
            return None;
        }
        let words = self.all_arguments(words, &mut state.clone());
        printed::output(Call { words: &words, input, text: &command.text }, &state.shell)
    }

    fn all_arguments(&mut self, words: &[Word], state: &mut State) -> Vec<String> {
        words.iter().flat_map(|word| self.arguments(word, state)).collect()
    }

    fn simple(
        &mut self,
        assignments: &[(String, Word)],
        words: &[Word],
        mut state: State,
        input: Option<&str>,
        text: &Rc<str>,
    ) -> Flow {
        let words = self.all_arguments(words, &mut state);
        let mut values = Vec::new();
        for (name, value) in assignments {
            let value = self.text(value, &mut state);
            if words.is_empty() {
                state.shell.variables.insert(name.clone(), bounded(&value));
            } else {
                values.push((name.clone(), value));
            }
        }
        self.with_variables(&values, state, |walker, state| {
            walker.call(Call { words: &words, input, text }, state)
        })
    }

    /// Exports `values` while `inner` runs, and then restores the variables.
    fn with_variables(
        &mut self,
        values: &[(String, String)],
        mut state: State,
        inner: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let outer = state.shell.clone();
        for (name, value) in values {
            state.shell.export(name, &bounded(value));
        }
        inner(self, state).with_shells(|shell| {
            for (name, _) in values {
                shell.variables.remove(name);
                shell.variables.extend(outer.variables.get(name).map(|value| (name.clone(), value.clone())));
                shell.exported.retain(|exported| exported != name || outer.exported.contains(name));
            }
        })
    }

    /// Follows a loop. A loop over known values is unrolled. Any other is followed twice, to see whether it
    /// changes anything.
    fn repeat(
        &mut self,
        variable: &str,
        values: &[Word],
        body: &Script,
        mut state: State,
        text: &Rc<str>,
    ) -> Flow {
        let values = self.all_arguments(values, &mut state);
        let is_exact = values.len() <= MAX_UNROLLED && values.iter().all(|value| is_known(value));
        let mut flow = Flow::ok(state.clone());
        for value in if is_exact { values } else { vec![HOLE.into(); 2] } {
            flow = self.each(flow.states(), |walker, mut state| {
                state.shell.variables.insert(variable.into(), value.clone());
                walker.script(body, state, None)
            });
        }
        if is_exact {
            return Flow { output: None, ..flow };
        }
        let states = flow.states();
        let has_moved = states.iter().any(|later| later.shell.folder != state.shell.folder);
        if has_moved || states.iter().any(|later| later.steps != state.steps) {
            state.shell.folder.take_if(|_| has_moved);
            state = state.after(text, Act::Unclear);
        }
        for (name, value) in states.iter().flat_map(|later| &later.shell.variables) {
            if state.shell.variables.get(name) != Some(value) {
                state.shell.variables.insert(name.clone(), HOLE.into());
            }
        }
        Flow::either(state)
    }
}
