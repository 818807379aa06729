//! Rewrites a heredoc as a here-string, to work around tree-sitter's Bash grammar.
//!
//! The grammar rejects much of what may follow a heredoc on its first line, such as `2>&1 | tail` or `; ls`.
//! A here-string means the same, and is accepted anywhere.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

/// Matches a heredoc's first line, unless a `\`, backtick or parenthesis might continue it on the next.
static FIRST_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let delimiter = r#"'[^'\n]+'|"[\w .-]+"|\\?[\w.-]+"#;
    Regex::new(&format!(r"^<<(-?)[ \t]*({delimiter})((?:[ \t;|&>][^\\`(\n]*)?)\n")).expect("a valid pattern")
});

/// Returns `text` with its first heredoc turned into a here-string, or `None` if there is none that can be
/// rewritten. `root` is the syntax tree of `text`.
pub(super) fn replace_first_heredoc(text: &str, root: Node) -> Option<String> {
    let (before, heredoc) = text.split_at_checked(first_operator(root)?)?;
    let (first_line, [dash, delimiter, rest]) = FIRST_LINE.captures(heredoc)?.extract();
    // An unclosed quote would also continue on the next line.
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

/// Turns the body of an unquoted heredoc into a double-quoted string with the same expansions.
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
