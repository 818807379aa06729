//! Finds a test's marks: everything on or around it that may keep it from running or from failing.
//!
//! Unlike in `state`, a mark with a condition counts too. Start at [`Marks::of`], which takes a test's
//! declaration and returns a [`Marked`].

use base::path;
use foldhash::HashMap;
use select::conventions::Language;

use super::stubs::{mocked_module, stubbed_function};
use super::{Declaration, indirect};
use crate::Context;
use crate::names::Names;
use crate::syntax::{Chain, Node, Role, Slot};

const SKIPPING: Names = Names(
    "skip* Skip* *_skip importorskip runIf todo* fixme ignore Ignore Disabled* Enabled* Explicit cfg cfg_attr
     requires_* pending nottest",
);
const EXPECTING_FAILURE: Names = Names("xfail expectedFailure expectFailure fails failing fail should_panic");
/// Calls that skip the test which makes them, beyond those that each dialect lists.
const SKIPPING_CALLS: Names = Names("*.importorskip *.xfail Assume.* Assumptions.* assumeTrue assumeFalse");
const GO_PLATFORMS: Names = Names(
    "windows darwin linux freebsd openbsd netbsd plan9 solaris aix android ios js wasm 386 arm arm64 amd64",
);

/// Finds the marks of one file's tests, and looks at each suite only once.
pub struct Marks<'a> {
    context: &'a dyn Context,
    seen: Vec<Level<'a>>,
}

/// The marks, labels and stubs that apply to one test.
pub struct Marked {
    /// What may skip the test or excuse its failure: `skipif`, `xfail`, `t.Skip`, or an `if` around it.
    pub marks: Vec<String>,
    /// The test's other marks, by which a runner's filter can leave it out: `slow` in `@pytest.mark.slow`.
    pub labels: Vec<String>,
    /// The functions that the test calls, and that are stubbed while it runs.
    pub stubs: Vec<String>,
}

/// What a set-up file stubs or mocks for every test that runs with it.
#[derive(Debug, Default)]
pub struct Replaced {
    /// The stubbed functions, by their unqualified names.
    pub functions: Vec<String>,
    /// The mocked modules, as the mock call spells them.
    pub modules: Vec<String>,
}

impl Replaced {
    /// Collects the stubs and mocks of the file whose root node is `root`.
    pub(crate) fn of(root: Node) -> Self {
        Self {
            functions: stubs_before_tests(root).into_iter().map(String::from).collect(),
            modules: root.children().filter_map(mocked_module).map(String::from).collect(),
        }
    }
}

/// How one enclosing node affects the tests in it. The node is a suite, a class, a block or the file.
struct Level<'a> {
    node: Node<'a>,
    heading: Vec<&'a str>,
    marks: Vec<String>,
    /// The byte offset of the first statement that may return.
    exit: Option<usize>,
    /// The modules that it mocks.
    mocks: Vec<&'a str>,
    /// The functions that it replaces.
    stubs: Vec<&'a str>,
    /// For each function and class in it, where the last definition of that name starts.
    definitions: HashMap<&'a str, usize>,
    /// The names whose `__test__` it sets.
    hidden: Vec<&'a str>,
    /// The names that it deletes or gives another value.
    unbound: Vec<&'a str>,
}

impl<'a> Marks<'a> {
    /// Creates a finder that uses `context` for the marks and fixtures that other files define.
    pub fn new(context: &'a dyn Context) -> Self {
        Self { context, seen: Vec::new() }
    }

