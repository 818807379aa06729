//! Splits the lockfiles of pnpm and Yarn into blocks by their indentation. Start at [`blocks`].
//!
//! Programs write these files, in a small and regular part of YAML. A YAML parser would take several times as
//! long as all the rest of a selection, and cannot read Yarn 1's dialect.

/// A line with all the deeper lines that follow it.
#[derive(Clone, Copy, Default)]
pub struct Block<'t> {
    /// The line's key, without quotes around it.
    pub key: &'t str,
    /// What follows the key on its line, without quotes around it.
    pub value: &'t str,
    /// The deeper lines.
    pub body: &'t str,
}

impl<'t> Block<'t> {
    /// The blocks in this one's body.
    pub fn children(self) -> impl Iterator<Item = Block<'t>> {
        blocks(self.body)
    }

    /// The first child called `key`, or an empty block.
    pub fn get(self, key: &str) -> Self {
        self.children().find(|child| child.key == key).unwrap_or_default()
    }
}

/// The outermost blocks of `text`.
pub fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let head = loop {
            let (line, after) = first_line(rest)?;
            rest = after;
            if !is_blank(line) {
                break line;
            }
        };
        let (depth, start) = (indent(head), rest);
        while let Some((_, after)) =
            first_line(rest).filter(|(line, _)| indent(line) > depth || is_blank(line))
        {
            rest = after;
        }
        let (key, value) = split(head.trim_ascii());
        Some(Block { key: unquoted(key), value: unquoted(value), body: &start[..start.len() - rest.len()] })
    })
}

fn first_line(text: &str) -> Option<(&str, &str)> {
    match memchr::memchr(b'\n', text.as_bytes()) {
        Some(end) => Some((&text[..end], &text[end + 1..])),
        None => (!text.is_empty()).then_some((text, "")),
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn is_blank(line: &str) -> bool {
    matches!(line.trim_ascii_start().bytes().next(), None | Some(b'#'))
}

/// Splits `key:`, `key: value`, or Yarn 1's `key value`.
fn split(line: &str) -> (&str, &str) {
    if let Some(key) = line.strip_suffix(':') {
        return (key, "");
    }
    let closing_quote =
        line.strip_prefix(['"', '\'']).and_then(|rest| memchr::memchr(line.as_bytes()[0], rest.as_bytes()));
    let after_quote = closing_quote.map_or(0, |at| at + 2);
    let end =
        line[after_quote..].bytes().position(|byte| byte == b' ').map_or(line.len(), |at| after_quote + at);
    (line[..end].trim_end_matches(':'), line[end..].trim_ascii_start())
}

/// Removes the quotes around `text`.
pub fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\''])
}
