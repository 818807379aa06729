//! One expanded command, and the name of the program that it starts.

use std::rc::Rc;

/// The shells whose scripts are followed as Bash.
pub const SHELLS: [&str; 6] = ["bash", "sh", "zsh", "dash", "ksh", "ash"];

/// A simple command, expanded.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The command's name and its arguments.
    pub words: &'a [String],
    /// The command's standard input, if that is known.
    pub input: Option<&'a str>,
    /// The start of the command's text, for messages.
    pub text: &'a Rc<str>,
}

/// Returns a program's name without its folder, `.exe` or `.cmd`. The name is in lower case, since macOS and
/// Windows ignore case when they look for a program.
pub fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_ascii_lowercase();
    name.trim_end_matches(".exe").trim_end_matches(".cmd").into()
}
