//! The rule `forbidPlaceholderTests`: it blocks a write or a commit that adds a test which cannot fail, or
//! that keeps a real test from running. Its check is on by default.

use super::check_rule::CheckRule;
use crate::checks::Check;

/// The rule, for the table of rules.
pub const RULE: CheckRule = CheckRule { checks: &[Check::Placeholder], prepare: |_, _| Ok(()) };
