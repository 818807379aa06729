//! Evidence is the recorded results of tests, keyed by the content that they ran on. Start at [`assess`],
//! which takes a change and returns the state of each test that it reaches.
//!
//! `keys` hashes a test's inputs, `ledger` stores the results in a `journal`, and `status` looks up the
//! `state` of each. `seen` checks a result against what its test was seen to use, `ignored` selects by that, and
//! `kept` asks the traces where the key has changed. `checks` treats configured commands as tests. `docs/run.md` has the stored format.

mod checks;
mod ignored;
mod journal;
mod kept;
mod keys;
mod ledger;
mod seen;
mod state;
mod status;
mod validity;

pub use checks::{Check, counted};
pub use journal::Journal;
pub(crate) use kept::confirm;
pub use keys::{Inputs, Key, inputs};
pub use ledger::{Ledger, Observation};
pub(crate) use seen::SeenInputs;
pub use state::{State, TestStatus};
pub use status::{Assessment, Wanted, assess, assess_among, is_quarantined, states_in};
pub use validity::holds;
