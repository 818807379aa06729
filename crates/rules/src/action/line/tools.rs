//! Tells whether a call of a test runner, type checker, linter or formatter only reads, or may rewrite files.
//! Start at [`effect`].
//!
//! None of these tools touches the index or HEAD. Their caches and reports are assumed to be ignored by git.

use base::path;
use select::conventions;
use select::scan::is_among;

use super::holes::is_known;

/// What a tool does to the working tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The call changes no file that git would commit.
    Reads,
    /// The call may change any file.
    Edits,
}

/// These tools only read, unless they are given one of [`WRITING_FLAGS`].
const CHECKERS: &str = "vitest jest mocha ava tap tape borp uvu jasmine pytest py.test unittest rspec phpunit pest bats \
    eslint oxlint xo standard stylelint markdownlint markdownlint-cli2 knip publint attw tsd svelte-check cspell \
    mypy pyright basedpyright pyrefly flake8 pylint pycodestyle pydocstyle bandit codespell py_compile compileall rubocop \
    staticcheck govulncheck shellcheck actionlint hadolint yamllint phpstan prettier gofmt goimports gofumpt";
/// These tools rewrite files, unless they are given one of [`CHECKING_FLAGS`].
const FIXERS: &str = "black isort rustfmt autoflake autopep8 yapf tsc vue-tsc tsgo";
/// These tools may write files whatever their flags.
const BUILDERS: &str =
    "tsup tsdown rollup esbuild webpack vite next rimraf pip pip3 pre-commit tox nox turbo nx";
/// Tools with subcommands. Each row has the tools' names, the subcommands that only read, and the subcommands
/// that write unless they are told to check.
const VERBS: [(&str, &str, &str); 12] = [
    ("cargo", "test nextest check clippy build doc tree metadata", "fmt fix add remove update"),
    ("go", "test vet list version env", "fmt build generate mod get"),
    ("ruff", "check", "format"),
    ("biome", "check lint format ci", ""),
    ("golangci-lint", "run", "fmt"),
    ("deno", "test check lint", "fmt"),
    ("bun", "test", "install add remove"),
    ("playwright", "test", ""),
    ("dotnet", "test build", "format"),
    (
        "npm pnpm yarn",
        "ci ls list view info outdated why audit whoami",
        "install i add remove uninstall update",
    ),
    ("pip pip3", "list show freeze check", ""),
    ("uv poetry", "tree show check", "sync lock add remove install"),
];
/// Prefixes of the flags that make a tool fix files, rewrite snapshots or write a file that the caller names.
const WRITING_FLAGS: &str = "--fix --write --apply --unsafe --update -update --snapshot-update --test-update \
    --inline-snapshot --force-regen --regen --in-place --auto --add-noqa --createstub --suppress --bless --init \
    --output --junit --test-reporter-destination -coverprofile";
const WRITING_LETTERS: [(&str, &str); 5] = [
    ("-u", "vitest jest ava playwright bun node"),
    ("-w", "prettier gofmt goimports gofumpt codespell go"),
    ("-a -A -x", "rubocop"),
    ("-o", "eslint stylelint go rspec"),
    ("-f fix", "markdownlint npm pnpm"),
];
/// The short options that take a value, for tools whose users attach one, as in `rspec -fdoc`.
const LETTERS_WITH_VALUE: [(&str, &str); 2] = [("rspec", "efIPrt"), ("rubocop", "cfr")];
/// Go's tools write long flags with one dash, as in `-count`.
const GO_TOOLS: &str = "go gofmt goimports gofumpt";
const CHECKING_FLAGS: &str =
    "--check --check-only --diff --noEmit --dry-run --verify-no-changes --frozen-lockfile --frozen";

