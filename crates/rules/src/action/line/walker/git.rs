//! Follows a git command up to its verb (the subcommand): where it runs, with which settings, and through
//! which aliases. `git_verbs` interprets the rest. Each commit or push adds a route. Start at `Walker::git`.

use std::process::Command;
use std::rc::Rc;

use base::path::Root;

use super::Walker;
use crate::action::git_output;
use crate::action::line::call::Call;
use crate::action::line::flags::{Flags, Spec};
use crate::action::line::flow::{Flow, Shell, State, resolve};
use crate::action::line::git_verbs::{self, Effect};
use crate::action::line::holes::{HOLE, is_known};
use crate::action::line::{Act, Commit, Place, Step, Verb};

const GLOBAL_FLAGS: Spec = Spec(
    "C= c= git-dir= work-tree= namespace= config-env= attr-source= exec-path? p,paginate P,no-pager bare \
     no-replace-objects no-lazy-fetch no-optional-locks no-advice literal-pathspecs glob-pathspecs \
     noglob-pathspecs icase-pathspecs v,version h,help html-path man-path info-path list-cmds?",
);
/// With one of these flags, git would stage or push something different from what our dry run predicts.
const ALTERING_FLAGS: &str =
    "config-env attr-source bare literal-pathspecs noglob-pathspecs glob-pathspecs icase-pathspecs";
