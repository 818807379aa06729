//! The simulated state of the shell. A [`State`] describes one path of execution through a line so far, and a
//! [`Flow`] holds all the states that are possible after a command, split by its exit status.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use base::disk;
use base::shell::Script;

use super::holes::{HOLE, HOLES, is_known};
use super::{Act, Route, Step};

/// More states than this are merged into a single one that is marked as unclear.
const MAX_STATES: usize = 16;
/// Larger files are not read, since they are generated or are compiled programs.
const MAX_SCRIPT_BYTES: u64 = 1 << 17;

/// What is known on one path of execution through a line.
#[derive(Clone, Default, PartialEq)]
pub struct State {
    /// The shell's folder, variables and options.
    pub shell: Shell,
    /// The steps on this path so far.
    pub steps: Route,
    /// The files that the line has written with a known text, which it may later run as scripts.
    pub files: BTreeMap<PathBuf, String>,
    /// True if this path needs a step to fail whose success is checked separately, such as `cd` or `git add`.
    /// Such a state is dropped when a likely one exists.
    pub is_unlikely: bool,
}

/// The part of the state that belongs to one shell, and that a subshell changes only for itself.
#[derive(Clone, Default, PartialEq)]
pub struct Shell {
    /// The folder in which the line starts.
    pub start: PathBuf,
    /// The working directory. `None` if it cannot be known.
    pub folder: Option<PathBuf>,
    /// The folder that `cd -` returns to, if it is known.
    pub previous_folder: Option<PathBuf>,
    /// The stack of `pushd`, with `None` for an unknown folder.
    pub pushed_folders: Vec<Option<PathBuf>>,
    /// The variables that the line has set.
    pub variables: BTreeMap<String, String>,
    /// The names of the variables that the line has exported.
    pub exported: BTreeSet<String>,
    /// The positional arguments (`$1` and so on) inside a function or `sh -c`. `None` if they are unknown.
    pub arguments: Option<Vec<String>>,
    /// The value of `$0` inside a script file.
    pub script: Option<String>,
    /// The options that decide what a failure does.
    pub options: Options,
    /// The functions that the line has defined.
    pub functions: BTreeMap<String, Rc<Script>>,
    /// Settings that `git config` made earlier in the line, as `key=value`.
    pub git_settings: Vec<String>,
}

/// The options of a shell that decide what a failure does. A new shell has both off.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Options {
    /// Whether `set -e` is on.
    pub exits_on_failure: bool,
    /// Whether `set -o pipefail` is on.
    pub fails_pipelines: bool,
}

impl Shell {
    /// Resolves `word` against the working directory. `None` if the result cannot be known.
    pub fn path(&self, word: &str) -> Option<PathBuf> {
        resolve(self.folder.as_deref(), word)
    }

    /// Returns the value of a shell variable, or a hole if it is unknown. The agent's shell is assumed to
    /// have the same environment as this process.
    pub fn variable(&self, name: &str) -> String {
        let spelled = |folder: Option<&Path>| Some(folder?.to_str()?.to_owned());
        let value = match (name, name.parse::<usize>()) {
            ("PWD", _) => spelled(self.folder.as_deref()),
            ("OLDPWD", _) => spelled(self.previous_folder.as_deref()),
            ("@" | "*", _) => Some(self.arguments.as_ref().map_or(HOLES.into(), |given| given.join(" "))),
            ("_", _) => None,
            ("0" | "BASH_SOURCE", _) => self.script.clone(),
            (_, Ok(number @ 1..)) => {
                self.arguments.as_ref().map(|given| given.get(number - 1).cloned().unwrap_or_default())
            }
            _ => self.variables.get(name).cloned().or_else(|| std::env::var(name).ok()),
        };
        value.unwrap_or(HOLE.into())
    }

    /// Sets a variable and exports it.
    pub fn export(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
        self.exported.insert(name.into());
    }

    /// The variables that the line has exported.
    pub fn environment(&self) -> impl Iterator<Item = (&str, &str)> {
        self.exported.iter().filter_map(|name| Some((name.as_str(), self.variables.get(name)?.as_str())))
    }
}

/// Resolves `word` against `folder` without following symlinks, as `cd` does. `None` if the result cannot be
/// known.
pub fn resolve(folder: Option<&Path>, word: &str) -> Option<PathBuf> {
    let word = &*if cfg!(windows) { from_git_bash(word)? } else { word.into() };
    let mut path = if Path::new(word).has_root() { PathBuf::new() } else { folder?.to_owned() };
    for component in Path::new(word).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(path.pop()),
            _ => path.push(component),
        }
    }
    is_known(word).then_some(path)
}

/// Agents on Windows use Git Bash, where `/c/work` is `C:/work` and `/tmp` is the user's temp folder.
/// Where its other mounts lead is unknown.
fn from_git_bash(word: &str) -> Option<Cow<'_, str>> {
    match word.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            Some(format!("{}:/{}", &word[1..2], word[2..].trim_start_matches('/')).into())
        }
        b"/tmp" | [b'/', b't', b'm', b'p', b'/', ..] => {
            Some(format!("{}{}", std::env::temp_dir().to_str()?, &word[4..]).into())
        }
        [b'/', b'/', ..] => Some(word.into()),
        [b'/', ..] => None,
        _ => Some(word.into()),
    }
}