/// Returns what the tool `name` does with these arguments. `None` if the tool or its subcommand is unknown.
pub fn effect(name: &str, arguments: &[String]) -> Option<Effect> {
    let has = |flags: &str| {
        flags.split_ascii_whitespace().any(|flag| arguments.iter().any(|word| gives_flag(name, word, flag)))
    };
    let is_writing = |word: &String| {
        let is_dry =
            word.ends_with("dry-run") || word.ends_with("=false") || word.starts_with("--output-format");
        !is_known(word)
            || (!is_dry && WRITING_FLAGS.split_ascii_whitespace().any(|start| word.starts_with(start)))
    };
    let is_told_to_write = arguments.iter().any(is_writing)
        || WRITING_LETTERS.iter().any(|&(flags, tools)| is_among(name, tools) && has(flags));
    let verb = arguments.iter().find(|word| !word.starts_with(['-', '+'])).map_or("", String::as_str);
    let verbs = VERBS.iter().find(|(tools, ..)| is_among(name, tools));
    let reads = match name {
        _ if is_among(name, CHECKERS) || verbs.is_some_and(|(_, reading, _)| is_among(verb, reading)) => true,
        // When it builds several packages, Go writes no executable.
        "go" if verb == "build" => arguments.iter().any(|word| word.ends_with("/...")),
        "node" | "tsx"
            if arguments
                .iter()
                .take_while(|word| *word != verb)
                .any(|word| is_among(word, "--test --check -c")) =>
        {
            true
        }
        "node" | "tsx" | "python" | "python3" if is_test(verb) => true,
        "python" | "python3"
            if verb.ends_with("manage.py")
                && arguments.get(1).is_some_and(|it| is_among(it, "test check")) =>
        {
            true
        }
        // Each of their operands is a task.
        "mvn" | "mvnw" | "gradle" | "gradlew"
            if arguments
                .iter()
                .all(|word| word.starts_with('-') || is_among(word, "clean compile test check verify")) =>
        {
            true
        }
        _ if is_among(name, FIXERS) || verbs.is_some_and(|(.., fixing)| is_among(verb, fixing)) => {
            has(CHECKING_FLAGS) && !has("false")
        }
        _ if is_among(name, BUILDERS) => false,
        _ => return None,
    };
    Some(if reads && !is_told_to_write { Effect::Reads } else { Effect::Edits })
}

/// Whether the argument `word` gives `flag` to `tool`. Short flags can share a word, as in `-aDE`.
fn gives_flag(tool: &str, word: &str, flag: &str) -> bool {
    let letter = flag.strip_prefix('-').filter(|letter| letter.len() == 1);
    let bundle = word.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
    let bundle = bundle.filter(|letters| letters.len() <= 2 || !is_among(tool, GO_TOOLS));
    let Some((letter, bundle)) = letter.zip(bundle) else { return word == flag };
    let starts_value = |it: char| {
        it == '=' || LETTERS_WITH_VALUE.iter().any(|&(name, letters)| name == tool && letters.contains(it))
    };
    bundle.split_inclusive(starts_value).next().is_some_and(|letters| letters.contains(letter))
}

/// Whether an environment variable may tell a test runner to rewrite its snapshots.
pub fn asks_to_rewrite(variable: &str) -> bool {
    ["UPDATE", "BLESS", "REGEN", "SNAPSHOT", "TRYBUILD"].iter().any(|word| variable.contains(word))
        && !variable.contains("NOTIFIER")
}

/// Whether a file that is run as a program is a test, or starts the tests.
pub fn is_test(file: &str) -> bool {
    !file.contains(' ')
        && conventions::Language::of(file).is_some()
        && (conventions::is_test_name(file) || ["test", "tests", "runtests"].contains(&path::stem(file)))
}

/// Reads from the text of a `tsconfig.json` where `tsc` writes. Returns `Some(None)` if it writes nothing,
/// `Some(Some(folder))` if it writes to one folder, and `None` if the config does not tell.
#[expect(clippy::option_option, reason = "the outer one is whether the config says")]
pub fn compiler_output(mut config: String) -> Option<Option<String>> {
    json_strip_comments::strip(&mut config).ok()?;
    let options = serde_json::from_str::<serde_json::Value>(&config).ok()?["compilerOptions"].take();
    if options["noEmit"] == true {
        return Some(None);
    }
    options["outDir"]
        .as_str()
        .filter(|_| options["declarationDir"].is_null())
        .map(|folder| Some(folder.into()))
}
