//! [`Script`] holds what the project's own test command adds to a harness: variables, paths and where
//! compiled tests are. [`expand`] fills in the variables that it refers to.

use std::process::Command;

use base::path;
use select::scan::js::compiled_name;
use serde::Serialize;

use super::{Site, site};

/// The part of a harness that comes from a `package.json` script, a tox environment or the like.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Script {
    /// The folder that the script starts in, and the build with it.
    pub package: String,
    /// The variables that the script sets for the runner alone. They may refer to others, as in
    /// `$NODE_OPTIONS`.
    pub env: Vec<(String, String)>,
    /// The files, folders and globs that the script gives the runner.
    pub paths: Vec<String>,
    /// If the script runs compiled tests: each folder that may be compiled, with its output folder.
    pub compiled: Vec<(String, String)>,
    /// The flags of Python itself, such as `-W error`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub interpreter: Vec<String>,
    /// The project's own file that starts the runner through its API.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub driver: Option<String>,
    /// The script's call of the runner as a shell line. It is the fallback when our reporter does not work
    /// with that runner.
    #[serde(skip)]
    pub line: Option<String>,
    /// The example package that the tests belong to, unless the larger project's own command runs them.
    #[serde(skip)]
    pub example: Option<Example>,
}

/// A package that shows how to use the project around it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Example {
    /// The folder of the example's manifest.
    pub folder: String,
    /// The names of the packages that it depends on.
    pub dependencies: Vec<String>,
}

impl Example {
    /// True if nobody has installed the example's dependencies. The project's own tests pass without it.
    pub(super) fn is_unused(&self, site: &Site) -> bool {
        let folder = site.path(&self.folder);
        let is_near = |name: &str| folder.ancestors().any(|folder| folder.join(name).exists());
        self.dependencies.iter().any(|name| !is_near(&format!("node_modules/{name}")))
            && !folder.join("node_modules").exists()
            && !is_near(".pnp.cjs")
    }
}

impl Script {
    /// The compiled file of `test`, if it exists and the script runs it instead of the source.
    pub(super) fn compiled_form(&self, site: &Site, test: &str) -> Option<String> {
        let script = compiled_name(test)?;
        let forms =
            self.compiled.iter().filter_map(|(from, to)| path::join(to, path::beneath(&script, from)?));
        forms.into_iter().find(|form| site.path(form).is_file())
    }
}

/// Fills in `$NAME` and `${NAME:-default}`, as the script's shell would have.
pub(super) fn expand(command: &Command, word: &str) -> String {
    let value = |name: &str| {
        let value = site::variable(command, name).map(|value| value.to_string_lossy().into_owned());
        value.or_else(|| (!word.contains(&format!("{{{name}:-"))).then(String::new))
    };
    shellexpand::env_with_context_no_errors(word, value).into_owned()
}
