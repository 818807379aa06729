//! Lowers expressions.

use ruff_python_ast::{
    ArgOrKeyword, Arguments, Comprehension, DictItem, Expr, Identifier, Keyword, StringLike,
};

use super::statements::if_clause;
use super::{end_with_parentheses, span_of, start_with_parentheses};
use crate::syntax::Slot::{Body, Name, Other, Value};
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::tree::Span;
use crate::syntax::{Role, Slot};

impl Lower for Expr {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let span = span_of(self);
        let _node = match self {
            Self::Name(_) => to.node(slot, Role::Name, "identifier", span),
            Self::NumberLiteral(it) if it.value.is_int() => to.node(slot, Role::Literal, "integer", span),
            Self::NumberLiteral(_) => to.node(slot, Role::Literal, "float", span),
            Self::BooleanLiteral(it) if it.value => to.node(slot, Role::Literal, "true", span),
            Self::BooleanLiteral(_) => to.node(slot, Role::Literal, "false", span),
            Self::NoneLiteral(_) => to.node(slot, Role::Literal, "none", span),
            Self::EllipsisLiteral(_) => to.node(slot, Role::Literal, "ellipsis", span),
            Self::IpyEscapeCommand(_) => to.node(slot, Role::Unreadable, "", span),
            Self::StringLiteral(it) => return StringLike::from(it).lower(to, slot),
            Self::BytesLiteral(it) => return StringLike::from(it).lower(to, slot),
            Self::FString(it) => return StringLike::from(it).lower(to, slot),
            Self::TString(it) => return StringLike::from(it).lower(to, slot),

            Self::Await(it) => return it.value.lower(to, slot),
            Self::Yield(it) => to.other(slot, "yield", span).with(Other, &it.value),
            Self::YieldFrom(it) => to.other(slot, "yield", span).with(Other, &it.value),
            Self::BoolOp(it) => return boolean(to, slot, span, &it.values),
            Self::BinOp(it) => to
                .node(slot, Role::Binary, "binary_operator", span)
                .with(Name, &it.left)
                .with(Value, &it.right),
            Self::Compare(it) => to
                .node(slot, Role::Binary, "comparison_operator", span)
                .with(Other, &it.left)
                .with(Other, &it.comparators),
            Self::UnaryOp(it) => {
                let kind = if it.op.is_not() { "not_operator" } else { "unary_operator" };
                to.node(slot, Role::Unary, kind, span).with(Other, &it.operand)
            }
            Self::Named(it) => to
                .node(slot, Role::Bind, "named_expression", span)
                .with(Name, &it.target)
                .with(Value, &it.value),
            Self::If(it) => to
                .other(slot, "conditional_expression", span)
                .with(Other, &it.body)
                .with(Other, &it.test)
                .with(Other, &it.orelse),
            Self::Lambda(it) => {
                let mut node = to.node(slot, Role::Function, "lambda", span);
                if let Some(list) = &it.parameters {
                    node.other(Slot::Parameters, "lambda_parameters", span_of(&**list)).add(Other, list);
                }
                node.with(Body, &it.body)
            }
            Self::Call(it) => to
                .node(slot, Role::Call, "call", span)
                .with(Other, &it.func)
                .with(Slot::Arguments, &it.arguments),
            Self::Attribute(it) => {
                to.node(slot, Role::Member, "attribute", span).with(Other, &it.value).with(Other, &it.attr)
            }
            Self::Subscript(it) => {
                to.other(slot, "subscript", span).with(Value, &it.value).with(Other, side_by_side(&it.slice))
            }
            Self::Slice(it) => to
                .other(slot, "slice", span)
                .with(Other, &it.lower)
                .with(Other, &it.upper)
                .with(Other, &it.step),
            Self::Starred(it) => {
                let kind = if it.ctx.is_store() { "list_splat_pattern" } else { "list_splat" };
                to.other(slot, kind, span).with(Other, &it.value)
            }

            Self::Dict(it) => to.node(slot, Role::List, "dictionary", span).with(Other, &it.items),
            Self::Set(it) => to.node(slot, Role::List, "set", span).with(Other, &it.elts),
            Self::List(it) if it.ctx.is_store() => to.other(slot, "list_pattern", span).with(Other, &it.elts),
            Self::List(it) => to.node(slot, Role::List, "list", span).with(Other, &it.elts),
            Self::Tuple(it) => {
                let (role, kind) = match (it.ctx.is_store(), it.parenthesized) {
                    (true, true) => (Role::Other, "tuple_pattern"),
                    (true, false) => (Role::Other, "pattern_list"),
                    (false, true) => (Role::List, "tuple"),
                    (false, false) => (Role::Other, "expression_list"),
                };
                to.node(slot, role, kind, span).with(Other, &it.elts)
            }
            Self::ListComp(it) => {
                to.other(slot, "list_comprehension", span).with(Body, &it.elt).with(Other, &it.generators)
            }
            Self::SetComp(it) => {
                to.other(slot, "set_comprehension", span).with(Body, &it.elt).with(Other, &it.generators)
            }
            Self::Generator(it) => {
                to.other(slot, "generator_expression", span).with(Body, &it.elt).with(Other, &it.generators)
            }
            Self::DictComp(it) => {
                let mut node = to.other(slot, "dictionary_comprehension", span);
                entry(&mut node, Body, it.key.as_deref(), &it.value);
                node.with(Other, &it.generators)
            }
        };
    }
}

