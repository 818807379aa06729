//! Lowers the patterns of a `match`. Only their names, values and nesting matter.

use ruff_python_ast::{Pattern, Singleton};

use super::span_of;
use crate::syntax::Slot::Other;
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::{Role, Slot};

/// The kind of every pattern that holds others.
const GROUP: &str = "sequence_pattern";

impl Lower for Pattern {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let span = span_of(self);
        let _node = match self {
            Self::MatchValue(it) => return it.value.lower(to, slot),
            Self::MatchStar(it) => return it.name.lower(to, slot),
            Self::MatchAs(it) if it.pattern.is_none() => return it.name.lower(to, slot),
            Self::MatchAs(it) => to.other(slot, GROUP, span).with(Other, &it.pattern).with(Other, &it.name),
            Self::MatchSequence(it) => to.other(slot, GROUP, span).with(Other, &it.patterns),
            Self::MatchOr(it) => to.other(slot, GROUP, span).with(Other, &it.patterns),
            Self::MatchSingleton(it) => {
                let kind = match it.value {
                    Singleton::None => "none",
                    Singleton::True => "true",
                    Singleton::False => "false",
                };
                to.node(slot, Role::Literal, kind, span)
            }
            Self::MatchMapping(it) => (it.keys.iter().zip(&it.patterns))
                .fold(to.other(slot, GROUP, span), |node, (key, value)| {
                    node.with(Other, key).with(Other, value)
                })
                .with(Other, &it.rest),
            Self::MatchClass(it) => {
                let node =
                    to.other(slot, GROUP, span).with(Other, &it.cls).with(Other, &it.arguments.patterns[..]);
                it.arguments.keywords.iter().fold(node, |node, keyword| node.with(Other, &keyword.pattern))
            }
        };
    }
}
