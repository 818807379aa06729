//! Summarises a parsed file as plain data that outlives its syntax tree, so that two versions can be
//! compared.
//!
//! Start at [`Outline`], which says what each test checks. `rows` finds the rows of parameter tables, and
//! `source` builds the [`SourceOutline`] of a product file.

mod rows;
mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub use source::{Routine, SourceOutline};

use super::discover::{self, Discovered, Marked, Marks, Site};
use super::syntax::{Chain, File, Link, Node, Role, Slot};
use super::{Context, Test, judge};

/// How many definitions deep a name is followed, as from `total` to the call that gave it its value.
const MAX_HOPS: usize = 2;

/// The tests of one file.
#[derive(Debug, Default)]
pub struct Outline {
    /// The tests, in source order.
    pub tests: Vec<TestOutline>,
    /// The assertions of a file that declares no test, and is run as a script.
    pub script: Vec<Claim>,
    /// The table rows of a file that declares no test. It may hold cases for tests in other files.
    pub rows: Vec<Code>,
    /// The file's tokens outside its tests.
    pub rest: Vec<String>,
    /// The module that each imported name comes from, as it is written.
    pub imports: BTreeMap<String, String>,
}

/// What one test checks.
#[derive(Debug)]
pub struct TestOutline {
    /// The test's name, position and state.
    pub test: Test,
    /// The test's body and tables, without its name.
    pub code: Code,
    /// The test's assertions. `None` if some of its code could not be followed.
    pub claims: Option<Vec<Claim>>,
    /// The rows of the tables that parameterise the test, or that it loops over.
    pub rows: Vec<Code>,
    /// What may skip the test or excuse its failure, under any condition.
    pub marks: Vec<String>,
    /// The test's other marks, which a runner can filter by.
    pub labels: Vec<String>,
    /// The functions that the test calls, and that are stubbed while it runs.
    pub stubs: Vec<String>,
    /// The names in the test's header, and those that it calls as statements. Any of them might skip the
    /// test.
    pub preamble: BTreeSet<String>,
    /// Each call argument in the body, as the name of the function called and a range in the tokens of
    /// `code`.
    pub arguments: Vec<(String, Range<usize>)>,
}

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
    pub(super) fn of(node: Node) -> Self {
        Self::of_all(&[node])
    }

    fn of_all(nodes: &[Node]) -> Self {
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
                self.foreign.extend(words.filter(|word| source::is_public_text(word)).map(String::from));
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

impl Outline {
    /// Outlines the tests of `file`, using `context` to follow helpers in other files.
    pub(super) fn of(file: &File, context: &dyn Context) -> Self {
        let Discovered { declared, sites } = discover::discover(file);
        let (root, mut rest, mut start) = (file.root(), Vec::new(), 0);
        for gap in
            declared.tests.iter().map(|test| test.bytes.clone()).chain(std::iter::once(root.bytes().end..0))
        {
            rest.extend(file.tokens(start..gap.start).map(String::from));
            start = gap.end;
        }
        let script =
            sites.is_empty().then(|| judge::claims(root, root, context)).flatten().unwrap_or_default();
        let rows = if sites.is_empty() { rows::of_file(root) } else { Vec::new() };
        let mut marks = Marks::new(context);
        let tests = declared
            .tests
            .into_iter()
            .zip(sites)
            .map(|(test, site)| TestOutline::of(test, &site, &mut marks, context));
        let imports = file.imports().iter().map(|import| (import.local.clone(), import.module.clone()));
        Self { tests: tests.collect(), script, rows, rest, imports: imports.collect() }
    }
}

impl TestOutline {
    fn of<'a>(test: Test, site: &Site<'a>, marks: &mut Marks<'a>, context: &'a dyn Context) -> Self {
        let body =
            site.body.map(|body| body.child(Slot::Body).filter(|_| body.is(Role::Function)).unwrap_or(body));
        let (rows, cuts) = rows::of(site);
        let Marked { marks, labels, stubs } = marks.of(site.declaration);
        let mut code = Code::of_all(&body.into_iter().chain(site.tables.iter().copied()).collect::<Vec<_>>());
        code.values.extend(rows.iter().flat_map(|row| row.values.iter().cloned()));
        Self {
            test,
            code,
            claims: site.body.map_or(Some(Vec::new()), |body| judge::claims(site.declaration, body, context)),
            rows,
            marks: [marks, cuts].concat(),
            labels,
            stubs,
            preamble: preamble(site.declaration, body),
            arguments: body.map(arguments).unwrap_or_default(),
        }
    }
}

fn preamble(declaration: Node, body: Option<Node>) -> BTreeSet<String> {
    let parts = declaration.attributes().chain([declaration]).flat_map(Node::subtree);
    let heading = parts.filter(|&part| part.is(Role::Name) && body.is_none_or(|body| !body.holds(part)));
    let calls = body
        .into_iter()
        .flat_map(|body| body.all(Role::Call))
        .filter_map(|call| call.subtree().find(|it| it.is(Role::Name)));
    let own_name = declaration.child(Slot::Name);
    heading.filter(|&name| Some(name) != own_name).chain(calls).map(|name| name.text().into()).collect()
}

fn arguments(body: Node) -> Vec<(String, Range<usize>)> {
    let place = |end| body.file.tokens(body.bytes().start..end).count();
    let calls =
        body.subtree().filter(|node| node.is(Role::Call)).filter_map(|call| Chain::of(call).links.pop());
    let of_call = |call: Link<'_>| {
        let places = call.arguments().map(|given| place(given.bytes().start)..place(given.bytes().end));
        places.map(|place| (call.name.to_owned(), place)).collect::<Vec<_>>()
    };
    calls.flat_map(of_call).collect()
}
