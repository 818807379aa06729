//! Recognises test edits that only follow a function's new signature: awaiting a call, or passing an argument
//! that is now required. `failures` does not count these as changes. Start at [`only_follows`].

use test_syntax::TestOutline;

use super::SourceChanges;

/// The token sequences that awaiting a result may add.
const AWAITING: [&str; 6] = [
    "await",
    ". await",
    ". resolves",
    "@ pytest . mark . asyncio",
    "@ pytest . mark . anyio",
    "import pytest",
];

/// Whether `new` equals `old`, apart from the source's renames and the tokens added to await a call.
///
/// Set `allows_async` only for code outside a test. Within a test, a new `async` can keep a callback's
/// failure from failing the test.
pub fn only_awaits(
    changes: &SourceChanges,
    mut old: &[String],
    mut new: &[String],
    allows_async: bool,
) -> bool {
    let starts =
        |tokens: &[String], phrase: &str| phrase.split(' ').eq(tokens.iter().take(phrase.split(' ').count()));
    while !new.is_empty() {
        let mut phrases = AWAITING.into_iter().chain(allows_async.then_some("async"));
        if let Some(phrase) = phrases.find(|phrase| starts(new, phrase) && !starts(old, phrase)) {
            new = &new[phrase.split(' ').count()..];
        } else if !old.is_empty() && changes.is_same(&old[..1], &new[..1]) {
            (old, new) = (&old[1..], &new[1..]);
        } else {
            return false;
        }
    }
    old.is_empty()
}

/// Whether `new` differs from `old` only by renames, awaits and extra arguments to functions that now need
/// more.
pub fn only_follows(changes: &SourceChanges, old: &TestOutline, new: &TestOutline) -> bool {
    let ((old_rest, old_arguments), (new_rest, new_arguments)) = (split(changes, old), split(changes, new));
    let mut given = new_arguments.into_iter();
    only_awaits(changes, &old_rest, &new_rest, false)
        && old_arguments.into_iter().all(|old| given.any(|new| only_awaits(changes, old, new, false)))
}

/// Splits a test's tokens into two: everything else, and the arguments of functions that now need more.
fn split<'t>(changes: &SourceChanges, test: &'t TestOutline) -> (Vec<String>, Vec<&'t [String]>) {
    let arguments = test.arguments.iter().filter(|(function, _)| changes.needs_more_arguments(function));
    let places: Vec<_> = arguments.map(|(_, place)| place).collect();
    let tokens = &test.code.tokens;
    let rest = tokens.iter().enumerate().filter(|(at, _)| !places.iter().any(|place| place.contains(at)));
    (
        rest.map(|(_, token)| token.clone()).collect(),
        places.iter().filter_map(|&place| tokens.get(place.clone())).collect(),
    )
}
