//! Tells which tests a change reaches, and why. It never starts any of the project's code.
//!
//! It uses only `base`. Start at [`Project`], which answers the questions. [`scan`] finds the links between
//! files in their source, `graph_files` reads those that other tools found, and [`graph`] stores and walks
//! them. [`conventions`] tells what a file is from its name.

pub mod conventions;
pub mod graph;
mod graph_files;
mod impact;
pub mod scan;

pub use impact::costly_doubts;
pub use impact::{
    Change, Closure, Depth, GraphView, Hop, Project, Query, Reach, SelectedTest, Selection, Widening,
    untested,
};
