//! Reads the commands, variables and working directory of tox's test environments, from INI or from TOML.

use std::sync::LazyLock;

use base::path;
use regex::Regex;
use toml::Value;

use super::{HasFolder, Recipe, UNKNOWN, joined, substitute};
use crate::scan::python::config::{self, Config};

/// The names of environments that run the tests, where the base one does not.
const NAMED_FOR_TESTS: [&str; 3] = ["test", "py", "unit"];

/// Returns the recipes of the base environment and the test environments in an INI config.
pub fn from_ini(config: &Config, has_folder: HasFolder) -> Vec<Recipe> {
    let is_for_tests = |section: &&str| {
        let name = section.strip_prefix("testenv:").map(|name| name.trim_start_matches('{'));
        name.is_some_and(|name| NAMED_FOR_TESTS.iter().any(|start| name.starts_with(start)))
    };
    let sections = std::iter::once("testenv").chain(config.sections().filter(is_for_tests));
    let recipes = sections.flat_map(|section| {
        let option = |names: &[&str]| {
            let mut keys =
                [section, "testenv"].into_iter().flat_map(|at| names.iter().map(move |name| (at, name)));
            keys.find_map(|(at, name)| config.option(at, name)).unwrap_or_default()
        };
        let commands = plain_lines(option(&["commands"]), false);
        // If every command has a condition, the first that runs tests is used for all environments.
        let each_alone = plain_lines(option(&["commands"]), true).into_iter().map(|line| vec![line]);
        let (env, folder) = (option(&["setenv", "set_env"]), option(&["changedir", "change_dir"]));
        let recipe = move |lines: Vec<String>| {
            Tox { config, has_folder }.recipe(&lines, &plain_lines(env, false), folder)
        };
        std::iter::once(commands).chain(each_alone).map(recipe)
    });
    recipes.collect()
}

/// Returns the recipes of the base environment and the test environments in a TOML config, including those in
/// `legacy_tox_ini`.
pub fn from_toml(config: &Config, has_folder: HasFolder) -> Vec<Recipe> {
    let named = NAMED_FOR_TESTS.into_iter().chain(["tests"]).map(|name| format!("env {name}"));
    let keys = std::iter::once("env_run_base".to_owned()).chain(named);
    let tables = keys.flat_map(|key| [config.get(&key), config.get(&format!("tool tox {key}"))].concat());
    let recipe = |table: &Value| {
        let commands = table.get("commands").and_then(Value::as_array).into_iter().flatten();
        let words = |command: &Value| command.as_array().into_iter().flatten().flat_map(toml_words).collect();
        let lines = commands.map(words).map(|words: Vec<String>| joined(words.iter().map(String::as_str)));
        let variables = table.get("set_env").and_then(Value::as_table).into_iter().flatten();
        let env = variables.filter_map(|(name, value)| Some(format!("{name}={}", value.as_str()?)));
        let folder = table.get("change_dir").and_then(Value::as_str).unwrap_or_default();
        Tox { config, has_folder }.recipe(&lines.collect::<Vec<_>>(), &env.collect::<Vec<_>>(), folder)
    };
    let legacy = config.get("tool tox legacy_tox_ini").into_iter().filter_map(Value::as_str);
    tables
        .into_iter()
        .map(recipe)
        .chain(legacy.flat_map(|text| from_ini(&Config::of_ini(text), has_folder)))
        .collect()
}

/// A word of a command, or `{ replace = "posargs", default = [...] }`.
fn toml_words(word: &Value) -> Vec<String> {
    match word.as_str() {
        Some(text) => vec![text.to_owned()],
        None if word.get("replace").and_then(Value::as_str) == Some("posargs") => {
            word.get("default").into_iter().flat_map(config::lines).map(String::from).collect()
        }
        None => vec![UNKNOWN.to_owned()],
    }
}

/// The lines of an option, with continued ones joined. A line such as `cov: pytest --cov` is only for
/// environments with that factor, and is dropped unless `keeps_conditional`.
fn plain_lines(option: &str, keeps_conditional: bool) -> Vec<String> {
    static CONDITION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)^([\w!{},.-]+(?:, [\w!{},.-]+)*):\s+").expect("it is valid"));
    let kept = option.lines().map(str::trim).filter_map(|line| match CONDITION.captures(line) {
        Some(found) => {
            let is_negative = found[1].split(['-', ',']).all(|factor| factor.trim().starts_with('!'));
            (keeps_conditional || is_negative).then(|| &line[found[0].len()..])
        }
        None => Some(line),
    });
    let text = kept.collect::<Vec<_>>().join("\n").replace("\\\n", " ");
    text.lines().map(|line| line.trim_end_matches('\\').to_owned()).collect()
}

struct Tox<'c> {
    config: &'c Config,
    has_folder: HasFolder<'c>,
}

impl Tox<'_> {
    fn recipe(&self, commands: &[String], variables: &[String], folder: &str) -> Recipe {
        // Projects move to a temporary folder to test the installed copy, but we must test the source.
        let folder = path::join("", &self.expand(folder, ".")).filter(|folder| (self.has_folder)(folder));
        let folder = folder.unwrap_or_default();
        let root = path::relative(&folder, "");
        let commands = commands.iter().map(|line| self.expand(&line.replace("[]", ""), &root));
        let lines = commands.flat_map(|text| plain_lines(&text, false));
        let variables = variables.iter().map(|line| self.expand(line, &format!("$PWD/{root}")));
        let variable = |line: String| {
            let (name, value) = line.split_once('=').filter(|_| !line.contains(UNKNOWN))?;
            Some((name.trim().to_owned(), value.trim().to_owned()))
        };
        Recipe {
            lines: lines.map(|line| line.trim_start_matches(['-', '!', ' ']).to_owned()).collect(),
            env: variables.flat_map(|text| plain_lines(&text, false)).filter_map(variable).collect(),
            folder,
        }
    }

    fn expand(&self, text: &str, root: &str) -> String {
        // What tox has installed there is the project's own package.
        let text = text.replace("{envsitepackagesdir}/", "").replace("{env_site_packages_dir}/", "");
        substitute(&text, &|name| {
            let (kind, rest) = name.split_once(':').unwrap_or((name, ""));
            Some(match (kind, name.strip_prefix('[').and_then(|name| name.split_once(']'))) {
                (_, Some((section, key))) => self.config.option(section, key)?.trim().to_owned(),
                ("posargs", _) => rest.to_owned(),
                ("env" | "tty", _) => rest.split_once(':')?.1.to_owned(),
                ("toxinidir" | "tox_root", _) => root.to_owned(),
                ("envpython" | "env_python", _) => "python".to_owned(),
                ("/", _) => "/".to_owned(),
                ("", _) => (if cfg!(windows) { ";" } else { ":" }).to_owned(),
                _ => return None,
            })
        })
    }
}
