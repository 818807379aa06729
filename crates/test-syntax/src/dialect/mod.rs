//! Describes each language and its test frameworks as data, so that the rest of the crate can be generic.
//!
//! [`of`] takes a path and returns its [`Dialect`]. There is one file for each language.

mod asserts;
mod csharp;
mod go;
mod java;
mod javascript;
mod php;
mod python;
mod ruby;
mod rust;

use base::path;

use super::names::{Names, words};
use super::syntax::{Asserts, Chain, Dialect, Import, Lookup, Node, Tests};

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

/// Whether a path is named like test support, even if the file is shipped: `pkg/testing/asserts.py`.
pub fn is_named_for_tests(path: &str) -> bool {
    words(path).any(|word| {
        Names("test tests testing testcase* testutil* testhelper* testkit testlib matchers").has(&word)
    })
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
fn import_path(path: &str, separator: &str, alias: Option<&str>) -> Import {
    match path.rsplit_once(separator) {
        Some((module, "*")) => Import::new("*", module, None),
        Some((module, member)) => Import::new(alias.unwrap_or(member), module, Some(member)),
        None => Import::new(alias.unwrap_or(path), path, None),
    }
}
