//! Small helpers that format counts, lists and runners' output for messages to the user.

/// Formats a number with its noun, such as `1 test` or `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few items and the number of the rest: `a, b, c and 4 more`.
pub fn some_of<T: AsRef<str>>(items: &[T]) -> String {
    const SHOWN: usize = 3;
    let shown = items.iter().take(SHOWN).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if items.len() > SHOWN { format!("{shown} and {} more", items.len() - SHOWN) } else { shown }
}

/// Escapes the control characters in `text`, so that a terminal displays them instead of acting on them.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            printable.extend(character.escape_default());
        } else {
            printable.push(character);
        }
    }
    printable
}

/// Shortens a test runner's failure message to its most informative line.
pub fn gist(message: &str) -> String {
    const MAX_CHARS: usize = 160;
    let lines: Vec<_> = message.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    // The message may be a program's whole output, so prefer the first line that looks like an error.
    let is_telling = |line: &str| {
        ["Error", "error", "assert", "expected", "FAIL"].iter().any(|word| line.contains(word))
            && !["throw ", "node:", "at "].iter().any(|start| line.starts_with(start))
    };
    let lines = &lines[lines.iter().position(|line| is_telling(line)).unwrap_or(0)..];
    let goes_on = lines.first().is_some_and(|line| line.ends_with(':'));
    let gist = lines[..lines.len().min(1 + usize::from(goes_on))].join(" ");
    match gist.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}...", &gist[..end]),
        None => gist,
    }
}

#[cfg(test)]
mod tests {
    use super::gist;

    #[test]
    fn the_gist_is_the_error_and_what_it_announces() {
        assert_eq!(
            gist("file:///a.js:2\n  throw new Error(x)\nError: not equal:\n\n5 !== 6\n at a"),
            "Error: not equal: 5 !== 6"
        );
        assert_eq!((gist("low\nmore").as_str(), gist("").as_str()), ("low", ""));
    }
}
