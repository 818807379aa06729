//! Hashes what a file means, so that an edit to its comments or formatting can be told from one to its code.
//! Start at [`Meaning::of`].
//!
//! JavaScript and Python have their own hashers, beside their scanners. Go, Rust and JSON are here.

use std::hash::Hash;

use base::path;
use serde::{Deserialize, Serialize};
use tree_sitter::{Node, Tree};
use xxhash_rust::xxh3::Xxh3Default;

use super::grammar::{self, text_of};
use super::{guarded, js, python};
use crate::graph::digest;

type Hasher = fn(extension: &str, text: &str) -> Option<Meaning>;

/// The hashes of one file's syntax tree. Each includes the comments that tools read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meaning {
    /// The hash without docstrings.
    pub code: u128,
    /// The hash with them.
    pub documented: u128,
}

impl From<u128> for Meaning {
    /// The meaning of a file in a language that has no docstrings.
    fn from(hash: u128) -> Self {
        Self { code: hash, documented: hash }
    }
}

impl Meaning {
    /// Whether [`Self::of`] can hash the file at `path`.
    pub fn is_known_for(path: &str) -> bool {
        hasher_for(path::extension(path)).is_some()
    }

    /// Hashes the `text` of the file at `path`. Returns `None` if it has any syntax error, or if its comments
    /// or layout may be part of what it does.
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let extension = path::extension(path);
        let hasher = hasher_for(extension)?;
        guarded(text, || hasher(extension, text))
    }
}

fn hasher_for(extension: &str) -> Option<Hasher> {
    match extension {
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Some(js::meaning),
        "py" | "pyi" => Some(|_, text| python::meaning(text)),
        "go" => Some(|_, text| of_go(text)),
        "rs" => Some(|_, text| of_rust(text)),
        "json" => Some(|_, text| {
            Some(digest(&serde_json::from_str::<serde_json::Value>(text).ok()?.to_string()).into())
        }),
        _ => None,
    }
}

fn of_go(text: &str) -> Option<Meaning> {
    // cgo compiles a comment, and an example is compared with one.
    if text.contains("\"C\"") || text.contains("func Example") {
        return None;
    }
    // A directive such as `//go:embed` has no space after its slashes.
    let is_directive = |comment: Node| {
        let rest = text_of(comment, text).get(2..).unwrap_or_default();
        rest.starts_with(char::is_lowercase) || rest.starts_with(" +") || rest.starts_with(" import ")
    };
    of_tree(&grammar::parse(tree_sitter_go::LANGUAGE, text)?, text, is_directive)
}

fn of_rust(text: &str) -> Option<Meaning> {
    if text.contains("line!(") || text.contains("column!(") {
        return None;
    }
    // A doc comment is an attribute, which macros and doctests read.
    let is_doc = |comment: Node| comment.child_by_field_name("doc").is_some();
    of_tree(&grammar::parse(tree_sitter_rust::LANGUAGE, text)?, text, is_doc)
}

/// Hashes each node's kind and each token. Separators are left out, since the tree's shape says what they say.
fn of_tree(tree: &Tree, text: &str, is_read: impl Fn(Node) -> bool) -> Option<Meaning> {
    let mut hasher = Xxh3Default::new();
    let is_comment = |node: Node| node.kind().ends_with("comment");
    let is_separator = |node: Node| !node.is_named() && matches!(text_of(node, text).trim(), "," | "");
    grammar::walk(tree, |node| {
        let is_whole = node.child_count() == 0 || is_comment(node) || node.kind().ends_with("string_literal");
        if is_comment(node) && !is_read(node) || is_separator(node) {
            return false;
        }
        if is_whole {
            (node.kind_id(), text_of(node, text).trim_end()).hash(&mut hasher);
            return false;
        }
        // A macro gets its tokens with their commas.
        let keeps_commas = node.kind().starts_with("token_");
        let mut cursor = node.walk();
        let shape =
            node.children(&mut cursor).filter(|&it| !is_comment(it) && (keeps_commas || !is_separator(it)));
        node.kind_id().hash(&mut hasher);
        shape.for_each(|child| child.kind_id().hash(&mut hasher));
        u16::MAX.hash(&mut hasher);
        true
    });
    (!tree.root_node().has_error()).then(|| hasher.digest128().into())
}

#[cfg(test)]
mod tests;
