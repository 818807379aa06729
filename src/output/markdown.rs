//! Helpers for GitHub-flavoured Markdown: escaping text from users, and tables that fit in a comment.

use base::text::printable;

/// Escapes `text` for a table cell or a line, so that it causes no markup, HTML, mention or line break.
pub fn escape(text: &str) -> String {
    let text = printable(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_within_word = || {
            text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            // GitHub finds mentions, issue numbers and links after it has undone escapes.
            '@' | '#' => escaped.extend([character.to_string().as_str(), "&#8203;"]),
            ':' if text[at..].starts_with("://") => escaped.push_str("&#8203;:"),
            '_' if is_within_word() => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Builds a table from cells that are already Markdown. Rows past the size limit are only counted.
pub fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    /// GitHub refuses a comment of more than 65,536 characters.
    const MAX_BYTES: usize = 25_000;
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let mut table = line(&headings.map(String::from)) + &line(&headings.map(|_| "---".into()));
    let mut rows = rows.into_iter();
    while table.len() < MAX_BYTES
        && let Some(row) = rows.next()
    {
        table += &line(&row);
    }
    match rows.count() {
        0 => table,
        rest => format!("{table}\nAnd {rest} more.\n"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_becomes_text() {
        assert_eq!(
            super::escape("a|b\n<img src=x> `c` [d](e) _f_ snake_case @you"),
            r"a\|b &lt;img src=x&gt; \`c\` \[d\](e) \_f\_ snake_case @&#8203;you"
        );
    }
}
