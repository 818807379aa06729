//! The rule `enforceLayers`: it blocks a write or a commit that imports from a higher layer, or that adds a
//! file outside the layers where the settings forbid that.

use base::config::Settings;
use base::error::{Code, Error, Result};

use super::check_rule::CheckRule;
use crate::checks::{Check, Plan};

/// The rule, for the table of rules.
pub const RULE: CheckRule = CheckRule { checks: &[Check::LayerOrder, Check::KnownLayer], prepare };

/// There are no default layers, and without any the rule would silently allow everything.
fn prepare(plan: &mut Plan, _: &Settings) -> Result<()> {
    if plan.layers.is_some() {
        return Ok(());
    }
    let remedy = "List them, lowest first, under \"layers\" in probity-impact.json";
    Err(Error::new(Code::InvalidSettings, "enforceLayers", "no layer is declared", remedy))
}
