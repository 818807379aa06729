//! Knows which flags of each runner take a value, so that a command line can be split into flags and the
//! paths of tests.

use base::config::RunnerName;

use super::table::Conventions;
use crate::conventions;
use crate::scan::is_among;

/// Flags that take no value in any runner that has them.
const SWITCHES: &str = "-- --test --watch --watchAll --run --coverage --ci --verbose --silent --color --colors \
    --passWithNoTests --runInBand --forceExit --detectOpenHandles --logHeapUsage --globals --typecheck --recursive \
    --exit --check-leaks --parallel --sort --full-trace --inline-diffs --forbid-only --forbid-pending --invert \
    --serial --fail-fast --tap --bail --update --updateSnapshot --test-force-exit --test-only";
/// The prefixes of whole families of flags that take no value.
const SWITCH_FAMILIES: [&str; 6] =
    ["--no-", "--experimental-", "--expose", "--enable-", "--trace-", "--harmony"];
/// How many of the words after a flag are its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    One,
    Many,
    /// The flag is not known. It takes the next word, unless that clearly names tests.
    Unknown,
}

impl Takes {
    /// Returns how many values `flag` takes in `runner`.
    pub fn of(runner: RunnerName, flag: &str) -> Self {
        let conventions = Conventions::of(runner);
        if is_among(flag.split('=').next().unwrap_or(flag), conventions.list_flags) {
            Self::Many
        } else if is_among(flag, conventions.value_flags) {
            Self::One
        } else if flag.contains('=')
            || !flag.starts_with("--")
            || is_among(flag, SWITCHES)
            || SWITCH_FAMILIES.iter().any(|start| flag.starts_with(start))
        {
            Self::Nothing
        } else {
            Self::Unknown
        }
    }

    /// Whether `word` belongs to the flag.
    pub fn accepts(self, word: &str) -> bool {
        match self {
            Self::One | Self::Many => true,
            Self::Unknown => !names_tests(word),
            Self::Nothing => word.parse::<f64>().is_ok() || is_among(word, "true false"),
        }
    }
}

fn names_tests(word: &str) -> bool {
    let is_whole_folder =
        is_among(word.trim_start_matches("./").trim_end_matches('/'), ". src lib test tests spec");
    let is_test_glob = word.contains('*') && conventions::is_in_test_folder(word);
    is_whole_folder || is_test_glob || conventions::is_test_name(word)
}
