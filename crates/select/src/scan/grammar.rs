//! Helpers for parsing text with a tree-sitter grammar and walking the result, used by the Go and Rust
//! scanners.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

/// The time limit for one parse, since recovering from errors can take quadratic time.
const TIMEOUT: Duration = Duration::from_secs(5);

/// Parses `text` into a syntax tree, which may contain errors. Returns `None` if parsing takes too long.
pub fn parse(language: impl Into<Language>, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language.into()).ok()?;
    let start = Instant::now();
    let mut progress = |_: &ParseState| {
        if start.elapsed() < TIMEOUT { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
}

/// Visits the nodes in source order, without recursion. `enter` returns `true` to visit a node's children.
pub fn walk<'t>(tree: &'t Tree, mut enter: impl FnMut(Node<'t>) -> bool) {
    let mut cursor = tree.walk();
    loop {
        if enter(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// Returns the part of `text` that `node` covers.
pub fn text_of<'t>(node: Node, text: &'t str) -> &'t str {
    text.get(node.byte_range()).unwrap_or_default()
}

/// Returns the 1-based line on which `node` starts.
pub fn line_of(node: Node) -> u32 {
    (node.start_position().row + 1).try_into().unwrap_or(0)
}
