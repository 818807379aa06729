//! Lowers expressions.

use oxc_ast::ast::{
    Argument, ArrayExpressionElement, CallExpression, ChainElement, Expression, IdentifierName,
    IdentifierReference, MemberExpression, ObjectPropertyKind, PrivateIdentifier, PropertyKey, PropertyKind,
    SpreadElement, StringLiteral, TSTypeParameterInstantiation, TemplateLiteral,
};
use oxc_span::{GetSpan, Span};

use super::functions::signature_and_body;
use super::patterns::key;
use crate::syntax::Slot::{Body, Condition, Else, Name, Other, Value};
use crate::syntax::builder::{Builder, Lower, Open};
use crate::syntax::{Role, Slot};

impl Lower for Expression<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let span = self.span();
        let _node = match self {
            Self::BooleanLiteral(it) if it.value => to.node(slot, Role::Literal, "true", span),
            Self::BooleanLiteral(_) => to.node(slot, Role::Literal, "false", span),
            Self::NullLiteral(_) => to.node(slot, Role::Literal, "null", span),
            Self::NumericLiteral(_) | Self::BigIntLiteral(_) => to.node(slot, Role::Literal, "number", span),
            Self::RegExpLiteral(_) => to.node(slot, Role::Literal, "regex", span),
            Self::Super(_) => to.node(slot, Role::Name, "super", span),
            Self::ThisExpression(_) => to.node(slot, Role::Name, "this", span),
            Self::ImportMeta(_) | Self::NewTarget(_) => to.other(slot, "meta_property", span),
            Self::V8IntrinsicExpression(_) => to.node(slot, Role::Unreadable, "", span),

            Self::ArrayExpression(it) => to.node(slot, Role::List, "array", span).with(Other, &it.elements),
            Self::ObjectExpression(it) => {
                to.node(slot, Role::List, "object", span).with(Other, &it.properties)
            }
            Self::AssignmentExpression(it) => {
                let is_plain = it.operator.is_assign();
                let kind = if is_plain { "assignment_expression" } else { "augmented_assignment_expression" };
                to.node(slot, Role::Bind, kind, span).with(Name, &it.left).with(Value, &it.right)
            }
            Self::BinaryExpression(it) => binary(to, slot, span).with(Name, &it.left).with(Value, &it.right),
            Self::LogicalExpression(it) => binary(to, slot, span).with(Name, &it.left).with(Value, &it.right),
            Self::PrivateInExpression(it) => {
                binary(to, slot, span).with(Name, &it.left).with(Value, &it.right)
            }
            Self::UnaryExpression(it) => {
                to.node(slot, Role::Unary, "unary_expression", span).with(Other, &it.argument)
            }
            Self::UpdateExpression(it) => {
                to.node(slot, Role::Unary, "update_expression", span).with(Other, &it.argument)
            }
            Self::ConditionalExpression(it) => to
                .node(slot, Role::If, "ternary_expression", span)
                .with(Condition, &it.test)
                .with(Body, &it.consequent)
                .with(Else, &it.alternate),
            Self::SequenceExpression(it) => {
                to.other(slot, "sequence_expression", span).with(Other, &it.expressions)
            }
            Self::YieldExpression(it) => to.other(slot, "yield_expression", span).with(Other, &it.argument),

            Self::NewExpression(it) => call(
                to.node(slot, Role::Call, "new_expression", span),
                &it.callee,
                it.type_arguments.as_deref(),
                &it.arguments,
            ),
            Self::ImportExpression(it) => {
                let (keyword, open) = (to.next("import", span.start), to.next("(", span.start));
                let mut node = to.node(slot, Role::Call, "call_expression", span);
                node.other(Other, "import", keyword);
                node.node(Slot::Arguments, Role::Arguments, "arguments", open.start..span.end)
                    .with(Other, &it.source)
                    .with(Other, &it.options);
                node
            }
            Self::TaggedTemplateExpression(it) => to
                .node(slot, Role::Call, "call_expression", span)
                .with(Other, &it.tag)
                .with(Other, &it.type_arguments)
                .with(Slot::Arguments, &it.quasi),
            Self::TSInstantiationExpression(it) => to
                .other(slot, "instantiation_expression", span)
                .with(Other, &it.expression)
                .with(Other, &it.type_arguments),

            Self::AwaitExpression(it) => return it.argument.lower(to, slot),
            Self::ParenthesizedExpression(it) => return it.expression.lower(to, slot),
            Self::ChainExpression(it) => return it.expression.lower(to, slot),
            Self::StringLiteral(it) => return it.lower(to, slot),
            Self::TemplateLiteral(it) => return it.lower(to, slot),
            Self::Identifier(it) => return it.lower(to, slot),
            Self::CallExpression(it) => return it.lower(to, slot),
            Self::ArrowFunctionExpression(it) => return it.lower(to, slot),
            Self::FunctionExpression(it) => return it.lower(to, slot),
            Self::ClassExpression(it) => return it.lower(to, slot),
            Self::JSXElement(it) => return it.lower(to, slot),
            Self::JSXFragment(it) => return it.lower(to, slot),
            Self::TSAsExpression(it) => return it.lower(to, slot),
            Self::TSSatisfiesExpression(it) => return it.lower(to, slot),
            Self::TSTypeAssertion(it) => return it.lower(to, slot),
            Self::TSNonNullExpression(it) => return it.expression.lower(to, slot),
            Self::ComputedMemberExpression(_)
            | Self::StaticMemberExpression(_)
            | Self::PrivateFieldExpression(_) => return self.to_member_expression().lower(to, slot),
        };
    }
}

