//! Lowers what a declaration or an assignment binds. oxc has two families of nodes for these, and the tree has
//! one.

use oxc_ast::ast::{
    AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetProperty, AssignmentTargetRest,
    BindingIdentifier, BindingPattern, BindingProperty, BindingRestElement, Expression, PropertyKey,
    SimpleAssignmentTarget,
};
use oxc_span::{GetSpan, Span};

use crate::syntax::Slot::{Name, Other, Value};
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::{Role, Slot};

/// Adds the key of a property, a method or a field.
pub fn key<'b, 't>(to: &'b mut Builder<'t>, key: &PropertyKey, is_computed: bool) -> &'b mut Builder<'t> {
    if !is_computed {
        return to.add(Name, key);
    }
    let span = to.enclosed("[", key.span(), "]");
    to.other(Name, "computed_property_name", span).add(Other, key);
    to
}

/// Adds `a` or `a = 1`, as in `{ a = 1 }`.
fn shorthand(to: &mut Builder, slot: Slot, whole: Span, name: Span, default: Option<&Expression>) {
    const KIND: &str = "shorthand_property_identifier_pattern";
    if let Some(default) = default {
        to.other(slot, "object_assignment_pattern", whole)
            .leaf(Name, Role::Name, KIND, name)
            .add(Value, default);
    } else {
        to.leaf(slot, Role::Name, KIND, name);
    }
}

impl Lower for BindingPattern<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::BindingIdentifier(it) => it.lower(to, slot),
            Self::ObjectPattern(it) => {
                to.other(slot, "object_pattern", it.span).add(Other, &it.properties).add(Other, &it.rest);
            }
            Self::ArrayPattern(it) => {
                to.other(slot, "array_pattern", it.span).add(Other, &it.elements).add(Other, &it.rest);
            }
            Self::AssignmentPattern(it) => {
                to.other(slot, "assignment_pattern", it.span).add(Name, &it.left).add(Value, &it.right);
            }
        }
    }
}

impl Lower for BindingProperty<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match (&self.value, self.shorthand) {
            (BindingPattern::AssignmentPattern(it), true) => {
                shorthand(to, slot, self.span, self.key.span(), Some(&it.right));
            }
            (_, true) => shorthand(to, slot, self.span, self.key.span(), None),
            (value, false) => {
                let mut node = to.node(slot, Role::Pair, "pair_pattern", self.span);
                key(&mut node, &self.key, self.computed).add(Value, value);
            }
        }
    }
}

impl Lower for BindingRestElement<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.other(slot, "rest_pattern", self.span).add(Other, &self.argument);
    }
}

impl Lower for BindingIdentifier<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.leaf(slot, Role::Name, "identifier", self.span);
    }
}

impl Lower for AssignmentTarget<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::ObjectAssignmentTarget(it) => {
                to.other(slot, "object_pattern", it.span).add(Other, &it.properties).add(Other, &it.rest);
            }
            Self::ArrayAssignmentTarget(it) => {
                to.other(slot, "array_pattern", it.span).add(Other, &it.elements).add(Other, &it.rest);
            }
            _ => self.to_simple_assignment_target().lower(to, slot),
        }
    }
}

impl Lower for SimpleAssignmentTarget<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::AssignmentTargetIdentifier(it) => it.lower(to, slot),
            Self::TSAsExpression(it) => it.lower(to, slot),
            Self::TSSatisfiesExpression(it) => it.lower(to, slot),
            Self::TSTypeAssertion(it) => it.lower(to, slot),
            Self::TSNonNullExpression(it) => it.expression.lower(to, slot),
            _ => self.to_member_expression().lower(to, slot),
        }
    }
}

impl Lower for AssignmentTargetMaybeDefault<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::AssignmentTargetWithDefault(it) => {
                to.other(slot, "assignment_pattern", it.span).add(Name, &it.binding).add(Value, &it.init);
            }
            _ => self.to_assignment_target().lower(to, slot),
        }
    }
}

impl Lower for AssignmentTargetProperty<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::AssignmentTargetPropertyIdentifier(it) => {
                shorthand(to, slot, it.span, it.binding.span, it.init.as_ref());
            }
            Self::AssignmentTargetPropertyProperty(it) => {
                let mut node = to.node(slot, Role::Pair, "pair_pattern", it.span);
                key(&mut node, &it.name, it.computed).add(Value, &it.binding);
            }
        }
    }
}

impl Lower for AssignmentTargetRest<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.other(slot, "rest_pattern", self.span).add(Other, &self.target);
    }
}
