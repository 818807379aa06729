//! [`Tree`] holds the nodes, tokens and comments of one file. Each parser's module fills one, in source order.

use std::ops::Range;

use super::{Role, Slot};

/// Deeper code is [`Role::Unreadable`], which bounds the recursion of everything that reads the tree.
pub const MAX_DEPTH: usize = 400;

/// A range of bytes in a file's text.
pub type Span = Range<u32>;

/// Nodes are stored in preorder, so a node's descendants follow it up to `after`.
#[derive(Clone, Copy)]
pub struct Stored {
    pub role: Role,
    pub slot: Slot,
    pub kind: &'static str,
    pub start: u32,
    pub end: u32,
    pub parent: u32,
    /// The sibling before it, or 0.
    pub previous: u32,
    pub after: u32,
}

/// What a parser found in a text.
pub struct Tree {
    /// The root comes first.
    pub nodes: Vec<Stored>,
    /// Every token that is neither a comment nor [optional](is_optional).
    pub tokens: Vec<Span>,
    pub comments: Vec<Span>,
    /// The node that was entered last and has not been left, and its newest child.
    parent: u32,
    previous: u32,
}

/// Whether `token` is punctuation that formatters add and remove.
pub fn is_optional(token: &str) -> bool {
    matches!(token, "" | "," | ";" | "(" | ")" | "\"" | "'" | "\n")
}

/// The span of the string `literal` at `span` without its quotes, which formatters change too.
pub fn without_quotes(literal: &str, span: &Span) -> Span {
    let quote = u32::from(literal.starts_with(['"', '\'']));
    span.start + quote..span.end - quote
}

/// Converts an offset or an index.
pub fn offset(index: usize) -> u32 {
    u32::try_from(index).expect("larger files are refused")
}

impl Tree {
    /// Starts the tree of `text`, with its root entered.
    pub fn new(text: &str) -> Self {
        let nodes = Vec::with_capacity(text.len() / 8);
        let mut tree = Self { nodes, tokens: Vec::new(), comments: Vec::new(), parent: 0, previous: 0 };
        tree.enter(Slot::Other, Role::Block, "", 0..offset(text.len()));
        tree
    }

    /// Adds a node, which is the parent of those that follow until it is left.
    pub fn enter(&mut self, slot: Slot, role: Role, kind: &'static str, Range { start, end }: Span) {
        let Self { parent, previous, .. } = *self;
        (self.parent, self.previous) = (offset(self.nodes.len()), 0);
        self.nodes.push(Stored { role, slot, kind, start, end, parent, previous, after: 0 });
    }

    /// The node that was entered last and has not been left.
    pub fn current(&mut self) -> &mut Stored {
        &mut self.nodes[self.parent as usize]
    }

    /// Ends the current node.
    pub fn leave(&mut self) {
        self.current().after = offset(self.nodes.len());
        (self.parent, self.previous) = (self.current().parent, self.parent);
    }
}
