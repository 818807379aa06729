//! The dialect for Go: its grammar, and how `testing`, testify, gocheck and Ginkgo declare tests and assert.

use super::asserts::is_typed_and_unused;
use super::{Asserts, Dialect, Lookup, Tests};
use crate::names::Names;
use crate::syntax::{Grammar, Import, Node, Role, Slot};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_go::LANGUAGE.into());

/// The description of Go and its test frameworks.
pub static DIALECT: Dialect = Dialect {
    extensions: Names("go"),
    grammar: |_| &GRAMMAR,
    roles: &[
        (Role::Name, "package_identifier blank_identifier"),
        (Role::Literal, "int_literal float_literal rune_literal"),
        (Role::Text, "interpreted_string_literal"),
        (Role::List, "composite_literal"),
        (Role::Inline, "literal_value range_clause for_clause"),
        (Role::Member, "selector_expression qualified_type"),
        (Role::Bind, "short_var_declaration assignment_statement var_spec const_spec"),
        (Role::Unary, "inc_statement dec_statement"),
        (Role::Function, "func_literal"),
        (Role::Import, "import_spec"),
        (Role::Case, "expression_case type_case default_case communication_case"),
        (Role::Inline, "expression_list statement_list var_declaration const_declaration literal_element"),
        (Role::Omitted, "interpreted_string_literal_content raw_string_literal_content"),
    ],
    parse_valid: |_, _| None,
    imports,
    has_implicit_self: false,
    declarations: Names("short_var_declaration var_spec const_spec"),
    lookup: Lookup::Folders(r"(?m)^(?:func (?:\([^)\n]*\) )?|var )([[:word:]]+)"),
    tests: Tests {
        is_function: is_test,
        calls: Names("It Specify FIt PIt XIt DescribeTable FDescribeTable PDescribeTable XDescribeTable"),
        suites: Names("Describe Context When FDescribe FContext FWhen PDescribe PContext XDescribe XContext"),
        namespaces: Names("ginkgo v2"),
        skip: Names("XIt XDescribe* XContext"),
        todo: Names("PIt PDescribe* PContext Pending"),
        focus: Names("FIt FDescribe* FContext FWhen Focus"),
        skip_calls: Names("*.Skip *.Skipf *.SkipNow Skip"),
        ..Tests::NONE
    },
    asserts: Asserts {
        libraries: Names("testing fmt *testify* gotest.tools* *gomega* *check.v1 *quicktest *goconvey* */is"),
        subjects: Names("Expect Ω Eventually Consistently"),
        namespaces: Names("assert require Assert Require"),
        inert: Names("New NewWithT NewGomegaWithT Run Log Logf Print* Sprint* ObjectsAreEqual*"),
        handles: Names("t T tb"),
        handle_types: Names("*testing.T *testing.TB *testing.B *testing.F *testing.T) *.C"),
        handle_checks: Names(
            "Fatal* Fail* *Error* NoErr Check Len *Panics* *Equal* *Match *Regexp Is* JSONEq In* Eventually*",
        ),
        checks: Names("panic Fail log.Fatal* log.Panic* *.EXPECT *.Fuzz So"),
        builtins: Names("len"),
        is_checked: checks_output,
        is_type_check: is_typed_and_unused,
        needs_no_import: false,
        ..Asserts::NONE
    },
};

fn is_test(function: Node) -> bool {
    let name = function.name();
    let starts_with =
        |prefix| name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    let parameters = function.child(Slot::Parameters).map_or("", Node::text).trim_matches(['(', ')']);
    if function.child(Slot::Receiver).is_some() {
        starts_with("Test")
            && function.child(Slot::Type).is_none()
            && (parameters.is_empty() || parameters.ends_with('C'))
    } else {
        (starts_with("Test") && parameters.ends_with('T'))
            || (starts_with("Fuzz") && parameters.ends_with('F'))
            || (starts_with("Example") && checks_output(function))
    }
}

fn checks_output(example: Node) -> bool {
    example.file.comments(example.bytes()).any(|(_, comment)| {
        Names("output:* unordered*").has(&comment.trim_start_matches(['/', '*']).trim_start().to_lowercase())
    })
}

fn imports(node: Node, found: &mut Vec<Import>) {
    let Some(module) = node.child(Slot::Source).map(Node::unquoted) else { return };
    let local = match node.name() {
        "" => module.rsplit('/').next().unwrap_or(module),
        "." => "*",
        alias => alias,
    };
    found.push(Import::new(local, module, None));
}
