//! Compares two versions of one assertion, to tell whether the new one accepts more than the old. Start at
//! [`is_weaker`]. `losses` decides which assertions to compare.

use regex::Regex;
use test_syntax::{Claim, Strength, TestOutline};

/// Keywords and functions that remove a field from a value before it is compared.
const DROPPING: [&str; 5] = ["delete", "del", "pop", "omit", "omitBy"];

/// Whether `new`, which checks the same value as `old`, accepts more results.
pub fn is_weaker(old: &Claim, new: &Claim) -> bool {
    let Some((was, is)) = old.strength.zip(new.strength) else { return false };
    let is = if was == Strength::Exact && only_adds_wildcards(old, new) { Strength::Exact } else { is };
    let (old_values, new_values) = (&old.code.values, &new.code.values);
    let expects_less = || {
        let is_part = |value: &String| old_values.iter().any(|whole| whole.contains(value.as_str()));
        let is_text = |value: &String| value.contains(char::is_alphabetic);
        let is_any_text = |value: &String| ["", ".", ".*", ".+"].contains(&value.as_str());
        !new_values.is_empty()
            && (new_values.is_subset(old_values) && new_values != old_values
                || old_values.difference(new_values).any(is_text)
                    && new_values.iter().all(|value| is_part(value) || is_any_text(value)))
    };
    match old.slack.zip(new.slack) {
        _ if old.is_inline_snapshot && new.is_inline_snapshot => true,
        // `toBe(true)` says all that there is to say about the value.
        _ if old.subject == new.subject
            && is == Strength::Truth
            && new_values.iter().any(|it| ["true", "false"].contains(&&*it.to_lowercase())) =>
        {
            false
        }
        _ if was != is => is < was,
        Some((was, is)) if (is - was).abs() > f64::EPSILON => is > was,
        _ => {
            was == Strength::Partial
                && old.subject == new.subject
                && (expects_less() || has_wider_pattern(old, new))
        }
    }
}

/// The only assertion in `gained`, if it checks just a member of `old`'s subject and expects fewer values.
pub fn only_part<'c>(old: &Claim, gained: &[&'c Claim]) -> Option<&'c Claim> {
    let &[new] = gained else { return None };
    let is_part = new
        .subject
        .strip_prefix(&old.subject[..])
        .is_some_and(|rest| rest.first().is_some_and(|it| it == "."));
    (is_part && new.code.values.len() < old.code.values.len()).then_some(new)
}

/// Whether `new` has all the fields and operands of `old`, and a wildcard only for further ones.
fn only_adds_wildcards(old: &Claim, new: &Claim) -> bool {
    !old.places.is_empty()
        && !new.wildcards.is_empty()
        && old.places.is_subset(&new.places)
        && new.wildcards.is_disjoint(&old.places)
}

/// Whether the pattern of `new` has more wildcards or fewer anchors, and still matches the text `old`
/// expected.
fn has_wider_pattern(old: &Claim, new: &Claim) -> bool {
    let Some(pattern) = new.pattern.as_deref().filter(|_| old.pattern != new.pattern) else { return false };
    let Ok(regex) = Regex::new(pattern) else { return false };
    let mut samples = old.code.values.difference(&new.code.values);
    laxness(pattern) > old.pattern.as_deref().map_or(0, laxness)
        && samples.any(|sample| regex.is_match(sample.trim_matches(['^', '$'])))
}

/// The number of wildcards and choices in a regular expression, minus the number of its anchors.
fn laxness(pattern: &str) -> isize {
    let (mut sum, mut characters) = (0, pattern.chars());
    while let Some(character) = characters.next() {
        sum += match character {
            '\\' => isize::from(characters.next().is_some_and(|class| "dDwWsS".contains(class))),
            '^' | '$' => -1,
            _ => isize::from(".[+*?|".contains(character)),
        };
    }
    sum
}

/// A field that the lost `claim` of `old` expected, and that `new` overwrites or drops before it compares.
pub fn masked_field<'c>(claim: &'c Claim, old: &TestOutline, new: &TestOutline) -> Option<&'c String> {
    let claims = || new.claims.iter().flatten();
    let has = |tokens: &[String], field: &str| tokens.iter().any(|it| it.trim_matches(['"', '\'']) == field);
    let is_overwritten = |field: &str, new: &Claim| {
        let spread = new.origin.iter().position(|token| token == "..." || token == "**");
        let rest = spread.map_or(&[][..], |at| &new.origin[at + 1..]);
        let mut values = [&claim.subject, &claim.origin].into_iter().filter(|value| !value.is_empty());
        values.any(|value| rest.strip_prefix(&value[..]).is_some_and(|after| has(after, field)))
    };
    let still_checks = |field: &str, new: &Claim| {
        new.places.contains(field)
            || has(&new.subject, field) && !new.subject.iter().any(|it| it.starts_with("omit"))
    };
    let is_dropped = |field: &str| {
        drops(&new.code.tokens) > drops(&old.code.tokens)
            && has(&new.code.tokens, field)
            && claims().all(|new| !still_checks(field, new))
            && !claim.code.values.is_subset(&new.code.values)
    };
    claim.places.iter().find(|field| is_dropped(field) || claims().any(|new| is_overwritten(field, new)))
}

/// How often code takes fields out of a value, as `{ id, ...rest } = order` does.
fn drops(tokens: &[String]) -> usize {
    let rests = tokens.windows(4).filter(|it| it[0] == "..." && it[2] == "}" && it[3] == "=");
    rests.count() + tokens.iter().filter(|token| DROPPING.contains(&token.as_str())).count()
}
