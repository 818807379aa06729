//! Finds the folders that a file gives as plain strings, as in `walk('src')` or `git ls-files src`.
//!
//! Such a string is only a dependency where some code lists folders, which may be a helper in another file. So
//! a scanner collects [`FolderSigns`], linking turns them into [`SpelledFolders`], and the graph's assembly
//! decides which of those are links.

use base::path;
use serde::{Deserialize, Serialize};

use super::literals::split_at_wildcard;
use super::{Base, FileId, PathLiteral, Sources, Words, is_among};

/// Programs that read every file in the folders that they are given.
const READERS: &str = "grep egrep rg ag find fd ls tar zip cp rsync du ls-files ls-tree eslint oxlint biome prettier \
    stylelint tsc madge depcruise ruff flake8 pyflakes pycodestyle pylint black isort mypy pyright bandit compileall";
/// Packages that do the same.
const READER_PACKAGES: &[&str] = &[
    "glob",
    "globby",
    "fast-glob",
    "tinyglobby",
    "tiny-glob",
    "klaw",
    "klaw-sync",
    "fdir",
    "readdirp",
    "walk-sync",
    "walkdir",
    "recursive-readdir",
    "totalist",
    "@nodelib/fs.walk",
    "@std/fs",
    "require-dir",
    "require-all",
    "require-directory",
    "eslint",
    "stylelint",
    "madge",
    "dependency-cruiser",
    "ts-morph",
    "mypy",
    "pylint",
    "flake8",
    "pycodestyle",
    "compileall",
];
/// Programs whose later words name another program or a subcommand.
const LAUNCHERS: &str = "git npm npx pnpm yarn bun bunx uv uvx poetry make xargs python python3";
/// Given no folder, these read the whole working directory.
const SEARCHERS: &str = "rg ag fd ls-files ls-tree";

/// What one file's text says about listing folders.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FolderSigns {
    /// True if the file lists a folder whose path is not known where it is listed.
    lists_any: bool,
    /// The paths that are certainly listed.
    listed: Vec<PathLiteral>,
    /// The paths that are passed to some function or program, which may list them.
    passed: Vec<PathLiteral>,
    /// The operands of each search, which reads the whole package unless one of them is a path.
    searches: Vec<Vec<PathLiteral>>,
}

/// The folders that one file spells.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpelledFolders {
    /// True if the file lists a folder that it may have been given by another file.
    pub lists_any: bool,
    /// The folders, without duplicates.
    pub all: Vec<SpelledFolder>,
}

/// A folder of the project that a string may refer to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SpelledFolder {
    /// The folder's path.
    pub path: String,
    /// The pattern for the files that are meant, which is empty if all are.
    pub pattern: String,
    /// How sure it is that the folder is listed.
    pub sign: Sign,
    /// The line of the string, or 0 if that is not known.
    pub line: u32,
}

/// How sure it is that a [`SpelledFolder`] is listed, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sign {
    /// The file lists the folder itself.
    Listed,
    /// A string has the folder's name.
    Named,
    /// The file passes on a path that only goes up, such as `.` or `join(__dirname, '..')`.
    Enclosing,
}

impl FolderSigns {
    /// Records that the file lists the folder at `literal`, or an unknown one. Listing a folder above the file
    /// is only taken for reading all that is in it if the listing `is_deep`.
    pub fn lists(&mut self, literal: Option<PathLiteral>, is_deep: bool) {
        match literal {
            None => self.lists_any = true,
            Some(literal) if is_deep || !only_climbs(&literal.pattern) => self.listed.push(literal),
            Some(_) => {}
        }
    }

    /// Records that `literal` is an argument of a function that is not known.
    pub fn passes(&mut self, literal: PathLiteral) {
        if only_climbs(&literal.pattern) {
            self.passed.push(literal);
        }
    }

    /// Records that the file imports `name`.
    pub fn uses(&mut self, name: &str) {
        let mut packages = std::iter::once(name).chain(path::ancestors(name));
        self.lists_any |= packages.any(|package| READER_PACKAGES.contains(&package));
    }

