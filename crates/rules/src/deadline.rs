//! Runs a rule's work on a separate thread, under a deadline. Most agents allow an action whose hook times
//! out, so a slow rule has to give up and block before that happens. Start at [`guard`].

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use base::error::{Code, Error, Result};
use serde::Deserialize;

/// The shortest timeout of an agent is 30 s, and Probity needs some of that to start.
const DEFAULT_SECONDS: u64 = 20;
/// Enough stack for the most deeply nested shell line that the nesting limits allow.
const STACK_BYTES: usize = 32 << 20;

/// How long the rules may take over one action, given in seconds.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "f64")]
pub struct Deadline {
    limit: Option<Duration>,
    spent: Duration,
}

/// What the rules share while they judge one action, in seconds.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(optional_fields))]
pub struct Clock {
    /// The time that earlier rules took.
    pub spent: f64,
    /// The deadline that another rule was given.
    pub limit: Option<f64>,
}

impl Deadline {
    /// Returns this deadline with the time that earlier rules took counted against it. If it has no limit of
    /// its own, it takes the limit of `clock`.
    #[must_use]
    pub fn with_clock(self, clock: Clock) -> Self {
        let time = |seconds| Duration::try_from_secs_f64(seconds).ok();
        Self {
            limit: self.limit.or(clock.limit.and_then(time)),
            spent: time(clock.spent).unwrap_or_default(),
        }
    }
}

impl TryFrom<f64> for Deadline {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Self, String> {
        let time = Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
        time.map(|time| Self { limit: Some(time), ..Self::default() })
            .ok_or_else(|| format!("expected a number of seconds above 0, not {seconds}"))
    }
}

/// Returns the result of `work`, or an error once the deadline passes. Late work is not cancelled: its thread
/// ends with the process.
pub fn guard<T: Send + 'static>(
    Deadline { limit, spent }: Deadline,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let limit = limit.unwrap_or(Duration::from_secs(DEFAULT_SECONDS));
    let (sender, receiver) = mpsc::channel();
    let worker = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || drop(sender.send(work())))
        .map_err(|cause| Error::new(Code::Io, "a new thread", cause, "Try again"))?;
    match receiver.recv_timeout(limit.saturating_sub(spent)) {
        Ok(result) => result,
        Err(RecvTimeoutError::Disconnected) => {
            std::panic::resume_unwind(worker.join().expect_err("only a panic sends nothing"))
        }
        Err(RecvTimeoutError::Timeout) => {
            let problem = format!("it did not finish within {} s", limit.as_secs_f64());
            let remedy = "Run `npx probity-impact run`, which also fills the cache, and try again";
            Err(Error::new(Code::LimitExceeded, "The check", problem, remedy))
        }
    }
}
