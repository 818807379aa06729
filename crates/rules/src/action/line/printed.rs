//! Predicts what simple commands such as `echo` and `printf` print. Start at [`output`].

use super::call::{Call, program_name};
use super::flow::Shell;
use super::holes::is_known;

/// A placeholder for the file name that `mktemp` picks.
pub const MADE_BY_MKTEMP: &str = "made-by-mktemp";

/// Predicts what a command prints, for the few that are used to build messages, scripts and paths. `None` for
/// any other.
pub fn output(call: Call, shell: &Shell) -> Option<String> {
    let (first, arguments) = call.words.split_first()?;
    match (program_name(first).as_str(), arguments) {
        ("cat", []) => call.input.map(Into::into),
        ("dirname", [file]) if is_known(file) => {
            Some(file.rsplit_once('/').map_or(".", |(folder, _)| folder).into())
        }
        // The name is unknown, but the path is known to be in the temp folder.
        ("mktemp", _) if arguments.iter().all(|word| word == "-d") => {
            Some(std::env::temp_dir().join(MADE_BY_MKTEMP).to_str()?.into())
        }
        ("pwd", []) => Some(shell.folder.as_ref()?.to_str()?.into()),
        ("echo", [flag, rest @ ..]) if flag == "-e" => Some(rest.join(" ").replace("\\n", "\n") + "\n"),
        ("echo", _) if arguments.first().is_none_or(|word| !word.starts_with('-')) => {
            Some(arguments.join(" ") + "\n")
        }
        ("printf", [format, values @ ..]) => printf(format, values),
        _ => None,
    }
}

/// Simulates `printf` for formats with only `%s` and `\n`. The format repeats until the values run out.
fn printf(format: &str, values: &[String]) -> Option<String> {
    let format = format.replace("\\n", "\n");
    let pieces: Vec<_> = format.split("%s").collect();
    if format.starts_with('-') || pieces.iter().any(|piece| piece.contains(['%', '\\'])) {
        return None;
    }
    let round = |values: &[String]| {
        let filled = values.iter().map(String::as_str).chain(std::iter::repeat(""));
        pieces[1..].iter().zip(filled).fold(pieces[0].to_owned(), |text, (piece, value)| text + value + piece)
    };
    Some(if pieces.len() == 1 || values.is_empty() {
        round(&[])
    } else {
        values.chunks(pieces.len() - 1).map(round).collect()
    })
}
