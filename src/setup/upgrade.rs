//! Upgrades the agent hook that version 0.1 of `init` wrote to the current one, and leaves the rest of the
//! file unchanged. Start at [`upgraded`].

use std::collections::HashMap;

use serde_json::Value;
use serde_json::value::RawValue;

use super::{Agent, hook_line};

/// The matcher that version 0.1 gave Claude Code.
const OLD_MATCHER: &str = "Bash|Write|Edit";

/// The hook file `text`, with its old entry upgraded to `current`. `None` if it has no entry from version
/// 0.1.
pub fn upgraded(text: &str, agent: Agent, current: &Value) -> Option<String> {
    let hooks = members(members(text.trim_start_matches('\u{feff}'))?.get("hooks")?.get())?;
    let list = hooks.get("PreToolUse").or_else(|| hooks.get("preToolUse"))?;
    serde_json::from_str::<Vec<&RawValue>>(list.get()).ok()?.into_iter().map(RawValue::get).find_map(|old| {
        let new = renewed(serde_json::from_str(old).ok()?, &hook_line::direct(agent), current)?;
        let (before, after) = text.split_once(old)?;
        let line = before.rsplit('\n').next()?;
        let margin = &line[..line.len() - line.trim_start().len()];
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Some([before, &format!("{new:#}").replace('\n', &format!("{line_end}{margin}")), after].concat())
    })
}

fn members(object: &str) -> Option<HashMap<String, &RawValue>> {
    serde_json::from_str(object).ok()
}

/// Gives `entry` the current commands, and keeps what the user has added to it, such as a timeout.
fn renewed(mut entry: Value, old_line: &str, current: &Value) -> Option<Value> {
    let is_old = |handler: &Value| handler["command"] == old_line || handler["bash"] == old_line;
    let Some(handlers) = entry.get_mut("hooks").and_then(Value::as_array_mut) else {
        is_old(&entry).then_some(())?;
        entry.as_object_mut()?.extend(current.as_object()?.clone());
        return Some(entry);
    };
    let is_alone = handlers.len() == 1;
    let handler = handlers.iter_mut().find(|handler| is_old(handler))?;
    handler.as_object_mut()?.extend(current["hooks"][0].as_object()?.clone());
    // A wider matcher would also start the user's other hooks in the group.
    if is_alone && entry["matcher"] == OLD_MATCHER {
        entry["matcher"] = current["matcher"].clone();
    }
    Some(entry)
}
