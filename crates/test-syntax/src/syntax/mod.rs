//! A syntax tree that looks the same in every language: each node has a [`Role`] and fills a [`Slot`].
//!
//! Start at [`File::read`], which parses a text into a `tree`. `oxc` and `ruff` do that for valid JavaScript and
//! Python, through `builder`, and `tree_sitter` for all else. `node` navigates the tree, `chain` flattens calls
//! and member accesses, and `scope` resolves names within a file. `dialect`, `asserts` and `grammar` define how a
//! language is described.

mod asserts;
mod builder;
mod chain;
mod dialect;
mod grammar;
mod node;
pub mod oxc;
pub mod ruff;
mod scope;
#[cfg(test)]
mod tests;
mod tree;
mod tree_sitter;

use std::ops::Range;
use std::sync::OnceLock;

pub use asserts::Asserts;
pub use chain::{Chain, Link};
pub use dialect::{Dialect, Lookup, Tests};
pub use grammar::Grammar;
pub use node::Node;
pub use scope::Import;

use base::path;
use select::scan::{self, Lines};
use tree::{Span, Tree};

/// Larger test files are generated, and would take seconds to parse.
const MAX_BYTES: usize = 4 << 20;

/// What a node is, whatever its grammar calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An identifier, `this` or `$x`.
    Name,
    /// A number, boolean, null, symbol or regular expression.
    Literal,
    /// A string. Its children are what it interpolates.
    Text,
    /// An array, tuple, map or object.
    List,
    /// A key with its value, or a named argument.
    Pair,
    /// `a.b`, `a::b`, `a->b`.
    Member,
    /// A call, a construction or a macro's use.
    Call,
    Arguments,
    Unary,
    Binary,
    /// A declaration or assignment.
    Bind,
    /// A function, method, closure or Ruby block.
    Function,
    /// A class, trait or module.
    Class,
    /// What a class extends or mixes in.
    Bases,
    /// A decorator, annotation or attribute.
    Attribute,
    Import,
    Block,
    If,
    /// An `If` that takes its body when the condition is false.
    Unless,
    /// An arm of a `switch` or `match`.
    Case,
    Loop,
    /// Python's `with`.
    With,
    Try,
    Catch,
    Finally,
    Return,
    /// `break` or `continue`.
    Jump,
    Throw,
    /// The `assert` statement.
    Assert,
    /// An operator that can fail a test: Rust's `?`, TypeScript's `satisfies`.
    Check,
    /// A type. It has no children.
    Type,
    /// Code that does not parse, or is nested past the limit.
    Unreadable,
    Other,
    /// Not in the tree: its children take its place.
    Inline,
    /// Not in the tree: its first child takes its place.
    Cast,
    /// Not in the tree, and neither are its children.
    Omitted,
    /// Not in the tree: the tokens given to a Rust macro, which are parsed again as code.
    Tokens,
    /// Not in the tree, but listed by [`File::comments`].
    Comment,
}

/// The position that a node fills in its parent, such as a function's name or body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Name,
    Alias,
    Value,
    Receiver,
    Parameters,
    Arguments,
    Condition,
    Body,
    Else,
    Type,
    Source,
    Other,
}

/// A parsed file.
pub struct File {
    /// The file's path in the project.
    pub path: String,
    /// The description of the file's language.
    pub dialect: &'static Dialect,
    /// Whether any of the file failed to parse.
    pub has_syntax_error: bool,
    text: String,
    tree: Tree,
    lines: Lines,
    scope: OnceLock<scope::Scope>,
}

impl File {
    /// Parses `text` and passes the file to `inspect`, on a stack that is large enough for it. `None` past
    /// the limits on size, nesting or time.
    pub fn read<T: Send>(
        path: &str,
        text: &str,
        dialect: &'static Dialect,
        inspect: impl FnOnce(Self) -> T + Send,
    ) -> Option<T> {
        if text.len() > MAX_BYTES {
            return None;
        }
        scan::guarded(text, || {
            let (tree, has_syntax_error) = match (dialect.parse_valid)(path, text) {
                Some(tree) => (tree, false),
                None => tree_sitter::parse(path, text, dialect)?,
            };
            Some(inspect(Self { has_syntax_error, ..Self::new(path, text, dialect, tree) }))
        })
    }

    fn new(path: &str, text: &str, dialect: &'static Dialect, tree: Tree) -> Self {
        let (lines, scope) = (Lines::of(text), OnceLock::new());
        Self { path: path.into(), dialect, has_syntax_error: false, text: text.into(), tree, lines, scope }
    }

    /// The node of the whole file.
    pub fn root(&self) -> Node<'_> {
        Node { file: self, id: 0 }
    }

    /// The module name of the file at `path`: its stem, or its folder's name for `mod` and `__init__` files.
    pub fn module_name(path: &str) -> &str {
        match path::stem(path) {
            "mod" | "__init__" => path::name(path::parent(path)),
            stem => stem,
        }
    }

    /// The line, from 1, of the byte at `offset`.
    pub fn line(&self, offset: usize) -> u32 {
        self.lines.at(offset)
    }

    /// The offset and text of each comment that starts within `bytes`.
    pub fn comments(&self, bytes: Range<usize>) -> impl DoubleEndedIterator<Item = (usize, &str)> {
        starting_in(&self.tree.comments, bytes).iter().map(|span| (span.start as usize, self.slice(span)))
    }

    /// The offset and text of the comments directly above the byte at `offset`, nearest first.
    pub fn comments_above(&self, mut offset: usize) -> impl Iterator<Item = (usize, &str)> {
        self.comments(0..offset).rev().take_while(move |&(start, comment)| {
            let gap = self.text.get(start + comment.len()..offset).unwrap_or_default();
            offset = start;
            let starts_its_line = self.text[..start].trim_end_matches([' ', '\t']).ends_with('\n');
            gap.trim().is_empty() && (starts_its_line || self.line(start) == 1)
        })
    }

    /// The tokens that start within `bytes`.
    pub fn tokens(&self, bytes: Range<usize>) -> impl Iterator<Item = &str> {
        starting_in(&self.tree.tokens, bytes).iter().map(|span| self.slice(span))
    }

    fn slice(&self, span: &Span) -> &str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }
}

fn starting_in(spans: &[Span], bytes: Range<usize>) -> &[Span] {
    let index = |offset| spans.partition_point(|span| (span.start as usize) < offset);
    spans.get(index(bytes.start)..index(bytes.end)).unwrap_or_default()
}
