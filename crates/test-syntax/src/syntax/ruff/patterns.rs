//! Lowers the patterns of a `match`. Only the names and values in them matter, so they are added side by side.

use ruff_python_ast::Pattern;

use super::span_of;
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::{Role, Slot};

impl Lower for Pattern {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::MatchValue(it) => to.add(slot, &it.value),
            Self::MatchSingleton(it) => to.leaf(slot, Role::Literal, "none", span_of(it)),
            Self::MatchSequence(it) => to.add(slot, &it.patterns),
            Self::MatchOr(it) => to.add(slot, &it.patterns),
            Self::MatchStar(it) => to.add(slot, &it.name),
            Self::MatchAs(it) => to.add(slot, &it.pattern).add(slot, &it.name),
            Self::MatchMapping(it) => (it.keys.iter().zip(&it.patterns))
                .fold(to, |to, (key, value)| to.add(slot, key).add(slot, value))
                .add(slot, &it.rest),
            Self::MatchClass(it) => {
                to.add(slot, &it.cls).add(slot, &it.arguments.patterns[..]);
                it.arguments.keywords.iter().fold(to, |to, keyword| to.add(slot, &keyword.pattern))
            }
        };
    }
}
