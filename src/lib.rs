//! Tells which tests a change reaches. `docs/architecture.md` is the map of these modules.

pub mod ask;
pub mod builds;
pub mod cli;
pub mod config;
pub mod conventions;
pub mod disk;
pub mod error;
pub mod evidence;
pub mod formats;
pub mod gate;
pub mod git;
pub mod graph;
pub mod installs;
pub mod node;
pub mod path;
pub mod prove;
pub mod replay;
pub mod report;
pub mod run;
pub mod runner;
pub mod scan;
pub mod scratch;
pub mod select;
pub mod setup;
mod shell;
pub mod suite;
#[cfg(test)]
mod testing;
pub mod text;
pub mod verify;
