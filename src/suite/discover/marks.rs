//! Everything on and around a test that may keep it from running or from failing, under any condition.

use super::Declaration;
use crate::path;
use crate::suite::names::Names;
use crate::suite::syntax::{Chain, Node, Role, Slot};

const SKIPPING: Names = Names(
    "skip* Skip* *_skip importorskip runIf todo* fixme ignore Ignore Disabled* Enabled* Explicit cfg cfg_attr
     requires_* pending nottest",
);
const EXPECTING_FAILURE: Names = Names("xfail expectedFailure expectFailure fails failing fail should_panic");
/// Calls that skip the test which makes them, beyond those that each dialect lists.
const SKIPPING_CALLS: Names = Names("*.importorskip *.xfail Assume.* Assumptions.* assumeTrue assumeFalse");
const MOCKING: Names = Names("vi.mock jest.mock mock.module");
const GO_PLATFORMS: Names = Names(
    "windows darwin linux freebsd openbsd netbsd plan9 solaris aix android ios js wasm 386 arm arm64 amd64",
);

/// The name of each such mark: `skipif`, `xfail`, `t.Skip`, or the `if` around a declaration.
pub fn marks(test: Node) -> Vec<String> {
    let is_mark = |name: &&str| SKIPPING.has(name) || EXPECTING_FAILURE.has(name);
    let mut marks: Vec<_> = heading_names(test).into_iter().filter(is_mark).map(String::from).collect();
    marks.extend(obstacles(test));
    let tests = &test.file.dialect.tests;
    for call in test.subtree().chain(preparations(test)).filter(|node| node.is(Role::Call)) {
        let names = Chain::of(call).names();
        if [tests.skip_calls, tests.todo_calls, SKIPPING_CALLS].iter().any(|calls| calls.has_path(&names)) {
            marks.push(names.join("."));
        }
        // A subtest is part of its test.
        if test.holds(call) && call != test && matches!(names[..], [_, "test"]) {
            marks.extend(options(&Chain::of(call)).filter(is_mark).map(String::from));
        }
    }
    for around in test.ancestors() {
        let members = around.child(Slot::Body).unwrap_or(around).all(Role::Bind);
        let own = format!("{}.__test__", test.name());
        marks.extend(
            members.filter(|bind| ["__test__", &own].contains(&bind.name())).map(|bind| bind.text().into()),
        );
        marks.extend(matches!(around.role(), Role::If | Role::Unless).then(|| "if".into()));
    }
    let constraints = test.file.comments(0..test.bytes().start).map(|(_, comment)| comment.trim());
    marks.extend(constraints.filter(|comment| comment.starts_with("//go:build")).map(String::from));
    marks
}

/// What keeps a runner from finding the test, or from running the product in it, without being a mark.
fn obstacles(test: Node) -> Vec<String> {
    let (mut found, file) = (Vec::new(), test.file);
    let mut note = |is_there: bool, what: &str| found.extend(is_there.then(|| what.to_owned()));
    for (inner, around) in [test].into_iter().chain(test.ancestors()).zip(test.ancestors()) {
        let mut earlier = around.children().take_while(|&node| node != inner);
        let leaves = |node: Node| {
            let is_exit = |exit: Node| exit.is(Role::Return) && exit.owner() == node.owner();
            matches!(node.role(), Role::If | Role::Return) && node.subtree().any(is_exit)
        };
        note(around.is(Role::Block) && earlier.clone().any(leaves), "return");
        note(
            earlier.any(|node| node.text().starts_with("#![cfg(") && node.text() != "#![cfg(test)]"),
            "#![cfg]",
        );
        let holds_function = around.is(Role::Function) || around.is(Role::Bind);
        let is_exported = || around.parent().is_some_and(|above| above.text().starts_with("export"));
        let is_named = around.child(Slot::Name).is_some_and(|name| name.is(Role::Name));
        note(
            test.is(Role::Call)
                && holds_function
                && is_named
                && around.name() != "_"
                && !is_exported()
                && path::extension(&file.path) != "go"
                && is_unused(around),
            "a function that nothing calls",
        );
    }
    if path::extension(&file.path) == "py" {
        let is_redefined = |node: Node| {
            let later =
                node.parent().into_iter().flat_map(Node::children).skip_while(|&it| it != node).skip(1);
            { later }.any(|it| it.role() == node.role() && it.name() == node.name())
        };
        let class = test.enclosing(Role::Class);
        note([test].into_iter().chain(class).any(is_redefined), "a later definition of its name");
        let is_collected = |class: Node| {
            let methods = class.child(Slot::Body).into_iter().flat_map(Node::children);
            class.all(Role::Arguments).next().is_some()
                || !is_unused(class)
                || class.name().starts_with("Test") && { methods }.all(|it| it.name() != "__init__")
        };
        note(!class.is_none_or(is_collected), "a class that pytest does not collect");
    }
    let platform = file.path.strip_suffix("_test.go").and_then(|rest| rest.rsplit_once('_'));
    note(platform.is_some_and(|(_, last)| GO_PLATFORMS.has(last)), "a file name for one platform");
    note(calls_mock(test), "a mock of the module that it calls");
    found
}

