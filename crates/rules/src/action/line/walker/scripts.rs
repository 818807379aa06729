//! Follows commands that run text which we can read: scripts of `package.json`, script files, recipes of
//! `make` and `just`, and inline code. Start at `Walker::readable_script`.
//!
//! `js/rules/scripts.cjs` finds the same texts, to decide whether the addon has to be loaded at all.

use std::path::Path;
use std::sync::LazyLock;

use base::shell;
use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use serde_json::Value;

use super::Walker;
use crate::action::line::call::{Call, SHELLS, program_name};
use crate::action::line::flags::Spec;
use crate::action::line::flow::{Flow, Options, State};
use crate::action::line::{Act, Place, Route, tools};

const INTERPRETERS: [&str; 10] =
    ["node", "tsx", "zx", "bun", "deno", "python", "python3", "ruby", "perl", "php"];
const MANAGER_FLAGS: Spec = Spec(
    "s,silent q,quiet if-present loglevel= prefix= C,dir= cwd= r,recursive F,filter= w,workspace= workspaces parallel",
);

impl Walker {
    /// Follows the script that the program `name` would run. `None` if there is no script that we can read.
    pub(super) fn readable_script(&mut self, name: &str, call: Call, state: &State) -> Option<Flow> {
        let (program, arguments) = call.words.split_first()?;
        match name {
            "npm" | "pnpm" | "yarn" | "bun" => {
                self.package_script(name, Call { words: arguments, ..call }, state)
            }
            "node" if arguments.first()? == "--run" => {
                let words = [&["run".into()], &arguments[1..]].concat();
                self.package_script("npm", Call { words: &words, ..call }, state)
            }
            "run-s" | "npm-run-all"
                if arguments.iter().all(|word| !word.contains(['*', ' ']) && !word.starts_with('-')) =>
            {
                let lines: Vec<_> = arguments
                    .iter()
                    .map(|name| shlex::try_join(["npm", "run", name]).ok())
                    .collect::<Option<_>>()?;
                Some(self.child_shell(&lines.join(" && "), &[], state.clone(), None))
            }
            "make" | "just" => self.recipes(name, arguments, state),
            "pwsh" | "powershell" => self.powershell_program(call, state),
            "source" | "." => {
                let text = state.text_of(arguments.first()?)?;
                Some(self.on_disk(call, state, |walker, state| walker.source(&text, state, None)))
            }
            // These start an installed tool, which is known by its name.
            "gradlew" | "mvnw" => None,
            _ if program.contains('/') => self.script_file(call, state, None),
            _ => None,
        }
    }

    /// Follows the script file that the first word names. `shell` has the options of the shell that is given
    /// the file. Without one, its shebang decides what runs it. `None` if the file cannot be read or is not a
    /// shell script.
    pub(super) fn script_file(&mut self, call: Call, state: &State, shell: Option<Options>) -> Option<Flow> {
        let (file, arguments) = call.words.split_first()?;
        let text = state.text_of(file).filter(|_| !file.contains("node_modules/"))?;
        let interpreter = text.strip_prefix("#!").and_then(|text| text.lines().next());
        let is_shell = |line: &str| line.split(' ').any(|word| SHELLS.contains(&program_name(word).as_str()));
        if Path::new(file).extension().is_some_and(|it| it.eq_ignore_ascii_case("ps1")) {
            return Some(self.on_disk(call, state, |walker, state| walker.powershell(&text, state)));
        }
        if shell.is_none() && !interpreter.is_none_or(is_shell) {
            self.code_file(file, call, state);
            return None;
        }
        let mut state = state.clone();
        let outer = state.shell.script.replace(file.clone());
        let flow = self.on_disk(call, &state, |walker, state| {
            walker.child_shell_with(shell.unwrap_or_default(), &text, arguments, state, call.input)
        });
        Some(flow.with_shells(|shell| shell.script.clone_from(&outer)))
    }

    /// Follows a script file, which the agent cannot be asked to simplify. If the script commits in an
    /// unknown folder, as a test that creates repositories does, everything that it could commit here is
    /// judged instead.
    fn on_disk(&mut self, call: Call, state: &State, follow: impl FnOnce(&mut Self, State) -> Flow) -> Flow {
        let known = self.line.routes.len();
        let flow = follow(self, state.clone());
        let is_elsewhere = |route: &mut Route| {
            route.last().is_some_and(|step| matches!(step.act, Act::Git(Place { folder: None, .. }, _)))
        };
        if self.line.routes.extract_if(known.., is_elsewhere).count() > 0 {
            self.assume_commit(call, state);
        }
        flow
    }

