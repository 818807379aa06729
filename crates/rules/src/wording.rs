//! Formats the pieces of a message for an agent. Text from users, such as paths and failure messages, is
//! clipped and cannot span several lines.

use std::path::Path;

use base::error::Result;
use base::path::Root;
use base::text::printable;
use engine::evidence::TestStatus;
use select::Project;

/// The size limit of one item in a list.
pub const LINE_BYTES: usize = 220;
/// The size limit of a longer note, such as a reason or an error.
pub const NOTE_BYTES: usize = 320;

/// Returns `text` as one printable line of at most `bytes` bytes, with an ellipsis if it was cut.
pub fn clipped(text: &str, bytes: usize) -> String {
    let mut line = printable(&text[..text.floor_char_boundary(bytes + 4)]);
    if line.len() > bytes {
        line.truncate(line.floor_char_boundary(bytes - '…'.len_utf8()));
        line.push('…');
    }
    line
}

/// Formats a test and its state as one item of a list.
pub fn listed(test: &TestStatus) -> String {
    clipped(&format!("- {}: {}", test.path, test.describe()), LINE_BYTES)
}

/// Returns the first `shown` lines, followed by a line that counts any others.
pub fn first_of(lines: &[String], shown: usize) -> Vec<String> {
    let rest = (lines.len() > shown).then(|| format!("- and {} more", lines.len() - shown));
    lines.iter().take(shown).cloned().chain(rest).collect()
}

/// Builds the `npx probity-impact` command with the arguments `words`. It adds `--root` if the command would
/// not find the project from `folder`.
pub fn command(words: &[&str], project: &Project, folder: &Path) -> Result<String> {
    let root = project.config.root.path();
    let spelled = root.to_string_lossy();
    let root_flag: &[&str] = if Root::above(folder)?.path() == root { &[] } else { &["--root", &spelled] };
    let words = [&["npx", "probity-impact"], words, root_flag].concat();
    Ok(words.into_iter().map(quoted).collect::<Vec<_>>().join(" "))
}

/// Quotes `word` as one argument for a POSIX shell.
pub fn quoted(word: &str) -> String {
    // `shlex` would quote the tilde of `HEAD~1`, although a tilde is only special at the start of a word.
    if word.strip_suffix("~1").is_some_and(|rest| !rest.is_empty() && rest.chars().all(char::is_alphanumeric))
    {
        return word.into();
    }
    shlex::try_quote(word).unwrap_or_default().into()
}
