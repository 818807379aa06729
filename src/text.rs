//! Wording that messages share.

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few items and the number of the rest: `a, b, c and 4 more`.
pub fn some_of<T: AsRef<str>>(items: &[T]) -> String {
    const SHOWN: usize = 3;
    let shown = items.iter().take(SHOWN).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if items.len() > SHOWN { format!("{shown} and {} more", items.len() - SHOWN) } else { shown }
}

/// `text` with its control characters spelled out, so that a terminal shows it and does not obey it.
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

/// The start of a runner's message, on one line.
pub fn gist(message: &str) -> String {
    const MAX_CHARS: usize = 160;
    let mut lines = message.lines().map(str::trim).filter(|line| !line.is_empty());
    // A program's whole output starts with anything, so the first line that reads like an error is better.
    let is_telling = |line: &&str| {
        ["Error", "error", "assert", "expected", "FAIL", "panic"].iter().any(|word| line.contains(word))
    };
    let is_code =
        |line: &&str| line.starts_with("throw ") || line.starts_with("node:") || line.starts_with("at ");
    let line = lines
        .clone()
        .filter(|line| !is_code(line))
        .find(is_telling)
        .or_else(|| lines.next())
        .unwrap_or_default();
    match line.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}
