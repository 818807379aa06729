//! What a manifest asks for: its packages with their roles, and the words in its scripts. `packages` reads it,
//! and it is kept with the manifest's links.

use serde::{Deserialize, Serialize};

/// What a dependency does when tests run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    /// It runs tests, compiles code for them, or is a plugin of something that does. It affects every test.
    Toolchain,
    /// It builds the package, and so affects the code that loads the build's output.
    Builder,
    /// A Python library that is only installed for tests. If nothing imports it, it may be a plugin.
    ForTests,
    /// It affects the code that imports it. If nothing does, something else may load it.
    Library,
    /// It lints, formats, releases or builds docs. It affects only the code that imports or starts it.
    Tool,
}

/// Whose behaviour a key can change. A key that matters to no test is left out of the outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Audience {
    /// All code that the file governs. A key that is not known belongs here.
    All,
    /// Code that loads what the package's build writes.
    Build,
    /// Code that starts one of the package's scripts.
    Scripts,
    /// Whatever checks types.
    Types,
    /// Code that asks for its own package's version.
    Version,
    /// Code that asks for its own package's description, authors and the like.
    Metadata,
    /// Code that reads this very key.
    Readers,
    /// Code that imports a package which may load others that the project never names.
    OtherPackages,
}

/// What a manifest asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declared {
    /// The dependencies of every kind.
    pub packages: Vec<(String, Role)>,
    /// The words in its scripts and settings, any of which may name a package.
    pub words: Vec<(String, Audience)>,
}
