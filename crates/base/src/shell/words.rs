//! Converts tree-sitter's word nodes to [`Word`] values: it removes quotes and escapes, and marks the
//! expansions. Start at `Source::word`.

use tree_sitter::Node;

use super::{Part, Piece, Script, Source, Word, children, with_tree};

/// Makes a word of quoted literal text.
pub fn text(text: &str) -> Word {
    quoted(bare(Piece::Text(text.into())))
}

/// Makes a word whose value is unknown, and whose expansion runs the commands in `inside`.
pub fn unknown(inside: Script) -> Word {
    bare(Piece::Unknown(inside))
}

/// Marks every part of `word` as quoted.
pub fn quoted(word: Word) -> Word {
    word.into_iter().map(|part| Part { is_quoted: true, ..part }).collect()
}

fn bare(piece: Piece) -> Word {
    vec![Part { piece, is_quoted: false, written: None }]
}

fn expansion(piece: Piece, source: &str) -> Word {
    vec![Part { piece, is_quoted: false, written: Some(source.trim_start().into()) }]
}

impl Source<'_> {
    /// Converts consecutive word nodes, and rejoins those that the grammar splits but the shell does not.
    /// Returns `None` where the grammar has wrongly read past the end of a line.
    pub(super) fn words(self, nodes: &[Node]) -> Option<Vec<Word>> {
        let (mut words, mut end) = (Vec::<Word>::new(), None);
        for &node in nodes {
            let gap =
                end.and_then(|end| self.text.get(end..node.start_byte())).map(|gap| gap.replace("\\\n", ""));
            match gap.as_deref() {
                Some(gap) if gap.contains('\n') || self.of(node).starts_with('\n') => return None,
                Some("") => words.last_mut()?.extend(self.word(node)?),
                _ => words.push(self.word(node)?),
            }
            end = Some(node.end_byte());
        }
        Some(words)
    }

    /// Converts one word node.
    pub(super) fn word(self, node: Node) -> Option<Word> {
        let (inner, source, parts) = (self.deeper()?, self.of(node), children(node));
        Some(match (node.kind(), &parts[..]) {
            ("command_name" | "concatenation", _) => inner.words(&parts)?.into_iter().flatten().collect(),
            ("translated_string", [.., string]) => inner.word(*string)?,
            ("string", _) => inner.string(node)?,
            ("raw_string", _) => text(source.get(1..source.len() - 1)?),
            ("ansi_c_string", _) => ansi_c(source.get(2..source.len() - 1)?),
            ("simple_expansion", [_, name]) | ("expansion", [_, name, _]) if name.child_count() == 0 => {
                expansion(Piece::Variable(self.of(*name).into()), source)
            }
            ("command_substitution", _) => expansion(Piece::Output(inner.script(node)?), source),
            ("variable_assignment", _) => {
                let (name, value) = inner.assignment(node)?;
                text(&format!("{name}=")).into_iter().chain(value).collect()
            }
            (_, []) => unquoted(source),
            _ => expansion(Piece::Unknown(inner.scripts_in(&[node])?), source),
        })
    }

    /// Converts `NAME=value` to its name and value. For `+=`, the value starts with the variable itself.
    pub(super) fn assignment(self, node: Node) -> Option<(String, Word)> {
        let name = self.of(node.child_by_field_name("name")?).to_owned();
        let appends = children(node).iter().any(|part| part.kind() == "+=");
        let mut value = if appends { bare(Piece::Variable(name.clone())) } else { Word::new() };
        if let Some(given) = node.child_by_field_name("value") {
            value.extend(self.word(given)?);
        }
        Some((name, value.into_iter().map(without_splitting).collect()))
    }

    fn string(self, node: Node) -> Option<Word> {
        let (mut word, mut start) = (Word::new(), node.start_byte() + 1);
        for part in
            children(node).into_iter().filter(|part| part.is_named() && part.kind() != "string_content")
        {
            // The grammar counts spaces before an expansion as part of it.
            let end = part.end_byte() - self.of(part).trim_start().len();
            word.extend(in_double_quotes(self.text.get(start..end)?));
            word.extend(quoted(self.word(part)?));
            start = part.end_byte();
        }
        word.extend(in_double_quotes(self.text.get(start..node.end_byte() - 1)?));
        Some(word)
    }

    /// Converts a heredoc's body. The grammar misses some expansions there, so the body is parsed again as a
    /// double-quoted string.
    pub(super) fn heredoc(self, parts: &[Node]) -> Option<Word> {
        let find = |kind| parts.iter().find(|part| part.kind() == kind).map(|&part| self.of(part));
        let body = find("heredoc_body").unwrap_or_default();
        if find("heredoc_start")?.contains(['\'', '"', '\\']) || !body.contains(['$', '`']) {
            return Some(text(body));
        }
        let command = format!(": {}", super::here_string::expanding(body));
        with_tree(&command, self.deeper()?.nesting, |source, root| {
            source.word(root.child(0)?.child_by_field_name("argument")?)
        })
    }

    /// The commands of every substitution in `nodes`.
    pub(super) fn scripts_in(self, nodes: &[Node]) -> Option<Script> {
        let (mut script, mut pending) = (Script::new(), nodes.iter().rev().copied().collect::<Vec<_>>());
        while let Some(node) = pending.pop() {
            if node.kind().ends_with("_substitution") {
                script.extend(self.script(node)?);
            } else {
                pending.extend(children(node).into_iter().rev());
            }
        }
        Some(script)
    }
}

/// An assignment's value is not split into words, but a leading `~` is still expanded.
fn without_splitting(part: Part) -> Part {
    let is_home = matches!(&part.piece, Piece::Text(text) if text.starts_with('~'));
    Part { is_quoted: part.is_quoted || !is_home, ..part }
}

fn unquoted(source: &str) -> Word {
    let (mut word, mut rest) = (Word::new(), source);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let (character, after) = escaped.split_at(escaped.chars().next().map_or(0, char::len_utf8));
        word.extend(bare(Piece::Text(plain.into())).into_iter().chain(text(character.trim_matches('\n'))));
        rest = after;
    }
    word.extend(bare(Piece::Text(rest.into())));
    word
}

fn in_double_quotes(source: &str) -> Word {
    unescape(source, |escaped| match escaped {
        '\n' => Some(String::new()),
        '$' | '`' | '"' | '\\' => Some(escaped.into()),
        _ => Some(format!("\\{escaped}")),
    })
}

fn ansi_c(source: &str) -> Word {
    unescape(source, |escaped| match escaped {
        'n' => Some("\n".into()),
        't' => Some("\t".into()),
        '\'' | '"' | '\\' => Some(escaped.into()),
        _ => None,
    })
}

/// Quoted text, which is unknown if `meaning` does not know one of its escapes.
fn unescape(source: &str, meaning: impl Fn(char) -> Option<String>) -> Word {
    let (mut plain, mut characters) = (String::new(), source.chars());
    while let Some(character) = characters.next() {
        if character != '\\' {
            plain.push(character);
        } else if let Some(meant) = characters.next().and_then(&meaning) {
            plain += &meant;
        } else {
            return quoted(unknown(Script::new()));
        }
    }
    text(&plain)
}
