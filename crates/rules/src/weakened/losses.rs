//! Compares the old and new syntax of each test, to find tests that are gone, switched off or assert less.
//!
//! Start at [`find`]. Code that only moved, or that tests something which the source no longer has, is no
//! loss.

use base::error::Result;
use base::path;
use foldhash::HashMap;
use select::conventions;
use test_syntax::{Claim, Code, State, Strength, TestOutline};

use super::looser::{is_weaker, masked_field, only_part};
use super::pairs::Pair;
use super::{Loss, Pairs, SourceChanges, Survey};
use crate::wording::clipped;

const QUOTED_BYTES: usize = 70;

/// The losses that show in the syntax of tests, test scripts and shared tables.
pub fn find(survey: &Survey, pairs: &Pairs) -> Result<Vec<Loss>> {
    let comparison = Comparison::new(&survey.changes, pairs);
    let mut found = Vec::new();
    for Pair { path, old, new } in pairs.all().filter(|pair| runs(pair.old)) {
        let lost = match new {
            Some(new) => switched_off(old, new).or_else(|| comparison.of_test(old, new)),
            None if comparison.is_safely_removed(old) || went_with_its_source(survey, path)? => None,
            None => Some("is gone".into()),
        };
        let loss = lost.map(|lost| Loss::of_file(path, pairs.changed_for(path), lost));
        found.extend(loss.map(|loss| Loss { test: Some(old.test.name.clone()), ..loss }));
    }
    for (helper, old) in pairs.old.iter().filter(|(path, _)| !survey.source.contains(&path.as_str())) {
        let Some((_, new)) = pairs.new.iter().find(|(new, _)| new == helper) else { continue };
        let (lost, gained) = comparison.difference(&old.rows, &new.rows, |row| row);
        if let Some(row) = lost.into_iter().find(|row| gained.is_empty() && !comparison.is_accounted_for(row))
        {
            let test = survey.tests_reading(helper)?.first().copied();
            let lost = format!("lost the row {} in {helper}", quoted(row));
            found.extend(test.map(|test| Loss::of_file(test, helper, lost)));
        }
    }
    for (path, old) in pairs.old.iter().filter(|(path, _)| !conventions::is_support_name(path)) {
        let new = pairs.new.iter().find(|(new, _)| new == path).map_or(&[][..], |(_, new)| &new.script);
        let lost =
            comparison.of_claims(&old.script, new, &[]).filter(|_| !survey.source.contains(&path.as_str()));
        if let Some(lost) = lost
            && !went_with_its_source(survey, path)?
        {
            found.push(Loss::of_file(path, pairs.changed_for(path), lost));
        }
    }
    // For a file that cannot be parsed, the only thing to check is whether it still exists.
    let is_unread = |file: &&&str| !test_syntax::is_supported(file) || pairs.unread.contains(**file);
    for &file in survey.test_side.iter().filter(is_unread).filter(|file| survey.is_deleted(file)) {
        if !survey.has_moved(file) && !went_with_its_source(survey, file)? {
            found.push(Loss::of_file(file, file, "is gone".into()));
        }
    }
    Ok(found)
}

/// Whether `test` is neither skipped unconditionally nor a todo.
pub fn runs(test: &TestOutline) -> bool {
    matches!(test.test.state, State::Active | State::Focused)
}

fn switched_off(old: &TestOutline, new: &TestOutline) -> Option<String> {
    let count = |test: &TestOutline, mark| test.marks.iter().filter(|it| *it == mark).count();
    match new.marks.iter().find(|&mark| count(new, mark) > count(old, mark)) {
        _ if !runs(new) => Some("is now skipped".into()),
        // Replacing one way to skip with another loses nothing.
        Some(mark) if new.marks.len() > old.marks.len() || mark.contains("fail") => {
            // A mark that starts with "a " is a description and not code, so it gets no backticks.
            let mark = if mark.starts_with("a ") { mark.clone() } else { format!("`{mark}`") };
            Some(format!("is now under {mark}, which can skip it or excuse its failure"))
        }
        _ => None,
    }
}

/// Whether the whole `file` is gone, along with a source file that it used or was named after.
fn went_with_its_source<'a>(survey: &Survey<'a>, file: &'a str) -> Result<bool> {
    let mut gone = survey
        .source
        .iter()
        .filter(|source| survey.is_deleted(source) && !survey.has_moved(source))
        .peekable();
    if !survey.is_deleted(file) || gone.peek().is_none() {
        return Ok(false);
    }
    let words = |file| path::stem(file).split(['.', '_', '-']).filter(|it| !matches!(*it, "test" | "spec"));
    let is_namesake = |source| words(source).eq(words(file));
    let outlives_it = |source: &&'a str| is_namesake(source) && !survey.is_deleted(source);
    let (old, has_subject) = (survey.old()?, survey.source.iter().any(outlives_it));
    Ok(gone
        .any(|source| is_namesake(source) || !has_subject && old.users(source).iter().any(|it| it == file)))
}

/// The start of `code` in backticks, for a message.
pub fn quoted(code: &Code) -> String {
    format!("`{}`", clipped(&code.text, QUOTED_BYTES))
}

