//! What is cached for each file.

use serde::{Deserialize, Serialize};

use super::{ANCHOR, CWD, GAP};
use crate::scan::{Base, PathLiteral, Words};

/// Everything that one file loads, names or starts. Text may hold the markers of [`super::Value`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub imports: Vec<Import>,
    pub paths: Vec<PathLiteral>,
    pub commands: Vec<Command>,
    /// Only kept for what may be a test.
    pub words: Words,
    /// Its components' tags and the `useThing` functions that it calls, which a plugin may import for it.
    pub auto_imports: Words,
    /// It mentions `import.meta.vitest`.
    pub has_inline_tests: bool,
    /// It has a word that a test is declared or its framework imported with.
    pub may_declare_tests: bool,
    /// The line on which it reads a manifest's `bin`.
    pub reads_bin: Option<u32>,
}

/// A request for a module.
#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    pub specifier: String,
    pub load: Load,
    pub line: u32,
}

/// How a module is asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Load {
    Always,
    /// In a `try`: a package that is not declared may just be optional.
    Maybe,
    /// By something that only looks like an import, so it counts only if it resolves.
    Guess,
    /// `require.resolve`, which gives its path for something else to load.
    Located,
    /// `import type`, which every compiler erases.
    Types,
    /// `import { type A }`, which some compilers turn into `import {}`.
    InlineTypes,
    /// `jest.mock` and its like, which bring in a manual mock too.
    Mock,
    /// The specifier is a glob.
    Glob {
        except: Vec<String>,
    },
    /// From a style sheet, where a bare name is relative first and partials count.
    Style,
}

/// The words of a child process's command line.
#[derive(Debug, Serialize, Deserialize)]
pub struct Command {
    pub words: Vec<String>,
    pub line: u32,
}

impl Facts {
    pub(super) fn import(&mut self, specifier: impl Into<String>, load: Load, line: u32) {
        self.imports.push(Import { specifier: specifier.into(), load, line });
    }

    /// Notes evaluated `text`, if it can be a path. `is_path` says that the code uses it as one.
    pub(super) fn path(&mut self, text: &str, is_path: bool, line: u32) {
        // A leading gap is a folder that is computed.
        let loose = text.strip_prefix(GAP).and_then(|rest| rest.strip_prefix('/')).unwrap_or(text);
        let (base, rest) = match (text.strip_prefix(ANCHOR), text.strip_prefix(CWD)) {
            (Some(rest), _) => (Base::Here, rest.trim_start_matches('/')),
            (_, Some(rest)) => (Base::Somewhere, rest.trim_start_matches('/')),
            _ => (if is_path { Base::Somewhere } else { Base::Guess }, loose),
        };
        if base == Base::Guess && !rest.contains(['.', '/']) {
            return;
        }
        // From a brace on, a glob can be anything.
        let pattern = match rest.split_once('{').filter(|(start, _)| start.contains('*')) {
            Some((start, _)) => format!("{start}*"),
            None => rest.to_owned(),
        };
        let pattern = if pattern.contains(GAP) { pattern.replace(GAP, "*") } else { pattern };
        if base == Base::Guess {
            self.paths.extend(PathLiteral::guess(&pattern, line));
        } else if !pattern.starts_with('/') && !pattern.contains(['\n', ANCHOR, CWD]) {
            self.paths.push(PathLiteral { pattern, base, line });
        }
    }

    pub(super) fn command<'t>(&mut self, parts: impl IntoIterator<Item = &'t str>, line: u32) {
        let words = parts.into_iter().flat_map(str::split_whitespace);
        let words = words.map(|word| word.trim_matches(['"', '\'', ';']).to_owned()).collect();
        self.commands.push(Command { words, line });
    }
}
