//! The dialect for Python: its grammar, and how pytest and unittest declare tests and assert.

use super::{Asserts, Dialect, Lookup, Tests, has_attribute};
use crate::names::Names;
use crate::syntax::{Chain, Grammar, Import, Node, Role, Slot, ruff};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_python::LANGUAGE.into());

/// The description of Python and its test frameworks.
pub static DIALECT: Dialect = Dialect {
    extensions: Names("py"),
    grammar: |_| &GRAMMAR,
    roles: &[
        (Role::Literal, "none ellipsis pass_statement"),
        (Role::List, "list tuple set dictionary concatenated_string"),
        (Role::Pair, "keyword_argument"),
        (Role::Member, "attribute dotted_name"),
        (Role::Unary, "not_operator unary_operator"),
        (Role::Binary, "binary_operator boolean_operator comparison_operator"),
        (Role::Bind, "augmented_assignment named_expression"),
        (Role::Class, "class_definition"),
        (Role::Attribute, "decorator"),
        (Role::Import, "import_statement import_from_statement"),
        (Role::If, "elif_clause"),
        (Role::Case, "case_clause"),
        (Role::With, "with_statement"),
        (Role::Catch, "except_clause"),
        (Role::Throw, "raise_statement"),
        (Role::Type, "type"),
        (Role::Inline, "await decorated_definition with_clause with_item"),
        (Role::Cast, "as_pattern"),
        (Role::Omitted, "string_start string_end"),
        (Role::Comment, "line_continuation"),
    ],
    parse_valid: ruff::parse,
    imports,
    has_implicit_self: false,
    declarations: Names("assignment function_definition"),
    lookup: Lookup::Modules,
    tests: Tests {
        is_function: is_test,
        skip: Names("skip"),
        todo: Names("todo"),
        skip_calls: Names("pytest.skip self.skipTest SkipTest"),
        todo_calls: Names("pytest.xfail"),
        ..Tests::NONE
    },
    asserts: Asserts {
        libraries: Names("pytest unittest unittest.* mock hamcrest assertpy nose.* numpy.testing pandas.testing"),
        subjects: Names("expect assert_that"),
        fluent: Names("should should_not should_receive"),
        checks: Names(
            "*.assertRaises* *.assertWarns* *.assertLogs *.assertNoLogs *.assert_called*
             *.assert_not_* *.assert_awaited* *.assert_any_* *.assert_has_* self.fail* *.raises *.warns
             *.deprecated_call *.RaisesGroup *.fnmatch_lines *.re_match_lines *.no_fnmatch_line *.raise_for_status
             *.check_call *.check_output *.check_returncode *_regression.check *.eq_ *.ok_
             pytest_check.* pytest_check.check.* check.equal check.not_* check.is_* check.greater* check.less*",
        ),
        uncatchable: Names("pytest.fail pytest.raises"),
        context_managers: Names("raises warns assertRaises assertWarns"),
        expectations: Names("raises xfail expectedFailure assert* *_comparison mpl_image_compare"),
        failures: Names("_ Exception BaseException AssertionError"),
        builtins: Names("bool int float str list dict tuple set object len isinstance _.upper _.lower"),
        truthy: Names("lambda generator_expression"),
        is_checked: |test| {
            is_benchmark(test) || test.attributes().chain([test]).flat_map(Node::subtree).any(asks_for_errors)
        },
        ..Asserts::NONE
    },
};

/// A benchmark's result is its time, so it need not assert. It must still call something.
fn is_benchmark(test: Node) -> bool {
    let is_timer =
        |fixture: Node| Names("*benchmark*").has(fixture.text()) && fixture.mentions().next().is_some();
    (has_attribute(test, Names("benchmark")) || test.parameters().any(is_timer))
        && test.child(Slot::Body).is_some_and(|body| {
            body.subtree().any(|node| matches!(node.role(), Role::Call | Role::Attribute))
        })
}

/// Whether a call turns problems into exceptions: `simplefilter("error")` does so for warnings, and
/// `check=True` for a command that fails.
fn asks_for_errors(call: Node) -> bool {
    if !call.is(Role::Call) {
        return false;
    }
    let chain = Chain::of(call);
    let is_given = |start| chain.arguments().any(|argument| argument.unquoted().starts_with(start));
    match chain.last_name() {
        "simplefilter" | "filterwarnings" => is_given("error"),
        "run" => is_given("check=True"),
        _ => false,
    }
}

fn is_test(function: Node) -> bool {
    // A class's bases are often in other files, and a mixin has none, so go by the names in its header.
    let holds_tests = |class: Node| {
        let mut heading = class.children().filter(|part| part.slot() != Slot::Body);
        // Django's `UserPassesTestMixin` has a `test_func`, which tests a user.
        heading.any(|part| Names("*Test* *test* *Case* *Mixin* *Base* *Suite*").has(part.text()))
            && class.all(Role::Arguments).all(|bases| !bases.text().contains("UserPassesTest"))
    };
    function.name().starts_with("test")
        && function.enclosing(Role::Function).is_none()
        && function.enclosing(Role::Class).is_none_or(holds_tests)
        && !has_attribute(function, Names("*fixture *property setter nottest"))
}

fn imports(node: Node, found: &mut Vec<Import>) {
    if !node.is(Role::Import) {
        return;
    }
    let from = node.child(Slot::Source).map(Node::text);
    for part in node.children().filter(|part| part.slot() != Slot::Source) {
        let name = part.child(Slot::Name).unwrap_or(part).text();
        let alias = part.child(Slot::Alias).map(Node::text);
        found.push(match from {
            Some(module) => {
                Import::new(alias.unwrap_or(name), module, Some(name).filter(|&name| name != "*"))
            }
            None if alias.is_some() => Import::new(alias.unwrap_or(name), name, None),
            None => Import::new(name.split('.').next().unwrap_or(name), name, None),
        });
    }
}
