//! Follows programs that run another command, such as `env`, `sudo`, `xargs`, `npx` and `sh -c`. Start at
//! `Walker::wrapped_command`. The fallbacks that look for a commit in text that cannot be followed are here
//! too.

use base::shell::start_of;
use select::scan::is_among;

use super::Walker;
use crate::action::line::call::{Call, SHELLS, program_name};
use crate::action::line::flags::{Flags, Spec};
use crate::action::line::flow::{Flow, Options, State};
use crate::action::line::holes::{HOLE, HOLES, is_known};
use crate::action::line::{Act, Place};

/// Wrappers that pass on the exit status of their command. Each row has the names, their options, and the
/// number of operands that come before the command.
const WRAPPERS: [(&str, Spec, usize); 10] = [
    ("command builtin exec nohup noglob", Spec("p c l a= v V"), 0),
    ("env cross-env", Spec("i,ignore-environment u,unset= C,chdir= v,debug"), 0),
    ("sudo doas", Spec("u,user= g,group= E,preserve-env? H,set-home n,non-interactive S,stdin D,chdir="), 0),
    ("time", Spec("p,portability v,verbose l f,format="), 0),
    ("timeout gtimeout", Spec("s,signal= k,kill-after= preserve-status foreground v,verbose"), 1),
    ("nice ionice", Spec("n,adjustment= c,class="), 0),
    ("stdbuf", Spec("i,input= o,output= e,error="), 0),
    (
        "xargs",
        Spec("0,null r,no-run-if-empty t,verbose n,max-args= L= P,max-procs= d,delimiter= I= i,replace?"),
        0,
    ),
    ("npx pnpx bunx uvx", Spec("y,yes no no-install offline prefer-offline q,quiet s,silent bun"), 0),
    ("c8 nyc", Spec("r,reporter= all check-coverage 100"), 0),
];
const SHELL_FLAGS: Spec = Spec("c n l,login i s e u x v f o= O= noprofile norc posix");
/// These take a command as one string, in ways that are not followed.
const STRING_RUNNERS: [&str; 14] = [
    "npm",
    "trap",
    "su",
    "script",
    "watch",
    "flock",
    "parallel",
    "env",
    "npx",
    "fish",
    "pwsh",
    "powershell",
    "cmd",
    "nix-shell",
];

impl Walker {
    /// Follows the command that the program `name` is given. `None` if `name` is not a known wrapper, or its
    /// arguments cannot be interpreted.
    pub(super) fn wrapped_command(&mut self, name: &str, call: Call, state: &State) -> Option<Flow> {
        if SHELLS.contains(&name) {
            return self.shell(call, state.clone());
        }
        if let Some(words) = through_package_manager(name, call.words) {
            return Some(self.call_program(Call { words, ..call }, state.clone()));
        }
        let &(_, spec, skipped) = WRAPPERS.iter().find(|(names, ..)| is_among(name, names))?;
        let (flags, rest) = spec.parse_leading(call.words)?;
        if name == "command" && flags.has_any("v V") {
            return Some(Flow::either(state.clone()));
        }
        let rest = rest.get(skipped..)?;
        let assignment =
            |word: &String| word.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
        let values: Vec<_> = rest.iter().map_while(assignment).collect();
        let mut words = rest[values.len()..].to_vec();
        if name == "xargs" {
            add_input(&flags, call.input, &mut words);
        }
        let call = Call { words: &words, ..call };
        let run = |walker: &mut Self, state| {
            walker.with_variables(&values, state, |walker, state| walker.call_program(call, state))
        };
        if matches!(name, "command" | "builtin" | "time") {
            return Some(run(self, state.clone()));
        }
        Some(self.subshell(state.clone(), |walker, mut state| {
            let shell = &mut state.shell;
            let is_cleared = flags.has("ignore-environment") || name == "sudo" && !flags.has("preserve-env");
            shell.exported.retain(|name| !is_cleared && flags.values("unset").all(|unset| unset != name));
            if let Some(folder) = flags.value("chdir") {
                shell.folder = shell.path(folder).filter(|folder| folder.is_dir());
            }
            run(walker, state)
        }))
    }

    fn shell(&mut self, call: Call, state: State) -> Option<Flow> {
        let (flags, operands) = SHELL_FLAGS.parse_leading(call.words)?;
        let is_set = |option| flags.values("o").any(|given| given == option);
        let options = Options {
            exits_on_failure: flags.has("e") || is_set("errexit"),
            fails_pipelines: is_set("pipefail"),
        };
        match operands {
            // With `-n`, the shell only checks the syntax.
            _ if flags.has("n") => Some(Flow::either(state)),
            [source, rest @ ..] if flags.has("c") => Some(self.child_shell_with(
                options,
                source,
                rest.get(1..).unwrap_or_default(),
                state,
                call.input,
            )),
            _ if operands.iter().all(|word| word == "-") || flags.has("s") => {
                Some(self.child_shell_with(options, call.input?, operands, state, None))
            }
            _ => self.script_file(Call { words: operands, ..call }, &state, Some(options)),
        }
    }

    /// Follows `source` in a new shell process, which has only the exported variables and default options.
    pub(super) fn child_shell(
        &mut self,
        source: &str,
        arguments: &[String],
        state: State,
        input: Option<&str>,
    ) -> Flow {
        self.child_shell_with(Options::default(), source, arguments, state, input)
    }

