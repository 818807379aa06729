//! Lowers what TypeScript adds. Nothing reads inside a type, so it has no nodes. In an annotation it is also one
//! token, so that a `?` in it does not make a parameter look optional.

use oxc_ast::ast::{
    TSAsExpression, TSEnumDeclaration, TSEnumMember, TSEnumMemberName, TSInterfaceDeclaration, TSModuleBlock,
    TSNamespaceDeclaration, TSNamespaceDeclarationBody, TSSatisfiesExpression, TSTypeAliasDeclaration,
    TSTypeAnnotation, TSTypeAssertion, TSTypeParameterDeclaration, TSTypeParameterInstantiation,
};
use oxc_span::{GetSpan, Span};

use crate::syntax::Slot::{Body, Name, Other, Value};
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::{Role, Slot};

fn of_parts(to: &mut Builder, slot: Slot, kind: &'static str, span: Span, parts: impl Iterator<Item = Span>) {
    to.leaf(slot, Role::Type, kind, span);
    for part in parts {
        to.join(part);
    }
}

impl Lower for TSTypeAnnotation<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.leaf(slot, Role::Type, "type_annotation", self.span).join(self.type_annotation.span());
    }
}

impl Lower for TSTypeParameterInstantiation<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        of_parts(to, slot, "type_arguments", self.span, self.params.iter().map(GetSpan::span));
    }
}

impl Lower for TSTypeParameterDeclaration<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        of_parts(to, slot, "type_parameters", self.span, self.params.iter().map(GetSpan::span));
    }
}

impl Lower for TSTypeAliasDeclaration<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let parts = self.type_parameters.iter().map(|it| it.span).chain([self.type_annotation.span()]);
        of_parts(to, slot, "type_alias_declaration", self.span, parts);
    }
}

impl Lower for TSInterfaceDeclaration<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let parts = self.type_parameters.iter().map(|it| it.span).chain([self.body.span]);
        of_parts(to, slot, "interface_declaration", self.span, parts);
    }
}

impl Lower for TSAsExpression<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.add(slot, &self.expression).join(self.type_annotation.span());
    }
}

impl Lower for TSTypeAssertion<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.join(self.type_annotation.span()).add(slot, &self.expression);
    }
}

impl Lower for TSSatisfiesExpression<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let wanted = self.type_annotation.span();
        let mut node = to.node(slot, Role::Check, "satisfies_expression", self.span);
        node.add(Other, &self.expression).leaf(Other, Role::Type, "type", wanted);
    }
}

impl Lower for TSEnumDeclaration<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.other(slot, "enum_declaration", self.span);
        node.add(Name, &self.id).other(Body, "enum_body", self.body.span).add(Other, &self.body.members);
    }
}

impl Lower for TSEnumMember<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let name: &dyn Lower = match &self.id {
            TSEnumMemberName::Identifier(it) => it,
            TSEnumMemberName::String(it) | TSEnumMemberName::ComputedString(it) => it,
            TSEnumMemberName::ComputedTemplateString(it) => it,
        };
        match &self.initializer {
            None => to.add(Name, name),
            Some(value) => to.other(slot, "enum_assignment", self.span).add(Name, name).add(Value, value),
        };
    }
}

impl Lower for TSNamespaceDeclaration<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let body: &dyn Lower = match &self.body {
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => inner,
            TSNamespaceDeclarationBody::TSModuleBlock(block) => block,
        };
        to.other(slot, "internal_module", self.span).add(Name, &self.id).add(Body, body);
    }
}

impl Lower for TSModuleBlock<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.node(slot, Role::Block, "statement_block", self.span);
        node.add(Other, &self.directives).add(Other, &self.body);
    }
}