    fn assume_commit(&mut self, call: Call, state: &State) {
        let git = |walker: &mut Self, words: &[&str], state| {
            let words: Vec<_> = words.iter().map(|&word| word.to_owned()).collect();
            walker.git(Call { words: &words, ..call }, state)
        };
        git(self, &["commit"], state.clone());
        for state in git(self, &["add", "--all"], state.clone()).ok {
            git(self, &["commit"], state);
        }
    }

    /// Looks for a commit in the code that an interpreter is given.
    pub(super) fn code(&mut self, name: &str, call: Call, state: &State) {
        if !INTERPRETERS.contains(&name) {
            return;
        }
        let arguments = call.words[1..].iter().map(String::as_str);
        if arguments.clone().chain(call.input).any(commits) {
            self.unclear_commit(
                Place { folder: state.shell.folder.clone(), ..Place::default() },
                call.text,
                state.clone(),
            );
        } else if let Some(file) = { arguments }.find(|word| !word.starts_with('-') && *word != "run") {
            self.code_file(file, call, state);
        }
    }

    fn code_file(&mut self, file: &str, call: Call, state: &State) {
        if !tools::is_test(file) && state.text_of(file).is_some_and(|text| commits(&text)) {
            self.assume_commit(call, state);
        }
    }

    fn package_script(&mut self, manager: &str, call: Call, state: &State) -> Option<Flow> {
        let (flags, words) = MANAGER_FLAGS.parse_leading(call.words)?;
        let is_explicit = matches!(words.first()?.as_str(), "run" | "run-script");
        let (_, words) = MANAGER_FLAGS.parse_leading(&words[usize::from(is_explicit)..])?;
        let (name, rest) = words.split_first()?;
        let name = if name == "t" && !is_explicit { "test" } else { name };
        let is_builtin = match manager {
            "npm" => !matches!(name, "test" | "start"),
            "bun" => matches!(name, "test" | "build" | "install"),
            _ => matches!(name, "install" | "add" | "remove" | "update" | "publish"),
        };
        if is_builtin && !is_explicit {
            return None;
        }
        // npm keeps the flags before `--` for itself, and the others pass everything on.
        let (own, passed) = rest
            .iter()
            .position(|word| word == "--")
            .map_or((rest, &[][..]), |at| (&rest[..at], &rest[at + 1..]));
        let late = MANAGER_FLAGS.parse(own).filter(|_| manager == "npm").unwrap_or_default();
        let passed = [if manager == "npm" { &late.operands } else { own }, passed].concat();
        if [&flags, &late].iter().any(|flags| flags.has_any("recursive filter workspace workspaces")) {
            let is_check = matches!(name, "test" | "typecheck" | "type-check");
            let effect = is_check.then(|| tools::effect("vitest", &passed)).flatten();
            let state = state.clone();
            return Some(Flow::either(if effect == Some(tools::Effect::Reads) {
                state
            } else {
                state.after(call.text, Act::MayWrite)
            }));
        }

        let start = ["prefix", "dir", "cwd"].iter().find_map(|flag| flags.value(flag).or(late.value(flag)));
        let start = state.shell.path(start.unwrap_or("."))?;
        let manifest_in = |folder: &Path| state.text_of(folder.join("package.json").to_str()?);
        let (folder, manifest) = start.ancestors().find_map(|folder| Some((folder, manifest_in(folder)?)))?;
        let manifest: Value = serde_json::from_str(&manifest).ok()?;
        let script = |prefix: &str| manifest["scripts"][format!("{prefix}{name}")].as_str();
        let Some(main) = script("") else {
            // pnpm and yarn fall back to an installed program of that name.
            return matches!(manager, "pnpm" | "yarn").then(|| {
                tools::effect(name, rest).map(|_| self.call_program(Call { words, ..call }, state.clone()))
            })?;
        };
        let main = if passed.is_empty() { main.into() } else { format!("{main} \"$@\"") };
        let lines: Vec<_> = [script("pre"), Some(&main), script("post")].into_iter().flatten().collect();
        Some(self.in_turn(&lines, &passed, folder, state))
    }

    /// Runs each line in a shell of its own, until one fails.
    fn in_turn(&mut self, lines: &[&str], arguments: &[String], folder: &Path, state: &State) -> Flow {
        self.subshell(state.clone(), |walker, mut state| {
            state.shell.folder = Some(folder.into());
            let mut flow = Flow::ok(state);
            for line in lines {
                let more = walker.each(std::mem::take(&mut flow.ok), |walker, state| {
                    walker.child_shell(line, arguments, state, None)
                });
                flow.add(more);
            }
            flow
        })
    }