const ALTERING_VARIABLES: [&str; 5] =
    ["GIT_INDEX_FILE", "GIT_COMMON_DIR", "_PATHSPECS", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"];
const ALTERING_SETTINGS: &str = "core.autocrlf core.eol core.filemode core.worktree core.excludesfile core.attributesfile \
    core.ignorecase core.symlinks core.sparse filter. include push.default remote. branch.";

/// What an alias lookup costs against the walker's budget of commands. It is high because it starts a
/// process.
const COMMANDS_PER_LOOKUP: usize = 500;

/// Whether a setting, with or without its value, changes what git stages or pushes.
fn alters(setting: &str) -> bool {
    let key = setting.split('=').next().unwrap_or_default().to_ascii_lowercase();
    !is_known(&key) || ALTERING_SETTINGS.split(' ').any(|start| key.starts_with(start))
}

impl Walker {
    /// Follows a git command. `call` holds the words after `git`.
    pub(super) fn git(&mut self, call: Call, mut state: State) -> Flow {
        let Some((flags, words)) = GLOBAL_FLAGS.parse_leading(call.words) else {
            let may_commit = call.words.iter().any(|word| word == "commit");
            return if may_commit {
                self.unclear_commit(Place::default(), call.text, state)
            } else {
                Flow::either(state.after(call.text, Act::MayWrite))
            };
        };
        let Some((verb, arguments)) = words.split_first().filter(|_| !flags.has_any("version help")) else {
            return Flow::either(state);
        };
        let place = place(&flags, &state.shell);
        // In PowerShell, `@name` expands to a list of arguments.
        if !is_known(verb) || verb.starts_with('@') {
            return self.unclear_commit(place, call.text, state);
        }
        let Some(effect) = git_verbs::effect(verb, Call { words: arguments, ..call }, &place) else {
            self.spend(COMMANDS_PER_LOOKUP);
            let options = &call.words[..call.words.len() - words.len()];
            return self.nested(|walker| match alias(verb, &flags, &place, &state.shell) {
                Some(alias) => {
                    walker.alias(&alias, options, Call { words: arguments, ..call }, &place, state)
                }
                None => Flow::either(state.after(call.text, Act::MayWrite)),
            });
        };
        let is_altered = flags.has_any(ALTERING_FLAGS)
            || flags.values("c").chain(state.shell.git_settings.iter().map(String::as_str)).any(alters)
            || state
                .shell
                .environment()
                .any(|(name, _)| ALTERING_VARIABLES.iter().any(|end| name.ends_with(end)));
        match effect {
            Effect::None if state.steps.is_empty() && !is_altered && words.len() == call.words.len() => {
                Flow { output: changed_files(words, &place), ..Flow::either(state) }
            }
            Effect::None => Flow::either(state),
            Effect::PrintsTop => Flow { output: top(&place), ..Flow::either(state) },
            Effect::Sets(setting) => {
                state.shell.git_settings.push(setting);
                Flow::either(state)
            }
            Effect::MayWrite => Flow::either(state.after(call.text, Act::MayWrite)),
            Effect::Unclear(verb) => self.verb(place, verb, call.text, state.after(call.text, Act::Unclear)),
            Effect::Does(verb) if is_altered => {
                self.verb(place, verb, call.text, state.after(call.text, Act::Unclear))
            }
            Effect::Does(verb) => self.verb(place, verb, call.text, state),
            Effect::Continues => {
                let state = if is_altered { state.after(call.text, Act::Unclear) } else { state };
                self.verb(place, Verb::Commit(Commit::default()), call.text, state.clone());
                // Git may go on to make further commits by itself.
                Flow::either(state.after(call.text, Act::MayWrite))
            }
        }
    }

    fn verb(&mut self, place: Place, verb: Verb, text: &Rc<str>, mut state: State) -> Flow {
        if matches!(verb, Verb::Stage(_) | Verb::Branch { .. }) {
            return Flow::likely(state.after(text, Act::Git(place, verb)));
        }
        state.steps.push(Rc::new(Step { text: text.clone(), act: Act::Git(place, verb) }));
        if !self.line.routes.contains(&state.steps) {
            self.line.routes.push(state.steps.clone());
        }
        Flow::either(state)
    }

    /// Records a possible commit whose content cannot be predicted.
    pub(super) fn unclear_commit(&mut self, place: Place, text: &Rc<str>, state: State) -> Flow {
        self.verb(place, Verb::Commit(Commit::default()), text, state.after(text, Act::Unclear))
    }

    fn alias(&mut self, alias: &str, options: &[String], call: Call, place: &Place, state: State) -> Flow {
        let Some(source) = alias.strip_prefix('!') else {
            let meant = shlex::split(alias).unwrap_or_else(|| vec![HOLE.into()]);
            return self.git(Call { words: &[options, &meant, call.words].concat(), ..call }, state);
        };
        self.subshell(state, |walker, mut state| {
            // Git runs a shell alias at the top of the work tree, and passes its own options on to it.
            state.shell.folder = top(place).map(Into::into);
            for (name, path) in [("GIT_DIR", &place.git_dir), ("GIT_WORK_TREE", &place.work_tree)] {
                if let Some(path) = path {
                    state.shell.export(name, &path.to_string_lossy());
                }
            }
            let settings = options.windows(2).filter(|pair| pair[0] == "-c").map(|pair| pair[1].clone());
            state.shell.git_settings.extend(settings);
            let source = if call.words.is_empty() { source.into() } else { format!("{source} \"$@\"") };
            walker.child_shell(&source, call.words, state, call.input)
        })
    }
}

fn place(flags: &Flags, shell: &Shell) -> Place {
    let mut folder = shell.folder.clone();
    for step in flags.values("C") {
        let is_absolute = std::path::Path::new(step).has_root();
        folder = resolve(folder.as_deref(), step).filter(|folder| is_absolute || folder.is_dir());
    }
    let exported = |name| shell.environment().find(|&(known, _)| known == name).map(|(_, value)| value);
    let [git_dir, work_tree] =
        [("git-dir", "GIT_DIR"), ("work-tree", "GIT_WORK_TREE")].map(|(flag, name)| {
            flags.value(flag).or(exported(name)).map(|word| resolve(folder.as_deref(), word))
        });
    let is_known = git_dir != Some(None) && work_tree != Some(None);
    Place { folder: folder.filter(|_| is_known), git_dir: git_dir.flatten(), work_tree: work_tree.flatten() }
}

fn top(place: &Place) -> Option<String> {
    let root = Root::above(place.work_tree.as_ref().or(place.folder.as_ref())?).ok()?;
    root.path().to_str().map(Into::into)
}

/// Runs the few read-only commands whose list of files agents pass to `git add`, and returns the output.
/// `None` for any other command.
fn changed_files(words: &[String], place: &Place) -> Option<String> {
    let lists = ["diff --name-only", "diff --name-only HEAD", "ls-files -m", "ls-files --modified"];
    let folder =
        place.folder.as_ref().filter(|_| lists.contains(&&*words.join(" ")) && place.git_dir.is_none())?;
    let mut git = Command::new("git");
    String::from_utf8(git_output::bytes(git.arg("--no-optional-locks").args(words).current_dir(folder))?).ok()
}

/// Looks up the alias `name` with `git config`, which reads every config file that applies at `place` and
/// does not run the alias.
fn alias(name: &str, flags: &Flags, place: &Place, shell: &Shell) -> Option<String> {
    let mut git = Command::new("git");
    git.current_dir(place.folder.as_ref().filter(|folder| folder.is_dir()).unwrap_or(&shell.start));
    git.envs(shell.environment().filter(|(name, _)| name.starts_with("GIT_CONFIG_") || *name == "HOME"));
    git.envs(place.git_dir.iter().map(|folder| ("GIT_DIR", folder)));
    let from_variable =
        |setting: &str| setting.split_once('=').map(|(key, name)| format!("{key}={}", shell.variable(name)));
    let given =
        flags.values("c").map(String::from).chain(flags.values("config-env").filter_map(from_variable));
    for setting in shell.git_settings.iter().cloned().chain(given) {
        let key = setting.to_ascii_lowercase();
        if key.starts_with("alias.") || key.starts_with("include.") {
            git.args(["-c", &setting]);
        }
    }
    git_output::text(git.args(["config", "--get", &format!("alias.{name}")]))
}
