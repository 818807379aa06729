//! Helpers for the unit tests of this and other crates, which get them through the `testing` feature.

use proptest::test_runner::{Config, RngSeed};

/// A proptest config that runs `cases` cases from a fixed seed, so that every machine runs the same ones.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
