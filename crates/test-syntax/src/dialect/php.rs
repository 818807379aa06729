//! The dialect for PHP: its grammar, and how `PHPUnit`, Pest and Codeception declare tests and assert.

use super::{Asserts, Dialect, Lookup, Tests, has_attribute, import_path};
use crate::names::Names;
use crate::syntax::{Grammar, Import, Node, Role, Slot};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_php::LANGUAGE_PHP.into());

/// The description of PHP and its test frameworks.
pub static DIALECT: Dialect = Dialect {
    extensions: Names("php"),
    grammar: |_| &GRAMMAR,
    roles: &[
        (Role::Name, "name variable_name relative_scope"),
        (Role::Literal, "boolean"),
        (Role::Text, "encapsed_string"),
        (Role::List, "array_creation_expression array_element_initializer"),
        (Role::Member, "member_access_expression nullsafe_member_access_expression qualified_name"),
        (Role::Member, "class_constant_access_expression"),
        (Role::Call, "function_call_expression member_call_expression nullsafe_member_call_expression"),
        (Role::Call, "scoped_call_expression"),
        (Role::Unary, "unary_op_expression"),
        (Role::Function, "anonymous_function"),
        (Role::Class, "trait_declaration anonymous_class"),
        (Role::Bases, "base_clause use_declaration"),
        (Role::Attribute, "attribute"),
        (Role::Import, "namespace_use_clause"),
        (Role::Block, "compound_statement colon_block"),
        (Role::If, "else_if_clause conditional_expression"),
        (Role::Case, "case_statement default_statement match_conditional_expression"),
        (Role::Inline, "attribute_list attribute_group namespace_name argument"),
    ],
    parse_valid: |_, _| None,
    imports,
    has_implicit_self: false,
    declarations: Names("assignment_expression"),
    lookup: Lookup::Declarations(
        r"(?m)^[ \t]*(?:(?:abstract|final|readonly) )*(?:class|trait|function) ([[:word:]]+)",
    ),
    tests: Tests {
        is_function: is_test,
        calls: Names("it test"),
        suites: Names("describe"),
        skip: Names("skip Skip"),
        todo: Names("todo Incomplete"),
        focus: Names("only"),
        skip_calls: Names("*.markTestSkipped"),
        todo_calls: Names("*.markTestIncomplete"),
        ..Tests::NONE
    },
    asserts: Asserts {
        libraries: Names("PHPUnit* Mockery* Pest*"),
        subjects: Names("expect"),
        fluent: Names("should should*"),
        namespaces: Names("Assert"),
        inert: Names("expectNotToPerformAssertions"),
        checks: Names("*.fail *.expectException* *.expectOutput* *.expects $I.see* $I.dontSee*"),
        expectations: Names("throws* expect assert*"),
        failures: Names("Throwable Exception AssertionFailedError ExpectationFailedException"),
        builtins: Names("count strlen"),
        is_checked: |test| {
            test.file
                .comments_above(test.bytes().start)
                .any(|(_, comment)| comment.contains("@expectedException"))
        },
        leads_with_bound: true,
        ..Asserts::NONE
    },
};

fn is_test(method: Node) -> bool {
    let class = method.owner();
    let is_tagged = || {
        let mut comments = method.file.comments_above(method.bytes().start);
        comments.any(|(_, comment)| comment.split([' ', '\t', '\r', '\n', '*']).any(|word| word == "@test"))
    };
    let is_scenario = class.name().ends_with("Cest") && !method.name().starts_with('_');
    class.is(Role::Class)
        && (Names("*Test *Tests *TestCase *Cest *Trait").has(class.name())
            || !class.name().is_empty() && class.all(Role::Bases).next().is_some())
        && !["private", "protected"].iter().any(|keyword| method.has_modifier(keyword))
        && (method.name().starts_with("test") && !method.has_modifier("static")
            || is_scenario
            || has_attribute(method, Names("Test"))
            || is_tagged())
}

fn imports(node: Node, found: &mut Vec<Import>) {
    if let Some(path) = node.first().filter(|_| node.is(Role::Import)) {
        found.push(import_path(path.text(), "\\", node.child(Slot::Alias).map(Node::text)));
    }
}
