//! The dialect for Java: its grammar, and how `JUnit` 3 to 5 and `TestNG` declare tests and assert.

use super::{Asserts, Dialect, Lookup, Tests, has_attribute, import_path};
use crate::names::Names;
use crate::syntax::{Grammar, Import, Node, Role, Slot};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_java::LANGUAGE.into());

/// The description of Java and its test frameworks.
pub static DIALECT: Dialect = Dialect {
    extensions: Names("java"),
    grammar: |_| &GRAMMAR,
    roles: &[
        (Role::Literal, "decimal_integer_literal hex_integer_literal decimal_floating_point_literal"),
        (Role::Literal, "character_literal"),
        (Role::List, "array_creation_expression array_initializer"),
        (Role::Pair, "element_value_pair"),
        (Role::Member, "field_access scoped_identifier scoped_type_identifier method_reference generic_type"),
        (Role::Call, "method_invocation"),
        (Role::Arguments, "annotation_argument_list"),
        (Role::Bases, "superclass super_interfaces"),
        (Role::Attribute, "annotation marker_annotation"),
        (Role::Import, "import_declaration"),
        (Role::Case, "switch_block_statement_group switch_rule"),
        (Role::Loop, "enhanced_for_statement"),
        (Role::Try, "try_with_resources_statement"),
        (Role::Inline, "modifiers type_list"),
        (Role::Omitted, "multiline_string_fragment dimensions"),
    ],
    parse_valid: |_, _| None,
    imports,
    has_implicit_self: true,
    declarations: Names("variable_declarator"),
    lookup: Lookup::Declarations(r"(?:class|interface|enum|record) ([[:word:]]+)"),
    tests: Tests { is_function: is_test, skip: Names("Disabled Ignore"), ..Tests::NONE },
    asserts: Asserts {
        libraries: Names(
            "java.* org.junit* junit.* org.testng* org.assertj* org.hamcrest* org.mockito* com.google.common.truth*",
        ),
        subjects: Names("assertThat assertThatCode assertThatExceptionOfType then verify"),
        fluent: Names("should"),
        namespaces: Names("Assert Assertions"),
        inert: Names("assertAll"),
        checks: Names(
            "fail *.fail *.failBecause* assertThrows* *.andExpect* *.orElseThrow *.then.* *.until* *.check
             *.checkThat",
        ),
        expectations: Names("expected expectedExceptions"),
        failures: Names("Throwable Error AssertionError AssertionFailedError ComparisonFailure"),
        builtins: Names("Object Boolean.TRUE Boolean.FALSE _.equals _.length"),
        // A property-based test fails by returning false.
        is_checked: |test| test.child(Slot::Type).is_some_and(|result| result.text() == "boolean"),
        leads_with_message: true,
        ..Asserts::NONE
    },
};

fn is_test(method: Node) -> bool {
    let class = method.owner();
    let is_plain = || {
        method.has_modifier("public") && method.has_modifier("void") && method.attributes().next().is_none()
    };
    let is_junit_3 = || {
        method.name().starts_with("test")
            && method.parameters().next().is_none()
            && class.all(Role::Bases).any(|bases| bases.text().contains("Test"))
    };
    (has_attribute(method, Names("*Test TestFactory TestTemplate Theory Property"))
        && !has_attribute(method, Names("BeforeTest AfterTest")))
        || ((is_junit_3() || has_attribute(class, Names("Test"))) && is_plain())
}

fn imports(node: Node, found: &mut Vec<Import>) {
    if let Some(path) = node.first().filter(|_| node.is(Role::Import)) {
        let star = if node.children().count() > 1 { ".*" } else { "" };
        found.push(import_path(&format!("{}{star}", path.text()), ".", None));
    }
}
