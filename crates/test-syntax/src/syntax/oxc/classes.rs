//! Lowers classes, their members and decorators.

use oxc_ast::ast::{Class, ClassElement, Decorator};
use oxc_span::GetSpan;

use super::functions::signature_and_body;
use super::patterns::key;
use crate::syntax::Slot::{Body, Name, Other, Type, Value};
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::{Role, Slot};

impl Lower for Class<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let kind = if self.is_declaration() { "class_declaration" } else { "class" };
        let mut node = to.node(slot, Role::Class, kind, self.span);
        node.add(Other, &self.decorators).add(Name, &self.id).add(Other, &self.type_parameters);
        if let Some(base) = &self.heritage {
            let end = base.type_arguments.as_ref().map_or(base.expression.span(), |types| types.span).end;
            let span = node.previous("extends", base.expression.span().start).start..end;
            let mut bases = node.node(Other, Role::Bases, "class_heritage", span);
            bases.add(Other, &base.expression).add(Other, &base.type_arguments);
        }
        node.other(Body, "class_body", self.body.span).add(Other, &self.body.body);
    }
}

impl Lower for ClassElement<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let span = self.span();
        let (decorators, name, type_annotation, value) = match self {
            Self::PropertyDefinition(it) => (&it.decorators, &it.key, &it.type_annotation, &it.value),
            Self::AccessorProperty(it) => (&it.decorators, &it.key, &it.type_annotation, &it.value),
            Self::TSIndexSignature(_) => return drop(to.other(slot, "index_signature", span)),
            Self::StaticBlock(it) => {
                let block = to.next("{", span.start).start..span.end;
                let mut node = to.other(slot, "class_static_block", span);
                node.node(Body, Role::Block, "statement_block", block).add(Other, &it.body);
                return;
            }
            Self::MethodDefinition(it) => {
                let mut node = match it.value.body {
                    Some(_) => to.node(slot, Role::Function, "method_definition", span),
                    None => to.other(slot, "method_signature", span),
                };
                return signature_and_body(
                    key(node.add(Other, &it.decorators), &it.key, it.computed),
                    &it.value,
                );
            }
        };
        let mut node = to.node(slot, Role::Bind, "field_definition", span);
        key(node.add(Other, decorators), name, self.computed()).add(Type, type_annotation).add(Value, value);
    }
}

impl Lower for Decorator<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.other(slot, "decorator", self.span).add(Other, &self.expression);
    }
}
