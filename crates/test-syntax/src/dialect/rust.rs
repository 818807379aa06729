//! The dialect for Rust: its grammar, its assertions, and `#[test]` with the attributes that expand to it.

use select::scan::rust::attributes;

use super::asserts::is_typed_and_unused;
use super::{Asserts, Dialect, Lookup, Tests, has_attribute_that, import_path, is_named_for_tests};
use crate::names::Names;
use crate::syntax::{Grammar, Import, Node, Role, Slot};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_rust::LANGUAGE.into());

/// The description of Rust and its test frameworks.
pub static DIALECT: Dialect = Dialect {
    extensions: Names("rs"),
    grammar: |_| &GRAMMAR,
    roles: &[
        (Role::Name, "crate"),
        (Role::Literal, "float_literal char_literal unit_expression"),
        (Role::List, "array_expression tuple_expression"),
        (Role::Member, "field_expression scoped_identifier generic_function"),
        (Role::Call, "macro_invocation"),
        (Role::Unary, "reference_expression"),
        (Role::Bind, "let_declaration const_item compound_assignment_expr"),
        (Role::Function, "function_item closure_expression macro_definition"),
        (Role::Class, "mod_item impl_item trait_item"),
        (Role::Attribute, "attribute_item"),
        (Role::Import, "use_declaration"),
        (Role::If, "if_expression"),
        (Role::Case, "match_arm"),
        (Role::Loop, "for_expression while_expression loop_expression"),
        (Role::Return, "return_expression"),
        (Role::Jump, "break_expression continue_expression"),
        (Role::Check, "try_expression"),
        (Role::Inline, "attribute macro_rule"),
        (Role::Omitted, "token_tree_pattern mutable_specifier"),
        (Role::Tokens, "token_tree"),
    ],
    parse_valid: |_, _| None,
    imports: |node, found| {
        node.first().filter(|_| node.is(Role::Import)).into_iter().for_each(|tree| uses(tree, "", found));
    },
    has_implicit_self: true,
    declarations: Names("let_declaration const_item function_item"),
    lookup: Lookup::Declarations(r"(?:fn|macro_rules!) ([[:word:]]+)"),
    tests: Tests {
        is_function: |function| has_attribute_that(function, attributes::declares_test),
        live_in_source: true,
        skip: Names("ignore"),
        ..Tests::NONE
    },
    asserts: Asserts {
        libraries: Names("std* core* pretty_assertions insta proptest* assert_*"),
        subjects: Names("assert_that"),
        checks: Names(
            "*.panic *.unreachable *.unimplemented *.todo *.bail *.ensure *.unwrap *.unwrap_err *.expect *.expect_err
             *.compile_fail *.pass *.resume_unwind *.quickcheck quickcheck resume_unwind
             panic unreachable unimplemented todo bail ensure",
        ),
        expectations: Names("should_panic"),
        builtins: Names("vec Some Some.is_some _.len _.is_empty _.to_string _.to_owned"),
        is_checked: returns_verdict,
        is_type_check: is_typed_and_unused,
        is_test_code,
        ..Asserts::NONE
    },
};

fn uses(tree: Node, prefix: &str, found: &mut Vec<Import>) {
    let path = format!(
        "{prefix}{}",
        tree.child(Slot::Source).filter(|_| !tree.is(Role::Member)).unwrap_or(tree).text()
    );
    match tree.kind() {
        "use_list" => tree.children().for_each(|item| uses(item, prefix, found)),
        "scoped_use_list" => {
            tree.children().last().into_iter().for_each(|list| uses(list, &format!("{path}::"), found));
        }
        _ => found.push(import_path(
            path.trim_end_matches("::self"),
            "::",
            tree.child(Slot::Alias).map(Node::text),
        )),
    }
}

/// Whether a test can return an error or `false`, or is compared with what its case expects.
fn returns_verdict(test: Node) -> bool {
    let results = test.child(Slot::Body).and_then(|body| body.children().last()).into_iter();
    let returned = test.subtree().filter(|node| node.is(Role::Return)).filter_map(Node::first);
    let mut results = results.chain(returned).filter(|result| !result.is(Role::Return));
    test.child(Slot::Type).is_some() && results.any(|result| !Names("Ok(* true").has(result.text()))
}

/// Whether a definition is test code. In a source file, that is only what is compiled for tests alone.
fn is_test_code(definition: Node) -> bool {
    let is_for_tests = |item: Node| {
        item.parent().is_some()
            && item.attributes().any(|attribute| attributes::is_test_only(attribute.text()))
    };
    // A file with tests at its top level is usually one whose parent declares it as `#[cfg(test)] mod name;`.
    let is_beside_tests = || {
        !definition.text().starts_with("pub") && definition.file.root().all(Role::Function).any(is_for_tests)
    };
    is_named_for_tests(&definition.file.path)
        || definition.ancestors().chain([definition]).any(is_for_tests)
        || is_beside_tests()
}
