//! Static checks for placeholder tests and for faults of structure, in a whole project or in what a change
//! introduces. Start at [`verify`] (in `whole`) for the command, and at [`WriteRule`] (in `rules`) for the
//! rules.
//!
//! `plan` says which check covers which file. `checks` runs each check on the files of one `version` of the
//! project, using `placeholders`, `layers` and `siblings`. To find what a branch, a commit or a write
//! introduces, `novelty` subtracts the findings of the version before. `result` has the result types, and
//! `target` and `url` find the project to check.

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
