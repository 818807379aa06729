//! The types for what parsing a Python file finds. [`Facts`] is cached for each file, and later resolved into
//! links.

use serde::{Deserialize, Serialize};

use crate::scan::{FolderSigns, PathLiteral, Words};

/// What parsing one Python file finds. Module names are dotted, with leading dots if they are relative.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The import statements, including those in strings and doctests.
    pub(super) imports: Vec<Import>,
    /// The strings that may name a module, a command or an entry point.
    pub(super) references: Vec<Reference>,
    /// The strings that may be file paths.
    pub(super) paths: Vec<PathLiteral>,
    /// Paths that start in the folder of the named module.
    pub(super) resources: Vec<(String, PathLiteral)>,
    /// Folders put on `sys.path` or `PYTHONPATH`.
    pub(super) search_paths: Vec<PathLiteral>,
    /// The strings that may be bare module names.
    pub(super) words: Words,
    /// How the file lists folders, if it does.
    pub(super) folders: FolderSigns,
    /// The first line that loads a module by a computed name, if any does.
    pub(super) computed: Option<u32>,
    /// True if a docstring contains a `>>>` example.
    pub(super) has_doctests: bool,
    /// True if the file has no test function. It is negated so that a file that does not parse, and gets the
    /// default, still counts as a test.
    pub(super) declares_no_tests: bool,
    /// What the file declares about other files. It is not cached: linking those parses this file again.
    #[serde(skip)]
    pub(super) declared: Declared,
}

/// The declarations in a file that affect how other files are linked.
#[derive(Debug, Default)]
pub struct Declared {
    /// `__all__`, with `*` for what is computed.
    pub exports: Vec<String>,
    /// A conftest's unconditional `collect_ignore` and `collect_ignore_glob`.
    pub uncollected: Vec<String>,
    /// `package_dir` of a `setup.py`.
    pub package_folders: Vec<(String, String)>,
    /// `entry_points` of a `setup.py`: each group with a `name = module:object`.
    pub entry_points: Vec<(String, String)>,
    /// For each function that calls `.load()`, whether it has picked what to load by comparing a `.name`.
    pub loads: Vec<bool>,
}

/// `import module`, or `from module import names`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    /// The module's dotted name.
    pub module: String,
    /// The names after `from module import`, or none for a plain `import`.
    pub names: Vec<String>,
    /// When the import is executed.
    pub runs: Runs,
    /// The line of the import.
    pub line: u32,
}

/// When an import is executed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Runs {
    /// The import is ordinary code.
    Normally,
    /// The import is inside a string, as for `python -c`.
    Perhaps,
    /// The import is in a doctest example.
    InDoctests,
    /// The import is under `if TYPE_CHECKING`, so it is never executed.
    InTypeCheckers,
}

/// A string that may name something in the project. `*` stands for a computed part.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reference {
    /// The string itself.
    pub name: String,
    /// What the code uses the string for.
    pub kind: Kind,
    /// The line of the string.
    pub line: u32,
}

/// What a [`Reference`] is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    /// The name of a module, or of something in a module.
    Module,
    /// A string that only looks like a module's name.
    Mention,
    /// Any name in a file that loads modules by computed names.
    Candidate,
    /// The module after `-m`.
    Main,
    /// Any word in a file that starts processes.
    Command,
    /// A group of entry points.
    EntryPoints,
    /// An entry of a list such as Django's `INSTALLED_APPS`.
    DjangoApp,
    /// The name of a Django management command.
    DjangoCommand,
}

/// Returns the dotted name of `name` inside `module`.
pub fn child_of(module: &str, name: &str) -> String {
    format!("{module}{}{name}", if module.ends_with('.') { "" } else { "." })
}

/// Returns the dotted name of the package that contains `module`.
pub fn parent_of(module: &str) -> String {
    let name = module.trim_start_matches('.');
    let dots = &module[..module.len() - name.len()];
    if name.is_empty() {
        format!("{dots}.")
    } else {
        format!("{dots}{}", name.rsplit_once('.').map_or("", |(parent, _)| parent))
    }
}
