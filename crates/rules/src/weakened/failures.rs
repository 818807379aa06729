//! Compares a change with the recorded test results.
//!
//! [`find`] reports tests that failed on the new source and were then changed. [`drop_passed`] clears tests
//! whose old version passed on the new source, since editing those hides no failure.

use std::collections::BTreeMap;

use base::error::Result;
use base::git::{BlobId, Tree};
use engine::evidence::{self, Check, Ledger, Observation};
use engine::runner::Outcome;
use foldhash::HashSet;
use select::conventions::Language;
use test_syntax::{Claim, Code, Outline, TestOutline};

use super::losses::quoted;
use super::pairs::Pair;
use super::signatures::{only_awaits, only_follows};
use super::{Loss, Pairs, Survey, filters, narrowing};

const FAILED: &str = "failed on this source, and then";

/// One recorded failure, with the files that had changed at that time.
struct Failure<'a> {
    survey: &'a Survey<'a>,
    result: &'a Observation,
    changed: &'a BTreeMap<String, Option<BlobId>>,
}

/// The losses of tests that failed on the changed source, and were then edited or removed, or had their
/// helpers or configs changed.
pub fn find(survey: &Survey, pairs: &Pairs, ledger: &Ledger) -> Result<Vec<Loss>> {
    let mut found = Vec::new();
    for (result, changed) in ledger.failures().filter(|(result, _)| survey.before.get(&result.test).is_some())
    {
        let failure = Failure { survey, result, changed };
        if failure.is_on_this_source()? {
            found.extend(failure.losses(pairs));
        }
    }
    Ok(found)
}

/// Drops the losses of each test file that passed on the new source with its old tests, helpers and configs.
pub fn drop_passed(survey: &Survey, ledger: &Ledger, losses: &mut Vec<Loss>) -> Result<()> {
    let has_passed =
        |loss: &&Loss| ledger.history(&loss.path).any(|result| result.outcome == Outcome::Passed);
    let is_apart = |loss: &&Loss| !survey.source.contains(&loss.through.as_str());
    let candidates: HashSet<_> =
        losses.iter().filter(is_apart).filter(has_passed).map(|loss| loss.path.clone()).collect();
    if candidates.is_empty() {
        return Ok(());
    }
    let is_source = |path: &str| survey.source.contains(&path);
    let old = survey.before.entries().iter().filter(|entry| !is_source(&entry.path));
    let new = survey.source.iter().filter_map(|file| survey.change.tree.get(file));
    let tree = Tree::new(old.chain(new).cloned().collect());
    let mut inputs = evidence::inputs(survey.old_project(), &tree, |test| candidates.contains(test))?;
    inputs.extend(
        Check::all(&survey.old_config().settings, &tree).map(|check| (check.path.clone(), check.inputs())),
    );
    let states = evidence::states_in(survey.old_project(), ledger, &tree, inputs)?;
    losses
        .retain(|loss| is_source(&loss.through) || states.get(&loss.path) != Some(&evidence::State::Passed));
    Ok(())
}

