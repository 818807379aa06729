//! Lowers functions and their parameters.

use oxc_ast::ast::{
    ArrowFunctionBody, ArrowFunctionExpression, FormalParameter, FormalParameterRest, FormalParameters,
    Function, FunctionBody, TSThisParameter,
};

use crate::syntax::Slot::{Body, Name, Other, Parameters, Type, Value};
use crate::syntax::builder::{Builder, Lower, ToSpan};
use crate::syntax::{Role, Slot};

impl Lower for Function<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let (role, kind) = match (self.is_declaration(), self.generator) {
            _ if self.body.is_none() => (Role::Other, "function_signature"),
            (true, true) => (Role::Function, "generator_function_declaration"),
            (true, false) => (Role::Function, "function_declaration"),
            (false, true) => (Role::Function, "generator_function"),
            (false, false) => (Role::Function, "function_expression"),
        };
        signature_and_body(to.node(slot, role, kind, self.span).add(Name, &self.id), self);
    }
}

/// Adds what follows the name of a function or a method.
pub fn signature_and_body(to: &mut Builder, function: &Function) {
    to.add(Other, &function.type_parameters);
    parameters(to, function.this_param.as_deref(), &function.params);
    to.add(Type, &function.return_type).add(Body, &function.body);
}

fn parameters(to: &mut Builder, this: Option<&TSThisParameter>, list: &FormalParameters) {
    let mut node = to.other(Parameters, "formal_parameters", list.span);
    node.add(Other, &this).add(Other, &list.items).add(Other, &list.rest);
}

impl Lower for ArrowFunctionExpression<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.node(slot, Role::Function, "arrow_function", self.span);
        node.add(Other, &self.type_parameters);
        if node.text(&self.params.span.to_span()).starts_with('(') {
            parameters(&mut node, None, &self.params);
        } else {
            node.add(Parameters, &self.params.items);
        }
        node.add(Type, &self.return_type);
        match &self.body {
            ArrowFunctionBody::FunctionBody(block) => node.add(Body, block),
            value => node.add(Body, value.to_expression()),
        };
    }
}

impl Lower for FunctionBody<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.node(slot, Role::Block, "statement_block", self.span);
        node.add(Other, &self.directives).add(Other, &self.statements);
    }
}

impl Lower for FormalParameter<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let is_plain = self.type_annotation.is_none()
            && self.decorators.is_empty()
            && !self.has_modifier()
            && !self.optional;
        let kind = match (is_plain, &self.initializer) {
            (true, None) => return self.pattern.lower(to, slot),
            (true, Some(_)) => "assignment_pattern",
            (false, _) if self.optional => "optional_parameter",
            (false, _) => "required_parameter",
        };
        let mut node = to.other(slot, kind, self.span);
        node.add(Other, &self.decorators).add(Name, &self.pattern);
        node.add(Type, &self.type_annotation).add(Value, &self.initializer);
    }
}

impl Lower for FormalParameterRest<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        if self.type_annotation.is_none() && self.decorators.is_empty() {
            return self.rest.lower(to, slot);
        }
        let mut node = to.other(slot, "required_parameter", self.span);
        node.add(Other, &self.decorators).add(Name, &self.rest).add(Type, &self.type_annotation);
    }
}

impl Lower for TSThisParameter<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.other(slot, "required_parameter", self.span);
        node.leaf(Name, Role::Name, "this", self.this_span).add(Type, &self.type_annotation);
    }
}
