//! The addon functions that the Probity rules in `js/rules/` call. Each converts its arguments, asks the
//! `rules` crate under a deadline, and returns a message or a boolean. Start at [`judge_command`].

use std::path::{Path, PathBuf};
use std::time::Instant;

use base::config;
use base::error::{Code, Error, Result};
use napi::{Env, Unknown};
use napi_derive::napi;
use rules::gate::{
    self, Block, Clock, Deadline, FailFirstOptions, Host, ImpactOptions, ImpactedTestsOptions,
};
use rules::verify::{Action, WriteRule};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::boundary::{argument, call};

/// The name and the options of one of our rules, as given in a Probity config.
#[derive(Deserialize)]
struct Rule {
    name: String,
    #[serde(default)]
    options: Value,
}

/// Why the rule `name` blocks a shell line, or null if it does not. A block also lists what `others` need.
#[napi(
    ts_args_type = "name: string, command: string, options: object | undefined, others: { name: string, options?: object }[], clock: import('./types.js').Clock"
)]
#[allow(clippy::needless_pass_by_value, reason = "napi gives an owned string")]
pub fn judge_command(
    env: Env,
    name: String,
    command: String,
    options: Option<Unknown>,
    others: Option<Unknown>,
    clock: Option<Unknown>,
) -> napi::Result<Option<String>> {
    call(env, || {
        let (started, clock) = (Instant::now(), argument::<Clock>(clock, "clock")?);
        let ask = |rule: Rule| {
            rule.judge(&command, Clock { spent: clock.spent + started.elapsed().as_secs_f64(), ..clock })
        };
        let options = argument(options, &format!("the options of {name}"))?;
        let Some(mut block) = ask(Rule { name, options })? else { return Ok(None) };
        // An error in another rule's options is ignored here. That rule reports it when it runs.
        let others =
            argument::<Vec<Rule>>(others, "rules").ok().filter(|_| block.has_needs()).unwrap_or_default();
        others.into_iter().filter_map(|rule| ask(rule).ok()?).for_each(|other| block.add(other));
        Ok(Some(block.text()))
    })
}

impl Rule {
    fn judge(self, command: &str, clock: Clock) -> Result<Option<Block>> {
        let (command, current) = (command.to_owned(), current_folder()?);
        Ok(match self.name.as_str() {
            "requireImpactedTests" => {
                let options: ImpactedTestsOptions = self.options()?;
                let options =
                    ImpactedTestsOptions { deadline: options.deadline.with_clock(clock), ..options };
                gate::require_impacted_tests(command, options, current)
            }
            "requireFailFirst" => {
                let options: FailFirstOptions = self.options()?;
                let options = FailFirstOptions { deadline: options.deadline.with_clock(clock), ..options };
                gate::require_fail_first(command, options, current)
            }
            name => {
                let rule: WriteRule = config::parse(name.into(), "rule", Code::InvalidArgument)?;
                rule.judge(Action::Command(command), self.options()?, current, clock)
            }
        })
    }

    fn options<T: DeserializeOwned + Default>(&self) -> Result<T> {
        let input = format!("the options of {}", self.name);
        Ok(config::parse::<Option<T>>(self.options.clone(), &input, Code::InvalidArgument)?
            .unwrap_or_default())
    }
}

/// Why a rule for writes blocks this write, or null if it does not.
#[napi(
    ts_args_type = "rule: import('./types.js').WriteRule, file: string, content: string, options: import('./types.js').Options | undefined, clock: import('./types.js').Clock"
)]
pub fn judge_write(
    env: Env,
    rule: Option<Unknown>,
    file: String,
    content: String,
    options: Option<Unknown>,
    clock: Option<Unknown>,
) -> napi::Result<Option<String>> {
    call(env, || {
        let (rule, options) =
            (argument::<WriteRule>(rule, "rule")?, argument::<Option<_>>(options, "options")?);
        let write = Action::Write { path: file, content };
        let block =
            rule.judge(write, options.unwrap_or_default(), current_folder()?, argument(clock, "clock")?);
        Ok(block.map(|block| block.text()))
    })
}

/// Whether a write to `file` reaches a watched file.
#[napi(
    ts_args_type = "file: string, options: import('./types.js').ImpactOptions, clock: import('./types.js').Clock"
)]
pub fn write_reaches(
    env: Env,
    file: String,
    options: Option<Unknown>,
    clock: Option<Unknown>,
) -> napi::Result<bool> {
    call(env, || watching(options, clock, move |host, options| gate::write_reaches(host, &file, options)))
}

/// Whether the change that is pending for a shell line reaches a watched file.
#[napi(
    ts_args_type = "command: string, options: import('./types.js').ImpactOptions, clock: import('./types.js').Clock"
)]
pub fn command_reaches(
    env: Env,
    command: String,
    options: Option<Unknown>,
    clock: Option<Unknown>,
) -> napi::Result<bool> {
    call(env, || {
        watching(options, clock, move |host, options| gate::command_reaches(host, &command, options))
    })
}

/// The tests that reach `file` and their recorded states, in words for a validator.
#[napi(ts_args_type = "file: string, root: string | undefined, clock: import('./types.js').Clock")]
pub fn briefing(
    env: Env,
    file: String,
    root: Option<Unknown>,
    clock: Option<Unknown>,
) -> napi::Result<String> {
    call(env, || hosted(argument(root, "root")?, clock, move |host| gate::briefing(host, &file)))
}

fn watching(
    options: Option<Unknown>,
    clock: Option<Unknown>,
    ask: impl FnOnce(&Host, &ImpactOptions) -> Result<bool> + Send + 'static,
) -> Result<bool> {
    let options: ImpactOptions = argument(options, "the first argument of whenImpacting")?;
    hosted(options.root.clone(), clock, move |host| ask(host, &options))
}

fn hosted<T: Send + 'static>(
    root: Option<String>,
    clock: Option<Unknown>,
    ask: impl FnOnce(&Host) -> Result<T> + Send + 'static,
) -> Result<T> {
    let deadline = Deadline::default().with_clock(argument(clock, "clock")?);
    gate::guard(deadline, move || ask(&Host::new(root.as_deref(), &current_folder()?)?))
}

fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|cause| Error::io(Path::new("."), &cause))
}