struct Comparison<'a> {
    changes: &'a SourceChanges,
    pairs: &'a Pairs,
    /// For each assertion and row, how many more of it the old version has than the new.
    deficit: HashMap<Vec<&'a str>, isize>,
}

impl<'a> Comparison<'a> {
    fn new(changes: &'a SourceChanges, pairs: &'a Pairs) -> Self {
        let mut deficit = HashMap::default();
        for (files, step) in [(&pairs.old, 1), (&pairs.new, -1)] {
            for (_, outline) in files {
                let counts =
                    |test: &&TestOutline| runs(test) && !test.marks.iter().any(|mark| mark.contains("fail"));
                let tests = outline.tests.iter().filter(counts);
                let claims =
                    tests.clone().flat_map(|test| test.claims.iter().flatten()).chain(&outline.script);
                let claims = claims.filter(|claim| !claim.is_caught).map(|claim| &claim.code);
                for code in claims.chain(tests.flat_map(|test| &test.rows)).chain(&outline.rows) {
                    *deficit.entry(changes.respelled(&code.tokens)).or_default() += step;
                }
            }
        }
        Self { changes, pairs, deficit }
    }

    /// Whether this old assertion or row still exists somewhere, or uses something that the source no longer
    /// has.
    fn is_accounted_for(&self, code: &Code) -> bool {
        self.changes.is_used_by(code)
            || self.deficit.get(&self.changes.respelled(&code.tokens)).is_none_or(|&it| it <= 0)
    }

    /// Whether a test with no successor can go without loss, because its checks moved or what it tested is
    /// gone.
    fn is_safely_removed(&self, old: &TestOutline) -> bool {
        let claims = old.claims.as_deref().unwrap_or_default();
        let mut others =
            self.pairs.new.iter().flat_map(|(_, outline)| &outline.tests).filter(|test| runs(test));
        // A new test absorbs the old one when several tests become the rows of one, or when it was a copy.
        let takes_it_in = |new: &TestOutline| {
            let shared = old.code.foreign.intersection(&new.code.foreign).count();
            let is_new = || self.pairs.all().all(|pair| pair.old.test.fingerprint != new.test.fingerprint);
            let has_its_values = !old.code.values.is_empty() && old.code.values.is_subset(&new.code.values);
            let is_wider = new.rows.len() > old.rows.len().max(1)
                && new.claims.as_ref().is_some_and(|new| new.len() >= claims.len());
            self.changes.is_same(&old.code.tokens, &new.code.tokens)
                || ((has_its_values || is_wider) && 3 * shared >= 2 * old.code.foreign.len() && is_new())
        };
        old.code.foreign.is_empty()
            || self.changes.is_used_by(&old.code)
            || (!claims.is_empty()
                && claims.iter().map(|it| &it.code).chain(&old.rows).all(|it| self.is_accounted_for(it)))
            || others.any(takes_it_in)
    }

    fn of_test(&self, old: &TestOutline, new: &TestOutline) -> Option<String> {
        if let Some(name) = self.changes.stand_in(&old.code, &new.code) {
            return Some(format!("now calls a `{name}` of its own"));
        }
        let is_new_stub = |name: &&String| {
            !old.stubs.contains(name) && old.code.foreign.contains(*name) && self.changes.still_has(name)
        };
        if let Some(name) = new.stubs.iter().find(is_new_stub) {
            return Some(format!("now calls a stub of `{name}`"));
        }
        let (old_claims, new_claims) = old.claims.as_ref().zip(new.claims.as_ref())?;
        let (lost, gained) = self.difference(&old.rows, &new.rows, |row| row);
        let lost: Vec<_> = lost.into_iter().filter(|row| !self.is_accounted_for(row)).collect();
        let is_kept = |row: &&&Code| {
            !row.values.is_empty() && row.values.is_subset(&new.code.values) && new.rows.is_empty()
        };
        let unrolled = new_claims.len().saturating_sub(old_claims.len());
        let dropped = lost.iter().filter(|row| !is_kept(row)).nth(gained.len() + unrolled);
        self.of_claims(old_claims, new_claims, &gained[lost.len().min(gained.len())..])
            .or_else(|| dropped.map(|row| format!("lost the row {}", quoted(row))))
            .or_else(|| old_claims.iter().find_map(|claim| self.sidestepped(claim, old, new)))
    }

    /// Describes the loss if `claim` was replaced by an assertion that is as strict, but that avoids the
    /// field or function which the source changed.
    fn sidestepped(&self, claim: &Claim, old: &TestOutline, new: &TestOutline) -> Option<String> {
        if claim.is_caught || self.is_accounted_for(&claim.code) {
            return None;
        }
        if let Some(field) = masked_field(claim, old, new) {
            return Some(format!("now hides `{field}` from {}", quoted(&claim.code)));
        }
        // With the same values, the test may still reach the function through a file that did not change.
        let has_other_values = !claim.code.values.is_subset(&new.code.values);
        let name = has_other_values.then(|| self.changes.avoided(&claim.code, &new.code))??;
        Some(format!("lost the assertion {}, and no longer calls `{name}`", quoted(&claim.code)))
    }

