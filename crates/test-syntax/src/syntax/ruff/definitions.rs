//! Lowers functions and classes, with their decorators, parameters and annotations.

use ruff_python_ast::{Decorator, Expr, Parameter, Parameters, StmtClassDef, StmtFunctionDef, TypeParams};

use super::span_of;
use super::statements::Block;
use crate::syntax::Slot::{Body, Name, Other, Type, Value};
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::tree::Span;
use crate::syntax::{Role, Slot};

impl Lower for StmtFunctionDef {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let span = after_decorators(to, slot, &self.decorator_list, span_of(self));
        let mut node = to.node(slot, Role::Function, "function_definition", span);
        node.add(Name, &self.name).add(Other, &self.type_params);
        node.other(Slot::Parameters, "parameters", span_of(&*self.parameters)).add(Other, &self.parameters);
        node.add(Type, &self.returns.as_deref().map(Annotation)).add(Body, &Block(&self.body));
    }
}

impl Lower for StmtClassDef {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let span = after_decorators(to, slot, &self.decorator_list, span_of(self));
        let mut node = to.node(slot, Role::Class, "class_definition", span);
        node.add(Name, &self.name).add(Other, &self.type_params);
        node.add(Other, &self.arguments).add(Body, &Block(&self.body));
    }
}

/// Adds the decorators, which come before the node of a definition, and returns the rest of `whole`.
fn after_decorators(to: &mut Builder, slot: Slot, decorators: &[Decorator], whole: Span) -> Span {
    for it in decorators {
        to.node(slot, Role::Attribute, "decorator", span_of(it)).add(Other, &it.expression);
    }
    let keyword = decorators.last().and_then(|last| to.tokens_around(span_of(last).end).1.first());
    keyword.map_or(whole.start, |keyword| keyword.start)..whole.end
}

impl Lower for Parameters {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        for it in self.posonlyargs.iter().chain(&self.args) {
            named(to, slot, span_of(it), &it.parameter, it.default.as_deref());
        }
        self.vararg.iter().for_each(|it| variadic(to, slot, "list_splat_pattern", it));
        for it in &self.kwonlyargs {
            named(to, slot, span_of(it), &it.parameter, it.default.as_deref());
        }
        self.kwarg.iter().for_each(|it| variadic(to, slot, "dictionary_splat_pattern", it));
    }
}

fn named(to: &mut Builder, slot: Slot, span: Span, parameter: &Parameter, default: Option<&Expr>) {
    let annotation = parameter.annotation().map(Annotation);
    let (kind, name) = match (&annotation, default) {
        (None, None) => return parameter.name.lower(to, slot),
        (Some(_), None) => ("typed_parameter", Other),
        (None, Some(_)) => ("default_parameter", Name),
        (Some(_), Some(_)) => ("typed_default_parameter", Name),
    };
    to.other(slot, kind, span).add(name, &parameter.name).add(Type, &annotation).add(Value, &default);
}

fn variadic(to: &mut Builder, slot: Slot, kind: &'static str, parameter: &Parameter) {
    let (span, name) = (span_of(parameter), &parameter.name);
    let starred =
        |to: &mut Builder| drop(to.other(slot, kind, span.start..span_of(name).end).with(Other, name));
    let Some(annotation) = parameter.annotation() else { return starred(to) };
    let mut node = to.other(slot, "typed_parameter", span.clone());
    starred(&mut node);
    node.add(Type, &Annotation(annotation));
}

/// An expression that is a type. Nothing reads inside it, so it is one token.
pub struct Annotation<'a>(pub &'a Expr);

impl Lower for Annotation<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.leaf(slot, Role::Type, "type", span_of(self.0)).join(span_of(self.0));
    }
}

impl Lower for TypeParams {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.other(slot, "type_parameter", span_of(self));
        for it in &self.type_params {
            node.leaf(Other, Role::Type, "type", span_of(it)).join(span_of(it));
        }
    }
}