impl Failure<'_> {
    /// Whether `file` had the same content at the time of the failure as it has in `tree`.
    fn had(&self, file: &str, tree: &Tree) -> bool {
        self.survey.had(self.changed, file, tree)
    }

    fn is_on_this_source(&self) -> Result<bool> {
        let (survey, test) = (self.survey, &self.result.test);
        let is_same = |file: &str| self.had(file, &survey.change.tree);
        if !survey.source.iter().any(|file| is_same(file)) {
            return Ok(false);
        }
        let inputs = survey.old()?.inputs(test).chain(survey.new.inputs(test));
        let source: Vec<_> = inputs.filter(|input| survey.source.contains(input)).collect();
        Ok(!source.is_empty() && source.into_iter().all(is_same))
    }

    fn losses(&self, pairs: &Pairs) -> Vec<Loss> {
        let (survey, Observation { test: path, failed, .. }) = (self.survey, self.result);
        let was_unedited = self.had(path, survey.before);
        let loss = |test: Option<&str>, through: &str, what: String| Loss {
            test: test.map(Into::into),
            ..Loss::of_file(path, through, format!("{FAILED} {what}"))
        };
        let tests: Vec<_> = pairs.all().filter(|pair| pair.path == path).collect();
        let named: Vec<_> =
            tests.iter().filter(|it| failed.iter().any(|name| it.old.test.is_reported_as(name))).collect();
        let around = self.changed_around();
        if named.is_empty() {
            return if was_unedited { self.losses_of_file(pairs, &tests, around) } else { Vec::new() };
        }

        let rest = |files| outline_of(files, path).map(|outline| &outline.rest[..]);
        let is_file_edited = was_unedited
            && rest(&pairs.old)
                .zip(rest(&pairs.new))
                .is_some_and(|(old, new)| !only_awaits(&survey.changes, old, new, true));
        let of_test = |pair: &&Pair| {
            let (old, name) = (pair.old, Some(pair.old.test.name.as_str()));
            let Some(new) = pair.new else { return Some(loss(name, path, "was removed".into())) };
            // If the file already had edits when it failed, the failure may have come from a new assertion,
            // which its author is free to change. So only the loss of an old one counts.
            let is_changed = if only_follows(&survey.changes, old, new) {
                false
            } else if was_unedited {
                true
            } else {
                let lacks = |old: &Code, new: &TestOutline| {
                    let pieces = new.claims.iter().flatten().map(|claim| &claim.code).chain(&new.rows);
                    !{ pieces }.any(|new| survey.changes.is_same(&old.tokens, &new.tokens))
                };
                old.claims.iter().flatten().map(|claim| &claim.code).chain(&old.rows).any(|it| lacks(it, new))
            };
            match around {
                _ if is_changed => Some(loss(name, path, "was changed".into())),
                _ if is_file_edited => Some(loss(name, path, "the code around it was changed".into())),
                file => file.map(|file| loss(name, file, format!("{file} was changed"))),
            }
        };
        named
            .into_iter()
            .filter(|pair| !survey.changes.is_used_by(&pair.old.code))
            .filter_map(|it| of_test(&it))
            .collect()
    }

    /// The losses of a failed file when no failed test in it is known. It may only have needed a new import,
    /// so an edit of the file counts only if it changes what an assertion expects.
    fn losses_of_file<'a>(&'a self, pairs: &Pairs, tests: &[Pair<'a>], around: Option<&str>) -> Vec<Loss> {
        let (survey, Observation { test: path, failed, .. }) = (self.survey, self.result);
        let loss = |test: Option<&String>, through: &str, what: String| Loss {
            test: test.cloned(),
            ..Loss::of_file(path, through, format!("{FAILED} {what}"))
        };
        let expects = |test, old: &[Claim], new: &[Claim]| {
            let claim = self.new_expectation(old, new)?;
            Some(loss(test, path, format!("came to expect {}", quoted(&claim.code))))
        };
        let of_test = |Pair { old, new, .. }: &Pair<'a>| {
            expects(Some(&old.test.name), old.claims.as_ref()?, (*new)?.claims.as_ref()?)
        };
        let mut found: Vec<_> = tests.iter().filter_map(of_test).collect();
        match outline_of(&pairs.old, path).zip(outline_of(&pairs.new, path)) {
            Some((old, new)) => found.extend(expects(None, &old.script, &new.script)),
            // The file has no outline, as in an unsupported language, so any edit counts.
            None if tests.is_empty() && !survey.is_deleted(path) && !self.had(path, &survey.change.tree) => {
                found.push(loss(failed.first(), path, "was changed".into()));
            }
            None => {}
        }
        let is_suspect = |file: &&str| {
            !failed.is_empty() || Language::of(file).is_none() && !survey.configs.contains(file)
        };
        found.extend(
            around.filter(is_suspect).map(|file| loss(failed.first(), file, format!("{file} was changed"))),
        );
        found
    }

    /// A helper, fixture or runner config of the test that was unchanged when the test failed, and is changed
    /// now.
    fn changed_around(&self) -> Option<&str> {
        let (survey, test) = (self.survey, &self.result.test);
        let helpers = survey.new.inputs(test).filter(|&file| {
            survey.test_side.contains(&file)
                && !survey.new.tests.contains(file)
                && !survey.source.contains(&file)
                && file != test
                && !self.follows_source(file)
        });
        let configs = survey.configs.iter().copied().filter(|config| {
            let differs = |(old, new): (String, String)| {
                filters::test_part(config, &old) != filters::test_part(config, &new)
            };
            narrowing::governs(config, test) && survey.texts(config).is_ok_and(differs)
        });
        helpers
            .chain(configs)
            .find(|file| self.had(file, survey.before) && !self.had(file, &survey.change.tree))
    }

    /// Whether a helper's edits only follow the source's renames and await what has become asynchronous.
    fn follows_source(&self, file: &str) -> bool {
        let Ok((old, new)) = self.survey.texts(file) else { return false };
        let [old, new] = [old, new].map(|text| test_syntax::source_outline(file, &text));
        old.zip(new)
            .is_some_and(|(old, new)| only_awaits(&self.survey.changes, &old.tokens, &new.tokens, true))
    }

    /// A new assertion that checks the same value as a removed one, but expects a different result.
    fn new_expectation<'t>(&self, old: &[Claim], new: &'t [Claim]) -> Option<&'t Claim> {
        let changes = &self.survey.changes;
        let is_same = |old: &Claim, new: &Claim| changes.is_same(&old.code.tokens, &new.code.tokens);
        let lost: Vec<_> = old.iter().filter(|old| !new.iter().any(|new| is_same(old, new))).collect();
        new.iter().filter(|new| !old.iter().any(|old| is_same(old, new))).find(|new| {
            lost.iter().any(|old| {
                !old.subject.is_empty()
                    && changes.is_same(&old.subject, &new.subject)
                    && old.code.values != new.code.values
            })
        })
    }
}

fn outline_of<'a>(files: &'a [(String, Outline)], path: &str) -> Option<&'a Outline> {
    files.iter().find(|(file, _)| file == path).map(|(_, outline)| outline)
}
