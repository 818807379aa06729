//! What several dialects share when they describe their assertions.

use crate::syntax::{Node, Slot};

/// Whether a binding looks like `let _: T = value`. Nothing uses the variable, so it exists to check the
/// type.
pub(super) fn is_typed_and_unused(binding: Node) -> bool {
    let is_unnamed = binding.name().is_empty() || binding.name().starts_with('_');
    is_unnamed && binding.child(Slot::Type).is_some()
}
