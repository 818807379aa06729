//! Asks Poetry, Pipenv and Hatch for the virtualenvs that they keep outside the project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use base::disk;
use toml::{Table, Value};

use crate::runner::Job;

/// The names of Hatch's environments for tests, in the order in which their scripts are read.
const HATCH_ENVIRONMENTS: [&str; 4] = ["hatch-test", "test", "tests", "default"];

/// A command that prints the places of virtualenvs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Question {
    /// The manager's file. Managers name a virtualenv after its folder, so they are asked there.
    file: PathBuf,
    written: Option<SystemTime>,
    program: &'static str,
    args: Vec<String>,
}

/// The paths of virtualenvs that the managers of the project in `folders` report, the likeliest first. The
/// paths need not exist. A manager is only started when the iterator comes to it.
pub fn virtualenvs<'a>(job: &'a Job, folders: &'a [PathBuf]) -> impl Iterator<Item = PathBuf> + 'a {
    let nearest = |name: &str| folders.iter().map(|folder| folder.join(name)).find(|file| file.is_file());
    let question = |file: &Path, program, args: &[&str]| {
        let args = args.iter().map(|&word| word.to_owned()).collect();
        Question { file: file.to_owned(), written: disk::modified(file), program, args }
    };
    let questions = std::iter::once_with(move || {
        let poetry = nearest("poetry.lock").map(|file| question(&file, "poetry", &["env", "info", "--path"]));
        let pipenv = nearest("Pipfile").map(|file| question(&file, "pipenv", &["--venv"]));
        let mut questions: Vec<_> = poetry.into_iter().chain(pipenv).collect();
        if let Some(file) = nearest("pyproject.toml").filter(|_| job.command("hatch").is_ok()) {
            let names = test_environments(&hatch_environments(&file));
            questions.extend(names.iter().map(|name| question(&file, "hatch", &["env", "find", name])));
        }
        questions
    });
    questions.flatten().filter_map(|question| answer(job, question)).flatten().map(PathBuf::from)
}

/// Runs the command and caches its output. A manager takes half a second to start, and one run needs its
/// answer several times.
fn answer(job: &Job, question: Question) -> Option<Vec<String>> {
    static ANSWERS: Mutex<BTreeMap<Question, Vec<String>>> = Mutex::new(BTreeMap::new());
    let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(lines) = answers.get(&question) {
        return Some(lines.clone());
    }
    let (mut command, folder) = (job.command(question.program).ok()?, question.file.parent()?);
    command.args(&question.args).current_dir(folder).env("PWD", folder);
    let (_, lines) = job.run_tool(command).ok().filter(|(finished, _)| finished.ending.is_clean())?;
    Some(answers.entry(question).or_insert(lines).clone())
}

fn hatch_environments(pyproject: &Path) -> Table {
    let table = |file: &Path, keys: &[&str]| {
        let whole: Value = toml::from_str(&std::fs::read_to_string(file).ok()?).ok()?;
        keys.iter().try_fold(&whole, |value, key| value.get(key))?.as_table().cloned()
    };
    table(&pyproject.with_file_name("hatch.toml"), &["envs"])
        .or_else(|| table(pyproject, &["tool", "hatch", "envs"]))
        .unwrap_or_default()
}

/// The Hatch environments that the project has set up for tests, and then the two that every project has.
fn test_environments(configured: &Table) -> Vec<String> {
    let is_for_tests = |name: &&str| {
        let names_a_runner = |table: String| table.contains("pytest") || table.contains("unittest");
        configured.get(*name).is_some_and(|environment| {
            name.contains("test")
                || environment.get("scripts").is_some_and(|scripts| scripts.get("test").is_some())
                || names_a_runner(environment.to_string())
        })
    };
    let names = HATCH_ENVIRONMENTS.into_iter().chain(configured.keys().map(String::as_str));
    let names: indexmap::IndexSet<_> = names.filter(is_for_tests).chain(["hatch-test", "default"]).collect();
    names.into_iter().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_environment_with_the_tests_comes_first() {
        for (config, expected) in [
            ("", "hatch-test default"),
            ("docs.dependencies = ['mkdocs']", "hatch-test default"),
            ("default.scripts.test = 'python runtests.py'", "default hatch-test"),
            ("default.dependencies = ['pytest']\ntest = {}", "test default hatch-test"),
            ("ci.dependencies = ['pytest']", "ci hatch-test default"),
        ] {
            assert_eq!(super::test_environments(&config.parse().unwrap()).join(" "), expected, "{config}");
        }
    }
}
