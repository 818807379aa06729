//! The rules that gate commits and pushes. A shell line goes in, and a [`Block`] comes out if the line must
//! not run. `docs/rules.md` is the user's manual.
//!
//! [`base::shell`] parses the line, `line` finds each commit and push in it, and `pending` works out their
//! content. The rules `impacted_tests` (start there) and `fail_first` then judge each [`Pending`] change,
//! within the deadline that [`guard`] enforces.
//!
//! `verdict` compares a change with the evidence, and `weakened` finds tests that the change weakens.
//! `wording` and `block` write the message for the agent. `host` finds the project, `message` reads commit
//! messages, and `impact` answers questions for the wrappers of other rules.

mod block;
mod fail_first;
mod git_output;
mod guard;
mod host;
mod impact;
mod impacted_tests;
mod line;
mod message;
mod pending;
#[cfg(all(test, unix))]
mod tests;
mod verdict;
mod weakened;
mod wording;

pub use block::{Block, Need};
pub use fail_first::{FailFirstOptions, require_fail_first};
pub use guard::{Clock, Deadline, guard};
pub use host::Host;
pub use impact::{ImpactOptions, briefing, command_reaches, write_reaches};
pub use impacted_tests::{ImpactedTestsOptions, require_impacted_tests};
pub use line::Line;
pub use message::message_of_running_commit;
use message::trailer;
pub use pending::{Event, Pending, settings_in};
pub use verdict::{CheckOptions, Verdict};
pub use weakened::{Loss, Weakening};
pub use wording::clipped;