    /// Collects the marks on the declaration `test` and on everything that encloses it.
    pub fn of(&mut self, test: Node<'a>) -> Marked {
        let fixtures = indirect::fixtures(test, self.context);
        let code = || fixtures.iter().copied().chain([test]).flat_map(Node::subtree);
        let (mut heading, mut marks) = (heading_names(test, self.context), skips_in(code()));
        let mut stubs: Vec<_> = code().chain(test.attributes()).filter_map(stubbed_function).collect();
        // A subtest is part of its test.
        let calls = || test.subtree().filter(|node| node.is(Role::Call)).map(Chain::of);
        for subtest in calls().skip(1).filter(|call| matches!(call.names()[..], [_, "test"])) {
            heading.extend(options(&subtest));
        }
        for (inner, around) in [test].into_iter().chain(test.ancestors()).zip(test.ancestors()) {
            let (level, start) = (self.level(around), inner.bytes().start);
            heading.extend(&level.heading);
            stubs.extend(&level.stubs);
            marks.extend(level.marks.iter().cloned());
            let is_mocked = |call: Chain| {
                let first = call.links.first().filter(|first| first.call.is_some());
                first
                    .and_then(|it| test.file.import(it.name))
                    .is_some_and(|it| level.mocks.contains(&&*it.module))
            };
            let is_redefined = || level.definitions.get(inner.name()).is_some_and(|&last| last > start);
            marks.extend(those_that_hold([
                (level.exit.is_some_and(|exit| exit < start), "return"),
                (level.hidden.contains(&inner.name()), "__test__"),
                (
                    is_python(test) && level.unbound.contains(&inner.name()),
                    "a statement that unbinds its name",
                ),
                (is_python(test) && is_redefined(), "a later definition of its name"),
                (!level.mocks.is_empty() && calls().any(is_mocked), "a mock of the module that it calls"),
            ]));
        }
        let is_mark = |name: &&&str| SKIPPING.has(name) || EXPECTING_FAILURE.has(name);
        marks.extend(heading.iter().filter(is_mark).map(|&name| name.into()));
        let labels = heading.windows(2).filter(|pair| pair[0] == "mark").map(|pair| pair[1].into());
        stubs.retain(|&stub| calls().any(|call| call.last_name() == stub));
        Marked { marks, labels: labels.collect(), stubs: stubs.into_iter().map(String::from).collect() }
    }

    fn level(&mut self, node: Node<'a>) -> &Level<'a> {
        let at = self.seen.iter().rposition(|level| level.node == node).unwrap_or_else(|| {
            self.seen.push(Level::of(node, self.context));
            self.seen.len() - 1
        });
        &self.seen[at]
    }
}

impl<'a> Level<'a> {
    fn of(node: Node<'a>, context: &'a dyn Context) -> Self {
        let statements = || node.children().filter(move |_| node.is(Role::Block));
        let leaves = |statement: &Node| {
            let is_exit = |exit: Node| exit.is(Role::Return) && exit.owner() == statement.owner();
            matches!(statement.role(), Role::If | Role::Return) && statement.subtree().any(is_exit)
        };
        let deleted = statements().filter(|it| it.kind() == "delete_statement").flat_map(Node::subtree);
        // `test_x = wrap(test_x)` keeps the test.
        let rebound =
            statements().filter(|it| it.is(Role::Bind) && it.value().is_some_and(|it| !it.is(Role::Call)));
        let definitions = statements().filter(|it| matches!(it.role(), Role::Function | Role::Class));
        let bound = || statements().filter(|it| it.is(Role::Bind)).map(Node::name);
        let mut marks = skips_in(statements().filter(|it| is_setup(*it)).flat_map(Node::subtree));
        marks.extend(those_that_hold([
            (matches!(node.role(), Role::If | Role::Unless), "if"),
            (bound().any(|name| name == "__test__"), "__test__"),
            (is_never_called(node), "a function that nothing calls"),
            (
                is_python(node) && node.is(Role::Class) && !is_collected(node),
                "a class that pytest does not collect",
            ),
        ]));
        if node.parent().is_none() {
            marks.extend(build_conditions(node));
        }
        Self {
            node,
            heading: heading_names(node, context),
            marks,
            exit: statements().find(leaves).map(|it| it.bytes().start),
            mocks: statements().filter_map(mocked_module).collect(),
            stubs: stubs_before_tests(node),
            unbound: deleted
                .map(Node::text)
                .chain(rebound.map(Node::name))
                .filter(|it| !it.is_empty())
                .collect(),
            definitions: definitions.map(|it| (it.name(), it.bytes().start)).collect(),
            hidden: bound().filter_map(|name| name.strip_suffix(".__test__")).collect(),
        }
    }
}

/// The functions that a block replaces for all the tests in it.
fn stubs_before_tests(block: Node<'_>) -> Vec<&str> {
    let statements = block.children().filter(|_| block.is(Role::Block));
    let parts = statements.flat_map(|it| it.subtree().take(if is_setup(it) { usize::MAX } else { 1 }));
    // A decorator belongs to the one function below it.
    parts.filter(|part| !part.is(Role::Attribute)).filter_map(stubbed_function).collect()
}

fn those_that_hold<const N: usize>(marks: [(bool, &str); N]) -> impl Iterator<Item = String> {
    marks.into_iter().filter(|(holds, _)| *holds).map(|(_, mark)| mark.into())
}

fn is_python(node: Node) -> bool {
    path::extension(&node.file.path) == "py"
}

/// The calls among `nodes` that skip the test which makes them.
fn skips_in<'a>(nodes: impl Iterator<Item = Node<'a>>) -> Vec<String> {
    let skip = |call: Node| {
        let (names, tests) = (Chain::of(call).names(), &call.file.dialect.tests);
        let is_known =
            [tests.skip_calls, tests.todo_calls, SKIPPING_CALLS].iter().any(|it| it.has_path(&names));
        (is_known || matches!(names[..], [context, "skip" | "todo"] if is_test_context(call, context)))
            .then(|| names.join("."))
    };
    nodes.filter(|node| node.is(Role::Call)).filter_map(skip).collect()
}

