//! From a shell line to what it would commit, and from there to a verdict. `docs/rules.md` is the manual.
//!
//! [`base::shell`] parses the line, `line` follows it to each commit, and `pending` rehearses the steps on the
//! way. Any rule can judge the resulting [`Pending`] changes, inside [`guard`].

mod block;
mod fail_first;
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
pub use verdict::{Terms, Verdict};
pub use weakened::{Loss, Weakening};
pub use wording::clipped;
