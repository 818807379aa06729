//! Knows which flags of each runner take a value, so that a command line can be split into flags and the
//! paths of tests.

use super::Runner;
use crate::conventions;
use crate::scan::is_among;

/// The flags of Node that take a value.
pub const NODE_VALUES: &str = "-r --require --import --loader --experimental-loader -C --conditions --env-file \
    --env-file-if-exists --test-reporter --test-reporter-destination --test-name-pattern --test-skip-pattern \
    --test-timeout --test-concurrency --test-shard --test-isolation --test-global-setup --test-coverage-include \
    --test-coverage-exclude --tsconfig -P --project --disable-warning --experimental-config-file \
    --experimental-test-tag-filter --experimental-test-isolation";
/// Flags that take no value in any runner that has them.
const SWITCHES: &str = "-- --test --watch --watchAll --run --coverage --ci --verbose --silent --color --colors \
    --passWithNoTests --runInBand --forceExit --detectOpenHandles --logHeapUsage --globals --typecheck --recursive \
    --exit --check-leaks --parallel --sort --full-trace --inline-diffs --forbid-only --forbid-pending --invert \
    --serial --fail-fast --tap --bail --update --updateSnapshot --test-force-exit --test-only";
/// The prefixes of whole families of flags that take no value.
const SWITCH_FAMILIES: [&str; 6] =
    ["--no-", "--experimental-", "--expose", "--enable-", "--trace-", "--harmony"];
/// Jest gives these flags all the words up to the next flag.
const JEST_LISTS: &str = "--roots --projects --selectProjects --ignoreProjects --testMatch --testRegex \
    --testPathPattern --testPathPatterns --testPathIgnorePatterns --modulePathIgnorePatterns --modulePaths \
    --setupFiles --setupFilesAfterEnv --reporters --coverageReporters";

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

impl Runner {
    /// Returns how many values `flag` takes in this runner.
    pub(super) fn takes(self, flag: &str) -> Takes {
        let with_value = match self {
            Self::Vitest => {
                "-c --config -r --root --dir --project --workspace --reporter --outputFile --environment --pool --mode \
                 -t --testNamePattern --exclude --shard --bail --coverage.include --coverage.exclude"
            }
            Self::Jest => "-c --config --rootDir --env -t --testNamePattern -w --collectCoverageFrom",
            Self::Mocha => {
                "--config --package --opts -r --require --import --loader --file --spec --ignore --exclude -R -O -t -s \
                 -u -g --grep -f --fgrep -j -n --global --globals --watch-files --watch-ignore"
            }
            Self::Ava => "--config -c -m --match -T",
            Self::Bun => "-r --preload -c --config -t --test-name-pattern --path-ignore-patterns",
            Self::Node => NODE_VALUES,
            Self::Other => "-r --require --import --loader -R --reporter -t -i --ignore -c --config",
        };
        if self == Self::Jest && is_among(flag.split('=').next().unwrap_or(flag), JEST_LISTS) {
            Takes::Many
        } else if is_among(flag, with_value) {
            Takes::One
        } else if flag.contains('=')
            || !flag.starts_with("--")
            || is_among(flag, SWITCHES)
            || SWITCH_FAMILIES.iter().any(|start| flag.starts_with(start))
        {
            Takes::Nothing
        } else {
            Takes::Unknown
        }
    }
}
