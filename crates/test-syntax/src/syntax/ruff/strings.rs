//! Lowers strings, and what they interpolate.

use ruff_python_ast::{InterpolatedStringElements, StringLike, StringLikePart};

use super::span_of;
use crate::syntax::Slot::Other;
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::{Role, Slot};

impl Lower for StringLike<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        if self.is_implicit_concatenated() {
            let mut node = to.node(slot, Role::List, "concatenated_string", span_of(self));
            self.parts().for_each(|part| part.lower(&mut node, Other));
        } else {
            self.parts().for_each(|part| part.lower(to, slot));
        }
    }
}

impl Lower for StringLikePart<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let interpolated = match self {
            Self::FString(it) => Some(&it.elements),
            Self::TString(it) => Some(&it.elements),
            Self::String(_) | Self::Bytes(_) => None,
        };
        to.string(slot, "string", span_of(self)).add(Other, &interpolated);
    }
}

impl Lower for InterpolatedStringElements {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        for it in self.interpolations() {
            let format = it.format_spec.as_ref().map(|format| &format.elements);
            to.other(slot, "interpolation", span_of(it)).add(Other, &it.expression).add(Other, &format);
        }
    }
}
