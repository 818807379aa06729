//! Finds the filters in a test script, a runner's config or a `conftest.py`: whatever leaves tests out or
//! ignores their failures. Start at [`of`], which turns a file's text into a list of [`Filter`]s.
//!
//! The scan already knows which files a runner collects. This covers the other ways to keep a test from
//! failing.

use std::sync::LazyLock;

use base::path;
use base::shell::{self, Join, Kind, Piece, Script};
use regex::Regex;
use select::conventions::{self, Governs};
use select::scan::is_among;
use serde_json::Value;

use super::file_kinds::is_task_file;
use super::filter::Filter;

/// Flags whose value is a path or a glob of tests to leave out.
const PATH_FLAGS: &str =
    "--ignore --ignore-glob --deselect --exclude --exclude-pattern --testPathIgnorePatterns";
/// Flags whose value picks tests in another way.
const PICKING_FLAGS: &str = "-k -m -t --testNamePattern --test-name-pattern --test-skip-pattern -g --grep -f --fgrep \
    --grep-invert --match --shard --test-shard --project --selectProjects --testPathPattern --testPathPatterns \
    --tag --example --skip -run -skip --retry --retries --reruns";
/// Flags that need no value to run fewer tests, or to keep them from failing.
const BARE_FLAGS: &str = "--invert --test-only --onlyChanged --changed --lastCommit --onlyFailures --collect-only --co \
    -short --no-run --setup-only --setup-plan --lf --last-failed --listTests --dry-run -u --update --updateSnapshot --update-snapshots \
    --test-update-snapshots --snapshot-update --pass-on-failing-test-suite --dangerouslyIgnoreUnhandledErrors";
/// Config keys that pick tests or keep them from failing.
const PICKING_KEYS: &str = "testNamePattern grep fgrep invert grepInvert match python_functions python_classes \
    dangerouslyIgnoreUnhandledErrors testFailureExitCode pass-on-failing-test-suite";

/// The filters in the text of `file`.
pub fn of(file: &str, text: &str) -> Vec<Filter> {
    match path::name(file) {
        "package.json" => of_manifest(&serde_json::from_str(text).unwrap_or_default()),
        "conftest.py" => super::conftest::filters(text),
        "pyproject.toml" | "pytest.toml" | ".pytest.toml" => of_toml(text).unwrap_or_default(),
        "pytest.ini" | ".pytest.ini" | "tox.ini" | "setup.cfg" => of_ini(text).unwrap_or_default(),
        ".rspec" => of_words(&shlex::split(text).unwrap_or_default()),
        _ if is_task_file(file) => of_recipe(text),
        "Cargo.toml" => {
            let is_off =
                |line: &&str| is_among(&line.replace(' ', ""), "test=false autotests=false doctest=false");
            text.lines().filter(is_off).take(1).map(|line| Filter::any(line.trim().into())).collect()
        }
        name if name.contains("config") || name.starts_with(".mocharc") => of_keys(text),
        _ => Vec::new(),
    }
}

/// The part of a config that says how tests are run. For a manifest, this leaves out the dependencies.
pub fn test_part(file: &str, text: &str) -> String {
    match path::name(file) {
        "package.json" => {
            let manifest: Value = serde_json::from_str(text).unwrap_or_default();
            let scripts = manifest["scripts"].as_object().into_iter().flatten();
            let scripts = scripts.filter(|(name, _)| name.contains("test")).map(|(_, line)| line);
            scripts.chain(["jest", "mocha", "ava"].map(|key| &manifest[key])).map(Value::to_string).collect()
        }
        "pyproject.toml" => toml::from_str::<Value>(text).unwrap_or_default()["tool"]["pytest"].to_string(),
        name if matches!(conventions::governs(name), Some((_, Governs::Tests))) => text.into(),
        _ => String::new(),
    }
}

