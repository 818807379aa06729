//! Reads valid Python with Ruff's parser, which is many times faster than tree-sitter. Start at [`parse`].
//! Each module implements [`Lower`] for one family of Ruff's nodes.

mod definitions;
mod expressions;
mod imports;
mod patterns;
mod statements;
mod strings;

use ruff_python_ast::token::TokenKind;
use ruff_text_size::{Ranged, TextRange};

use super::Slot;
use super::builder::{Builder, Lower, ToSpan};
use super::tree::{Span, Tree};

/// The tree of `text`, or `None` if it has a syntax error.
pub fn parse(_path: &str, text: &str) -> Option<Tree> {
    use TokenKind::{Comment, Dedent, EndOfFile, Indent, Newline, NonLogicalNewline};
    let parsed = ruff_python_parser::parse_module(text).ok()?;
    let (mut tokens, mut comments) = (Vec::with_capacity(parsed.tokens().len()), Vec::new());
    for token in parsed.tokens() {
        match token.kind() {
            Comment => comments.push(token.range().to_span()),
            Newline | NonLogicalNewline | Indent | Dedent | EndOfFile => {}
            _ => tokens.push(token.range().to_span()),
        }
    }
    let mut builder = Builder::new(text, tokens, comments);
    builder.add(Slot::Other, &parsed.suite()[..]);
    Some(builder.finish())
}

impl ToSpan for TextRange {
    fn to_span(self) -> Span {
        self.start().to_u32()..self.end().to_u32()
    }
}

impl<T: Lower + ?Sized> Lower for Box<T> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        (**self).lower(to, slot);
    }
}

impl<T: Lower> Lower for Vec<T> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        self[..].lower(to, slot);
    }
}

/// Where `node` is. Ruff's ranges leave out the parentheses around an expression.
fn span_of(node: &impl Ranged) -> Span {
    node.range().to_span()
}

/// Where `last` ends, with the parentheses that were opened since `start`.
fn end_with_parentheses(to: &Builder, start: u32, last: &impl Ranged) -> u32 {
    let Span { start: inner, end } = span_of(last);
    let before = to.tokens_around(inner).0.iter().rev();
    let opened = before.take_while(|it| it.start >= start && to.text(it) == "(").count();
    let closing = to.tokens_around(end).1.iter().take(opened).take_while(|it| to.text(it) == ")");
    closing.last().map_or(end, |it| it.end)
}

/// Where `first` starts, with the parentheses that close right after it.
fn start_with_parentheses(to: &Builder, first: &impl Ranged) -> u32 {
    let Span { start, end } = span_of(first);
    let closed = to.tokens_around(end).1.iter().take_while(|it| to.text(it) == ")").count();
    let outermost = closed.checked_sub(1).and_then(|inner| to.tokens_around(start).0.iter().nth_back(inner));
    outermost.map_or(start, |it| it.start)
}
