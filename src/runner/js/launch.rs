//! What starting any JavaScript runner takes.

use std::path::{Path, PathBuf};
use std::process::Command;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::runner::{Job, Site, Unstartable, site};

/// The harness's launcher, or else `program`, in the script's environment.
pub fn command(job: &Job, program: &str) -> Result<Command, Unstartable> {
    let mut words: Vec<&str> = job.harness.launcher.iter().map(String::as_str).collect();
    if words.is_empty() {
        words.push(program);
    }
    if has_plug_and_play(job.site, &job.harness.folder) {
        words.splice(..0, ["yarn", "exec"]);
    }
    let mut command = job.command(words[0])?;
    command.args(&words[1..]);
    let is_overridden = |name| job.harness.env.iter().any(|(set, _)| set == name);
    for (name, value) in job.harness.script.iter().flat_map(|script| &script.env) {
        if !is_overridden(name) {
            command.env(name, expand(&command, value));
        }
    }
    Ok(command)
}

/// Adds flags of the script to `command`.
pub fn add_flags<'f>(command: &mut Command, flags: impl IntoIterator<Item = &'f str>) {
    for flag in flags {
        command.arg(expand(command, flag));
    }
}

/// Fills in `$NAME` and `${NAME:-default}`, as the script's shell would have.
fn expand(command: &Command, word: &str) -> String {
    let value = |name: &str| {
        let value = site::variable(command, name).map(|value| value.to_string_lossy().into_owned());
        value.or_else(|| (!word.contains(&format!("{{{name}:-"))).then(String::new))
    };
    shellexpand::env_with_context_no_errors(word, value).into_owned()
}

/// The absolute paths of the files to run.
pub fn targets(job: &Job) -> Vec<PathBuf> {
    // Runners compare these with paths that start at their real working folder.
    let root = dunce::canonicalize(&job.site.root).unwrap_or_else(|_| job.site.root.clone());
    let site = Site { root, ..Site::default() };
    job.files.iter().map(|file| site.path(&job.target(file))).collect()
}

/// Writes a reporter, with the module and the list of files that all reporters share.
pub fn reporter(job: &Job, name: &str, text: &str) -> std::io::Result<PathBuf> {
    let targets: Vec<_> = targets(job).iter().map(|target| target.to_string_lossy().into_owned()).collect();
    job.ship("files.json", &serde_json::Value::from(targets).to_string())?;
    job.ship("events.cjs", include_str!("../reporters/events.cjs"))?;
    job.ship(name, text)
}

/// `file` as a URL, which is the only way to name a module on Windows.
pub fn url(file: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-');
    let slashed = file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(slashed.trim_start_matches('/'), ESCAPED))
}

/// A line of a script of the package in `folder`, as its shell should be given it.
pub fn build_line(site: &Site, folder: &str, line: &str) -> String {
    match shlex::try_quote(line) {
        Ok(_) if cfg!(windows) && has_plug_and_play(site, folder) => {
            format!("yarn exec \"{}\"", line.replace('"', "\\\""))
        }
        Ok(quoted) if has_plug_and_play(site, folder) => format!("yarn exec {quoted}"),
        _ => line.to_owned(),
    }
}

/// Without `node_modules`, only Yarn can find a package's programs and what they import.
fn has_plug_and_play(site: &Site, folder: &str) -> bool {
    site.path(folder).ancestors().any(|folder| folder.join(".pnp.cjs").is_file())
}
