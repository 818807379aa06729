//! Decides whether a coding agent may do what it is about to do: write a file, commit or push.
//!
//! It uses all the other crates, reads evidence and never runs a test. Start at [`gate`].

pub mod gate;
pub mod verify;
