//! Matches a test's title, as written in the source, with the names that runners report for its cases. Start
//! at [`Title::is_reported_as`].

use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::{Node, Role};

/// Matches the placeholders that `test.each` fills in, such as `%i` and `$name`.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%[a-zA-Z#$]|\$[0-9A-Za-z_.#]+").expect("the pattern is valid"));

/// The fixed parts of a test's name. Any text may come between two parts.
#[derive(Clone, Debug)]
pub struct Title {
    parts: Vec<String>,
    is_function: bool,
    is_table: bool,
}

impl Title {
    /// The title of a test function. In a Rust macro its name may be a variable, which matches any name.
    pub fn of_function(name: &str) -> Self {
        let parts = if name.starts_with('$') { vec![String::new(); 2] } else { vec![name.to_owned()] };
        Self { parts, is_function: true, is_table: false }
    }

    /// The name and title of a test that a call declares. A test with no title is named after its body.
    pub fn of_call(title: Option<Node>, body: Option<Node>, is_table: bool) -> (String, Self) {
        let one_line = |node: Node| node.text().split_whitespace().collect::<Vec<_>>().join(" ");
        let (name, parts) = match (title, body) {
            (Some(title), _) if title.is(Role::Text) || title.is(Role::Literal) => {
                (unescape(title.unquoted()), fixed_parts(title))
            }
            (None, Some(body)) if !body.name().is_empty() => (body.name().into(), vec![body.name().into()]),
            _ => (title.or(body).map(one_line).unwrap_or_default(), vec![String::new(); 2]),
        };
        (name, Self { parts, is_function: false, is_table })
    }

    /// Whether `name`, which a runner reported for a case, refers to this test.
    pub fn is_reported_as(&self, name: &str) -> bool {
        if self.is_function {
            // `TestX/sub`, `Suite/TestX`, `x::case_1`, `test_x[1]`, `testX(int)`, `testX with data set #0`.
            let bare = name.split(['[', '(', ' ', '<']).next().unwrap_or(name);
            return bare
                .split(['/', ':'])
                .any(|segment| self.fits(segment) || self.fits(unnumbered(segment)));
        }
        let own = name.split(" with data set ").next().unwrap_or(name);
        // Pest keeps the `it`; Minitest numbers its specs; Rails makes a method's name.
        let method =
            own.strip_prefix("test_").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        self.fits(own)
            || own.strip_prefix("it ").is_some_and(|rest| self.fits(rest))
            || method.is_some_and(|rest| self.fits(rest.trim_start_matches('_')))
            || matches!((&self.parts[..], own.strip_prefix("test_")), ([only], Some(rest)) if only.replace(' ', "_") == rest)
    }

    fn fits(&self, name: &str) -> bool {
        let mut parts = Vec::new();
        for part in &self.parts {
            if self.is_table {
                parts
                    .extend(PLACEHOLDER.split(&part.replace("%%", "\0")).map(|part| part.replace('\0', "%")));
            } else {
                parts.push(part.clone());
            }
        }
        let [first, middle @ .., last] = &parts[..] else { return parts == [name] };
        let rest = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        rest.and_then(|rest| middle.iter().try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
            .is_some()
    }
}

/// Strips the case number that the package `parameterized` adds: `test_x_0_small` becomes `test_x`.
fn unnumbered(name: &str) -> &str {
    let is_case = |&(at, _): &(usize, &str)| {
        let (number, label) = name[at + 1..].split_once('_').unwrap_or_default();
        number.parse::<u32>().is_ok() && !label.is_empty()
    };
    name.match_indices('_').find(is_case).map_or(name, |(at, _)| &name[..at])
}

/// The text around what a string interpolates.
fn fixed_parts(title: Node) -> Vec<String> {
    let mut rest = title.unquoted();
    let mut parts = Vec::new();
    for hole in title.children() {
        if let Some((before, after)) = rest.split_once(hole.text()) {
            parts.push(unescape(before));
            rest = after;
        }
    }
    parts.push(unescape(rest));
    parts
}

fn unescape(text: &str) -> String {
    if !text.contains('\\') {
        return text.to_owned();
    }
    let plain =
        text.split("\\\\").map(|part| part.replace("\\'", "'").replace("\\`", "`").replace("\\\"", "\""));
    let read =
        |part: String| serde_json::from_str(&format!("\"{}\"", part.replace('"', "\\\""))).unwrap_or(part);
    plain.map(read).collect::<Vec<_>>().join("\\")
}
