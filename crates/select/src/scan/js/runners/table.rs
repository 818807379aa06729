//! What the scan knows of each JavaScript runner's files and flags, and of the programs that wrap a runner.

use base::config::RunnerName;

use crate::scan::is_among;

/// The flags of Node that take a value.
pub const NODE_VALUES: &str = "-r --require --import --loader --experimental-loader -C --conditions --env-file \
    --env-file-if-exists --test-reporter --test-reporter-destination --test-name-pattern --test-skip-pattern \
    --test-timeout --test-concurrency --test-shard --test-isolation --test-global-setup --test-coverage-include \
    --test-coverage-exclude --tsconfig -P --project --disable-warning --experimental-config-file \
    --experimental-test-tag-filter --experimental-test-isolation";

/// The conventions of one runner. Each field is a list of words.
pub struct Conventions {
    config_stems: &'static str,
    config_extensions: &'static str,
    /// The flags that take one value.
    pub value_flags: &'static str,
    /// The flags that take all the words up to the next flag.
    pub list_flags: &'static str,
}

impl Conventions {
    /// The conventions of `runner`. One that has no row gets the flags that most runners share.
    pub fn of(runner: RunnerName) -> Self {
        let (config_stems, config_extensions, value_flags, list_flags) = match runner {
            RunnerName::Vitest => (
                "vitest.config vite.config",
                "ts mts cts js mjs cjs",
                "-c --config -r --root --dir --project --workspace --reporter --outputFile --environment --pool \
                 --mode -t --testNamePattern --exclude --shard --bail --coverage.include --coverage.exclude",
                "",
            ),
            RunnerName::Jest => (
                "jest.config",
                "js ts mjs cjs mts cts json",
                "-c --config --rootDir --env -t --testNamePattern -w --collectCoverageFrom",
                "--roots --projects --selectProjects --ignoreProjects --testMatch --testRegex --testPathPattern \
                 --testPathPatterns --testPathIgnorePatterns --modulePathIgnorePatterns --modulePaths --setupFiles \
                 --setupFilesAfterEnv --reporters --coverageReporters",
            ),
            RunnerName::Mocha => (
                ".mocharc",
                "cjs js mjs yaml yml jsonc json",
                "--config --package --opts -r --require --import --loader --file --spec --ignore --exclude -R -O \
                 -t -s -u -g --grep -f --fgrep -j -n --global --globals --watch-files --watch-ignore",
                "",
            ),
            RunnerName::Ava => ("ava.config", "js cjs mjs", "--config -c -m --match -T", ""),
            RunnerName::Bun => (
                "bunfig",
                "toml",
                "-r --preload -c --config -t --test-name-pattern --path-ignore-patterns",
                "",
            ),
            RunnerName::Node => ("node.config", "json", NODE_VALUES, ""),
            _ => ("", "", "-r --require --import --loader -R --reporter -t -i --ignore -c --config", ""),
        };
        Self { config_stems, config_extensions, value_flags, list_flags }
    }

    /// The names of the runner's config files, in the order in which it looks for them.
    pub fn config_names(self) -> impl Iterator<Item = String> {
        let with_extensions =
            move |stem| self.config_extensions.split(' ').map(move |extension| format!("{stem}.{extension}"));
        self.config_stems.split_whitespace().flat_map(with_extensions)
    }
}

/// A program that runs the command which follows its own flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wrapper {
    /// It only measures, finds files or starts a program, so tests run the same without it.
    Optional,
    /// It gives the runner its environment, a display or a compiler.
    Needed,
}

impl Wrapper {
    /// The kind of wrapper that `program` is, or `None` if it is none.
    pub fn named(program: &str) -> Option<Self> {
        if is_among(program, "cross-env env npx pnpx bunx exec dlx c8 istanbul time glob") {
            Some(Self::Optional)
        } else {
            is_among(program, "dotenv dotenvx env-cmd xvfb-run nyc").then_some(Self::Needed)
        }
    }
}
