//! What is particular to each language and its test frameworks.

mod asserts;
mod csharp;
mod go;
mod java;
mod javascript;
mod php;
mod python;
mod ruby;
mod rust;

pub use asserts::Asserts;

use base::path;

use super::names::{Names, words};
use super::syntax::{Chain, Grammar, Import, Node, Role};

const ALL: [&Dialect; 8] = [
    &javascript::DIALECT,
    &python::DIALECT,
    &go::DIALECT,
    &rust::DIALECT,
    &ruby::DIALECT,
    &php::DIALECT,
    &csharp::DIALECT,
    &java::DIALECT,
];

/// The dialect of the file at `path`.
pub fn of(path: &str) -> Option<&'static Dialect> {
    let extension = path::extension(path).to_ascii_lowercase();
    ALL.into_iter().find(|dialect| dialect.extensions.has(&extension))
}

/// One language.
pub struct Dialect {
    /// Of its files.
    pub extensions: Names,
    /// The grammar for the file at a path.
    pub grammar: fn(&str) -> &'static Grammar,
    /// The role of each kind of node, where the grammar differs from most.
    pub roles: &'static [(Role, &'static str)],
    /// A second opinion on a path and text in which the grammar found an error.
    pub is_valid: fn(&str, &str) -> bool,
    /// Adds what an import or a binding takes from other files.
    pub imports: fn(Node, &mut Vec<Import>),
    /// Whether a bare name can mean a member of the enclosing class.
    pub has_implicit_self: bool,
    /// The kinds of node that declare a name in the function around them.
    pub declarations: Names,
    /// How to find what other files declare.
    pub lookup: Lookup,
    /// How tests are declared.
    pub tests: Tests,
    /// How they assert.
    pub asserts: Asserts,
}

/// How a name leads to another file. A pattern finds the names that a file may declare.
#[derive(Clone, Copy)]
pub enum Lookup {
    /// Through an import of a path.
    Paths,
    /// Through an import of a dotted module, or as a fixture in a `conftest.py`.
    Modules,
    /// Within the folder, or through an import of another.
    Folders(&'static str),
    /// By the name alone.
    Declarations(&'static str),
}

/// Whether a path says that it serves tests, even if it is shipped: `pkg/testing/asserts.py`.
pub fn is_named_for_tests(path: &str) -> bool {
    words(path).any(|word| {
        Names("test tests testing testcase* testutil* testhelper* testkit testlib matchers").has(&word)
    })
}

/// How a language's frameworks declare tests.
pub struct Tests {
    /// Whether a named function is a test.
    pub is_function: fn(Node) -> bool,
    /// Whether tests and their helpers can lie in the product's own files.
    pub live_in_source: bool,
    /// Calls that take a title and a body.
    pub calls: Names,
    /// Calls that group tests.
    pub suites: Names,
    /// What such calls can be members of.
    pub namespaces: Names,
    /// Modifiers whose own arguments come before the title's: `each` in `test.each(rows)(title, body)`.
    pub curried: Names,
    /// Modifiers that change nothing about whether a test runs.
    pub modifiers: Names,
    /// Calls, modifiers, attributes and options that skip a test.
    pub skip: Names,
    /// Those that mark it as not yet written.
    pub todo: Names,
    /// Those that leave out all other tests.
    pub focus: Names,
    /// Calls in a test's body that skip it.
    pub skip_calls: Names,
    /// Calls in its body that mark it as not yet written.
    pub todo_calls: Names,
}

impl Tests {
    const NONE: Self = Self {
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

/// Whether a function or class has one of these attributes, under any alias.
fn has_attribute(node: Node, names: Names) -> bool {
    node.attributes().any(|attribute| {
        let mut chain = Chain::of(attribute);
        chain.unalias();
        names.has(chain.last_name())
    })
}

/// The import of a path whose last segment is the member: `a.b.C`, `a::b::c`, `A\B\C`.
fn import_path(at: Node, path: &str, separator: &str, alias: Option<&str>) -> Import {
    match path.rsplit_once(separator) {
        Some((module, "*")) => Import::new(at, "*", module, None),
        Some((module, member)) => Import::new(at, alias.unwrap_or(member), module, Some(member)),
        None => Import::new(at, alias.unwrap_or(path), path, None),
    }
}
