//! The dialect for JavaScript and TypeScript: their grammars, and how their frameworks declare tests and
//! assert. It covers Vitest, Jest, Mocha, Jasmine, `node:test`, Bun, Deno, AVA, tap and Playwright.

use base::path;

use super::asserts::is_typed_and_unused;
use super::{Asserts, Dialect, Lookup, Tests};
use crate::names::Names;
use crate::syntax::{Chain, Grammar, Import, Node, Role, Slot, oxc};

static JAVASCRIPT: Grammar = Grammar::new(|| tree_sitter_javascript::LANGUAGE.into());
static TYPESCRIPT: Grammar = Grammar::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into());
static TSX: Grammar = Grammar::new(|| tree_sitter_typescript::LANGUAGE_TSX.into());

/// The description of JavaScript, TypeScript and their test frameworks.
pub static DIALECT: Dialect = Dialect {
    extensions: Names("js jsx mjs cjs ts tsx mts cts"),
    grammar: |path| match &*path::extension(path).to_ascii_lowercase() {
        "ts" | "mts" | "cts" => &TYPESCRIPT,
        "tsx" => &TSX,
        _ => &JAVASCRIPT,
    },
    roles: &[
        (Role::Name, "property_identifier private_property_identifier"),
        (Role::Name, "shorthand_property_identifier shorthand_property_identifier_pattern"),
        (Role::Literal, "number undefined regex"),
        (Role::Text, "template_string"),
        (Role::List, "array object"),
        (Role::Pair, "pair_pattern"),
        (Role::Member, "member_expression"),
        (Role::Call, "new_expression"),
        (Role::Bind, "field_definition public_field_definition"),
        (Role::Function, "function_expression generator_function generator_function_declaration"),
        (Role::Function, "method_definition"),
        (Role::Class, "abstract_class_declaration"),
        (Role::Bases, "class_heritage"),
        (Role::Import, "import_statement export_statement"),
        (Role::Block, "statement_block"),
        (Role::Case, "switch_case switch_default"),
        (Role::Loop, "for_in_statement"),
        (Role::Check, "satisfies_expression"),
        (Role::Type, "type_annotation type_alias_declaration interface_declaration"),
        (Role::Inline, "lexical_declaration variable_declaration non_null_expression extends_clause"),
        (Role::Cast, "as_expression"),
        (Role::Omitted, "optional_chain"),
    ],
    parse_valid: oxc::parse,
    imports,
    has_implicit_self: false,
    declarations: Names("variable_declarator function_declaration"),
    lookup: Lookup::Paths,
    tests: Tests {
        calls: Names("it test specify fit xit xtest xspecify"),
        suites: Names("describe context suite fdescribe xdescribe xcontext"),
        namespaces: Names("Deno QUnit t tap lab vitest globals mocha test"),
        curried: Names("each for if runIf skipIf todoIf prop"),
        modifiers: Names("concurrent sequential serial parallel shuffle failing fails fail cb"),
        skip: Names("skip ignore xit xtest xspecify xdescribe xcontext"),
        todo: Names("todo fixme"),
        focus: Names("only fit fdescribe"),
        skip_calls: Names("this.skip t.skip ctx.skip context.skip test.skip skip pending"),
        todo_calls: Names("t.todo test.fixme"),
        ..Tests::NONE
    },
    asserts: Asserts {
        libraries: Names(
            "node:* assert assert/strict vitest @jest/* bun:test chai* ava tap tape uvu* sinon should expect*
             @playwright/test @testing-library/* supertest power-assert *@std/*",
        ),
        subjects: Names("expect expectAsync expectTypeOf assertThat"),
        fluent: Names("should must"),
        namespaces: Names("assert strict chai"),
        inert: Names("plan step log timeout async end console.assert"),
        handles: Names("t tt st tap"),
        handle_checks: Names(
            "fail error ifError *hrow* *eject* resolve* *napshot* *egex like *atch* has* notHas* type emits try",
        ),
        checks: Names(
            "fail *.fail reject *.reject *.unreachable expectType assertType expectError expect*Assignable
             screen.getBy* screen.getAllBy* screen.findBy* screen.findAllBy* *.screen.getBy* *.screen.findBy*
             getBy* getAllBy* findBy* findAllBy* cy.contains cy.get.contains *.ifError t.error *.verifySteps
             assertNever *.assertNever scope.done",
        ),
        counts: Names("*.plan *.assertions *.hasAssertions assert.expect"),
        passes: Names("*.pass *.nothing"),
        expectations: Names("fails failing"),
        failures: Names("*"),
        builtins: Names(
            "NaN Infinity Array Object String Number Boolean Promise.resolve expect.any expect.anything
             _.length _.includes _.toUpperCase _.toLowerCase",
        ),
        truthy: Names("arrow_function function_expression"),
        is_checked: |test| {
            test.file
                .comments(test.bytes())
                .any(|(_, comment)| Names("*@ts-expect-error* *$Expect*").has(comment))
        },
        is_type_check: |node| match node.kind() {
            "type_alias_declaration" => {
                node.text().starts_with("type _") || Names("*Expect<* *Assert*").has(node.text())
            }
            _ => is_typed_and_unused(node),
        },
        has_done_callback: true,
        ..Asserts::NONE
    },
};

fn imports(node: Node, found: &mut Vec<Import>) {
    if node.is(Role::Bind) {
        requires(node, found);
    }
    let Some(module) = node.child(Slot::Source).map(Node::unquoted) else { return };
    if node.children().count() == 1 && node.kind() == "export_statement" {
        found.push(Import::new("*", module, None));
    }
    for part in node.subtree() {
        match part.kind() {
            "import_specifier" | "export_specifier" => {
                let local = part.child(Slot::Alias).map_or(part.name(), Node::text);
                let member = Some(part.name()).filter(|&name| name != "default");
                found.push(Import::new(local, module, member));
            }
            "import_clause" | "namespace_import" | "namespace_export" => {
                found.extend(part.all(Role::Name).map(|name| Import::new(name.text(), module, None)));
            }
            _ => {}
        }
    }
}

/// Adds the imports in a binding: `a = require('m')`, `a = require('m').b` or `{ b: a } = await import('m')`.
fn requires(binding: Node, found: &mut Vec<Import>) -> Option<()> {
    let value = binding
        .value()
        .filter(|value| ["require(", "import("].iter().any(|start| value.text().starts_with(start)))?;
    let chain = Chain::of(value);
    let module = chain.arguments().next().filter(|module| module.is(Role::Text))?.unquoted();
    let target = binding.child(Slot::Name)?;
    if target.is(Role::Name) {
        let member = chain.links.get(1).map(|link| link.name).filter(|name| !matches!(*name, "" | "default"));
        found.push(Import::new(target.text(), module, member));
    }
    for part in target.children() {
        let (member, local) =
            (part.child(Slot::Name).unwrap_or(part), part.child(Slot::Value).unwrap_or(part));
        found.push(Import::new(local.text(), module, Some(member.text())));
    }
    Some(())
}
