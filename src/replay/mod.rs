//! Runs past commits in clean checkouts, and compares what they show with the working tree's evidence.

#![allow(dead_code, reason = "the command that writes history is still to come")]

mod history;
mod record;
mod report;
mod stability;

pub use report::{Discrepancy, Report, Run, State, TestRun};
pub use stability::{CaseStability, Score, Stability};
