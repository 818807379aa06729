//! Looks up a subpath in the `exports` or `imports` of a `package.json`.
//!
//! An ordinary resolver picks one condition and needs its target to exist. Test selection needs every target,
//! since flags choose among the conditions and build output is ignored by git.

use serde_json::Value as Json;

/// Returns every target that `map` has for `key`, such as `./feature` or `#internal`.
pub fn targets(map: &Json, key: &str) -> Vec<String> {
    let by_key = map.as_object().filter(|map| map.keys().any(|key| key.starts_with(['.', '#'])));
    let entry = match by_key {
        None => (key == ".").then_some((map, "")),
        Some(map) => map.get(key).map(|exact| (exact, "")).or_else(|| {
            let fitting = map.iter().filter_map(|(pattern, target)| {
                let (start, end) =
                    pattern.split_once('*').or_else(|| pattern.ends_with('/').then_some((pattern, "")))?;
                Some(((start.len(), end.len()), target, key.strip_prefix(start)?.strip_suffix(end)?))
            });
            fitting.max_by_key(|&(length, ..)| length).map(|(_, target, star)| (target, star))
        }),
    };
    let mut targets = Vec::new();
    if let Some((target, star)) = entry {
        gather(target, star, &mut targets);
    }
    targets
}

/// Adds every target in `target`, with `star` for each `*`.
pub fn gather(target: &Json, star: &str, targets: &mut Vec<String>) {
    match target {
        Json::String(folder) if folder.ends_with('/') => targets.push(format!("{folder}{star}")),
        Json::String(file) => targets.push(file.replace('*', star)),
        Json::Array(choices) => choices.iter().for_each(|choice| gather(choice, star, targets)),
        Json::Object(conditions) => conditions.values().for_each(|choice| gather(choice, star, targets)),
        _ => {}
    }
}
