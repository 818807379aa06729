//! Writes the output of all commands. Results go to stdout, and notes, warnings and errors go to stderr.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use base::error::{Error, Result, Warning};
use base::text::printable;
use serde::Serialize;

/// Writes `text` to stdout. It is not an error if the reader closes the pipe early, as `head` does.
pub fn result(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::io(Path::new("stdout"), &cause)),
        _ => Ok(()),
    }
}

/// Like [`result`], for coloured text. The colours are stripped unless stdout should have them.
pub fn styled(text: impl std::fmt::Display) -> Result<()> {
    let text = text.to_string();
    if anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never {
        result(&anstream::adapter::strip_str(&text).to_string())
    } else {
        result(&text)
    }
}

/// Writes a report to the file at `path`, creating its folder if necessary.
pub fn file(path: &Path, text: &str) -> Result<()> {
    let write =
        || std::fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| std::fs::write(path, text));
    write().map_err(|cause| Error::io(path, &cause))
}

/// Writes `value` to stdout as indented JSON.
pub fn json(value: &impl Serialize) -> Result<()> {
    result(&(serde_json::to_string_pretty(value).expect("results are plain data") + "\n"))
}

/// Writes one line to stderr.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Writes the first few `items` to stderr under one label, and counts the rest.
pub fn notes(label: &str, items: impl IntoIterator<Item: std::fmt::Display>) {
    const SHOWN: usize = 10;
    let mut items = items.into_iter();
    for item in items.by_ref().take(SHOWN) {
        note(&format!("{label}: {item}"));
    }
    if let rest @ 1.. = items.count() {
        note(&format!("{label}: {rest} more; --json lists them all"));
    }
}

/// Writes each warning to stderr.
pub fn warnings(warnings: &[Warning]) {
    for warning in warnings {
        note(&format!("warning: {}", warning.message));
    }
}

/// Writes an error to stderr.
pub fn error(error: &Error) {
    note(&format!("error: {error}"));
}
