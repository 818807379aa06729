//! Reads the shell lines of the test tasks that `pyproject.toml` defines for Hatch, PDM, Poe or taskipy.

use toml::Value;

use super::{HasFolder, Recipe, joined, substitute};
use crate::scan::python::config::{self, Config};

const HATCH_ENVIRONMENTS: [&str; 4] = ["hatch-test", "test", "tests", "default"];
const TABLES: [&str; 3] = ["tool pdm scripts", "tool poe tasks", "tool taskipy tasks"];
const NAMES: [&str; 5] = ["test", "tests", "run", "cov", "test-cov"];

/// Returns a recipe for each task that has one of the usual names for tests, Hatch's first.
pub fn recipes(config: &Config, _has_folder: HasFolder) -> Vec<Recipe> {
    let mut recipes = Vec::new();
    for environment in HATCH_ENVIRONMENTS.map(|name| format!("tool hatch envs {name}")) {
        let env = || variables(config.get(&format!("{environment} env-vars")).pop());
        let scripts = NAMES.iter().flat_map(|name| config.get(&format!("{environment} scripts {name}")));
        recipes.extend(scripts.map(|script| recipe(config::lines(script), env())));
        // `hatch test` has a script of its own, which these keys add to.
        if environment.ends_with("hatch-test") && !config.get(&environment).is_empty() {
            let args =
                ["extra-args", "default-args"].map(|key| config.strings(&format!("{environment} {key}")));
            let line = joined(std::iter::once("pytest").chain(args.concat()));
            recipes.push(recipe([line.as_str()], env()));
        }
    }
    for task in TABLES
        .iter()
        .flat_map(|table| NAMES[..2].iter().flat_map(move |name| config.get(&format!("{table} {name}"))))
    {
        let command = task.get("cmd").or(task.get("shell")).unwrap_or(task);
        let line = command.as_str().map_or_else(|| joined(config::lines(command)), String::from);
        recipes.push(recipe(line.lines(), variables(task.get("env"))));
    }
    recipes
}

fn recipe<'l>(lines: impl IntoIterator<Item = &'l str>, env: Vec<(String, String)>) -> Recipe {
    let lines = lines.into_iter().map(|line| expand(line.trim_start_matches(['-', ' ']), "."));
    Recipe { lines: lines.collect(), env, ..Recipe::default() }
}

fn variables(table: Option<&Value>) -> Vec<(String, String)> {
    let entries = table.and_then(Value::as_table).into_iter().flatten();
    entries.filter_map(|(name, value)| Some((name.clone(), expand(value.as_str()?, "$PWD")))).collect()
}

fn expand(text: &str, root: &str) -> String {
    substitute(text, &|name| match name.split_once(':').unwrap_or((name, "")) {
        ("args", default) => Some(default.to_owned()),
        ("env", rest) => Some(rest.split_once(':')?.1.to_owned()),
        ("root", "" | "real") => Some(root.to_owned()),
        _ => None,
    })
}
