//! Finds a Python project's own test command in tox, nox, Hatch, a task table or a Makefile. Start at
//! [`Command::read`].
//!
//! `tox`, `nox`, `tasks` and `make` each turn a config into a [`Recipe`] of shell lines, and [`Call::of`]
//! finds the runner in a line. None of the tools is started, since the gate needs the answer too, and they
//! would build environments.

mod call;
mod make;
mod nox;
mod tasks;
#[cfg(test)]
mod tests;
mod tox;

pub use call::Call;

use base::path;

use super::config::Config;
use crate::conventions;
use crate::scan::steps::{Step, steps_of};
use crate::scan::{FileId, Sources};

/// The placeholder for a part of a line that only the tool itself could work out.
const UNKNOWN: &str = "$UNKNOWN";

/// Tells whether a path, relative to the project's folder, is a folder.
type HasFolder<'a> = &'a dyn Fn(&str) -> bool;
type Reader = fn(&Config, HasFolder) -> Vec<Recipe>;

/// The files that may define the command, each with its reader, the most reliable first.
const SOURCES: &[(&str, Reader)] = &[
    ("tox.ini", tox::from_ini),
    ("tox.toml", tox::from_toml),
    ("pyproject.toml", tox::from_toml),
    ("setup.cfg", tox::from_ini),
    ("pyproject.toml", tasks::recipes),
    ("noxfile.py", nox::recipes),
    ("Makefile", make::recipes),
    ("justfile", make::recipes),
];

/// Shell lines that run tests, with the variables that they get.
#[derive(Default)]
struct Recipe {
    lines: Vec<String>,
    env: Vec<(String, String)>,
    /// The working directory of the lines, relative to the project's folder.
    folder: String,
}

/// A project's own test command.
pub struct Command {
    /// The file that defines the command.
    pub file: FileId,
    /// The runner calls in the command, of which there is at least one.
    pub calls: Vec<Call>,
}

impl Command {
    /// Reads the test command of the project in `folder`. Returns `None` unless one runs any of its tests.
    pub fn read(sources: &Sources, folder: &str) -> Option<Self> {
        // This is called for the root of every repository, so return early if it has no Python.
        sources.beneath(folder).find(|&file| path::extension(sources.path(file)) == "py")?;
        let has_folder = |inner: &str| path::join(folder, inner).is_some_and(|it| sources.is_folder(&it));
        SOURCES.iter().find_map(|(name, read)| {
            let file = sources.find(&path::join(folder, name)?)?;
            let recipes = read(&Config::read(sources, folder, name), &has_folder);
            let mut all = recipes.iter().map(|recipe| recipe.calls(sources, folder));
            Some(Self { file, calls: all.find(|calls| reach_a_test(sources, folder, calls))? })
        })
    }
}

impl Recipe {
    fn calls(&self, sources: &Sources, project: &str) -> Vec<Call> {
        let outer = Step { folder: format!("{}/", self.folder), env: self.env.clone(), ..Step::default() };
        let steps = self.lines.iter().filter_map(|line| steps_of(line, &outer)).flatten();
        steps.filter_map(|step| Call::of(sources, project, &step)).collect()
    }
}

/// A recipe that only checks the README, say, must not pass for the project's test command.
fn reach_a_test(sources: &Sources, folder: &str, calls: &[Call]) -> bool {
    let mut files = sources.beneath(folder).map(|file| sources.path(file));
    calls.iter().any(|call| call.paths.is_empty())
        || files.any(|file| conventions::is_test_name(file) && calls.iter().any(|call| call.covers(file)))
}

/// Replaces each `{name}` in `text`, inner ones first, with what `meaning` makes of it.
fn substitute(text: &str, meaning: &dyn Fn(&str) -> Option<String>) -> String {
    /// This is more than any real config needs, and stops values that refer to themselves.
    const MAX_SUBSTITUTIONS: usize = 256;
    let mut text = text.to_owned();
    for _ in 0..MAX_SUBSTITUTIONS {
        let Some(end) = text.find('}') else { break };
        let Some(start) = text[..end].rfind('{') else { break };
        let value = meaning(&text[start + 1..end]);
        text.replace_range(start..=end, value.as_deref().unwrap_or(UNKNOWN));
    }
    text
}

/// Quotes and joins `words` into a shell line, in which [`UNKNOWN`] can still be recognized.
fn joined<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    shlex::try_join(words.into_iter().filter(|word| !word.is_empty())).unwrap_or_default()
}
