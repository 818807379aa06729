//! Finds the project's own Python, without installing anything.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::path;
use crate::runner::{Job, Unstartable, site};

const PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };
/// Tools that keep virtualenvs outside the project: their file, and the command that prints the place.
const MANAGERS: &[(&str, &str, &[&str])] = &[
    ("poetry.lock", "poetry", &["env", "info", "--path"]),
    ("Pipfile", "pipenv", &["--venv"]),
    ("pyproject.toml", "hatch", &["env", "find"]),
];

/// The nearest one in the project, else the active one, else that of its package manager.
pub fn virtualenv(job: &Job) -> Option<PathBuf> {
    let own = job.harness.folder.as_str();
    let folders = || std::iter::once(own).chain(path::ancestors(own)).map(|folder| job.site.path(folder));
    let variable = |name| site::variable(&job.site.command("", own, &job.harness.env), name);
    let names =
        || variable("UV_PROJECT_ENVIRONMENT").into_iter().chain([".venv", "venv", "env"].map(Into::into));
    let in_project = folders().flat_map(|folder| names().map(move |name| folder.join(name)));
    let of_pdm = folders().filter_map(|folder| {
        let python = std::fs::read_to_string(folder.join(".pdm-python")).ok()?;
        Some(folder.join(python.trim()).parent()?.parent()?.to_owned())
    });
    let managers = MANAGERS.iter().filter(|(file, ..)| folders().any(|folder| folder.join(file).is_file()));
    let managed = managers.filter_map(|(_, program, args)| {
        let mut question = job.command(program).ok()?;
        question.args(*args);
        job.ask(question).ok()
    });
    in_project
        .chain(variable("VIRTUAL_ENV").map(PathBuf::from))
        .chain(of_pdm)
        .chain(managed.flat_map(|(_, lines)| lines).map(PathBuf::from))
        .find(|folder| folder.join("pyvenv.cfg").is_file())
}

/// The path of the Python that runs the job.
pub fn program(job: &Job) -> Option<PathBuf> {
    Some(python(job, virtualenv(job).as_deref()).ok()?.get_program().into())
}

/// Python as if `virtualenv` had been activated.
pub fn python(job: &Job, virtualenv: Option<&Path>) -> Result<Command, Unstartable> {
    let Some(virtualenv) = virtualenv else {
        // On Windows, `python3` is often a stub that opens the store.
        let [first, second] = if cfg!(windows) { ["python", "py"] } else { ["python3", "python"] };
        return job.command(first).or_else(|missing| job.command(second).map_err(|_| missing));
    };
    let mut python = job.command(virtualenv.join(PROGRAMS).join("python"))?;
    activate(&mut python, virtualenv);
    Ok(python)
}

/// Does for `command` what the virtualenv's `activate` script would.
pub fn activate(command: &mut Command, virtualenv: &Path) {
    site::prepend(command, "PATH", [virtualenv.join(PROGRAMS)]);
    command.env("VIRTUAL_ENV", virtualenv);
}