/// Whether `name`, as used at `node`, is the context object that a runner passes to a test or set-up hook.
fn is_test_context(node: Node, name: &str) -> bool {
    let function = node.owner();
    function.parameters().next().is_some_and(|first| first.text() == name)
        && function
            .enclosing(Role::Call)
            .is_some_and(|call| is_declaration(call) || Names("before*").has(Chain::of(call).last_name()))
}

/// The conditions that can keep Go or Rust from compiling a whole file.
fn build_conditions(root: Node) -> Vec<String> {
    let comments = root.file.comments(0..root.bytes().end).map(|(_, comment)| comment.trim());
    let platform = root.file.path.strip_suffix("_test.go").and_then(|rest| rest.rsplit_once('_'));
    let is_condition = |item: Node| item.text().starts_with("#![cfg(") && item.text() != "#![cfg(test)]";
    let others = those_that_hold([
        (platform.is_some_and(|(_, last)| GO_PLATFORMS.has(last)), "a file name for one platform"),
        (root.children().any(is_condition), "#![cfg]"),
    ]);
    comments.filter(|comment| comment.starts_with("//go:build")).map(String::from).chain(others).collect()
}

/// Whether `node` is a named JavaScript function that is neither exported nor used, so that the tests in it
/// are never declared.
fn is_never_called(node: Node) -> bool {
    let is_exported = || node.parent().is_some_and(|above| above.text().starts_with("export"));
    matches!(node.role(), Role::Function | Role::Bind)
        && Language::of(&node.file.path) == Some(Language::JavaScript)
        && node.child(Slot::Name).is_some_and(|name| name.is(Role::Name))
        && !is_exported()
        && is_unused(node)
}

/// Whether pytest may collect the tests of `class`. A class with bases may be a `TestCase`, and a class that
/// is used elsewhere in the file may be a mixin.
fn is_collected(class: Node) -> bool {
    let mut methods = class.child(Slot::Body).into_iter().flat_map(Node::children);
    class.all(Role::Arguments).next().is_some()
        || class.name().starts_with("Test") && methods.all(|method| method.name() != "__init__")
        || !is_unused(class)
}

