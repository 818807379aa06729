//! From changed files to the tests that they reach, with the reasons.

mod graph_files;
mod nx_projects;
mod project;
mod query;
mod selection;

pub use project::Project;
pub use query::{Depth, Query};
pub use selection::{SelectedTest, Selection, Widening};
