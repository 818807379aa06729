//! Runs a child process so that it can neither hang us nor leave processes behind. [`supervise`] takes a
//! command, and returns how it ended. [`output`] reads what it prints, and [`tree`] kills its descendants.

mod output;
mod tree;

use std::fmt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use output::Output;
use tree::Tree;

use super::interrupt;

/// How often the timeout, Ctrl-C and the observer are checked.
const TICK: Duration = Duration::from_millis(10);
/// How long to wait for the end of the output, which a surviving process may hold open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(100);

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The process exited by itself.
    Exited(ExitStatus),
    /// We ended it after this long.
    TimedOut(Duration),
    /// We ended it, for Ctrl-C or because the observer had seen enough.
    Stopped,
}

impl Ending {
    /// Whether it exited with 0.
    pub fn is_clean(self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }

    /// Whether a shell says that it did not find the program.
    pub fn is_not_found(self) -> bool {
        matches!(self, Self::Exited(status) if status.code() == Some(if cfg!(windows) { 9009 } else { 127 }))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exited(status) => match status.code() {
                Some(code) => write!(formatter, "exited with {code}"),
                None => write!(formatter, "was ended by {status}"),
            },
            Self::TimedOut(limit) => write!(formatter, "timed out after {} s", limit.as_secs_f64()),
            Self::Stopped => formatter.write_str("was stopped"),
        }
    }
}

/// Follows a process while it runs. Output that comes after we begin to stop the process is not passed on.
pub trait Observer {
    /// Takes a line of stdout or stderr.
    fn line(&mut self, _line: &str) {}

    /// Called often, and once more after the process exits. Returning `true` stops the process.
    fn has_seen_enough(&mut self) -> bool {
        false
    }
}

impl Observer for () {}

/// What becomes of processes that are still running after a clean exit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leftovers {
    /// They are killed.
    End,
    /// They keep running, as a database must that a build step starts for the tests.
    Keep,
}

/// The result of a process that has ended.
pub struct Finished {
    pub ending: Ending,
    /// The end of what it printed.
    pub output: String,
    pub elapsed: Duration,
}

/// How to supervise a process.
#[derive(Clone, Copy)]
pub struct Options {
    /// The time limit, or `None` for no limit.
    pub timeout: Option<Duration>,
    /// Copy the process's output to stderr.
    pub verbose: bool,
}

/// Runs `command` without stdin, until it exits, its time is up or the user interrupts.
pub fn supervise(
    mut command: Command,
    options: Options,
    leftovers: Leftovers,
    observer: &mut dyn Observer,
) -> std::io::Result<Finished> {
    let _timer = base::log::timed(|| base::log::started(&command));
    let (reader, writer) = std::io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut output = Output::of(reader, options.verbose)?;
    let started = Instant::now();
    let mut tree = Tree::spawn(command)?;
    let ending = loop {
        output.read(TICK, observer);
        let has_seen_enough = observer.has_seen_enough();
        // On Windows, Ctrl-C reaches the child too, and its exit then says nothing about its tests.
        if interrupt::is_requested() {
            break Ending::Stopped;
        } else if let Some(status) = tree.status()? {
            break Ending::Exited(status);
        } else if has_seen_enough {
            break Ending::Stopped;
        } else if let Some(limit) = options.timeout.filter(|&limit| started.elapsed() >= limit) {
            break Ending::TimedOut(limit);
        }
    };
    let elapsed = started.elapsed();
    if ending.is_clean() && leftovers == Leftovers::Keep {
        tree.spare();
    }
    drop(tree);
    if matches!(ending, Ending::Exited(_)) {
        output.drain(DRAIN_TIMEOUT, observer);
        observer.has_seen_enough();
    }
    Ok(Finished { ending, output: output.into_tail(), elapsed })
}
