//! Static checks for placeholder tests and for faults of structure, in a whole project or in what a change
//! introduces. Start at [`verify`] (in `whole`) for the command, and at `introduced` for the rules.
//!
//! `plan` says which check covers which file. `run` applies each check to the files of one `version` of the
//! project, using `placeholders`, `layers` and `siblings`. To find what a branch, a commit or a write
//! introduces, `novelty` subtracts the findings of the version before. `result`, `found` and `test_file` have
//! the result types, `test_markers` spots tests in text, and `target` and `url` find the project to check.

mod found;
mod introduced;
mod layers;
mod novelty;
mod placeholders;
mod plan;
mod result;
mod run;
mod siblings;
mod target;
mod test_file;
mod test_markers;
mod url;
mod version;
mod whole;

pub(crate) use introduced::{Judge, Prepare};
pub(crate) use plan::{DEFAULT_MAX_LINES, Plan};
pub use result::{Check, Checked, Finding, Heading, Severity, SkippedTest, Verification};
pub use target::locate;
pub use url::verify_url;
pub use whole::{Request, verify};