/// The items of `a, b`, or else the one expression.
pub fn side_by_side(expression: &Expr) -> &[Expr] {
    match expression {
        Expr::Tuple(items) if !items.parenthesized => &items.elts,
        _ => std::slice::from_ref(expression),
    }
}

/// Adds `a or b or c` as `(a or b) or c`.
fn boolean(to: &mut Builder, slot: Slot, span: Span, values: &[Expr]) {
    let [earlier @ .., left, right] = values else { return };
    let mut node = to.node(slot, Role::Binary, "boolean_operator", span.clone());
    if earlier.is_empty() {
        node.add(Name, left);
    } else if node.has_room() {
        let end = end_with_parentheses(&node, span.start, left);
        boolean(&mut node, Name, span.start..end, &values[..values.len() - 1]);
    }
    node.add(Value, right);
}

/// Adds `key: value`, or `**value` if there is no key.
fn entry(to: &mut Builder, slot: Slot, key: Option<&Expr>, value: &Expr) {
    let start = match key {
        Some(key) => start_with_parentheses(to, key),
        None => to.previous("**", span_of(value).start).start,
    };
    let span = start..end_with_parentheses(to, start, value);
    match key {
        Some(key) => to.node(slot, Role::Pair, "pair", span).add(Name, key).add(Value, value),
        None => to.other(slot, "dictionary_splat", span).add(Other, value),
    };
}

impl Lower for DictItem {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        entry(to, slot, self.key.as_ref(), &self.value);
    }
}

impl Lower for Comprehension {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let start = span_of(self).start;
        let span = start..end_with_parentheses(to, start, &self.iter);
        to.other(slot, "for_in_clause", span).add(Name, &self.target).add(Value, &self.iter);
        self.ifs.iter().for_each(|condition| if_clause(to, condition));
    }
}

impl Lower for Arguments {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        // The parentheses of the call are those of the generator too.
        if let ([Expr::Generator(only)], []) = (&*self.args, &*self.keywords)
            && !only.parenthesized
        {
            to.other(slot, "generator_expression", span_of(self))
                .add(Body, &only.elt)
                .add(Other, &only.generators);
        } else {
            let mut node = to.node(slot, Role::Arguments, "argument_list", span_of(self));
            for argument in self.iter_source_order() {
                match argument {
                    ArgOrKeyword::Arg(it) => node.add(Other, it),
                    ArgOrKeyword::Keyword(it) => node.add(Other, it),
                };
            }
        }
    }
}

impl Lower for Keyword {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let Some(name) = &self.arg else { return entry(to, slot, None, &self.value) };
        to.node(slot, Role::Pair, "keyword_argument", span_of(self)).add(Name, name).add(Value, &self.value);
    }
}

impl Lower for Identifier {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.leaf(slot, Role::Name, "identifier", span_of(self));
    }
}