    /// Like [`Self::child_shell`], for a shell that is started with `options`, as in `bash -e`.
    pub(super) fn child_shell_with(
        &mut self,
        options: Options,
        source: &str,
        arguments: &[String],
        state: State,
        input: Option<&str>,
    ) -> Flow {
        self.subshell(state, |walker, mut state| {
            let shell = &mut state.shell;
            shell.variables.retain(|name, _| shell.exported.contains(name));
            shell.arguments = Some(arguments.to_vec());
            shell.options = options;
            let outer = std::mem::take(&mut walker.condition_depth);
            let flow = walker.source(source, state, input);
            walker.condition_depth = outer;
            flow
        })
    }

    /// Looks for a commit among the arguments of a program that may run them.
    pub(super) fn search_arguments(&mut self, name: &str, call: Call, state: &State) {
        let state = state.clone().after(call.text, Act::Unclear);
        for (position, word) in call.words.iter().enumerate().skip(1) {
            let inner = program_name(word);
            // `git` before an unknown word is more often a package or a folder.
            let is_git = inner == "git" && call.words.get(position + 1).is_some_and(|verb| is_known(verb));
            if is_git || SHELLS.contains(&inner.as_str()) {
                self.call_program(Call { words: &call.words[position..], ..call }, state.clone());
                return;
            }
            if word.contains(' ') && (STRING_RUNNERS.contains(&name) || SHELLS.contains(&name)) {
                self.child_shell(word, &[], state.clone(), None);
            }
        }
    }

    /// The fallback for text that cannot be followed: any words that look like a commit are treated as one.
    pub(super) fn guess(&mut self, source: &str, mut state: State) -> Flow {
        /// Enough for git's own options and a verb with its flags.
        const WORDS_READ: usize = 16;
        let text = start_of(source);
        state.shell.folder = None;
        state = state.after(&text, Act::Unclear);
        // A backslash escapes in Bash and separates folders on Windows. A backtick escapes only in
        // PowerShell.
        let joined = source.replace("\\\n", "").replace("`\n", "").replace(['"', '\''], "");
        let readings =
            [joined.replace('\\', ""), joined.replace('\\', "/").replace('`', "").replace(',', " ")];
        let ends_command = ['\n', ';', '&', '|', '(', ')', '`', '{', '}'];
        let known = self.line.routes.len();
        for command in readings.iter().flat_map(|reading| reading.split(ends_command)) {
            let words: Vec<_> = command.split_whitespace().collect();
            for (position, _) in words.iter().enumerate().filter(|(_, word)| program_name(word) == "git") {
                let words: Vec<_> =
                    words[position + 1..].iter().take(WORDS_READ).map(|&word| word.into()).collect();
                self.git(Call { words: &words, input: None, text: &text }, state.clone());
            }
            // As in `& $git commit` and `& (Get-Command git) commit`.
            let is_indirect = matches!(words[..], ["commit", ..])
                || matches!(words[..], [it, "commit", ..] if it.starts_with('$'));
            if is_indirect && self.line.routes.len() == known && source.to_lowercase().contains("git") {
                self.unclear_commit(Place::default(), &text, state.clone());
            }
        }
        Flow::either(state)
    }
}

/// Returns the command that `pnpm exec`, `uv run` or a similar call would run.
fn through_package_manager<'a>(name: &str, words: &'a [String]) -> Option<&'a [String]> {
    let (_, words) = Spec("s,silent").parse_leading(words)?;
    let leading: Vec<_> = words.iter().take(2).map(String::as_str).collect();
    let skipped = match (name, &leading[..]) {
        ("npm" | "pnpm" | "yarn", ["exec" | "x", "--"]) => 2,
        ("npm", ["exec" | "x", _]) if !words.iter().any(|word| word.starts_with('-')) => 1,
        ("pnpm" | "yarn", ["exec" | "dlx", _])
        | ("bun", ["x", _])
        | ("poetry" | "pipenv" | "pdm" | "uv" | "pipx", ["run", _])
        | ("bundle", ["exec", _])
        | ("yarn" | "bun", ["run", "probity-impact"]) => 1,
        ("pnpm" | "yarn" | "bun", ["probity-impact", ..]) => 0,
        _ => return None,
    };
    words.get(skipped..).filter(|words| words.first().is_some_and(|word| !word.starts_with('-')))
}

/// Gives a command the arguments that `xargs` makes of `input`.
fn add_input(flags: &Flags, input: Option<&str>, words: &mut Vec<String>) {
    match flags.value("I").or(flags.value("replace")) {
        Some(mark) => {
            let mark = if mark.is_empty() { "{}" } else { mark };
            for word in words {
                *word = word.replace(mark, &HOLE.to_string());
            }
        }
        None if words.is_empty() => {}
        None => {
            let is_plain = |input: &&str| {
                !flags.has_any("null max-args L delimiter")
                    && !input.trim().is_empty()
                    && !input.contains(['\'', '"', '\\'])
            };
            match input.filter(is_plain) {
                Some(input) => words.extend(input.split_whitespace().map(String::from)),
                None => words.push(HOLES.into()),
            }
        }
    }
}