    /// The pieces that only `old` has, and those that only `new` has.
    fn difference<'p, T>(
        &self,
        old: &'p [T],
        new: &'p [T],
        code: impl Fn(&T) -> &Code,
    ) -> (Vec<&'p T>, Vec<&'p T>) {
        let mut gained: Vec<_> = new.iter().collect();
        let is_lost = |old: &&T| {
            let same =
                gained.iter().position(|new| self.changes.is_same(&code(old).tokens, &code(new).tokens));
            same.map(|at| gained.remove(at)).is_none()
        };
        (old.iter().filter(is_lost).collect(), gained)
    }

    /// Describes the first assertion that was lost or loosened. Each of the new `rows` may replace an
    /// assertion.
    fn of_claims(&self, old: &[Claim], new: &[Claim], rows: &[&Code]) -> Option<String> {
        let old: Vec<_> = old.iter().filter(|claim| !claim.is_caught).cloned().collect();
        if let Some(hindered) = old.iter().find_map(|claim| self.hindered(claim, &old, new, !rows.is_empty()))
        {
            return Some(hindered);
        }
        let new: Vec<_> = new.iter().filter(|claim| !claim.is_caught).cloned().collect();
        let (mut lost, all_gained) = self.difference(&old, &new, |claim| &claim.code);
        lost.retain(|claim| !self.is_accounted_for(&claim.code));
        if let Some((old, new)) = lost.iter().find_map(|old| Some((old, only_part(old, &all_gained)?))) {
            return Some(format!("loosened {} to {}", quoted(&old.code), quoted(&new.code)));
        }
        let mut gained = all_gained.clone();
        // An equally strict assertion on the same value replaces the old one.
        lost.retain(|old| {
            let heir = gained.iter().position(|new| self.is_about_same(old, new) && !is_weaker(old, new));
            heir.map(|at| gained.remove(at)).is_none()
        });
        let whole = all_gained.iter().filter(|new| new.strength.is_none_or(|it| it == Strength::Exact));
        let merged: Vec<_> = whole.map(|new| &new.code).chain(rows.iter().copied()).collect();
        let is_merged = |old: &Claim| {
            !old.is_inline_snapshot
                && !old.code.values.is_empty()
                && merged.iter().any(|new| {
                    new.values.len() > old.code.values.len() && old.code.values.is_subset(&new.values)
                })
        };
        let mut spare_rows = rows.len();
        for old in lost.into_iter().filter(|old| !is_merged(old)) {
            if let Some(new) = gained.iter().find(|new| self.is_about_same(old, new) && is_weaker(old, new)) {
                return Some(if old.is_inline_snapshot && new.is_inline_snapshot {
                    "had its inline snapshot rewritten".into()
                } else {
                    format!("loosened {} to {}", quoted(&old.code), quoted(&new.code))
                });
            }
            let least = old.strength.map(|strength| strength.min(Strength::Partial));
            match gained.iter().position(|new| new.strength.is_none() || new.strength >= least) {
                Some(at) => drop(gained.remove(at)),
                None if spare_rows > 0 => spare_rows -= 1,
                None => return Some(format!("lost the assertion {}", quoted(&old.code))),
            }
        }
        None
    }

    /// Describes the loss if `claim` is unchanged, but is now caught or under a new condition. A new
    /// condition is allowed if the test has new rows, since those may need a branch.
    fn hindered(&self, claim: &Claim, old: &[Claim], new: &[Claim], has_new_rows: bool) -> Option<String> {
        let same = new.iter().filter(|new| self.changes.is_same(&claim.code.tokens, &new.code.tokens));
        let open = |it: &&Claim| !it.is_caught && it.guards <= claim.guards;
        let had = old.iter().filter(|old| old.code.tokens == claim.code.tokens).filter(open).count();
        let changed =
            same.clone().find(|it| !open(it)).filter(|_| same.clone().filter(open).count() < had)?;
        // Copies under other conditions may have been there all along.
        let was_there =
            old.iter().any(|old| old.code.tokens == claim.code.tokens && old.guards == changed.guards);
        if changed.is_caught {
            Some(format!("now catches the failure of {}", quoted(&claim.code)))
        } else {
            (!was_there && !has_new_rows)
                .then(|| format!("now checks {} only under a condition", quoted(&claim.code)))
        }
    }

    fn is_about_same(&self, old: &Claim, new: &Claim) -> bool {
        let subject = self.changes.respelled(&old.subject);
        // `order` in place of `order.total` is about the same value too.
        let is_part_of = |whole: &[String], part: &[String]| {
            !whole.is_empty()
                && part.get(..whole.len()).is_some_and(|start| self.changes.is_same(start, whole))
                && part.get(whole.len()).is_none_or(|next| matches!(&**next, "." | "[" | "?."))
        };
        !subject.is_empty() && new.code.tokens.windows(subject.len()).any(|window| window == subject)
            || is_part_of(&new.subject, &old.subject)
            || is_part_of(&new.origin, &old.origin)
    }
}
