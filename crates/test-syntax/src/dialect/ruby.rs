//! The dialect for Ruby: its grammar, and how `RSpec`, Minitest, test-unit and Rails declare tests and
//! assert.

use super::{Asserts, Dialect, Lookup, Tests};
use crate::names::Names;
use crate::syntax::{Grammar, Role};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_ruby::LANGUAGE.into());

/// The description of Ruby and its test frameworks.
pub static DIALECT: Dialect = Dialect {
    extensions: Names("rb"),
    grammar: |_| &GRAMMAR,
    roles: &[
        (Role::Name, "constant instance_variable hash_key_symbol"),
        (Role::Literal, "simple_symbol"),
        (Role::Text, "heredoc_body bare_string"),
        (Role::List, "array hash string_array"),
        (Role::Member, "scope_resolution"),
        (Role::Unary, "unary"),
        (Role::Binary, "binary"),
        (Role::Bind, "operator_assignment"),
        (Role::Function, "method singleton_method block do_block"),
        (Role::Class, "module"),
        (Role::Bases, "superclass"),
        (Role::Block, "body_statement block_body begin then else do"),
        (Role::If, "if elsif if_modifier conditional"),
        (Role::Unless, "unless unless_modifier"),
        (Role::Case, "when in_clause"),
        (Role::Loop, "for while while_modifier"),
        (Role::Catch, "rescue"),
        (Role::Finally, "ensure"),
        (Role::Return, "return next"),
        (Role::Jump, "break"),
        (Role::Inline, "parenthesized_statements"),
        (Role::Omitted, "heredoc_content heredoc_end exception_variable"),
    ],
    parse_valid: |_, _| None,
    imports: |_, _| {},
    has_implicit_self: true,
    declarations: Names("assignment"),
    lookup: Lookup::Declarations(
        r"(?m)^[ \t]*(?:def (?:self\.)?|(?:class|module) (?:[[:word:]]+::)*)([[:word:]]+[?!]?)",
    ),
    tests: Tests {
        is_function: |method| {
            method.name().starts_with("test_")
                && method.kind() == "method"
                && method.owner().is(Role::Class)
                && method.parameters().all(|parameter| parameter.text() == "data")
        },
        calls: Names(
            "it its specify example scenario test should fit fspecify fexample xit xspecify xexample xscenario",
        ),
        suites: Names(
            "describe context feature shared_examples shared_examples_for shared_context sub_test_case
             fdescribe fcontext xdescribe xcontext xfeature",
        ),
        namespaces: Names("RSpec"),
        skip: Names("skip xit xspecify xexample xscenario xdescribe xcontext xfeature"),
        todo: Names("pending"),
        focus: Names("focus fit fspecify fexample fdescribe fcontext"),
        skip_calls: Names("skip omit"),
        todo_calls: Names("pending pend"),
        ..Tests::NONE
    },
    asserts: Asserts {
        subjects: Names("expect _ value expect_any_instance_of"),
        fluent: Names("should should_* must_* wont_* is_expected are_expected"),
        checks: Names(
            "raise fail flunk assert_raise* assert_throws assert_nothing_* assert_kind_of assert_instance_of
             *.expects *.verify",
        ),
        passes: Names("pass"),
        failures: Names("Exception Assertion AssertionFailedError ExpectationNotMetError"),
        builtins: Names("Array Hash Integer String _.size _.length _.upcase"),
        bare_names_call: true,
        ..Asserts::NONE
    },
};
