//! Defines [`Node`], a cheap reference into a parsed file, with methods to read it and to move to its parents
//! and children.

use std::hash::Hasher;
use std::iter::successors;
use std::ops::Range;

use super::tree::Stored;
use super::{File, Role, Slot};

/// A reference to one node in the syntax tree of a [`File`].
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// The file that the node is in.
    pub file: &'a File,
    /// The node's index in the file's preorder list.
    pub(super) id: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.file, other.file)
    }
}

impl<'a> Node<'a> {
    fn stored(self) -> &'a Stored {
        &self.file.tree.nodes[self.id as usize]
    }

    /// The node with index `id` in the same file.
    pub(super) fn at(self, id: u32) -> Self {
        Self { id, ..self }
    }

    /// What kind of construct this node is, in terms that all languages share.
    pub fn role(self) -> Role {
        self.stored().role
    }

    /// Whether this node has `role`.
    pub fn is(self, role: Role) -> bool {
        self.role() == role
    }

    /// The position that this node fills in its parent.
    pub fn slot(self) -> Slot {
        self.stored().slot
    }

    /// The grammar's own name for this kind of node, which differs between languages.
    pub fn kind(self) -> &'a str {
        self.stored().kind
    }

    /// This node's byte range in the file's text.
    pub fn bytes(self) -> Range<usize> {
        self.stored().start as usize..self.stored().end as usize
    }

    /// The line, from 1, that this node starts on.
    pub fn line(self) -> u32 {
        self.file.line(self.bytes().start)
    }

    /// This node's source text.
    pub fn text(self) -> &'a str {
        self.file.text.get(self.bytes()).unwrap_or_default()
    }

    /// A string's source without its prefix and quotes, or a symbol's without its colon.
    pub fn unquoted(self) -> &'a str {
        let text = self.text();
        let Some(open) = text.find(['"', '\'', '`']).filter(|&open| self.is(Role::Text) && open < 3) else {
            return text.trim_matches(':');
        };
        let quoted = &text[open..];
        let is_triple = quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
        let width = if is_triple { 3 } else { 1 };
        quoted.get(width..quoted.len() - width).unwrap_or_default()
    }

    /// The node that directly contains this one, or `None` for the root.
    pub fn parent(self) -> Option<Self> {
        (self.id != 0).then(|| self.at(self.stored().parent))
    }

    /// The nodes that contain this one, nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |node| node.parent())
    }

    /// The nearest ancestor that has `role`.
    pub fn enclosing(self, role: Role) -> Option<Self> {
        self.ancestors().find(|node| node.is(role))
    }

    /// This node's direct children, in source order.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let within = move |id| (id < self.stored().after).then(|| self.at(id));
        successors(within(self.id + 1), move |child| within(child.stored().after))
    }

    /// This node and all of its descendants, in source order.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.id..self.stored().after).map(move |id| self.at(id))
    }

    /// Whether `other` is this node or one of its descendants.
    pub fn holds(self, other: Self) -> bool {
        std::ptr::eq(self.file, other.file) && (self.id..self.stored().after).contains(&other.id)
    }

    /// This node's first child.
    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    /// This node's first child in `slot`.
    pub fn child(self, slot: Slot) -> Option<Self> {
        self.children().find(|child| child.slot() == slot)
    }

    /// This node's direct children that have `role`.
    pub fn all(self, role: Role) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(role))
    }

    /// The name of a function, class, binding or pair. Empty if the node has no name.
    pub fn name(self) -> &'a str {
        self.child(Slot::Name).map_or("", Self::unquoted)
    }

    /// The value of a binding or pair.
    pub fn value(self) -> Option<Self> {
        let is_value = |last: &Self| !matches!(last.slot(), Slot::Name | Slot::Type);
        self.child(Slot::Value).or_else(|| self.children().last().filter(is_value))
    }

    /// The two sides of a binary operation, and its operator between them.
    pub fn operation(self) -> Option<(Self, &'a str, Self)> {
        let mut sides = self.children().filter(|_| self.is(Role::Binary));
        let (left, right, None) = (sides.next()?, sides.next()?, sides.next()) else { return None };
        let between = self.file.text.get(left.bytes().end..right.bytes().start)?;
        Some((left, between.trim_matches(|c: char| c.is_whitespace() || matches!(c, '(' | ')')), right))
    }

    /// Whether an `await` comes right before this node. The syntax tree has no nodes for those.
    pub fn is_awaited(self) -> bool {
        self.file.text[..self.bytes().start].trim_end_matches([' ', '(']).ends_with("await")
    }

    /// Whether this node names the current object or its class.
    pub fn is_self(self) -> bool {
        matches!(self.text(), "self" | "Self" | "this" | "$this" | "cls" | "static" | "super" | "parent")
    }

    /// The name of each of a function's parameters, or the pattern that destructures it.
    pub fn parameters(self) -> impl Iterator<Item = Self> {
        // A file has none, and may have thousands of children to search.
        let list = self.parent().and_then(|_| self.child(Slot::Parameters));
        let alone = list.filter(|list| list.is(Role::Name));
        let name = |parameter: Self| {
            if parameter.is_pattern() {
                return parameter;
            }
            let named = parameter.child(Slot::Name).or_else(|| parameter.all(Role::Name).next());
            named.unwrap_or(parameter)
        };
        alone.into_iter().chain(list.into_iter().flat_map(Self::children).map(name))
    }

    /// Every name that a function's parameters give, those in patterns too.
    pub fn parameter_names(self) -> impl Iterator<Item = Self> {
        let is_key =
            |name: &Self| name.slot() == Slot::Name && name.parent().is_some_and(|pair| pair.is(Role::Pair));
        self.parameters().flat_map(Self::subtree).filter(move |name| name.is(Role::Name) && !is_key(name))
    }

    /// Whether this node is a destructuring pattern, such as `{ a, b }`.
    pub fn is_pattern(self) -> bool {
        matches!(self.kind(), "object_pattern" | "array_pattern")
    }

    /// The attributes of a function or class, which grammars put before it or in it.
    pub fn attributes(self) -> impl Iterator<Item = Self> {
        let before = |node: &Self| Some(node.stored().previous).filter(|&id| id != 0).map(|id| self.at(id));
        let preceding: Vec<_> =
            successors(before(&self), before).take_while(|node| node.is(Role::Attribute)).collect();
        preceding.into_iter().rev().chain(self.all(Role::Attribute))
    }

    /// Whether `keyword` comes before the name of a function or class.
    pub fn has_modifier(self, keyword: &str) -> bool {
        let name = self.child(Slot::Name).unwrap_or(self);
        self.file.tokens(self.bytes().start..name.bytes().start).any(|token| token == keyword)
    }

    /// Hashes this node's tokens and their nesting. The nesting captures all that indentation, commas and
    /// parentheses mean, so reformatting does not change the hash.
    pub fn hash_code(self, hasher: &mut impl Hasher) {
        for line in self.file.tokens(self.bytes()).flat_map(str::lines) {
            hasher.write(line.as_bytes());
            hasher.write_u8(0);
        }
        let groups = |node: &Self| {
            use Role::{Binary, Block, Call, Function, If, List, Member, Unary};
            matches!(node.role(), Block | Binary | Call | Function | If | List | Member | Unary)
                || ["tuple", "sequence", "conditional"].iter().any(|kind| node.kind().contains(kind))
        };
        self.subtree().filter(groups).for_each(|node| {
            hasher.write_u64(u64::from(node.id - self.id) << 32 | u64::from(node.stored().after - node.id));
        });
    }
}
