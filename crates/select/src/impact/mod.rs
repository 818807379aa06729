//! Selects the tests that changed files reach, and says why. Start at [`Project::select`], which takes a
//! [`Query`] and returns a [`Selection`].
//!
//! `change` works out the changed files, `view` builds the graph from the scan and `graph_files`, and `reach`
//! walks it. `graph_only` replaces `view` when the scan is off. `staleness` finds files that are newer than a
//! graph file, and `nx_projects` links Nx projects to their files.

mod change;
mod graph_only;
mod merged_graph;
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
pub use view::GraphView;
