//! Tells which tests a change reaches. `docs/architecture.md` is the map of these modules.

pub mod disk;
pub mod error;
pub mod formats;
pub mod git;
pub mod graph;
pub mod path;
#[cfg(test)]
mod testing;
