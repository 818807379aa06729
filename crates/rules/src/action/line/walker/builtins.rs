//! Dispatches an expanded command by its name, and simulates the builtins that change the shell's own state,
//! such as `cd`, `export` and `set`. Start at `Walker::call`.

use std::path::Path;

use super::Walker;
use crate::action::line::Act;
use crate::action::line::call::{Call, program_name};
use crate::action::line::flow::{Flow, Shell, State};
use crate::action::line::holes::{HOLE, bounded, is_known};
use crate::action::line::printed::MADE_BY_MKTEMP;

impl Walker {
    /// Follows one command, which may be a shell function, a builtin or a program.
    pub(super) fn call(&mut self, call: Call, mut state: State) -> Flow {
        let Some((first, arguments)) = call.words.split_first() else { return Flow::either(state) };
        if let Some(body) = state.shell.functions.get(first).cloned() {
            let outer = state.shell.arguments.replace(arguments.iter().map(|word| bounded(word)).collect());
            return self
                .script(&body, state, call.input)
                .with_shells(|shell| shell.arguments.clone_from(&outer));
        }
        self.call_program(call, state)
    }

    /// Follows a builtin or a program, even if a shell function has the same name.
    pub(super) fn call_program(&mut self, call: Call, mut state: State) -> Flow {
        let Some((first, arguments)) = call.words.split_first() else { return Flow::either(state) };
        self.nested(|walker| match program_name(first).as_str() {
            "true" | ":" => Flow::ok(state),
            "false" => Flow::failed(state),
            "exit" => {
                walker.exits.add(match arguments.first().map(|status| status.parse::<u8>()) {
                    Some(Ok(0)) => Flow::ok(state),
                    Some(Ok(_)) => Flow::failed(state),
                    _ => Flow::either(state),
                });
                Flow::default()
            }
            "break" | "continue" | "return" | "shift" => Flow::either(state.after(call.text, Act::Unclear)),
            name @ ("cd" | "pushd" | "popd") => change_folder(name, arguments, state),
            name @ ("export" | "declare" | "typeset" | "local" | "readonly" | "unset" | "read") => {
                declare(name, arguments, &mut state);
                Flow::either(state)
            }
            "set" => {
                set_options(arguments, &mut state.shell);
                Flow::ok(state)
            }
            // A virtualenv's script only sets variables.
            "source" | "." if matches!(arguments, [script] if is_activation(script)) => Flow::either(state),
            "eval" => walker.source(&arguments.join(" "), state, call.input),
            "git" => walker.git(Call { words: arguments, ..call }, state),
            // An unknown program that is given `commit` may be git, as in `$GIT commit`.
            name if !is_known(name) && arguments.iter().any(|word| word == "commit") => {
                walker.git(Call { words: arguments, ..call }, state.after(call.text, Act::Unclear))
            }
            name => (walker.wrapped_command(name, Call { words: arguments, ..call }, &state))
                .or_else(|| walker.readable_script(name, call, &state))
                .unwrap_or_else(|| walker.program(name, call, state)),
        })
    }
}

/// Applies the options `-e` and `-o pipefail` among `words` to `shell`.
fn set_options(words: &[String], shell: &mut Shell) {
    let mut is_on = true;
    for word in words.iter().take_while(|word| *word != "--") {
        let letters = word.strip_prefix(['-', '+']).filter(|letters| !letters.starts_with('-'));
        if letters.is_some() {
            is_on = word.starts_with('-');
        }
        if word == "errexit" || letters.is_some_and(|letters| letters.contains('e')) {
            shell.options.exits_on_failure = is_on;
        } else if word == "pipefail" {
            shell.options.fails_pipelines = is_on;
        }
    }
}

fn is_activation(script: &str) -> bool {
    ["/bin/activate", "/Scripts/activate"].iter().any(|end| script.ends_with(end))
}

fn change_folder(name: &str, arguments: &[String], state: State) -> Flow {
    let mut moved = state.clone();
    let shell = &mut moved.shell;
    let operand = arguments.iter().map(String::as_str).find(|word| !matches!(*word, "--" | "-L" | "-P"));
    let target = match (name, operand) {
        ("popd", None) => shell.pushed_folders.pop().flatten(),
        ("cd", None) => shell.path(&shell.variable("HOME")),
        ("cd", Some("-")) => shell.previous_folder.clone(),
        ("cd" | "pushd", Some(folder)) if !folder.starts_with(['-', '+']) => {
            // If a relative path does not exist, the agent may not be in the folder that we assume.
            shell.path(folder).filter(|path| path.is_dir() || Path::new(folder).has_root())
        }
        _ => None,
    };
    if name == "pushd" {
        shell.pushed_folders.push(shell.folder.clone());
    }
    let exists = target.as_deref().is_some_and(|path| path.is_dir() || path.ends_with(MADE_BY_MKTEMP));
    shell.previous_folder = std::mem::replace(&mut shell.folder, target);
    Flow::of(moved, State { is_unlikely: state.is_unlikely || exists, ..state })
}

fn declare(builtin: &str, arguments: &[String], state: &mut State) {
    let exports = builtin == "export" || arguments.iter().any(|word| word == "-x");
    for word in arguments.iter().filter(|word| !word.starts_with('-')) {
        let (name, value) = match (builtin, word.split_once('=')) {
            ("read", _) => (word.as_str(), Some(HOLE.into())),
            ("unset", _) => (word.as_str(), Some(String::new())),
            (_, Some((name, value))) => (name, Some(bounded(value))),
            _ => (word.as_str(), None),
        };
        state.shell.variables.extend(value.map(|value| (name.into(), value)));
        if exports {
            state.shell.exported.insert(name.into());
        } else if builtin == "unset" {
            state.shell.exported.remove(name);
            state.shell.functions.remove(name);
        }
    }
}
