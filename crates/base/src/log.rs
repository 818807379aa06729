//! The debug log: what was read, asked, cached and started, and how long each step took.
//!
//! `PROBITY_IMPACT_LOG=debug` switches it on. It goes to stderr, or to the file that `PROBITY_IMPACT_LOG_FILE`
//! names, and never to stdout, which carries a hook's verdict. While it is off, no message is formatted.

use std::fs::File;
use std::io::Write;
use std::time::Instant;

use log::{Level, LevelFilter};

/// Keeps our lines apart from those of the libraries that we use.
const TARGET: &str = "probity_impact";

/// Switches the log on if the environment asks for it. Call it once, before any work.
pub fn start() {
    let level = std::env::var("PROBITY_IMPACT_LOG").ok().and_then(|level| level.parse::<LevelFilter>().ok());
    let Some(level) = level else { return };
    let (mut logger, started) = (env_logger::Builder::new(), Instant::now());
    logger.filter_module(TARGET, level).format(move |line, record| {
        writeln!(line, "[{} +{:.1?}] {}", std::process::id(), started.elapsed(), record.args())
    });
    let file = std::env::var_os("PROBITY_IMPACT_LOG_FILE").filter(|path| !path.is_empty());
    let failure = match file.map(|path| File::options().create(true).append(true).open(path)) {
        Some(Ok(file)) => {
            logger.target(env_logger::Target::Pipe(Box::new(file)));
            None
        }
        opened => opened.and_then(Result::err),
    };
    _ = logger.try_init();
    if let Some(cause) = failure {
        log::error!(target: TARGET, "PROBITY_IMPACT_LOG_FILE cannot be opened: {cause}");
    }
}

/// Logs one line.
pub fn note(message: impl FnOnce() -> String) {
    log::debug!(target: TARGET, "{}", message());
}

/// Logs a step with its duration when the returned value is dropped.
#[must_use = "the step is timed until this is dropped"]
pub fn timed(step: impl FnOnce() -> String) -> Timer {
    Timer(log::log_enabled!(target: TARGET, Level::Debug).then(|| (step(), Instant::now())))
}

/// Describes a process by its program and arguments. Its variables are left out, since they may hold secrets.
pub fn started(command: &std::process::Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    format!("started {}", words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "))
}

/// A step that is being timed, or nothing while the log is off.
pub struct Timer(Option<(String, Instant)>);

impl Drop for Timer {
    fn drop(&mut self) {
        if let Some((step, started)) = &self.0 {
            note(|| format!("{step} ({:.1?})", started.elapsed()));
        }
    }
}
