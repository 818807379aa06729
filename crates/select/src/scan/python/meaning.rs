//! Hashes a Python file's syntax tree, with and without its docstrings. Ruff's comparable tree ignores
//! formatting, quotes and how a string is split.

use ruff_python_ast::comparable::ComparableStmt;
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::transformer::{self, Transformer};
use ruff_python_ast::{Decorator, Expr, Stmt, Suite};
use ruff_text_size::Ranged;

use crate::graph::digest;
use crate::scan::is_among;

/// Decorators that are known to leave a docstring alone. Any other may turn it into help or a schema.
const PLAIN_DECORATORS: &str = "property setter deleter cached_property staticmethod classmethod abstractmethod \
    overload override final dataclass contextmanager asynccontextmanager cache lru_cache wraps fixture \
    parametrize skip skipif xfail";

/// Hashes a file without its docstrings, and with them.
///
/// Returns `None` if it does not parse, or has inline metadata for a script in its comments.
pub fn meaning(text: &str) -> Option<[u128; 2]> {
    let parsed = ruff_python_parser::parse_module(text).ok().filter(|_| !text.contains("# /// "))?;
    // A directive's place is the number of names before it, which no formatter changes.
    let (mut directives, mut names) = (Vec::new(), 0_usize);
    for token in parsed.tokens() {
        match token.kind() {
            TokenKind::Name => names += 1,
            TokenKind::Comment if is_directive(&text[token.range()]) => {
                directives.push((names, text[token.range()].replace(' ', "")));
            }
            _ => {}
        }
    }
    let hash =
        |body: &Suite| digest(&(body.iter().map(ComparableStmt::from).collect::<Vec<_>>(), &directives));
    let mut body = parsed.into_suite();
    let documented = hash(&body);
    remove_docstring(&mut body);
    body.iter_mut().for_each(|statement| WithoutDocstrings.visit_stmt(statement));
    Some([hash(&body), documented])
}

/// Whether a tool reads `comment`, as with `#!`, `# -*- coding: latin-1 -*-`, `# noqa` or `# type: ignore`.
fn is_directive(comment: &str) -> bool {
    let is_directive = |content: &str| {
        let is_tool = |(name, _): (&str, &str)| {
            let is_word = !name.is_empty() && name.bytes().all(|it| it.is_ascii_lowercase() || it == b'-');
            is_word && !is_among(name, "http https note todo fixme xxx see example warning")
        };
        content.split_once(':').is_some_and(is_tool)
            || ["!", "noqa", "nosec", "pragma"].iter().any(|it| content.starts_with(it))
    };
    comment.split('#').map(str::trim_start).any(is_directive)
        || comment.contains("coding:")
        || comment.contains("coding=")
}

/// Removes the docstrings that no code is likely to read.
pub struct WithoutDocstrings;

impl Transformer for WithoutDocstrings {
    fn visit_stmt(&self, statement: &mut Stmt) {
        match statement {
            Stmt::FunctionDef(it) if it.decorator_list.iter().all(is_plain) => remove_docstring(&mut it.body),
            Stmt::ClassDef(it) if it.decorator_list.iter().all(is_plain) => remove_docstring(&mut it.body),
            _ => {}
        }
        transformer::walk_stmt(self, statement);
    }
}

fn is_plain(decorator: &Decorator) -> bool {
    let called = decorator.expression.as_call_expr().map_or(&decorator.expression, |call| &call.func);
    match called {
        Expr::Name(it) => is_among(&it.id, PLAIN_DECORATORS),
        Expr::Attribute(it) => is_among(&it.attr, PLAIN_DECORATORS),
        _ => false,
    }
}

/// Removes the docstring of `body`, unless it has a doctest.
fn remove_docstring(body: &mut Suite) {
    let docstring = body.first().and_then(|first| first.as_expr_stmt()?.value.as_string_literal_expr());
    if docstring.is_some_and(|docstring| !docstring.value.to_str().contains(">>>")) {
        body.remove(0);
    }
}
