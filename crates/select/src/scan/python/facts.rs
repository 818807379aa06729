//! What one Python file says, before anything is resolved.

use serde::{Deserialize, Serialize};

use crate::scan::{PathLiteral, Words};

/// Module names are written as in an import: dotted, with leading dots if they are relative.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub(super) imports: Vec<Import>,
    pub(super) references: Vec<Reference>,
    pub(super) paths: Vec<PathLiteral>,
    /// Paths that start in the folder of the named module.
    pub(super) resources: Vec<(String, PathLiteral)>,
    /// Folders put on `sys.path` or `PYTHONPATH`.
    pub(super) search_paths: Vec<PathLiteral>,
    pub(super) words: Words,
    /// The first line that loads a module without naming it.
    pub(super) computed: Option<u32>,
    pub(super) has_doctests: bool,
    /// Negative, so that a file that does not parse is given the benefit of the doubt.
    pub(super) declares_no_tests: bool,
    /// Only other files ask for these, and they parse this one themselves.
    #[serde(skip)]
    pub(super) declared: Declared,
}

/// What a file tells about other files.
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
    pub module: String,
    pub names: Vec<String>,
    pub runs: Runs,
    pub line: u32,
}

/// When an import is executed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Runs {
    Normally,
    /// It stands in a string, as for `python -c`.
    Perhaps,
    InDoctests,
    InTypeCheckers,
}

/// A string that may name something in the project. `*` stands for a computed part.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reference {
    pub name: String,
    pub kind: Kind,
    pub line: u32,
}

/// What a [`Reference`] is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    /// A module, or something in one.
    Module,
    /// It only has the look of one.
    Mention,
    /// Any name in a file that loads modules by computed names.
    Candidate,
    /// The module after `-m`.
    Main,
    /// Any word in a file that starts processes.
    Command,
    /// A group of entry points.
    EntryPoints,
    DjangoApp,
    DjangoCommand,
}

/// `name` inside `module`.
pub fn child_of(module: &str, name: &str) -> String {
    format!("{module}{}{name}", if module.ends_with('.') { "" } else { "." })
}

/// The package that holds `module`.
pub fn parent_of(module: &str) -> String {
    let name = module.trim_start_matches('.');
    let dots = &module[..module.len() - name.len()];
    if name.is_empty() {
        format!("{dots}.")
    } else {
        format!("{dots}{}", name.rsplit_once('.').map_or("", |(parent, _)| parent))
    }
}
