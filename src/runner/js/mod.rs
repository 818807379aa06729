//! The runners for JavaScript, called as the package's test script calls them.

mod ava;
mod bun;
mod detect;
mod flags;
mod jest;
mod launch;
mod mocha;
mod node;
mod steps;
#[cfg(test)]
mod tests;
mod vitest;

pub use ava::Ava;
pub use bun::Bun;
pub use detect::Detector;
pub use jest::Jest;
pub use launch::build_line;
pub use mocha::Mocha;
pub use node::Node;
use serde::Serialize;
pub use vitest::Vitest;

use super::Site;
use crate::path;
use crate::scan::js::compiled_name;

/// What a `package.json` script adds to a harness.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Script {
    /// The folder that the script starts in, and the build with it.
    pub package: String,
    /// The variables that it sets for the runner alone. They may refer to others, as in `$NODE_OPTIONS`.
    pub env: Vec<(String, String)>,
    /// The files, folders and globs that it gives the runner.
    pub paths: Vec<String>,
    /// If it runs compiled tests: each folder that may be compiled, and where to.
    pub compiled: Vec<(String, String)>,
}

impl Script {
    /// What the build made of `test`, if the script runs that in its place.
    pub(super) fn compiled_form(&self, site: &Site, test: &str) -> Option<String> {
        let script = compiled_name(test)?;
        let forms =
            self.compiled.iter().filter_map(|(from, to)| path::join(to, path::beneath(&script, from)?));
        forms.into_iter().find(|form| site.path(form).is_file())
    }
}
