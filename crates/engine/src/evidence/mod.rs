//! What ran, on which content, with what result. `docs/run.md` has the stored format.

mod checks;
mod journal;
mod keys;
mod ledger;
mod status;

pub use checks::{Check, counted};
pub use journal::Journal;
pub use keys::{Inputs, Key, inputs};
pub use ledger::{Ledger, Observation};
pub use status::{Assessment, State, TestStatus, Wanted, assess, is_quarantined};
