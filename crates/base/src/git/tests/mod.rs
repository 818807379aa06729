//! Tests of the git module. Each runs on both backends in a real repository, and real git gives the expected
//! results.

mod content;
mod history;
mod ignores;
mod kinds;
mod places;
mod random;
mod states;
