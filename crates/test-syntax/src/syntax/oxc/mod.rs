//! Reads valid JavaScript and TypeScript with oxc, which is many times faster than tree-sitter. Start at
//! [`parse`]. Each module implements [`Lower`] for one family of oxc's nodes.

mod classes;
mod expressions;
mod functions;
mod jsx;
mod modules;
mod patterns;
mod statements;
mod types;

use oxc_allocator::Allocator;
use oxc_parser::config::TokensParserConfig;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use super::Slot;
use super::builder::{Builder, Lower, ToSpan};
use super::tree::{Span, Tree};

/// The tree of `text`, or `None` if it has a syntax error.
pub fn parse(path: &str, text: &str) -> Option<Tree> {
    let kind = SourceType::from_path(path).ok()?;
    let allocator = Allocator::new();
    let parsed = Parser::new(&allocator, text, kind.with_jsx(kind.is_jsx() || kind.is_javascript()))
        .with_options(ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() })
        .with_config(TokensParserConfig)
        .parse();
    let program = parsed.diagnostics.is_empty().then_some(parsed.program)?;
    let tokens = parsed.tokens.iter().map(|token| token.span().to_span()).collect();
    let comments = program.comments.iter().map(|comment| comment.span.to_span()).collect();
    let mut builder = Builder::new(text, tokens, comments);
    builder.add(Slot::Other, &program.directives).add(Slot::Other, &program.body);
    Some(builder.finish())
}

impl ToSpan for oxc_span::Span {
    fn to_span(self) -> Span {
        self.start..self.end
    }
}

impl<T: Lower> Lower for oxc_allocator::Box<'_, T> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        (**self).lower(to, slot);
    }
}

impl<T: Lower> Lower for oxc_allocator::Vec<'_, T> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        self[..].lower(to, slot);
    }
}
