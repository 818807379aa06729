//! Colours and indentation for terminal output. `cli::print` strips the colours when the output is not a
//! terminal, or `NO_COLOR` is set.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use base::text::printable;
use engine::runner::Outcome;

/// The style for what went well.
pub const GOOD: Style = AnsiColor::Green.on_default();
/// The style for what needs fixing.
pub const BAD: Style = AnsiColor::Red.on_default().bold();
/// The style for what is worth a look.
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();

/// Returns `text` made safe to print, and wrapped in the escape codes of `style`.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// The first lines of a runner's message, indented and made safe to print.
pub fn indented(message: &str) -> String {
    const SHOWN: usize = 25;
    let mut lines = message.trim().lines();
    let mut text = String::new();
    for line in lines.by_ref().take(SHOWN) {
        let _ = writeln!(text, "    {}", printable(&line.replace('\t', "  ")));
    }
    if let rest @ 1.. = lines.count() {
        let _ = writeln!(text, "    ({rest} more lines)");
    }
    text
}

/// The word for an outcome, and its colour.
pub fn label(outcome: Outcome) -> (&'static str, Style) {
    match outcome {
        Outcome::Passed => ("passed", GOOD),
        Outcome::Skipped => ("skipped", NOTABLE),
        Outcome::NotRun => ("not run", NOTABLE),
        Outcome::Failed => ("failed", BAD),
        Outcome::Filtered => ("filtered", BAD),
        Outcome::Empty => ("empty", BAD),
        Outcome::Incomplete => ("incomplete", BAD),
        Outcome::TimedOut => ("timed out", BAD),
        Outcome::NoRunner => ("no runner", BAD),
        Outcome::InputsChanged => ("inputs changed", BAD),
    }
}
