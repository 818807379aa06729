//! The rule `requireSiblingTest`: it blocks a write or a commit that leaves a source file without a test
//! beside it. It covers every source file, unless the settings or their preset say otherwise.

use base::config::Covered;

use super::check_rule::CheckRule;
use crate::checks::Check;

/// The rule, for the table of rules.
pub const RULE: CheckRule = CheckRule {
    checks: &[Check::SiblingTest],
    prepare: |plan, settings| {
        if settings.sibling_test.is_none() {
            plan.sibling_test.get_or_insert(Covered::All(true));
        }
        Ok(())
    },
};
