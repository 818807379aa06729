//! What a file's name alone says about it.

mod governing;
mod inert;
mod language;
mod test_names;

pub use governing::{Governs, governs, is_manifest, lists_dependencies};
pub use inert::{is_inert, is_tool_output};
pub use language::Language;
pub use test_names::{is_example_folder, is_in_test_folder, is_support_name, is_test_name};

/// Where a JavaScript package's build writes the code that others load.
pub const BUILD_FOLDERS: [&str; 4] = ["dist", "build", "lib", "out"];

use base::config::TestSettings;

use crate::graph::Kind;

/// What `path` is. The settings come first, then the runner's own view if it is known, then names.
pub fn kind_of(path: &str, runner_takes_it: Option<bool>, settings: &TestSettings) -> Kind {
    let is_conventional = || settings.conventions && runner_takes_it.unwrap_or_else(|| is_test_name(path));
    if !settings.exclude.matches(path) && (settings.include.matches(path) || is_conventional()) {
        Kind::Test
    } else if is_support_name(path) || is_in_test_folder(path) || is_test_name(path) {
        Kind::Support
    } else {
        Kind::Source
    }
}
