//! Lowers JSX.

use std::ops::Range;

use oxc_ast::ast::{
    JSXAttributeItem, JSXAttributeValue, JSXChild, JSXElement, JSXElementName, JSXExpressionContainer,
    JSXFragment, JSXMemberExpression, JSXMemberExpressionObject, JSXOpeningElement,
};
use oxc_span::{GetSpan, Span};

use crate::syntax::Slot::{Name, Other};
use crate::syntax::builder::{Builder, Lower, ToSpan};
use crate::syntax::tree::offset;
use crate::syntax::{Role, Slot};

impl Lower for JSXElement<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let Some(closing) = &self.closing_element else {
            return tag(to, slot, "jsx_self_closing_element", &self.opening_element);
        };
        let mut node = to.other(slot, "jsx_element", self.span);
        tag(&mut node, Other, "jsx_opening_element", &self.opening_element);
        node.add(Other, &self.children)
            .other(Other, "jsx_closing_element", closing.span)
            .add(Name, &closing.name);
    }
}

fn tag(to: &mut Builder, slot: Slot, kind: &'static str, tag: &JSXOpeningElement) {
    let mut node = to.other(slot, kind, tag.span);
    node.add(Name, &tag.name).add(Other, &tag.type_arguments).add(Other, &tag.attributes);
}

impl Lower for JSXFragment<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.other(slot, "jsx_element", self.span)
            .leaf(Other, Role::Other, "jsx_opening_element", self.opening_fragment.span)
            .add(Other, &self.children)
            .leaf(Other, Role::Other, "jsx_closing_element", self.closing_fragment.span);
    }
}

impl Lower for JSXElementName<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::MemberExpression(it) => to.add(slot, it),
            _ => to.leaf(slot, Role::Name, "identifier", self.span()),
        };
    }
}

impl Lower for JSXMemberExpression<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.node(slot, Role::Member, "member_expression", self.span);
        match &self.object {
            JSXMemberExpressionObject::MemberExpression(inner) => node.add(Other, inner),
            name => node.leaf(Other, Role::Name, "identifier", name.span()),
        };
        node.leaf(Other, Role::Name, "property_identifier", self.property.span);
    }
}

impl Lower for JSXAttributeItem<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::SpreadAttribute(it) => spread(to, slot, it.span, &it.argument),
            Self::Attribute(it) => {
                let mut node = to.other(slot, "jsx_attribute", it.span);
                node.leaf(Other, Role::Name, "property_identifier", it.name.span()).add(Other, &it.value);
            }
        }
    }
}

fn spread(to: &mut Builder, slot: Slot, span: Span, value: &(impl Lower + GetSpan)) {
    let dots = to.next("...", span.start).start..value.span().end;
    to.other(slot, "jsx_expression", span).other(Other, "spread_element", dots).add(Other, value);
}

impl Lower for JSXAttributeValue<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::StringLiteral(it) => it.lower(to, slot),
            Self::ExpressionContainer(it) => it.lower(to, slot),
            Self::Element(it) => it.lower(to, slot),
            Self::Fragment(it) => it.lower(to, slot),
        }
    }
}

impl Lower for JSXChild<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::Element(it) => it.lower(to, slot),
            Self::Fragment(it) => it.lower(to, slot),
            Self::ExpressionContainer(it) => it.lower(to, slot),
            Self::Spread(it) => spread(to, slot, it.span, &it.expression),
            Self::Text(it) => {
                let words = rendered(to.text(&it.span.to_span()), it.span.start);
                to.replace_tokens(it.span.to_span(), words.clone());
                if let Some(words) = words {
                    to.other(slot, "jsx_text", words);
                }
            }
        }
    }
}

/// What JSX keeps of the `text` at `start`. It drops the space at either end if that holds a line break.
fn rendered(text: &str, start: u32) -> Option<Range<u32>> {
    let dropped = |space: &str| if space.contains('\n') { offset(space.len()) } else { 0 };
    let before = &text[..text.len() - text.trim_ascii_start().len()];
    let after = &text[text.trim_ascii_end().len()..];
    Some(start + dropped(before)..start + offset(text.len()) - dropped(after)).filter(|it| !it.is_empty())
}

impl Lower for JSXExpressionContainer<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.other(slot, "jsx_expression", self.span);
        if let Some(expression) = self.expression.as_expression() {
            node.add(Other, expression);
        }
    }
}