    /// Records a command line. `literal_of` reads a word as a path, and gives `None` if its start is computed.
    pub fn command(&mut self, words: &[&str], literal_of: impl Fn(&str) -> Option<PathLiteral>) {
        for words in words.split(|word| matches!(*word, "|" | "&&" | "||")) {
            let operands =
                |start| words.iter().skip(start).filter(|word: &&&str| !word.starts_with(['-', '/']));
            let is_launched = words.first().is_some_and(|first| is_among(path::name(first), LAUNCHERS));
            let mut programs = words.iter().take(if is_launched { usize::MAX } else { 1 });
            let Some(at) = programs.position(|word| is_among(path::name(word), READERS)) else {
                // What follows `npm run` or `git` is the name of a script or command, even if a folder has it too.
                let literals = operands(1).filter(|_| !is_launched).filter_map(|word| literal_of(word));
                self.passed.extend(literals.filter(|literal| !only_climbs(&literal.pattern)));
                continue;
            };
            self.lists_any |= operands(at + 1).any(|word| literal_of(word).is_none());
            let literals = operands(at + 1).filter_map(|word| literal_of(word));
            if is_among(words[at], SEARCHERS) || (words[at] == "grep" && words[0] == "git") {
                self.searches.push(literals.collect());
            } else {
                self.listed.extend(literals);
            }
        }
    }

    /// Finds the folders that these signs, and the other `words` and `paths` of `file`, may refer to.
    pub fn resolve(
        &self,
        sources: &Sources,
        file: FileId,
        words: &Words,
        paths: &[PathLiteral],
    ) -> SpelledFolders {
        let mut all = Vec::new();
        let mut add = |pattern: &str, base, sign, line| {
            let pattern = pattern.replace('\\', "/");
            let (fixed, computed) = split_at_wildcard(&pattern);
            let found = folders_at(sources, sources.path(file), fixed.trim_end_matches('/'), base);
            all.extend(found.map(|path| SpelledFolder { path, pattern: computed.to_owned(), sign, line }));
        };
        for PathLiteral { pattern, base, line } in self.listed.iter().chain(self.searches.iter().flatten()) {
            add(pattern, *base, Sign::Listed, *line);
        }
        let is_path = |PathLiteral { pattern, .. }: &PathLiteral| {
            let name = path::name(split_at_wildcard(pattern).0.trim_end_matches('/'));
            only_climbs(pattern) || sources.is_folder_name(name) || !sources.named(name).is_empty()
        };
        if self.searches.iter().any(|operands| !operands.iter().any(is_path)) {
            add(".", Base::Somewhere, Sign::Listed, 0);
        }
        for PathLiteral { pattern, base, line } in &self.passed {
            add(pattern, *base, if only_climbs(pattern) { Sign::Enclosing } else { Sign::Named }, *line);
        }
        // Most strings name no folder, and their last segment shows it at once.
        let may_be_folder =
            |text: &str| sources.is_folder_name(path::name(split_at_wildcard(text).0.trim_end_matches('/')));
        for PathLiteral { pattern, base, line } in paths.iter().filter(|it| may_be_folder(&it.pattern)) {
            add(pattern, *base, Sign::Named, *line);
        }
        for word in words.iter().filter(|word| sources.is_folder_name(word)) {
            add(word, Base::Guess, Sign::Named, 0);
        }
        all.sort_unstable();
        all.dedup_by(|a, b| (&a.path, &a.pattern) == (&b.path, &b.pattern));
        SpelledFolders { lists_any: self.lists_any, all }
    }
}

/// Whether the fixed start of `pattern` names no folder, as with `.`, `../..` and `**/*.js`.
fn only_climbs(pattern: &str) -> bool {
    split_at_wildcard(pattern).0.split('/').all(|segment| matches!(segment, "" | "." | ".."))
}

/// The folders that `relative`, which is written in the file at `own_path`, may lead to.
fn folders_at(sources: &Sources, own_path: &str, relative: &str, base: Base) -> impl Iterator<Item = String> {
    let starts: Vec<_> = match base {
        Base::Here => vec![path::parent(own_path)],
        // Any folder above would be a match, and tests nearly always run in their package.
        _ if only_climbs(relative) => vec![sources.package_of(own_path)],
        _ => path::ancestors(own_path).collect(),
    };
    let targets = starts.into_iter().filter_map(move |start| path::join(start, relative));
    targets.filter(|target| sources.is_folder(target)).filter_map(|target| sources.real_path(&target))
}
