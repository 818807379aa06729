//! What the rules in `js/rules/` ask.

use std::path::{Path, PathBuf};

use napi::{Env, Unknown};
use napi_derive::napi;

use super::boundary::{argument, call};
use crate::error::{Error, Result};
use crate::gate::{self, Deadline, Host, ImpactOptions};
use crate::verify::{Action, WriteRule};

/// Why `requireImpactedTests` blocks a shell line, or null if it does not.
#[napi(ts_args_type = "command: string, options?: import('./types.js').ImpactedTestsOptions")]
pub fn require_impacted_tests(
    env: Env,
    command: String,
    options: Option<Unknown>,
) -> napi::Result<Option<String>> {
    call(env, || {
        let options = argument::<Option<_>>(options, "the options of requireImpactedTests")?;
        Ok(gate::require_impacted_tests(command, options.unwrap_or_default(), current_folder()?))
    })
}

/// Why `requireFailFirst` blocks a shell line, or null if it does not.
#[napi(ts_args_type = "command: string, options?: import('./types.js').FailFirstOptions")]
pub fn require_fail_first(
    env: Env,
    command: String,
    options: Option<Unknown>,
) -> napi::Result<Option<String>> {
    call(env, || {
        let options = argument::<Option<_>>(options, "the options of requireFailFirst")?;
        Ok(gate::require_fail_first(command, options.unwrap_or_default(), current_folder()?))
    })
}

/// Why a rule for writes blocks this write, or null if it does not.
#[napi(
    ts_args_type = "rule: import('./types.js').WriteRule, file: string, content: string, options?: import('./types.js').Options"
)]
pub fn judge_write(
    env: Env,
    rule: Option<Unknown>,
    file: String,
    content: String,
    options: Option<Unknown>,
) -> napi::Result<Option<String>> {
    call(env, || judge(rule, Action::Write { path: file, content }, options))
}

/// Why a rule for writes blocks the commits of a shell line, or null if it does not.
#[napi(
    ts_args_type = "rule: import('./types.js').WriteRule, command: string, options?: import('./types.js').Options"
)]
pub fn judge_commits(
    env: Env,
    rule: Option<Unknown>,
    command: String,
    options: Option<Unknown>,
) -> napi::Result<Option<String>> {
    call(env, || judge(rule, Action::Command(command), options))
}

/// Whether a write to `file` reaches a watched file.
#[napi(ts_args_type = "file: string, options: import('./types.js').ImpactOptions")]
pub fn write_reaches(env: Env, file: String, options: Option<Unknown>) -> napi::Result<bool> {
    call(env, || watching(options, move |host, options| gate::write_reaches(host, &file, options)))
}

/// Whether the change that is pending for a shell line reaches a watched file.
#[napi(ts_args_type = "command: string, options: import('./types.js').ImpactOptions")]
pub fn command_reaches(env: Env, command: String, options: Option<Unknown>) -> napi::Result<bool> {
    call(env, || watching(options, move |host, options| gate::command_reaches(host, &command, options)))
}

/// The tests that reach `file` and their recorded states, in words for a validator.
#[napi(ts_args_type = "file: string, root?: string")]
pub fn briefing(env: Env, file: String, root: Option<Unknown>) -> napi::Result<String> {
    call(env, || hosted(argument(root, "root")?, move |host| gate::briefing(host, &file)))
}

fn judge(rule: Option<Unknown>, action: Action, options: Option<Unknown>) -> Result<Option<String>> {
    let options = argument::<Option<_>>(options, "options")?.unwrap_or_default();
    Ok(argument::<WriteRule>(rule, "rule")?.judge(action, options, current_folder()?))
}

fn watching(
    options: Option<Unknown>,
    ask: impl FnOnce(&Host, &ImpactOptions) -> Result<bool> + Send + 'static,
) -> Result<bool> {
    let options: ImpactOptions = argument(options, "the first argument of whenImpacting")?;
    hosted(options.root.clone(), move |host| ask(host, &options))
}

fn hosted<T: Send + 'static>(
    root: Option<String>,
    ask: impl FnOnce(&Host) -> Result<T> + Send + 'static,
) -> Result<T> {
    gate::guard(Deadline::default(), move || ask(&Host::new(root.as_deref(), &current_folder()?)?))
}

fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|cause| Error::io(Path::new("."), &cause))
}
