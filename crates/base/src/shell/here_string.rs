//! The grammar rejects much of what may follow a heredoc on its first line, such as `2>&1 | tail` or `; ls`.
//! A here-string says the same, and may stand anywhere.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

/// The rest of the line must not reach into the next: no `\`, no backtick, no bracket.
static FIRST_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let delimiter = r#"'[^'\n]+'|"[\w .-]+"|\\?[\w.-]+"#;
    Regex::new(&format!(r"^<<(-?)[ \t]*({delimiter})((?:[ \t;|&>][^\\`(\n]*)?)\n")).expect("a valid pattern")
});

/// `text` with the first heredoc of its tree turned into a here-string.
pub(super) fn replace_first_heredoc(text: &str, root: Node) -> Option<String> {
    let (before, heredoc) = text.split_at_checked(first_operator(root)?)?;
    let (first_line, [dash, delimiter, rest]) = FIRST_LINE.captures(heredoc)?.extract();
    // So must no open quote.
    shlex::split(rest)?;

    let end = delimiter.trim_matches(['\'', '"', '\\']);
    let (mut body, mut lines) = (String::new(), heredoc[first_line.len()..].split_inclusive('\n'));
    loop {
        let line = lines.next()?;
        let line = if dash.is_empty() { line } else { line.trim_start_matches('\t') };
        if line.strip_suffix('\n') == Some(end) {
            break;
        }
        body += line;
    }
    let word = if end == delimiter { expanding(&body) } else { format!("'{}'", body.replace('\'', r"'\''")) };
    Some(format!("{before}<<<{word}{rest}\n{}", lines.collect::<String>()))
}

/// A string that expands what the body of an unquoted heredoc does.
pub(super) fn expanding(body: &str) -> String {
    format!("\"{}\"", body.replace("\\\"", "\"").replace('"', "\\\""))
}

fn first_operator(root: Node) -> Option<usize> {
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if matches!(node.kind(), "<<" | "<<-") && node.next_sibling()?.kind() == "heredoc_start" {
            return Some(node.start_byte());
        }
        pending.extend(super::children(node).into_iter().rev());
    }
    None
}
