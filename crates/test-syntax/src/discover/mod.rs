//! Finds the tests that a parsed file declares. Start at [`discover`], which returns them with their nodes.
//!
//! `call` reads one declaration, `title` matches it with the names that runners report, and `state` says
//! whether it runs. `marks` finds whatever may keep it from running or failing, helped by `stubs` for mocks
//! and by `indirect` for marks and fixtures that are defined elsewhere.

mod call;
mod indirect;
mod marks;
mod state;
mod stubs;
#[cfg(test)]
mod tests;
mod title;

use std::hash::Hasher;
use std::ops::{Range, RangeInclusive};

use call::Declaration;
pub use marks::{Marked, Marks, Replaced, is_bare_expected_failure};
pub use state::State;
use title::Title;
use xxhash_rust::xxh3::Xxh3Default;

use super::syntax::{Chain, File, Node, Role, Slot};

/// The tests that a file declares.
#[derive(Clone, Debug)]
pub struct Declared {
    /// The tests, in source order. Subtests are part of their test.
    pub tests: Vec<Test>,
    /// Whether any of the file failed to parse, so that tests may be missing.
    pub has_syntax_error: bool,
    /// The line of the first `.only`, `fit` or `focus: true` on a test or suite.
    pub focus: Option<u32>,
}

/// One test as it is written. A parameterised test represents all of its cases.
#[derive(Clone, Debug)]
pub struct Test {
    /// The test's name without its suite or class. A computed or parameterised title is kept as written.
    pub name: String,
    /// Enclosing suites, classes or modules, outermost first.
    pub suites: Vec<String>,
    /// The test's lines, including its decorators, attributes and parameter table.
    pub lines: RangeInclusive<u32>,
    /// The same range as `lines`, in bytes.
    pub bytes: Range<usize>,
    /// Whether the test runs. It inherits the state of its suites.
    pub state: State,
    /// A hash of its tokens and of the tables that feed it, without comments or layout: equal
    /// fingerprints mean that the test was not edited.
    pub fingerprint: u64,
    title: Title,
}

impl Test {
    /// Whether a case that a runner reported as `name`, without its suites, is this test or an instance of
    /// it: `test_x[1-2]`, `total of 1 is 6` for `total of %i is %i`, template titles, Go's `TestX/sub`.
    pub fn is_reported_as(&self, name: &str) -> bool {
        name == self.name || self.title.is_reported_as(name)
    }
}

/// A file's tests, and where they are in its syntax tree.
pub struct Discovered<'a> {
    /// The tests.
    pub declared: Declared,
    /// The nodes of each test, in the same order as `declared.tests`.
    pub sites: Vec<Site<'a>>,
}

/// The syntax nodes that make up one test.
pub struct Site<'a> {
    /// The function or call that declares the test.
    pub declaration: Node<'a>,
    /// The test's function, or an expression that evaluates to it. `None` if the test has no body.
    pub body: Option<Node<'a>>,
    /// The nodes that may parameterise the test: its own, and the headers of the loops and suites around it.
    pub tables: Vec<Node<'a>>,
}

/// What a test inherits from the suites and loops around it.
#[derive(Clone, Default)]
struct Around<'a> {
    suites: Vec<String>,
    state: State,
    /// The heads of loops and the parameters of suites.
    tables: Vec<Node<'a>>,
}

/// Finds every test of `file`.
pub fn discover(file: &File) -> Discovered<'_> {
    let declared = Declared { tests: Vec::new(), has_syntax_error: file.has_syntax_error, focus: None };
    let mut found = Discovered { declared, sites: Vec::new() };
    found.within(file.root(), &Around { state: State::of_module(file.root()), ..Around::default() });
    found
}

impl<'a> Discovered<'a> {
    fn within(&mut self, node: Node<'a>, around: &Around<'a>) {
        node.children().for_each(|child| self.visit(child, around));
    }

    fn visit(&mut self, node: Node<'a>, around: &Around<'a>) {
        let tests = &node.file.dialect.tests;
        match node.role() {
            Role::Function if node.child(Slot::Body).is_some() || node.kind() == "method" => {
                if (tests.is_function)(node) {
                    self.add(node, Declaration::of_function(node), around);
                } else {
                    self.within(node, around);
                }
            }
            Role::Class if !node.name().is_empty() => {
                self.enter(node, Declaration::of_function(node), around);
            }
            Role::Call => match Declaration::of_call(node) {
                Some(suite) if suite.is_suite => self.enter(node, suite, around),
                Some(test) => self.add(node, test, around),
                None if tests.calls.0.is_empty() => self.within(node, around),
                None => self.repeat(node, Chain::of(node).inputs(), around),
            },
            Role::Loop => self.repeat(node, node.children().filter(|part| part.slot() != Slot::Body), around),
            _ => self.within(node, around),
        }
    }

    /// Looks for tests in a loop, or in a call such as `rows.forEach(...)`, with `inputs` as their tables.
    fn repeat(&mut self, node: Node<'a>, inputs: impl Iterator<Item = Node<'a>>, around: &Around<'a>) {
        let mut around = around.clone();
        around.tables.extend(inputs);
        self.within(node, &around);
    }

    fn enter(&mut self, node: Node<'a>, suite: Declaration<'a>, around: &Around<'a>) {
        self.note_focus(node, &suite);
        let mut around = around.clone();
        around.suites.push(suite.name);
        around.state = suite.state.within(&around.state);
        around.tables.extend(suite.tables);
        self.within(suite.body.unwrap_or(node), &around);
    }

    fn note_focus(&mut self, node: Node, declaration: &Declaration) {
        if declaration.state == State::Focused {
            self.declared.focus.get_or_insert(node.line());
        }
    }

    fn add(&mut self, node: Node<'a>, test: Declaration<'a>, around: &Around<'a>) {
        self.note_focus(node, &test);
        let start = node.attributes().next().map_or(usize::MAX, |first| first.bytes().start);
        let bytes = start.min(node.bytes().start)..node.bytes().end;
        let tables = around.tables.iter().chain(&test.tables).filter(|table| !table.holds(node));
        self.sites.push(Site {
            declaration: node,
            body: test.body,
            tables: tables.clone().copied().collect(),
        });
        self.declared.tests.push(Test {
            fingerprint: fingerprint(node, tables.copied()),
            name: test.name,
            suites: around.suites.clone(),
            lines: node.file.line(bytes.start)..=node.file.line(bytes.end.saturating_sub(1)),
            bytes,
            state: test.state.within(&State::of_body(test.body)).within(&around.state),
            title: test.title,
        });
    }
}

/// Hashes a test and its tables. A table's rows are often in a separate variable, which is hashed too, so
/// that a new row there counts as an edit of the test.
fn fingerprint<'a>(test: Node<'a>, tables: impl Iterator<Item = Node<'a>>) -> u64 {
    let mut hasher = Xxh3Default::new();
    test.hash_code(&mut hasher);
    for table in tables {
        table.hash_code(&mut hasher);
        let named = table.subtree().filter(|node| node.is(Role::Name)).flat_map(Node::meanings);
        named
            .filter(|rows| rows.is(Role::Bind) && !rows.holds(test))
            .for_each(|rows| rows.hash_code(&mut hasher));
    }
    hasher.finish()
}
