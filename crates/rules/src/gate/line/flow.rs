//! Where a line can be after a command: one state for each way that it may have gone.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use base::shell::Script;

use super::expand::is_known;
use super::{Act, Route, Step};

/// More ways than this count as one unclear way.
const MAX_STATES: usize = 16;

#[derive(Clone, Default, PartialEq)]
pub struct State {
    pub shell: Shell,
    pub steps: Route,
    /// The files that the line has given a known text, which it may go on to run.
    pub files: BTreeMap<PathBuf, String>,
    /// It follows the failure of a step whose success is checked, such as `cd` or `git add`.
    pub is_unlikely: bool,
}

/// What a subshell keeps to itself.
#[derive(Clone, Default, PartialEq)]
pub struct Shell {
    /// Where the line starts.
    pub start: PathBuf,
    /// `None` if it cannot be known.
    pub folder: Option<PathBuf>,
    pub previous_folder: Option<PathBuf>,
    pub pushed_folders: Vec<Option<PathBuf>>,
    pub variables: BTreeMap<String, String>,
    pub exported: BTreeSet<String>,
    /// `$1` and on, inside a function or `sh -c`.
    pub arguments: Option<Vec<String>>,
    /// `$0`, inside a script file.
    pub script: Option<String>,
    /// `set -e`
    pub exits_on_failure: bool,
    /// `set -o pipefail`
    pub fails_pipelines: bool,
    pub functions: BTreeMap<String, Rc<Script>>,
    /// Settings that `git config` made earlier in the line, as `key=value`.
    pub git_settings: Vec<String>,
}

impl Shell {
    /// The absolute path that `word` names here.
    pub fn path(&self, word: &str) -> Option<PathBuf> {
        resolve(self.folder.as_deref(), word)
    }

    pub fn export(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
        self.exported.insert(name.into());
    }

    /// The variables that the line has exported.
    pub fn environment(&self) -> impl Iterator<Item = (&str, &str)> {
        self.exported.iter().filter_map(|name| Some((name.as_str(), self.variables.get(name)?.as_str())))
    }
}

/// Follows `word` from `folder` by its spelling, as `cd` does.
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
    pub fn at(folder: &Path) -> Self {
        Self {
            shell: Shell { start: folder.into(), folder: Some(folder.into()), ..Shell::default() },
            ..Self::default()
        }
    }

    /// Adds a step. After one that may write anything, only commits and pushes still matter.
    #[must_use]
    pub fn after(mut self, text: &Rc<str>, act: Act) -> Self {
        let is_lost = self.steps.iter().any(|step| matches!(step.act, Act::MayWrite | Act::Unclear));
        if !is_lost || act == Act::Unclear && self.steps.iter().all(|step| step.act != act) {
            self.steps.push(Rc::new(Step { text: text.clone(), act }));
        }
        self
    }
}

/// The states after a command, by its exit status.
#[derive(Default)]
pub struct Flow {
    pub ok: Vec<State>,
    pub failed: Vec<State>,
    /// What it prints, where that is known.
    pub output: Option<String>,
}

impl Flow {
    pub fn ok(state: State) -> Self {
        Self { ok: vec![state], ..Self::default() }
    }

    pub fn failed(state: State) -> Self {
        Self { failed: vec![state], ..Self::default() }
    }

    pub fn of(ok: State, failed: State) -> Self {
        Self { ok: vec![ok], failed: vec![failed], output: None }
    }

    pub fn either(state: State) -> Self {
        Self::of(state.clone(), state)
    }

    /// For a step that is known to succeed, or will be checked to.
    pub fn likely(state: State) -> Self {
        Self::of(state.clone(), State { is_unlikely: true, ..state })
    }

    pub fn add(&mut self, other: Self) {
        for (states, more) in [(&mut self.ok, other.ok), (&mut self.failed, other.failed)] {
            *states = distinct(std::mem::take(states).into_iter().chain(more));
        }
    }

    /// The states, whatever the status.
    pub fn states(self) -> Vec<State> {
        distinct(self.ok.into_iter().chain(self.failed))
    }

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
