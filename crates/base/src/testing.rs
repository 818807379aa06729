//! What the unit tests of several modules share.

use proptest::test_runner::{Config, RngSeed};

/// Runs the same `cases` on every machine.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
