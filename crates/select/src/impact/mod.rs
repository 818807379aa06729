//! From changed files to the tests that they reach, with the reasons.

mod change;
mod graph_files;
mod graph_only;
mod nx_projects;
mod project;
mod query;
mod reach;
mod selection;
mod staleness;
mod view;

pub use change::Change;
pub use project::Project;
pub use query::{Depth, Query};
pub use reach::{Reach, untested};
pub use selection::{Hop, SelectedTest, Selection, Widening};
pub use view::View;