fn binary<'b, 't>(to: &'b mut Builder<'t>, slot: Slot, span: Span) -> Open<'b, 't> {
    to.node(slot, Role::Binary, "binary_expression", span)
}

/// Adds the parts of a call to its `node`. Only `new A` has no list of arguments.
fn call<'b, 't>(
    mut node: Open<'b, 't>,
    callee: &Expression,
    types: Option<&TSTypeParameterInstantiation>,
    arguments: &[Argument],
) -> Open<'b, 't> {
    node.add(Other, callee).add(Other, &types);
    let (after, end) = (types.map_or(callee.span(), |types| types.span).end, node.end());
    if after < end {
        let span = node.next("(", after).start..end;
        node.node(Slot::Arguments, Role::Arguments, "arguments", span).with(Other, arguments);
    }
    node
}

impl Lower for CallExpression<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let node = to.node(slot, Role::Call, "call_expression", self.span);
        call(node, &self.callee, self.type_arguments.as_deref(), &self.arguments);
    }
}

impl Lower for MemberExpression<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let (role, kind, property): (_, _, &dyn Lower) = match self {
            Self::ComputedMemberExpression(it) => (Role::Other, "subscript_expression", &it.expression),
            Self::StaticMemberExpression(it) => (Role::Member, "member_expression", &it.property),
            Self::PrivateFieldExpression(it) => (Role::Member, "member_expression", &it.field),
        };
        to.node(slot, role, kind, self.span()).add(Other, self.object()).add(Other, property);
    }
}

impl Lower for ChainElement<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::CallExpression(it) => it.lower(to, slot),
            Self::TSNonNullExpression(it) => it.expression.lower(to, slot),
            _ => self.to_member_expression().lower(to, slot),
        }
    }
}

impl Lower for Argument<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::SpreadElement(it) => it.lower(to, slot),
            _ => self.to_expression().lower(to, slot),
        }
    }
}

impl Lower for ArrayExpressionElement<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::SpreadElement(it) => it.lower(to, slot),
            Self::Elision(_) => {}
            _ => self.to_expression().lower(to, slot),
        }
    }
}

impl Lower for ObjectPropertyKind<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let it = match self {
            Self::SpreadProperty(it) => return it.lower(to, slot),
            Self::ObjectProperty(it) => it,
        };
        match &it.value {
            _ if it.shorthand => {
                to.node(slot, Role::Name, "shorthand_property_identifier", it.span);
            }
            Expression::FunctionExpression(method) if it.method || it.kind != PropertyKind::Init => {
                let mut node = to.node(slot, Role::Function, "method_definition", it.span);
                signature_and_body(key(&mut node, &it.key, it.computed), method);
            }
            value => {
                key(&mut to.node(slot, Role::Pair, "pair", it.span), &it.key, it.computed).add(Value, value);
            }
        }
    }
}

impl Lower for PropertyKey<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::StaticIdentifier(it) => it.lower(to, slot),
            Self::PrivateIdentifier(it) => it.lower(to, slot),
            _ => self.to_expression().lower(to, slot),
        }
    }
}

impl Lower for SpreadElement<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.other(slot, "spread_element", self.span).add(Other, &self.argument);
    }
}

impl Lower for TemplateLiteral<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.string(slot, "template_string", self.span);
        for (expression, [before, after]) in self.expressions.iter().zip(self.quasis.array_windows()) {
            node.other(Other, "template_substitution", before.span.end..after.span.start)
                .add(Other, expression);
        }
    }
}

impl Lower for StringLiteral<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.string(slot, "string", self.span);
    }
}

impl Lower for IdentifierReference<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let is_undefined = self.name == "undefined";
        let (role, kind) =
            if is_undefined { (Role::Literal, "undefined") } else { (Role::Name, "identifier") };
        to.leaf(slot, role, kind, self.span);
    }
}

impl Lower for IdentifierName<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.leaf(slot, Role::Name, "property_identifier", self.span);
    }
}

impl Lower for PrivateIdentifier<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.leaf(slot, Role::Name, "private_property_identifier", self.span);
    }
}
