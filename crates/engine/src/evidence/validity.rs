//! The one place that decides whether a result still counts.
//!
//! `run`, the rules and `replay` all ask here, whether the result is recorded or is still to come from a
//! command that must succeed before a commit.

use super::keys::{Inputs, Key};

/// Whether a result that a test gave under the key `tested` also holds for the test's inputs `now`.
pub fn holds(tested: Key, now: &Inputs) -> bool {
    now.keys().contains(&tested)
}
