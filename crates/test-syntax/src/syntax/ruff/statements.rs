//! Lowers statements.

use ruff_python_ast::{ElifElseClause, ExceptHandler, Expr, MatchCase, Stmt, StmtAssign, WithItem};

use super::definitions::Annotation;
use super::expressions::side_by_side;
use super::{end_with_parentheses, span_of};
use crate::syntax::Slot::{Body, Condition, Else, Name, Other, Type, Value};
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::tree::Span;
use crate::syntax::{Role, Slot};

impl Lower for Stmt {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let span = span_of(self);
        let _node = match self {
            Self::FunctionDef(it) => return it.lower(to, slot),
            Self::ClassDef(it) => return it.lower(to, slot),
            Self::Import(it) => return it.lower(to, slot),
            Self::ImportFrom(it) => return it.lower(to, slot),
            Self::Assign(it) => return assignment(to, slot, it, 0, span.start),
            Self::Expr(it) => return side_by_side(&it.value).lower(to, slot),
            Self::Pass(_) => to.node(slot, Role::Literal, "pass_statement", span),
            Self::Break(_) => to.node(slot, Role::Jump, "break_statement", span),
            Self::Continue(_) => to.node(slot, Role::Jump, "continue_statement", span),
            Self::IpyEscapeCommand(_) => to.node(slot, Role::Unreadable, "", span),
            Self::Global(it) => to.other(slot, "global_statement", span).with(Other, &it.names),
            Self::Nonlocal(it) => to.other(slot, "nonlocal_statement", span).with(Other, &it.names),
            Self::Delete(it) => to.other(slot, "delete_statement", span).with(Other, &it.targets),
            Self::Return(it) => to.node(slot, Role::Return, "return_statement", span).with(Other, &it.value),
            Self::Raise(it) => to
                .node(slot, Role::Throw, "raise_statement", span)
                .with(Other, &it.exc)
                .with(Other, &it.cause),
            Self::Assert(it) => to
                .node(slot, Role::Assert, "assert_statement", span)
                .with(Other, &it.test)
                .with(Other, &it.msg),
            Self::TypeAlias(it) => to
                .other(slot, "type_alias_statement", span)
                .with(Name, &Annotation(&it.name))
                .with(Value, &Annotation(&it.value)),
            Self::AugAssign(it) => to
                .node(slot, Role::Bind, "augmented_assignment", span)
                .with(Name, &it.target)
                .with(Value, &it.value),
            Self::AnnAssign(it) => to
                .node(slot, Role::Bind, "assignment", span)
                .with(Name, &it.target)
                .with(Type, &Annotation(&it.annotation))
                .with(Value, &it.value),
            Self::For(it) => to
                .node(slot, Role::Loop, "for_statement", span)
                .with(Name, &it.target)
                .with(Value, &it.iter)
                .with(Body, &Block(&it.body))
                .with(Else, &Block(&it.orelse)),
            Self::While(it) => to
                .node(slot, Role::Loop, "while_statement", span)
                .with(Condition, &it.test)
                .with(Body, &Block(&it.body))
                .with(Else, &Block(&it.orelse)),
            Self::If(it) => to
                .node(slot, Role::If, "if_statement", span)
                .with(Condition, &it.test)
                .with(Body, &Block(&it.body))
                .with(Else, &it.elif_else_clauses),
            Self::With(it) => to
                .node(slot, Role::With, "with_statement", span)
                .with(Value, &it.items)
                .with(Body, &Block(&it.body)),
            Self::Match(it) => {
                let cases = it.cases.first().map_or(span.end, |first| span_of(first).start)..span.end;
                let mut node = to.other(slot, "match_statement", span);
                node.add(Other, &it.subject).node(Body, Role::Block, "block", cases).add(Else, &it.cases);
                node
            }
            Self::Try(it) => {
                let mut node = to.node(slot, Role::Try, "try_statement", span.clone());
                node.add(Body, &Block(&it.body)).add(Other, &it.handlers).add(Body, &Block(&it.orelse));
                if let Some(first) = it.finalbody.first() {
                    let clause = node.previous("finally", span_of(first).start).start..span.end;
                    node.node(Other, Role::Finally, "finally_clause", clause)
                        .add(Other, &Block(&it.finalbody));
                }
                node
            }
        };
    }
}

/// Adds the part of `a = b = 1` that starts at `start` with target number `index`. Each holds the next.
fn assignment(to: &mut Builder, slot: Slot, whole: &StmtAssign, index: usize, start: u32) {
    let Some(target) = whole.targets.get(index).filter(|_| to.has_room()) else {
        to.add(slot, &whole.value);
        return;
    };
    let equals = to.next("=", span_of(target).end);
    let next = to.tokens_around(equals.end).1.first().map_or(equals.end, |token| token.start);
    let mut node = to.node(slot, Role::Bind, "assignment", start..span_of(whole).end);
    assignment(node.add(Name, target), Value, whole, index + 1, next);
}

/// The statements under a colon.
pub struct Block<'a>(pub &'a [Stmt]);

impl Lower for Block<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let (Some(first), Some(last)) = (self.0.first(), self.0.last()) else { return };
        let span = with_last_comments(to, span_of(first).start..span_of(last).end);
        to.node(slot, Role::Block, "block", span).add(Other, self.0);
    }
}

/// A block with the comments that follow it on its last line, or below that and at least as far in.
fn with_last_comments(to: &Builder, mut block: Span) -> Span {
    let column = |at| {
        let line = to.text(&(0..at)).bytes().rev().take_while(|byte| !matches!(byte, b'\n' | b'\r'));
        line.map(|byte| if byte == b'\t' { 8 } else { 1 }).sum::<usize>()
    };
    let indent = column(block.start);
    for comment in to.comments_from(block.end) {
        let gap = to.text(&(block.end..comment.start));
        if gap.contains(|it: char| it != ';' && !it.is_whitespace())
            || (gap.contains(['\n', '\r']) && column(comment.start) < indent)
        {
            break;
        }
        block.end = comment.end;
    }
    block
}

impl Lower for ElifElseClause {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let Some(test) = &self.test else { return Block(&self.body).lower(to, slot) };
        to.node(slot, Role::If, "elif_clause", span_of(self))
            .add(Condition, test)
            .add(Body, &Block(&self.body));
    }
}

impl Lower for ExceptHandler {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let Self::ExceptHandler(it) = self;
        let mut node = to.node(slot, Role::Catch, "except_clause", span_of(it));
        node.add(Value, &it.type_).add(Other, &Block(&it.body));
    }
}

impl Lower for WithItem {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.add(slot, &self.context_expr);
        if let Some(target) = &self.optional_vars {
            to.join(span_of(&**target));
        }
    }
}

impl Lower for MatchCase {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.node(slot, Role::Case, "case_clause", span_of(self));
        node.other(Other, "case_pattern", span_of(&self.pattern)).add(Other, &self.pattern);
        if let Some(guard) = &self.guard {
            if_clause(&mut node, guard);
        }
        node.add(Body, &Block(&self.body));
    }
}

/// Adds the condition of a case or a comprehension.
pub fn if_clause(to: &mut Builder, condition: &Expr) {
    let start = to.previous("if", span_of(condition).start).start;
    let span = start..end_with_parentheses(to, start, condition);
    to.other(Other, "if_clause", span).add(Other, condition);
}
