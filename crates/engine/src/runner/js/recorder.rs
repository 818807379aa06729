//! Makes a runner's processes record what its tests use, with the modules in `reporters/recorder`. Start at
//! [`add`], and in JavaScript at `start.cjs`.

use std::ffi::OsString;
use std::process::Command;

use super::launch;
use crate::runner::helpers::real_path;
use crate::runner::{Job, site};

/// Holds the ticket that `ticket.cjs` describes.
const TICKET_VARIABLE: &str = "PROBITY_IMPACT_TRACE";

macro_rules! modules {
    ($($name:literal)*) => {
        [$((concat!("recorder/", $name, ".cjs"), include_str!(concat!("../reporters/recorder/", $name, ".cjs")))),*]
    };
}

const MODULES: &[(&str, &str)] = &modules!(
    "callers" "children" "coverage" "files" "function-text" "jest" "journal" "mocha" "module-hooks" "patch" "paths"
    "programs" "scripts" "sharing" "start" "ticket" "vitest" "work"
);

/// Has `command` load the recorder ahead of all other code, if the job is to record.
pub fn add(job: &Job, command: &mut Command) -> std::io::Result<()> {
    let Some(trace_folder) = job.trace_folder()? else { return Ok(()) };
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
