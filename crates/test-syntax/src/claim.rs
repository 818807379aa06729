//! A [`Claim`] is one assertion as plain data, and [`Code`] is a piece of a test in the same form. `judge`
//! lists the claims of a test, and `outline` keeps them so that two versions can be compared.

use std::collections::BTreeSet;

use crate::names::is_public_text;
use crate::syntax::{Node, Role, Slot};

/// How many definitions deep a name is followed, as from `total` to the call that gave it its value.
const MAX_HOPS: usize = 2;

/// One assertion, described so that it can be compared with another version of itself.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The assertion as it is written.
    pub code: Code,
    /// The tokens of the value under test. Empty if that is not known.
    pub subject: Vec<String>,
    /// Like `subject`, but for a variable these are the tokens of the expression assigned to it.
    pub origin: Vec<String>,
    /// How much of the value is checked. `None` for an unknown matcher.
    pub strength: Option<Strength>,
    /// A number that grows as a bound or tolerance accepts more values. `None` if there is no such measure.
    pub slack: Option<f64>,
    /// For a comparison of whole values, the keys compared and the operands' positions, such as `#1`.
    pub places: BTreeSet<String>,
    /// The places that hold a wildcard, such as `expect.any(Date)`.
    pub wildcards: BTreeSet<String>,
    /// The regular expression that the assertion expects, if any.
    pub pattern: Option<String>,
    /// How many conditions, handlers and early returns come between the start of the test and the assertion.
    pub guards: usize,
    /// Whether the assertion's failure is caught and dropped.
    pub is_caught: bool,
    /// Whether the expected value is an inline snapshot, which the runner writes.
    pub is_inline_snapshot: bool,
}

/// How much an assertion pins down, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Checks that there is a value, that it has a type, or that it is not some other value.
    Presence,
    /// Checks that the value is true or false.
    Truth,
    /// Checks a part of the value, or a bound on it.
    Partial,
    /// Checks the whole value.
    Exact,
}

/// A piece of a test, without its comments and layout.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// The first words of the code on one line, for messages.
    pub text: String,
    /// All of the code's tokens.
    pub tokens: Vec<String>,
    /// The strings, numbers and other literals in the code.
    pub values: BTreeSet<String>,
    /// The names that the code takes from other files, directly or through its file's variables and helpers.
    pub foreign: BTreeSet<String>,
    /// The names in `foreign` that are object keys or named arguments.
    pub keys: BTreeSet<String>,
    /// The functions that the code uses from its own file.
    pub helpers: BTreeSet<String>,
}

impl Code {
    /// Summarises the code of `node`.
    pub(crate) fn of(node: Node) -> Self {
        Self::of_all(&[node])
    }

    pub(crate) fn of_all(nodes: &[Node]) -> Self {
        const SHOWN_WORDS: usize = 24;
        let words = nodes.iter().flat_map(|node| node.text().split_whitespace()).take(SHOWN_WORDS);
        let mut code = Self { text: words.collect::<Vec<_>>().join(" "), ..Self::default() };
        let mut followed = Vec::new();
        for &node in nodes {
            code.tokens.extend(node.file.tokens(node.bytes()).map(|token| token.replace('\r', "")));
            let values = node.subtree().filter(|part| {
                matches!(part.role(), Role::Text | Role::Literal) && !part.kind().starts_with("regex")
            });
            let signed = |value| Node::parent(value).filter(|it| it.is(Role::Unary)).unwrap_or(value);
            code.values.extend(values.map(|value| signed(value).unquoted().into()));
            // A regular expression counts as the same value as a string with the same text.
            let patterns = node.subtree().filter(|part| part.kind() == "regex");
            let bodies = patterns.filter_map(|pattern| pattern.text().rsplit_once('/'));
            code.values.extend(bodies.map(|(body, _)| body.trim_start_matches('/').replace('\\', "")));
            code.add_foreign(node, 0, &mut followed);
        }
        code
    }

    fn add_foreign<'a>(&mut self, node: Node<'a>, hops: usize, followed: &mut Vec<Node<'a>>) {
        for part in node.subtree() {
            if part.is(Role::Text) {
                let words = part.unquoted().split([' ', '=', '?']);
                self.foreign.extend(words.filter(|word| is_public_text(word)).map(String::from));
            } else if part.is(Role::Name) {
                let is_property = part.parent().is_some_and(|parent| match parent.role() {
                    Role::Pair => part.slot() == Slot::Name,
                    Role::Member => parent.first() != Some(part),
                    _ => false,
                });
                if part.parent().is_some_and(|parent| parent.is(Role::Pair)) && is_property {
                    self.keys.insert(part.text().into());
                }
                let import = part.file.import(part.text());
                let own = if is_property || import.is_some() { Vec::new() } else { part.meanings() };
                if own.is_empty() {
                    self.foreign.insert(part.text().into());
                    self.foreign.extend(import.and_then(|import| import.member.clone()));
                }
                if own
                    .iter()
                    .any(|own| own.is(Role::Function) || own.value().is_some_and(|it| it.is(Role::Function)))
                {
                    self.helpers.insert(part.text().into());
                }
                for definition in own.into_iter().filter(|&own| hops < MAX_HOPS && !node.holds(own)) {
                    if !followed.contains(&definition) {
                        followed.push(definition);
                        self.add_foreign(definition, hops + 1, followed);
                    }
                }
            }
        }
    }
}
