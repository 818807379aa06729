//! Adds lines to a YAML file by editing its text, since parsing and printing it would lose its comments and
//! layout. Start at [`appended`].

use serde_yaml_ng::Value;

const STEP: usize = 2;

/// Quotes `text` as a YAML scalar.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// Nests `lines` beneath `keys`, outermost key first.
pub fn nested(keys: &[&str], lines: &str) -> String {
    keys.iter().rev().fold(lines.into(), |inner, key| format!("{key}:\n{}", indented(&inner, STEP)))
}

/// Whether the document has a value at `keys`.
pub fn has(text: &str, keys: &[&str]) -> bool {
    parse(text).is_some_and(|document| keys.iter().try_fold(&document, |value, key| value.get(key)).is_some())
}

/// Adds `lines` to `text` at the end of the list or mapping at `keys`, creating any keys that are missing.
///
/// Returns `None` unless the result parses as exactly that addition. It would not for a list in brackets.
pub fn appended(text: &str, keys: &[&str], lines: &str) -> Option<String> {
    let all: Vec<_> = text.split_inclusive('\n').collect();
    let (mut start, mut end, mut margin, mut missing) = (0, all.len(), 0, keys);
    while let [key, rest @ ..] = missing
        && let Some(at) = (start..end).find(|&at| depth(all[at]) == Some(margin) && opens(all[at], key))
    {
        // The items of a list may be indented no further than its key.
        let is_outside = |line: &str| {
            depth(line).is_some_and(|depth| depth <= margin) && !line.trim_start().starts_with("- ")
        };
        let limit = (at + 1..end).find(|&next| is_outside(all[next])).unwrap_or(end);
        end = (at..limit).rfind(|&last| depth(all[last]).is_some())? + 1;
        start = at + 1;
        margin = all[start..end].iter().find_map(|line| depth(line)).unwrap_or(margin + STEP);
        missing = rest;
    }
    let result =
        [all[..end].concat(), indented(&nested(missing, lines), margin), all[end..].concat()].concat();
    let mut wanted = parse(text)?;
    merge(&mut wanted, parse(&nested(keys, lines))?);
    (parse(&result)? == wanted).then_some(result)
}

fn parse(text: &str) -> Option<Value> {
    serde_yaml_ng::from_str(text).ok()
}

/// How far a line is indented, unless it is empty or a comment.
fn depth(line: &str) -> Option<usize> {
    let content = line.trim_start();
    (!content.is_empty() && !content.starts_with('#')).then(|| line.len() - content.len())
}

fn opens(line: &str, key: &str) -> bool {
    line.split_once(':').is_some_and(|(name, _)| name.trim().trim_matches(['"', '\'']) == key)
}

fn indented(lines: &str, margin: usize) -> String {
    lines.split_inclusive('\n').flat_map(|line| [" ".repeat(margin), line.into()]).collect()
}

fn merge(into: &mut Value, more: Value) {
    match (into, more) {
        (Value::Sequence(list), Value::Sequence(more)) => list.extend(more),
        (Value::Mapping(mapping), Value::Mapping(more)) => {
            for (key, value) in more {
                merge(mapping.entry(key).or_insert(Value::Null), value);
            }
        }
        (into, more) => *into = more,
    }
}

#[cfg(test)]
mod tests {
    use super::appended;

    #[test]
    fn lines_go_to_the_end_of_their_block_in_its_own_layout() {
        for (text, expected) in [
            ("", "a:\n  b:\n    - new\n"),
            ("# Only a comment.\n", "# Only a comment.\na:\n  b:\n    - new\n"),
            ("a:\n    c: 1\n\n# On z.\nz: 2\n", "a:\n    c: 1\n    b:\n      - new\n\n# On z.\nz: 2\n"),
            ("a:\n  b:\n  - old # Why.\n  c: 1\n", "a:\n  b:\n  - old # Why.\n  - new\n  c: 1\n"),
            ("z:\n  b: 1\n'a':\n  b:\n", "z:\n  b: 1\n'a':\n  b:\n    - new\n"),
        ] {
            assert_eq!(appended(text, &["a", "b"], "- new\n").as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn what_would_change_its_meaning_is_left_alone() {
        for text in ["a: { b: [old] }\n", "a:\n  b: []\n", "a: [\n", "z: &z\n  b: [old]\na: *z\n"] {
            assert_eq!(appended(text, &["a", "b"], "- new\n"), None, "{text}");
        }
    }
}
