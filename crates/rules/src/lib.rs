//! Decides whether a coding agent may do what it is about to do: write a file, commit or push.
//!
//! This crate uses all the other library crates. It reads the recorded evidence and never runs a test. Start
//! at [`gate`] for the rules on commits and pushes, and at [`verify`] for the static checks.

pub mod gate;
pub mod verify;
