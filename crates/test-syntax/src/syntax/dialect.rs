//! [`Dialect`] is what the syntax tree and its readers need to know about a language. The crate's `dialect`
//! folder fills one in for each language.

use super::tree::Tree;
use super::{Asserts, Grammar, Import, Node, Role};
use crate::names::Names;

/// The description of one language and its test frameworks.
pub struct Dialect {
    /// The extensions of the language's files.
    pub extensions: Names,
    /// The grammar for the file at a path.
    pub grammar: fn(&str) -> &'static Grammar,
    /// The role of each kind of node, where the grammar differs from most.
    pub roles: &'static [(Role, &'static str)],
    /// The language's own parser, which takes a path and a text. It is faster than the grammar and knows newer
    /// syntax, but gives up at an error.
    pub parse_valid: fn(&str, &str) -> Option<Tree>,
    /// Appends the names that an import or binding node takes from other files.
    pub imports: fn(Node, &mut Vec<Import>),
    /// Whether a bare name can mean a member of the enclosing class.
    pub has_implicit_self: bool,
    /// The kinds of node that declare a name in the function around them.
    pub declarations: Names,
    /// How to find what other files declare.
    pub lookup: Lookup,
    /// How tests are declared.
    pub tests: Tests,
    /// How tests assert.
    pub asserts: Asserts,
}

/// How a name is traced to another file. A variant's string is a regular expression that captures the names
/// which a file may declare.
#[derive(Clone, Copy)]
pub enum Lookup {
    /// Through an import of a path.
    Paths,
    /// Through an import of a dotted module, or as a fixture in a `conftest.py`.
    Modules,
    /// Within the same folder, or through an import of another folder.
    Folders(&'static str),
    /// By the name alone, anywhere in the project.
    Declarations(&'static str),
}

/// How a language's frameworks declare tests.
pub struct Tests {
    /// Whether a named function is a test.
    pub is_function: fn(Node) -> bool,
    /// Whether tests and their helpers can be in the product's own source files.
    pub live_in_source: bool,
    /// Calls that take a title and a body.
    pub calls: Names,
    /// Calls that group tests.
    pub suites: Names,
    /// The objects that test and suite calls can be members of, such as `Deno` in `Deno.test`.
    pub namespaces: Names,
    /// Modifiers whose own arguments come before the title's: `each` in `test.each(rows)(title, body)`.
    pub curried: Names,
    /// Modifiers that change nothing about whether a test runs.
    pub modifiers: Names,
    /// Calls, modifiers, attributes and options that skip a test.
    pub skip: Names,
    /// Calls, modifiers, attributes and options that mark a test as not yet written.
    pub todo: Names,
    /// Calls, modifiers, attributes and options that focus a test, so that unfocused tests do not run.
    pub focus: Names,
    /// Calls in a test's body that skip it.
    pub skip_calls: Names,
    /// Calls in a test's body that mark it as not yet written.
    pub todo_calls: Names,
}

impl Tests {
    pub const NONE: Self = Self {
        is_function: |_| false,
        live_in_source: false,
        calls: Names::NONE,
        suites: Names::NONE,
        namespaces: Names::NONE,
        curried: Names::NONE,
        modifiers: Names::NONE,
        skip: Names::NONE,
        todo: Names::NONE,
        focus: Names::NONE,
        skip_calls: Names::NONE,
        todo_calls: Names::NONE,
    };
}