/// The filters in the recipe `test` of a Makefile or a justfile.
fn of_recipe(text: &str) -> Vec<Filter> {
    let recipe = text.lines().skip_while(|line| !line.starts_with("test:")).skip(1);
    let calls = recipe.take_while(|line| line.starts_with(['\t', ' '])).filter_map(|line| {
        let words = shlex::split(line)?;
        let call = words.iter().position(|word| is_among(word, "test nextest pytest"))?;
        let is_tolerated = line.trim_start().starts_with('-') || line.trim_end().ends_with("|| true");
        let tolerance = is_tolerated.then(|| Filter::any("a recipe that ignores its failure".into()));
        Some((of_words(&words[call..]).into_iter().chain(tolerance), operands(&words[call..])))
    });
    let (filters, operands): (Vec<_>, Vec<_>) = calls.unzip();
    filters.into_iter().flatten().chain(Filter::keeping(&operands)).collect()
}

/// The filters among the arguments of a runner.
pub fn of_words(words: &[String]) -> Vec<Filter> {
    let filter = |(at, word): (usize, &String)| {
        let (flag, attached) =
            word.split_once('=').map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
        let value = attached.or(words.get(at + 1).map(String::as_str)).unwrap_or_default();
        let with_value = || Filter::any(format!("{flag} {value}"));
        match flag {
            _ if is_among(flag, PATH_FLAGS) => Some(Filter { path: Some(value.into()), ..with_value() }),
            _ if is_among(flag, PICKING_FLAGS) => Some(with_value()),
            _ => is_among(flag, BARE_FLAGS).then(|| Filter::any(flag.into())),
        }
    };
    words.iter().enumerate().filter_map(filter).collect()
}

fn of_manifest(manifest: &Value) -> Vec<Filter> {
    let mut filters = Vec::new();
    let (mut pending, mut seen) = (vec!["test".to_owned()], Vec::new());
    let (mut runs_something, mut calls) = (false, Vec::new());
    while let Some(name) = pending.pop() {
        let Some(line) = manifest["scripts"][&name].as_str().filter(|_| !seen.contains(&name)) else {
            continue;
        };
        seen.push(name);
        for (join, words) in commands(&shell::parse(line).unwrap_or_default()) {
            let program = words.first().map_or("", String::as_str);
            let is_idle = is_among(program, "true : echo exit");
            runs_something |= !is_idle && words.iter().any(|word| is_runner(word) || word.contains("test"));
            if is_idle && join != Join::And && words != ["exit", "1"] {
                filters.push(Filter::any(format!("|| {}", words.join(" "))));
            }
            let is_manager = is_among(program, "npm pnpm yarn run-s run-p npm-run-all");
            if is_manager || program == "bun" {
                pending.extend(words.iter().cloned());
            }
            // Linters and compilers have flags of the same names.
            if let Some(call) = words.iter().position(|word| is_runner(word)).map(|at| &words[at..]) {
                filters.extend(of_words(call));
                calls.extend((!is_manager || call.len() > 1 && call[0] != "test").then(|| operands(call)));
            }
        }
    }
    if !runs_something && !seen.is_empty() {
        filters.push(Filter::any("a test script that starts no runner".into()));
    }
    filters.extend(Filter::keeping(&calls));
    let configs = ["jest", "mocha", "ava"].map(|key| manifest[key].to_string());
    filters.extend(configs.iter().flat_map(|config| of_keys(config)));
    filters
}

fn is_runner(word: &str) -> bool {
    is_among(
        path::stem(word),
        "--test test vitest jest mocha _mocha ava tap tape uvu jasmine borp playwright pytest --",
    )
}

/// The paths and parts of paths that a runner is given. A word after a flag may be that flag's value.
fn operands(call: &[String]) -> Vec<String> {
    let is_operand = |pair: &&[String]| {
        let follows_flag = pair[0].starts_with('-')
            && !pair[0].contains('=')
            && !is_among(&pair[0], "--test --run --ci -- -q -v -vv -x -s -race");
        !pair[1].starts_with(['-', '$'])
            && !is_among(&pair[1], "run watch test --")
            && (!follows_flag || conventions::is_test_name(&pair[1]) && !is_among(&pair[0], PATH_FLAGS))
    };
    call.windows(2).filter(is_operand).map(|pair| pair[1].clone()).collect()
}