/// Whether its name stands nowhere else in its file.
fn is_unused(definition: Node) -> bool {
    let names = definition.file.root().subtree().filter(|node| node.is(Role::Name));
    names.filter(|name| name.text() == definition.name()).count() == 1
}

/// Whether the test itself calls a function that its file imports from a module which it mocks.
fn calls_mock(test: Node) -> bool {
    let mocks =
        test.file.root().all(Role::Call).map(Chain::of).filter(|call| MOCKING.has_path(&call.names()));
    let modules: Vec<_> = mocks.filter_map(|call| call.arguments().next()).map(Node::unquoted).collect();
    let is_mocked = |call: Node| {
        let chain = Chain::of(call);
        let first = chain.links.first().filter(|first| first.call.is_some());
        first.and_then(|first| test.file.import(first.name)).is_some_and(|it| modules.contains(&&*it.module))
    };
    !modules.is_empty() && test.subtree().filter(|node| node.is(Role::Call)).any(is_mocked)
}

/// The names of its other marks, by which a runner's filter can leave it out: `slow` in `@pytest.mark.slow`.
pub fn labels(test: Node) -> Vec<String> {
    let names = heading_names(test);
    names.windows(2).filter(|pair| pair[0] == "mark").map(|pair| pair[1].into()).collect()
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

/// Those of a function or class, and the marks in the `pytestmark` of a class or file.
fn attributes(node: Node) -> Vec<Node> {
    let is_holder = node.is(Role::Class) || node.parent().is_none();
    let members = node.child(Slot::Body).unwrap_or(node).all(Role::Bind).filter(|_| is_holder);
    let values = members.filter(|bind| bind.name() == "pytestmark").filter_map(Node::value);
    let each =
        values.flat_map(|value| if value.is(Role::List) { value.children().collect() } else { vec![value] });
    let is_marked = matches!(node.role(), Role::Function | Role::Class);
    node.attributes().filter(|_| is_marked).chain(each).collect()
}

/// The names in the attributes, modifiers and options of the test and of the suites around it.
fn heading_names(test: Node<'_>) -> Vec<&str> {
    let mut names = Vec::new();
    for node in [test].into_iter().chain(test.ancestors()) {
        for attribute in attributes(node).into_iter().filter(|it| it.text() != "#[cfg(test)]") {
            let mut chain = Chain::of(attribute);
            chain.unalias();
            names.extend(chain.names());
            // C# takes a skip as a named argument.
            let options = attribute.subtree().filter(|part| matches!(part.role(), Role::Pair | Role::Bind));
            for option in options.filter(|option| option.name() == "Skip") {
                names.extend(option.subtree().filter(|part| part.is(Role::Name)).map(Node::text));
            }
        }
        if is_declaration(node) {
            let chain = Chain::of(node);
            names.extend(chain.names());
            names.extend(options(&chain));
        }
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

/// The code that runs before a test: the statements at the top of its file, and its suites' set-up.
fn preparations(test: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_preparation = |node: &Node| match node.role() {
        Role::Function => Names("setUp* setup* TestMain").has(node.name()),
        Role::Call if Names("before*").has(Chain::of(*node).last_name()) => true,
        Role::Call | Role::If => node.subtree().all(|part| !part.is(Role::Function)),
        _ => false,
    };
    let blocks = test.ancestors().filter(|node| node.is(Role::Block));
    blocks
        .flat_map(Node::children)
        .filter(move |node| *node != test && is_preparation(node))
        .flat_map(Node::subtree)
}
