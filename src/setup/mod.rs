//! Sets a project up, and says what is wrong with a set-up.

mod agents;
mod checks;
pub mod doctor;
mod git_hook;
mod hook_line;
mod hooks;
pub mod init;
mod probity;
mod survey;
mod upgrade;

pub use agents::Agent;
pub use survey::{GraphSummary, Suite, Survey};
