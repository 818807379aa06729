//! Placeholder tests and faults of structure, in a whole project or in what a change introduces.
//!
//! A `plan` says which check covers which file, and each check is a function of a file in one
//! `version` of the project. What a branch, a commit or a write introduces is always found in the same
//! way: `novelty` subtracts the findings of the version before.

mod checks;
mod layers;
mod novelty;
mod placeholders;
mod plan;
mod result;
mod rules;
mod siblings;
mod target;
mod url;
mod version;
mod whole;

pub use result::{Check, Checked, Finding, Heading, Severity, SkippedTest, Verification};
pub use rules::{Action, WriteRule};
pub use target::locate;
pub use url::verify_url;
pub use whole::{Request, verify};
