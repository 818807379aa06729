//! Evidence is the recorded results of tests, keyed by the content that they ran on. Start at [`assess`],
//! which takes a change and returns the state of each test that it reaches.
//!
//! `keys` hashes a test's inputs, `ledger` stores the results in a `journal`, `status` looks them up, and
//! `checks` treats configured commands as tests. `docs/run.md` has the stored format.

mod checks;
mod journal;
mod keys;
mod ledger;
mod status;
mod validity;

pub use checks::{Check, counted};
pub use journal::Journal;
pub use keys::{Inputs, Key, inputs};
pub use ledger::{Ledger, Observation};
pub use status::{Assessment, State, TestStatus, Wanted, assess, is_quarantined};
pub use validity::holds;
