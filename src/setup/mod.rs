//! Sets a project up, and says what is wrong with a set-up.

mod agents;
pub mod doctor;
mod git_hook;
mod hooks;
pub mod init;
mod probity;
mod survey;

pub use agents::Agent;
pub use survey::{GraphSummary, Suite, Survey};
