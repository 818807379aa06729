//! Classifies files by their path alone, without reading them. Start at [`kind_of`].
//!
//! `language` recognises code, `test_names` tests and their support files, `governing` manifests and configs,
//! `inert` the files that tests do not depend on, `subjects` the code that needs no test, and `tools` the
//! settings of linters and their like.

mod governing;
mod inert;
mod language;
mod subjects;
mod test_names;
mod tools;

pub use governing::{Governs, governs, is_manifest, lists_dependencies};
pub use inert::{is_inert, is_prose, is_tool_output};
pub use language::Language;
pub use subjects::{holds_no_behaviour, is_foreign};
pub use test_names::{
    is_example_folder, is_in_test_folder, is_setup_name, is_support_name, is_test_name, is_type_test_name,
};
pub use tools::{is_tools_folder, tool_of, tool_run_by};

/// Where a JavaScript package's build writes the code that others load.
pub const BUILD_FOLDERS: [&str; 4] = ["dist", "build", "lib", "out"];

use base::config::TestSettings;

use crate::graph::Kind;

/// Classifies `path` as a test, a support file or source. The settings decide first, then `runner_takes_it`
/// (whether the runner treats it as a test, if known), and then naming conventions.
pub fn kind_of(path: &str, runner_takes_it: Option<bool>, settings: &TestSettings) -> Kind {
    let is_named = is_test_name(path);
    let is_conventional = settings.conventions && runner_takes_it.unwrap_or(is_named);
    if !settings.exclude.matches(path) && (is_conventional || settings.include.matches(path)) {
        Kind::Test
    } else if is_named || is_in_test_folder(path) || is_support_name(path) {
        Kind::Support
    } else {
        Kind::Source
    }
}
