//! Makes a runner's processes record what its tests use, with the modules in `reporters/recorder`. Start at
//! [`add`], and in JavaScript at `start.cjs`.

use std::ffi::OsString;
use std::process::Command;

use super::{flags, launch};
use crate::runner::helpers::real_path;
use crate::runner::{Job, site};

/// Holds the ticket that `ticket.cjs` describes.
const TICKET_VARIABLE: &str = "PROBITY_IMPACT_TRACE";

/// The permission model would refuse the recorder, and a global setup of `node --test` runs in a process that has
/// no inspector.
const UNFIT_FLAGS: &str = "--permission --experimental-permission --test-global-setup";

macro_rules! modules {
    ($($name:literal)*) => {
        [$((concat!("recorder/", $name, ".cjs"), include_str!(concat!("../reporters/recorder/", $name, ".cjs")))),*]
    };
}

const MODULES: &[(&str, &str)] = &modules!(
    "callers" "children" "counts" "coverage" "files" "function-text" "jest" "journal" "mocha" "module-hooks" "patch" "paths"
    "programs" "recording" "scripts" "sharing" "start" "ticket" "vitest" "work"
);

/// Whether the script has Node do something that recording would disturb, or could not see.
fn is_unfit(job: &Job) -> bool {
    let words: Vec<_> =
        job.harness.launcher.iter().chain(&job.harness.args).flat_map(|word| word.splitn(2, '=')).collect();
    // Node ignores the `NODE_OPTIONS` of an environment file if the variable is set, as it would be by us.
    let sets_options = |pair: &[&str]| {
        pair[0].starts_with("--env-file")
            && std::fs::read_to_string(job.folder().join(pair[1]))
                .is_ok_and(|text| text.contains("NODE_OPTIONS"))
    };
    words.windows(2).any(sets_options) || flags::has(words, UNFIT_FLAGS)
}

/// Has `command` load the recorder ahead of all other code, if the job is to record.
pub fn add(job: &Job, command: &mut Command) -> std::io::Result<()> {
    let Some(trace_folder) = job.trace_folder()? else { return Ok(()) };
    if is_unfit(job) {
        return Ok(());
    }
    let folder = job.temp_dir.join(launch::FOLDER).join("recorder");
    std::fs::create_dir_all(&folder)?;
    for (name, text) in MODULES {
        launch::write_module(job, name, text)?;
    }
    let start = real_path(&folder).join("start.cjs");
    let option =
        format!("--require \"{}\"", start.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""));
    let settings = serde_json::json!({
        "folder": real_path(&trace_folder).to_string_lossy(),
        "runner": job.harness.runner.label(),
        "options": option,
    });
    launch::write_module(job, "recorder/settings.json", &settings.to_string())?;
    let mut options = OsString::from(option);
    if let Some(own) = site::variable(command, "NODE_OPTIONS") {
        options.extend([" ".into(), own]);
    }
    command.env("NODE_OPTIONS", options).env(TICKET_VARIABLE, "{}");
    Ok(())
}