/// Whether the name of `definition` appears nowhere else in its file.
fn is_unused(definition: Node) -> bool {
    let names = definition.file.root().subtree().filter(|node| node.is(Role::Name));
    names.filter(|name| name.text() == definition.name()).count() == 1
}

/// Whether the test or a suite around it is expected to fail, with no condition and no reason.
pub fn is_bare_expected_failure(test: Node) -> bool {
    let is_bare = |mark: Node| {
        let mut chain = Chain::of(mark);
        chain.unalias();
        Names("xfail expectedFailure").has(chain.last_name())
            && chain.arguments().all(|given| match given.value().filter(|_| given.is(Role::Pair)) {
                Some(value) => !Names("reason condition").has(given.name()) || value.unquoted().is_empty(),
                None => given.text() == "True",
            })
    };
    [test].into_iter().chain(test.ancestors()).any(|node| {
        attributes(node).into_iter().any(is_bare)
            || is_declaration(node) && Chain::of(node).names().iter().any(|name| EXPECTING_FAILURE.has(name))
    })
}

fn is_declaration(node: Node) -> bool {
    node.is(Role::Call) && Declaration::of_call(node).is_some()
}

/// The attributes of a function or class, and the marks in the `pytestmark` of a class or file.
fn attributes(node: Node) -> Vec<Node> {
    let is_holder = node.is(Role::Class) || node.parent().is_none();
    let members = node.child(Slot::Body).unwrap_or(node).all(Role::Bind).filter(|_| is_holder);
    let values = members.filter(|bind| bind.name() == "pytestmark").filter_map(Node::value);
    let each =
        values.flat_map(|value| if value.is(Role::List) { value.children().collect() } else { vec![value] });
    let is_marked = matches!(node.role(), Role::Function | Role::Class);
    node.attributes().filter(|_| is_marked).chain(each).collect()
}

/// The names in the attributes, modifiers and options of a test or a suite.
fn heading_names<'a>(node: Node<'a>, context: &'a dyn Context) -> Vec<&'a str> {
    let mut names = Vec::new();
    for attribute in attributes(node).into_iter().filter(|it| it.text() != "#[cfg(test)]") {
        names.extend(indirect::spelled_names(&Chain::of(attribute), context));
        // C# takes a skip as a named argument.
        let options = attribute.subtree().filter(|part| matches!(part.role(), Role::Pair | Role::Bind));
        for option in options.filter(|option| option.name() == "Skip") {
            names.extend(option.subtree().filter(|part| part.is(Role::Name)).map(Node::text));
        }
    }
    if is_declaration(node) {
        let chain = Chain::of(node);
        names.extend(indirect::spelled_names(&chain, context));
        names.extend(options(&chain));
    }
    names
}

/// The names of the options that a declaration switches on, as in `test('a', { skip: true }, …)`.
fn options<'a>(call: &Chain<'a>) -> impl Iterator<Item = &'a str> {
    let given = call.links.last().into_iter().flat_map(|link| link.arguments());
    let options = given.filter(|given| given.is(Role::List)).flat_map(Node::children);
    let is_on = |option: &Node| option.value().is_none_or(|value| value.text() != "false");
    options.filter(is_on).map(|it| if it.is(Role::Name) { it.text() } else { it.name() })
}

/// Whether a statement runs before the tests beside it: code at the top of a file or suite, or its set-up.
fn is_setup(node: Node) -> bool {
    match node.role() {
        Role::Function => {
            Names("setUp* setup* TestMain pytest_*").has(node.name())
                || node.attributes().any(|it| it.text().contains("autouse=True"))
        }
        Role::Call if Names("before*").has(Chain::of(node).last_name()) => true,
        Role::Call | Role::If => node.subtree().all(|part| !part.is(Role::Function)),
        _ => false,
    }
}