    /// Follows targets of `make` or `just`. The values of their own variables are treated as unknown.
    fn recipes(&mut self, program: &str, arguments: &[String], state: &State) -> Option<Flow> {
        let flags = Spec("s,silent j,jobs? C,directory=").parse(arguments)?;
        let folder = state.shell.path(flags.value("directory").unwrap_or("."))?;
        let names = if program == "make" {
            ["GNUmakefile", "makefile", "Makefile"]
        } else {
            ["justfile", "Justfile", ".justfile"]
        };
        let text =
            names.iter().find_map(|name| state.text_of(folder.join(name).to_str()?))?.replace("\\\n", " ");
        let (mut lines, mut seen) = (Vec::new(), Vec::new());
        // Further operands of `just` are the recipe's arguments.
        let targets = flags.operands.iter().filter(|word| !word.contains('=')).take(if program == "make" {
            usize::MAX
        } else {
            1
        });
        for target in targets {
            add_recipe(&text, target, &mut seen, &mut lines)?;
        }
        let lines: Vec<_> = lines.iter().map(String::as_str).collect();
        (!lines.is_empty()).then(|| self.in_turn(&lines, &[], &folder, state))
    }

    fn powershell_program(&mut self, call: Call, state: &State) -> Option<Flow> {
        let after = |option: &str| {
            let is_it = |word: &String| word.len() > 1 && option.starts_with(&word.to_lowercase());
            call.words.iter().position(is_it).map(|at| &call.words[at + 1..])
        };
        let line = match (after("-command"), after("-encodedcommand")) {
            (Some([]), _) => call.input?.into(),
            (Some(words), _) => words.join(" "),
            (_, Some([encoded, ..])) => {
                encoding_rs::UTF_16LE.decode(&BASE64_STANDARD.decode(encoded).ok()?).0.into()
            }
            _ => {
                return self.script_file(
                    Call { words: after("-file").unwrap_or(&call.words[1..]), ..call },
                    state,
                    None,
                );
            }
        };
        Some(self.subshell(state.clone(), |walker, state| walker.powershell(&line, state)))
    }

    /// Follows a PowerShell line by translating it to Bash, or guesses at its commits if that fails.
    pub(super) fn powershell(&mut self, line: &str, state: State) -> Flow {
        match shell::powershell::read(line).as_bash {
            Some(line) => self.source(&line, state, None),
            None => self.guess(line, state),
        }
    }
}

/// Adds the lines of `target`, after those of its prerequisites. `None` if it has no rule.
fn add_recipe<'a>(
    text: &'a str,
    target: &'a str,
    seen: &mut Vec<&'a str>,
    lines: &mut Vec<String>,
) -> Option<()> {
    /// Replaces a variable of `make` or `just`. The shell has no variable of this name, so its value is
    /// unknown.
    const UNKNOWN: &str = "$${recipe_variable}";
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$[({][[:word:]]+[)}]|\{\{[^}]*\}\}").expect("a valid pattern"));
    if seen.contains(&target) {
        return Some(());
    }
    seen.push(target);
    let mut rest = text.lines();
    let prerequisites = rest.find_map(|line| {
        let (targets, prerequisites) =
            line.split_once(':').filter(|_| !line.starts_with(['\t', ' ', '#']))?;
        (targets.split(' ').any(|name| name == target) && !prerequisites.starts_with('='))
            .then_some(prerequisites)
    })?;
    for prerequisite in prerequisites.split('#').next()?.split_whitespace() {
        // A prerequisite without a rule is a file, or is built in a way that we cannot see.
        if add_recipe(text, prerequisite, seen, lines).is_none() {
            lines.push("$unknown_prerequisite".into());
        }
    }
    for line in rest.take_while(|line| line.is_empty() || line.starts_with(['\t', ' ', '#'])) {
        let command = line.trim_start().trim_start_matches(['@', '+']);
        let command = VARIABLE
            .replace_all(&command.replace("$(MAKE)", "make").replace("$$", "\0"), UNKNOWN)
            .replace('\0', "$");
        lines.push(command.strip_prefix('-').map_or(command.clone(), |tolerated| format!("{tolerated}\n:")));
    }
    Some(())
}

/// Whether code in any language seems to start `git commit`, or to commit through a library.
fn commits(code: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"child_process|subprocess|execa|[pP]open|\bsystem\b *[('\x22]|\bexec(Sync)?\(|spawn|Command\(|\$`|`git |%x|qx",
            r"\bgit(\.exe)?[\s'\x22,\[(]+(-\S+[\s'\x22,]+(\S+[\s'\x22,]+)?)*commit\b",
            r"(?i)(git(\(\))?|\.index)\.commit\(",
        ]
        .map(|source| regex::RegexBuilder::new(source).build().expect("a valid pattern"))
    });
    let [starts_program, names_commit, calls_library] = &*PATTERNS;
    code.contains("commit")
        && (starts_program.is_match(code) && names_commit.is_match(code) || calls_library.is_match(code))
}