/// The words of each simple command, and how it is joined to the one before. The last of several statements
/// decides the exit code whatever happened earlier, so it is treated as following `||`.
fn commands(script: &Script) -> Vec<(Join, Vec<String>)> {
    let mut found = Vec::new();
    for (number, statement) in script.iter().enumerate() {
        for (position, command) in statement.commands.iter().enumerate() {
            let is_last_word = number > 0 && number + 1 == script.len() && position == 0;
            match &command.kind {
                Kind::Simple { words, .. } => {
                    let text = |part: &shell::Part| match &part.piece {
                        Piece::Text(text) => text.clone(),
                        _ => part.written.as_deref().unwrap_or_default().to_owned(),
                    };
                    let words = words.iter().map(|word| word.iter().map(text).collect()).collect();
                    found.push((if is_last_word { Join::Or } else { command.join }, words));
                }
                Kind::Group(inner) | Kind::Subshell(inner) => found.extend(commands(inner)),
                _ => {}
            }
        }
    }
    found
}

/// The filters among a config's keys, found by a pattern that fits JavaScript, JSON and YAML alike.
fn of_keys(text: &str) -> Vec<Filter> {
    static PAIR: LazyLock<Regex> = LazyLock::new(|| {
        let keys = PICKING_KEYS.split_ascii_whitespace().collect::<Vec<_>>().join("|");
        let value = r#""(?:[^"\\\n]|\\.)*"|'[^'\n]*'|/[^\n]*/|\[[^\]]*\]|[^,}\s]+"#;
        Regex::new(&format!(r#"(?m)(?:^|[{{,])\s*["']?({keys})["']?\s*:\s*({value})"#))
            .expect("a valid pattern")
    });
    let pairs = PAIR.captures_iter(text).map(|found| found.extract().1);
    let filter = |[key, value]: [&str; 2]| Filter::any(format!("{key}: {}", value.trim_matches(['"', '\''])));
    pairs.filter(|[_, value]| *value != "false").map(filter).collect()
}

fn of_toml(text: &str) -> Option<Vec<Filter>> {
    let file: Value = toml::from_str(text).ok()?;
    let pytest = &file["tool"]["pytest"];
    let options = [&pytest["ini_options"], pytest, &file["pytest"]].into_iter().find_map(Value::as_object)?;
    let words = |value: &Value| match value {
        Value::Array(words) => words.iter().filter_map(Value::as_str).map(String::from).collect(),
        line => line.as_str().and_then(shlex::split).unwrap_or_default(),
    };
    Some(options.iter().flat_map(|(key, value)| of_pytest_option(key, &words(value))).collect())
}

fn of_ini(text: &str) -> Option<Vec<Filter>> {
    let mut reader = configparser::ini::Ini::new();
    reader.set_multiline(true);
    let mut sections = reader.read(text.into()).ok()?;
    let options = sections.remove("pytest").or_else(|| sections.remove("tool:pytest"))?;
    let words = |line: Option<&str>| line.and_then(shlex::split).unwrap_or_default();
    Some(options.iter().flat_map(|(key, line)| of_pytest_option(key, &words(line.as_deref()))).collect())
}

fn of_pytest_option(key: &str, words: &[String]) -> Vec<Filter> {
    let left_out =
        |word: &String| Filter { path: Some(word.clone()), ..Filter::any(format!("{key} = {word}")) };
    match key {
        "addopts" => of_words(words),
        "testpaths" => Filter::keeping(&[words.to_vec()]).into_iter().collect(),
        "norecursedirs" => words.iter().map(left_out).collect(),
        _ if is_among(key, PICKING_KEYS) => vec![Filter::any(format!("{key} = {}", words.join(" ")))],
        _ => Vec::new(),
    }
}
