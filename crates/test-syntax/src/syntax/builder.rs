//! Builds a [`Tree`] from the typed syntax tree and the tokens of a language's own parser. Start at [`Lower`].
//!
//! Nodes get the roles, slots and kinds that they get from tree-sitter, which reads the same language when a
//! file has errors. So nothing that reads the tree has to know where it came from. The two differ where
//! tree-sitter misreads code, and in details that nothing relies on: the inside of types and `match` patterns,
//! modifiers and separators, the space around JSX text, and how a parameter without a type is wrapped.

use std::ops::{Deref, DerefMut};

use super::tree::{self, MAX_DEPTH, Span, Tree};
use super::{Role, Slot};

/// A part of a parser's own syntax tree.
pub trait Lower {
    /// Adds the nodes that stand for this part: usually one, which fills `slot`.
    fn lower(&self, to: &mut Builder, slot: Slot);
}

impl<T: Lower> Lower for Option<T> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        self.as_slice().lower(to, slot);
    }
}

impl<T: Lower + ?Sized> Lower for &T {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        (**self).lower(to, slot);
    }
}

impl<T: Lower> Lower for [T] {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        for part in self {
            part.lower(to, slot);
        }
    }
}

/// A parser's own type for a range of bytes.
pub trait ToSpan {
    /// The same range.
    fn to_span(self) -> Span;
}

impl ToSpan for Span {
    fn to_span(self) -> Span {
        self
    }
}

/// A tree under construction.
pub struct Builder<'t> {
    text: &'t str,
    tree: Tree,
    /// The parser's own tokens, without comments.
    lexed: Vec<Span>,
    /// Stretches of text, in order, each with the token, if any, that replaces the parser's tokens in it.
    joined: Vec<(Span, Option<Span>)>,
    depth: usize,
}

/// A node that takes what is added as its children, until this is dropped.
pub struct Open<'b, 't>(&'b mut Builder<'t>);

impl<'t> Builder<'t> {
    /// Starts the tree of `text`, whose tokens and comments are known.
    pub fn new(text: &'t str, lexed: Vec<Span>, comments: Vec<Span>) -> Self {
        let mut tree = Tree::new(text);
        tree.comments = comments;
        Self { text, tree, lexed, joined: Vec::new(), depth: 0 }
    }

    /// Adds `part` in `slot`.
    pub fn add(&mut self, slot: Slot, part: &(impl Lower + ?Sized)) -> &mut Self {
        if self.has_room() {
            part.lower(self, slot);
        }
        self
    }

    /// Whether the current node may have children. If not, it is [`Role::Unreadable`].
    pub fn has_room(&self) -> bool {
        self.depth < MAX_DEPTH
    }

    /// Adds a node.
    pub fn node(&mut self, slot: Slot, role: Role, kind: &'static str, span: impl ToSpan) -> Open<'_, 't> {
        self.depth += 1;
        self.tree.enter(slot, if self.has_room() { role } else { Role::Unreadable }, kind, span.to_span());
        Open(self)
    }

    /// Adds a node that has no role.
    pub fn other(&mut self, slot: Slot, kind: &'static str, span: impl ToSpan) -> Open<'_, 't> {
        self.node(slot, Role::Other, kind, span)
    }

    /// Adds a node without children.
    pub fn leaf(&mut self, slot: Slot, role: Role, kind: &'static str, span: impl ToSpan) -> &mut Self {
        self.node(slot, role, kind, span);
        self
    }

    /// Adds a string, which is one token whatever it interpolates.
    pub fn string(&mut self, slot: Slot, kind: &'static str, span: impl ToSpan) -> Open<'_, 't> {
        let span = span.to_span();
        self.replace_tokens(span.clone(), Some(tree::without_quotes(self.text(&span), &span)));
        self.node(slot, Role::Text, kind, span)
    }

    /// Makes one token of the text at `span`.
    pub fn join(&mut self, span: impl ToSpan) -> &mut Self {
        let span = span.to_span();
        self.replace_tokens(span.clone(), Some(span));
        self
    }

    /// Replaces the tokens in `span` with `token`, unless they are already part of a larger one.
    pub fn replace_tokens(&mut self, span: Span, token: Option<Span>) {
        if self.joined.last().is_none_or(|(last, _)| last.end <= span.start) {
            self.joined.push((span, token));
        }
    }

    /// The text at `span`.
    pub fn text(&self, span: &Span) -> &'t str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// The comments that start at `offset` or later.
    pub fn comments_from(&self, offset: u32) -> &[Span] {
        &self.tree.comments[self.tree.comments.partition_point(|comment| comment.start < offset)..]
    }

    /// The parser's tokens that start before `offset`, and those that do not.
    pub fn tokens_around(&self, offset: u32) -> (&[Span], &[Span]) {
        self.lexed.split_at(self.lexed.partition_point(|token| token.start < offset))
    }

    /// Where the first `token` from `offset` on is. The parser's tree leaves out most punctuation.
    pub fn next(&self, token: &str, offset: u32) -> Span {
        let found = self.tokens_around(offset).1.iter().find(|it| self.text(it) == token);
        found.cloned().unwrap_or(offset..offset)
    }

    /// Where the last `token` before `offset` is.
    pub fn previous(&self, token: &str, offset: u32) -> Span {
        let found = self.tokens_around(offset).0.iter().rfind(|it| self.text(it) == token);
        found.cloned().unwrap_or(offset..offset)
    }

    /// `span` with the brackets around it.
    pub fn enclosed(&self, open: &str, span: impl ToSpan, close: &str) -> Span {
        let span = span.to_span();
        self.previous(open, span.start).start..self.next(close, span.end).end
    }

    /// Ends the tree.
    pub fn finish(mut self) -> Tree {
        let mut tokens = Vec::with_capacity(self.lexed.len());
        let (mut joined, mut covered) = (self.joined.iter().peekable(), 0);
        for token in &self.lexed {
            if let Some((span, whole)) = joined.next_if(|(span, _)| span.start <= token.start) {
                tokens.extend(whole.clone());
                covered = span.end;
            }
            if token.start >= covered && !tree::is_optional(self.text(token)) {
                tokens.push(token.clone());
            }
        }
        self.tree.tokens = tokens;
        self.tree.leave();
        self.tree
    }
}

impl Open<'_, '_> {
    /// This node, with `part` added in `slot`.
    pub fn with(mut self, slot: Slot, part: &(impl Lower + ?Sized)) -> Self {
        self.add(slot, part);
        self
    }

    /// Where this node ends.
    pub fn end(&mut self) -> u32 {
        self.tree.current().end
    }
}

impl Drop for Open<'_, '_> {
    fn drop(&mut self) {
        let end = self.end();
        self.depth -= 1;
        self.tree.leave();
        // A Python block ends after its last comments, and so does every statement that ends with it.
        let parent = self.tree.current();
        parent.end = parent.end.max(end);
    }
}

impl<'t> Deref for Open<'_, 't> {
    type Target = Builder<'t>;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl DerefMut for Open<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.0
    }
}
