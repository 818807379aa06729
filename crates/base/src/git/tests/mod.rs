//! Every test runs on both backends, in real repositories, with real git as the judge.

mod content;
mod history;
mod ignores;
mod kinds;
mod places;
mod random;
mod states;
