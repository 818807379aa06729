//! Progress on stderr: a bar on a terminal, and plain lines elsewhere.

use std::time::Duration;

use base::text::printable;
use engine::run::Progress;
use engine::runner::Outcome;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::print;
use crate::output::style::label;

/// Shows the progress of `run`, `prove` or `replay`. The bar is cleared when this is dropped.
pub struct Display(ProgressBar);

impl Display {
    /// Starts the display. `is_plain` turns the bar off, for when a runner's own output goes to the terminal
    /// too.
    pub fn new(is_plain: bool) -> Self {
        let bar = if is_plain { ProgressBar::hidden() } else { ProgressBar::new(0) };
        if !bar.is_hidden() {
            let template =
                ProgressStyle::with_template("{spinner} {bar:24} {pos}/{len} {elapsed} eta {eta} {wide_msg}");
            bar.set_style(template.expect("the template is valid"));
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }
}

impl Progress for Display {
    fn expect(&mut self, files: usize) {
        self.0.inc_length(files as u64);
    }

    fn stage(&mut self, what: &str, left: Option<Duration>) {
        let left = left
            .map(|left| format!(" (about {} left)", HumanDuration(left.max(Duration::from_secs(1)))))
            .unwrap_or_default();
        self.0.suspend(|| print::note(&format!("{what}{left}")));
    }

    fn step(&mut self, what: &str) {
        if self.0.is_hidden() {
            print::note(&format!("> {what}"));
        }
        self.0.set_message(printable(what));
    }

    fn file(&mut self, path: &str, outcome: Outcome) {
        let line = format!("{} {path}", label(outcome).0);
        if self.0.is_hidden() || !outcome.is_ok() {
            self.0.suspend(|| print::note(&line));
        }
        self.0.inc(1);
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
