//! The dialect for C#: its grammar, and how xUnit, `NUnit` and `MSTest` declare tests and assert.

use super::{Asserts, Dialect, Lookup, Tests, has_attribute, import_path};
use crate::names::Names;
use crate::syntax::{Grammar, Import, Node, Role, Slot};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_c_sharp::LANGUAGE.into());

/// The description of C# and its test frameworks.
pub static DIALECT: Dialect = Dialect {
    extensions: Names("cs"),
    grammar: |_| &GRAMMAR,
    roles: &[
        (Role::Name, "implicit_parameter base"),
        (Role::Literal, "real_literal character_literal"),
        (Role::Text, "verbatim_string_literal"),
        (Role::List, "implicit_array_creation_expression initializer_expression"),
        (Role::Pair, "attribute_argument"),
        (Role::Member, "member_access_expression conditional_access_expression qualified_name generic_name"),
        (Role::Call, "invocation_expression"),
        (Role::Arguments, "attribute_argument_list"),
        (Role::Unary, "prefix_unary_expression"),
        (Role::Function, "local_function_statement anonymous_method_expression"),
        (Role::Bases, "base_list"),
        (Role::Attribute, "attribute"),
        (Role::Import, "using_directive"),
        (Role::If, "conditional_expression catch_filter_clause"),
        (Role::Case, "switch_section switch_expression_arm"),
        (Role::Type, "type_argument_list implicit_type"),
        (Role::Inline, "attribute_list argument arrow_expression_clause member_binding_expression"),
        (Role::Inline, "local_declaration_statement"),
        (Role::Omitted, "string_literal_content raw_string_start raw_string_content raw_string_end"),
    ],
    parse_valid: |_, _| None,
    imports,
    has_implicit_self: true,
    declarations: Names("variable_declarator local_function_statement"),
    lookup: Lookup::Declarations(r"(?:class|record) ([[:word:]]+)|([[:word:]]+)(?:<[^>\n]*>)?\(this "),
    tests: Tests {
        is_function: |method| {
            let names = "*Fact *Theory Test *TestMethod
                         *FactAttribute *TheoryAttribute TestAttribute TestCase* TestMethodAttribute";
            has_attribute(method, Names(names))
        },
        skip: Names("Skip Ignore"),
        skip_calls: Names("Assert.Ignore Assert.Skip"),
        todo_calls: Names("Assert.Inconclusive"),
        ..Tests::NONE
    },
    asserts: Asserts {
        libraries: Names("Xunit* NUnit* Microsoft* System* FluentAssertions* Shouldly* Moq*"),
        subjects: Names("That"),
        fluent: Names("Should Should*"),
        namespaces: Names("*Assert"),
        inert: Names("Pass Multiple Ignore Inconclusive Skip*"),
        handle_checks: Names("Throws* Is* Single All Collection InRange *sWith Matches Fail"),
        checks: Names(
            "*.Verify *.VerifyAll *.Received* *.DidNotReceive* *.Must*Happened *.MustHaveHappened* *.EnsureSuccessStatusCode",
        ),
        passes: Names("*.Pass"),
        expectations: Names("ExpectedException* ExpectedResult Result"),
        failures: Names(
            "_ Exception XunitException EqualException TrueException AssertionException AssertFailedException",
        ),
        builtins: Names("_.Length"),
        // NUnit compares what a test returns with what its case expects.
        is_checked: |test| {
            test.child(Slot::Type).is_some_and(|result| !Names("void *Task").has(result.text()))
        },
        ..Asserts::NONE
    },
};

fn imports(node: Node, found: &mut Vec<Import>) {
    let Some(path) = node.children().last().filter(|_| node.is(Role::Import)) else { return };
    if let Some(alias) = node.child(Slot::Name).filter(|&alias| alias != path) {
        found.push(import_path(path.text(), ".", Some(alias.text())));
    } else if node.text().contains("static ") {
        found.push(Import::new("*", path.text(), None));
    }
}
