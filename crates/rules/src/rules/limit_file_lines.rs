//! The rule `limitFileLines`: it blocks a write or a commit that makes a file too long. The limit is
//! [`DEFAULT_MAX_LINES`], unless the settings give one.

use base::config::MaxLines;

use super::check_rule::CheckRule;
use crate::checks::{Check, DEFAULT_MAX_LINES};

/// The rule, for the table of rules.
pub const RULE: CheckRule = CheckRule {
    checks: &[Check::MaxLines],
    prepare: |plan, _| {
        plan.max_lines.get_or_insert(MaxLines::All(DEFAULT_MAX_LINES));
        Ok(())
    },
};
