//! The reasons of the doubts that a user can settle, and the [`Remedy`] for each.

use crate::scan::Via;

pub const UNNAMED_DATA: &str =
    "no code that a test reaches names this file, so any code in its package may read it";
pub const SHARED_DATA: &str =
    "only tests name this file, and any code in its package may find it by convention";
pub const MIGRATION: &str = "any code in its package may run this migration";
pub const UNNAMED_SUPPORT: &str =
    "no test imports this file, so any test in its package may load it another way";
pub const LOADABLE: &str =
    "no test imports this file, and a module is loaded by a computed name in its package";
pub const LISTED: &str = "a string spells this file's folder, in code that lists folders";
pub const RUN_ALL: &str = "the \"runAll\" setting selects every test";
/// These follow the path of the file that causes the doubt.
pub const COMPUTED: &str = "loads a module by a computed name";
pub const MISSING: &str = "which is not in the project";
pub const UNRESOLVED: &str = "which does not resolve";
pub const UNPARSED: &str = "does not parse, so it may use any file";
/// This follows the name of a language.
pub const UNCOVERED: &str = "file to a test, so any in its project may use it";

/// What settles a doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    /// List the files under `inert`, and name their real users under `edges`.
    Inert,
    /// Make an import or path resolve, as with `paths` in a tsconfig.
    Resolve,
    /// Fix a file's syntax.
    Parse,
    /// Narrow the `runAll` setting.
    RunAll,
    /// Provide a graph file.
    Graph,
}

impl Remedy {
    /// Returns what settles the doubt with this `reason`. Returns `None` for one that should stay, such as that
    /// a lockfile governs the tests.
    pub fn of(reason: &str) -> Option<Self> {
        let is_one_of = |ends: &[&str]| ends.iter().any(|end| reason.ends_with(end));
        if is_one_of(&[
            UNNAMED_DATA,
            SHARED_DATA,
            MIGRATION,
            UNNAMED_SUPPORT,
            LOADABLE,
            LISTED,
            COMPUTED,
            MISSING,
        ]) {
            Some(Self::Inert)
        } else if is_one_of(&[UNRESOLVED, Via::SameName.text()]) {
            Some(Self::Resolve)
        } else {
            let others = [(UNPARSED, Self::Parse), (RUN_ALL, Self::RunAll), (UNCOVERED, Self::Graph)];
            others.into_iter().find(|(end, _)| reason.ends_with(end)).map(|(_, remedy)| remedy)
        }
    }
}
