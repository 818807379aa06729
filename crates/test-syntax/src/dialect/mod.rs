//! Describes each language and its test frameworks as data, so that the rest of the crate can be generic.
//!
//! [`of`] takes a path and returns its [`Dialect`]. There is one file for each language, and `asserts`
//! defines the part of a dialect that describes assertions.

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

/// The dialect of the file at `path`, or `None` if its language is not supported.
pub fn of(path: &str) -> Option<&'static Dialect> {
    let extension = path::extension(path).to_ascii_lowercase();
    ALL.into_iter().find(|dialect| dialect.extensions.has(&extension))
}

/// The description of one language and its test frameworks.
pub struct Dialect {
    /// The extensions of the language's files.
    pub extensions: Names,
    /// The grammar for the file at a path.
    pub grammar: fn(&str) -> &'static Grammar,
    /// The role of each kind of node, where the grammar differs from most.
    pub roles: &'static [(Role, &'static str)],
    /// Given a path and text in which the grammar found an error, returns true if another parser accepts
    /// them.
    pub is_valid: fn(&str, &str) -> bool,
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

/// Whether a path is named like test support, even if the file is shipped: `pkg/testing/asserts.py`.
pub fn is_named_for_tests(path: &str) -> bool {
    words(path).any(|word| {
        Names("test tests testing testcase* testutil* testhelper* testkit testlib matchers").has(&word)
    })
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
    has_attribute_that(node, |name| names.has(name))
}

fn has_attribute_that(node: Node, is_wanted: impl Fn(&str) -> bool) -> bool {
    node.attributes().any(|attribute| {
        let mut chain = Chain::of(attribute);
        chain.unalias();
        is_wanted(chain.last_name())
    })
}

/// Builds the import of a path whose last segment is the member: `a.b.C`, `a::b::c`, `A\B\C`.
fn import_path(at: Node, path: &str, separator: &str, alias: Option<&str>) -> Import {
    match path.rsplit_once(separator) {
        Some((module, "*")) => Import::new(at, "*", module, None),
        Some((module, member)) => Import::new(at, alias.unwrap_or(member), module, Some(member)),
        None => Import::new(at, alias.unwrap_or(path), path, None),
    }
}
