//! The types for what parsing a JavaScript file finds. [`Facts`] is cached for each file, and later resolved
//! into links.

use serde::{Deserialize, Serialize};

use super::listing::folder_literal;
use super::{ANCHOR, CWD, GAP};
use crate::scan::{Base, FolderSigns, PathLiteral, Words};

/// Everything that one file loads, names or starts. Text may hold the markers of [`super::Value`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The modules that the file imports.
    pub imports: Vec<Import>,
    /// The strings that may be file paths.
    pub paths: Vec<PathLiteral>,
    /// The child processes that the file starts.
    pub commands: Vec<Command>,
    /// The strings that may be bare module names. They are only collected if the file may declare tests or
    /// list folders.
    pub words: Words,
    /// How the file lists folders, if it does.
    pub folders: FolderSigns,
    /// The component tags and `useThing` functions that the file uses, which a plugin may import for it.
    pub auto_imports: Words,
    /// The strings that may be the name of a package, with a space after each.
    pub package_names: String,
    /// True if the file has JSX, for which a compiler adds an import.
    pub has_jsx: bool,
    /// True if the file mentions `import.meta.vitest`.
    pub has_inline_tests: bool,
    /// True if the file has a word that declares a test or imports a test framework.
    pub may_declare_tests: bool,
    /// The line on which the file reads a `bin` property, presumably a manifest's, if it does.
    pub reads_bin: Option<u32>,
}

/// An import, a `require` or another reference to a module.
#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    /// The module's specifier, which may contain the markers of [`super::Value`].
    pub specifier: String,
    /// How the module is loaded.
    pub load: Load,
    /// The line of the import.
    pub line: u32,
}

/// How a module is loaded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Load {
    /// An ordinary `import` or `require`.
    Always,
    /// The import may be optional, as in a `try`, so an undeclared package is not a problem.
    Maybe,
    /// The text only looks like an import, so it counts only if it resolves.
    Guess,
    /// `require.resolve`, which returns the module's path for something else to load.
    Located,
    /// An import with attributes such as `type: 'text'`, which may give the file's bytes.
    Text,
    /// `import type`, which every compiler erases.
    Types,
    /// `import { type A }`, which some compilers turn into `import {}`.
    InlineTypes,
    /// `jest.mock` and its like, which bring in a manual mock too.
    Mock,
    /// The specifier is a glob.
    Glob { except: Vec<String> },
    /// From a style sheet, where a bare name is relative first and partials count.
    Style,
}

/// The words of a child process's command line.
#[derive(Debug, Serialize, Deserialize)]
pub struct Command {
    /// The program and its arguments, without quotes.
    pub words: Vec<String>,
    /// The line on which the command is written.
    pub line: u32,
}

impl Facts {
    /// Records an import of `specifier`.
    pub(super) fn import(&mut self, specifier: impl Into<String>, load: Load, line: u32) {
        let specifier = specifier.into();
        if matches!(load, Load::Always | Load::Maybe) && !specifier.starts_with('.') {
            self.folders.uses(specifier.trim_start_matches("jsr:").trim_start_matches("npm:"));
        }
        self.imports.push(Import { specifier, load, line });
    }

    /// Records the evaluated `text` if it can be a path. `is_path` is true if the code uses it as one.
    pub(super) fn path(&mut self, text: &str, is_path: bool, line: u32) {
        self.paths.extend(path_literal(text, is_path, line));
    }

    /// Records a command line, splitting each of `parts` into words.
    pub(super) fn command<'t>(&mut self, parts: impl IntoIterator<Item = &'t str>, line: u32) {
        let words = parts.into_iter().flat_map(str::split_whitespace);
        let words: Vec<_> = words.map(|word| word.trim_matches(['"', '\'', ';'])).collect();
        self.folders.command(&words, |word| folder_literal(word, line));
        self.commands.push(Command { words: words.into_iter().map(String::from).collect(), line });
    }
}

/// Returns the evaluated `text` as a path, if it can be one. `is_path` is true if the code uses it as one.
pub(super) fn path_literal(text: &str, is_path: bool, line: u32) -> Option<PathLiteral> {
    // A leading gap is a folder that is computed.
    let loose = text.strip_prefix(GAP).and_then(|rest| rest.strip_prefix('/')).unwrap_or(text);
    let (base, rest) = match (text.strip_prefix(ANCHOR), text.strip_prefix(CWD)) {
        (Some(rest), _) => (Base::Here, rest.trim_start_matches('/')),
        (_, Some(rest)) => (Base::Somewhere, rest.trim_start_matches('/')),
        _ => (if is_path { Base::Somewhere } else { Base::Guess }, loose),
    };
    if base == Base::Guess && !rest.contains(['.', '/']) {
        return None;
    }
    // From a brace on, a glob can be anything.
    let pattern = match rest.split_once('{').filter(|(start, _)| start.contains('*')) {
        Some((start, _)) => format!("{start}*"),
        None => rest.to_owned(),
    };
    let pattern = if pattern.contains(GAP) { pattern.replace(GAP, "*") } else { pattern };
    if base == Base::Guess {
        PathLiteral::guess(&pattern, line)
    } else if !pattern.starts_with('/') && !pattern.contains(['\n', ANCHOR, CWD]) {
        Some(PathLiteral { pattern, base, line })
    } else {
        None
    }
}