impl State {
    /// The state at the start of a line that runs in `folder`.
    pub fn at(folder: &Path) -> Self {
        Self {
            shell: Shell { start: folder.into(), folder: Some(folder.into()), ..Shell::default() },
            ..Self::default()
        }
    }

    /// Returns the text of the file that `word` names, including known writes earlier in the line. `None` if
    /// the file is missing, binary or too large.
    pub fn text_of(&self, word: &str) -> Option<String> {
        let path = self.shell.path(word)?;
        self.files.get(&path).cloned().or_else(|| {
            path.metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_SCRIPT_BYTES)?;
            let bytes = std::fs::read(path).ok().filter(|bytes| !bytes.contains(&0))?;
            Some(disk::decode(&bytes).replace("\r\n", "\n"))
        })
    }

    /// Like [`Self::text_of`], but returns `None` once the line has written any file with unknown content.
    pub fn text_if_unmodified(&self, word: &str) -> Option<String> {
        let is_unknown = |act: &Act| matches!(act, Act::Write { content: None, .. } | Act::Edits);
        self.text_of(word).filter(|_| !self.steps.iter().any(|step| is_unknown(&step.act)))
    }

    /// Adds a step. After a step that may write anything, further ones make no difference and are dropped,
    /// except for the first unclear one. Commits and pushes are added elsewhere, and always kept.
    #[must_use]
    pub fn after(mut self, text: &Rc<str>, act: Act) -> Self {
        let is_lost = self.steps.iter().any(|step| matches!(step.act, Act::MayWrite | Act::Unclear));
        if !is_lost || act == Act::Unclear && self.steps.iter().all(|step| step.act != act) {
            self.steps.push(Rc::new(Step { text: text.clone(), act }));
        }
        self
    }
}

/// The possible states after a command, split by its exit status.
#[derive(Default)]
pub struct Flow {
    /// The states in which the command succeeded.
    pub ok: Vec<State>,
    /// The states in which the command failed.
    pub failed: Vec<State>,
    /// What the command prints, if that is known.
    pub output: Option<String>,
}

impl Flow {
    /// The flow of a command that always succeeds.
    pub fn ok(state: State) -> Self {
        Self { ok: vec![state], ..Self::default() }
    }

    /// The flow of a command that always fails.
    pub fn failed(state: State) -> Self {
        Self { failed: vec![state], ..Self::default() }
    }

    /// The flow of a command that leaves one state on success and another on failure.
    pub fn of(ok: State, failed: State) -> Self {
        Self { ok: vec![ok], failed: vec![failed], output: None }
    }

    /// The flow of a command that may succeed or fail, and leaves the same state in both cases.
    pub fn either(state: State) -> Self {
        Self::of(state.clone(), state)
    }

    /// The flow of a step that is known to succeed, or whose success is checked later. Its failure is marked
    /// as unlikely.
    pub fn likely(state: State) -> Self {
        Self::of(state.clone(), State { is_unlikely: true, ..state })
    }

    /// Merges the states of `other` into this flow.
    pub fn add(&mut self, other: Self) {
        for (states, more) in [(&mut self.ok, other.ok), (&mut self.failed, other.failed)] {
            *states = distinct(std::mem::take(states).into_iter().chain(more));
        }
    }

    /// Returns all the distinct states, whatever the exit status.
    pub fn states(self) -> Vec<State> {
        distinct(self.ok.into_iter().chain(self.failed))
    }

    /// Applies `change` to the shell of every state.
    #[must_use]
    pub fn with_shells(mut self, change: impl Fn(&mut Shell)) -> Self {
        self.ok.iter_mut().chain(&mut self.failed).for_each(|state| change(&mut state.shell));
        self
    }
}

fn distinct(states: impl Iterator<Item = State>) -> Vec<State> {
    let mut kept: Vec<State> = Vec::new();
    for state in states {
        if !kept.contains(&state) {
            kept.push(state);
        }
    }
    if kept.iter().any(|state| !state.is_unlikely) {
        kept.retain(|state| !state.is_unlikely);
    }
    if kept.len() > MAX_STATES {
        let mut state = kept.swap_remove(0);
        state.shell.folder = None;
        return vec![state.after(&"… && … || …".into(), Act::Unclear)];
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_bash_spells_a_drive_as_a_folder() {
        for (word, native) in [
            ("/c/work/shop", Some("c:/work/shop")),
            ("/D", Some("D:/")),
            ("C:/work", Some("C:/work")),
            ("//server/share", Some("//server/share")),
            ("c/work", Some("c/work")),
            ("/tmp/log", Some(&*format!("{}/log", std::env::temp_dir().display()))),
            ("/usr/src/shop", None),
        ] {
            assert_eq!(from_git_bash(word).as_deref(), native, "{word}");
        }
    }
}
