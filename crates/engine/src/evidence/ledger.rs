//! The [`Ledger`] stores the results that `run` records, in `evidence.jsonl`, and looks them up by test and
//! key.
//!
//! It also tracks byproducts: untracked files that test runs have created, which should not count as changes.

use std::collections::BTreeMap;

use base::config::Reuse;
use base::error::Result;
use base::git::{BlobId, Entry, Repo, Tree};
use base::path::{self, Root};
use foldhash::{HashMap, HashSet};
use select::Change;
use select::conventions::{self, Language};
use serde::{Deserialize, Serialize};

use super::{Inputs, Journal, Key, holds};
use crate::reuse::Stored;
use crate::runner::{FileResult, Outcome, Status};

const FILE: &str = "evidence.jsonl";
const VERSION: u32 = 1;
/// The results kept for each test: enough for edit and undo, and for switching between a few branches.
const KEPT_PER_TEST: usize = 20;
const KEPT_IN_ALL: usize = 100_000;
/// The changed files kept for each batch. They only serve to explain why a test is stale.
const KEPT_CHANGED_FILES: usize = 200;
const KEPT_MESSAGE_CHARS: usize = 400;
const KEPT_SKIPPED_NAMES: usize = 200;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Record {
    /// What one runner process showed.
    Batch(Batch),
    /// The untracked files that runs have created, as the latest left them.
    Byproducts(BTreeMap<String, BlobId>),
}

#[derive(Debug, Serialize, Deserialize)]
struct Batch {
    /// The changed files, and their content where they existed.
    changed: BTreeMap<String, Option<BlobId>>,
    results: Vec<Observation>,
}

/// The recorded result of one test file under one key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observation {
    /// The test file.
    pub test: String,
    /// The test's key when it ran.
    pub key: Key,
    /// How the file's run ended.
    pub outcome: Outcome,
    /// How long the file took, in milliseconds.
    pub ms: u64,
    /// The start of the first failure's message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The names of the failed tests, if nothing else went wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<String>,
    /// The names of the skipped tests of which no row or subtest ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
    /// How many tests the file has, with those whose passes were kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cases: usize,
    /// True if some of its tests did not run, since their passes were kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partial: bool,
    /// The list of what it was seen to use. The result only counts while none of that has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) used: Option<Stored>,
    /// The traces that may keep its passes under other keys, the most useful first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) traces: Vec<Stored>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Observation {
    /// Reduces `result` to the parts that are stored.
    pub fn of(result: &FileResult, key: Key) -> Self {
        let failed =
            result.cases.iter().filter(|case| case.status == Status::Failed && result.failure.is_none());
        let (skipped, ran): (Vec<_>, Vec<_>) =
            result.cases.iter().partition(|case| case.status == Status::Skipped);
        let ran: HashSet<_> = ran.iter().map(|case| case.name.split(['[', '/']).next()).collect();
        let skipped = skipped.iter().filter(|case| !ran.contains(&case.name.split(['[', '/']).next()));
        Self {
            test: result.path.clone(),
            key,
            outcome: result.outcome,
            ms: result.ms,
            message: result
                .first_failure()
                .map(|failure| failure.message.chars().take(KEPT_MESSAGE_CHARS).collect()),
            failed: failed.map(|case| case.name.clone()).collect(),
            skipped: skipped.take(KEPT_SKIPPED_NAMES).map(|case| case.name.clone()).collect(),
            cases: result.cases.len() + result.kept_cases,
            partial: result.kept_cases > 0,
            used: None,
            traces: Vec::new(),
        }
    }
}

/// The recorded evidence, loaded into memory. Results that are recorded later do not appear in it.
pub struct Ledger {
    journal: Journal<Record>,
    batches: Vec<Batch>,
    /// Each test's places in `batches`, oldest first.
    by_test: HashMap<String, Vec<(usize, usize)>>,
    byproducts: BTreeMap<String, BlobId>,
    record_count: usize,
}

impl Ledger {
    /// Reads the project's evidence.
    pub fn read(root: &Root) -> Result<Self> {
        let journal = Journal::new(root, FILE, VERSION);
        let records = journal.read()?;
        let record_count = records.len();
        let (batches, byproducts) = split(records);
        let mut by_test: HashMap<_, Vec<_>> = HashMap::default();
        for (number, batch) in batches.iter().enumerate() {
            for (place, result) in batch.results.iter().enumerate() {
                by_test.entry(result.test.clone()).or_default().push((number, place));
            }
        }
        Ok(Self { journal, batches, by_test, byproducts, record_count })
    }

    /// The results of `test`, newest first.
    pub fn history(&self, test: &str) -> impl Iterator<Item = &Observation> {
        self.runs(test).map(|(result, _)| result)
    }

    /// The results of `test`, newest first, each with the files that had changed at that time.
    pub fn runs(
        &self,
        test: &str,
    ) -> impl Iterator<Item = (&Observation, &BTreeMap<String, Option<BlobId>>)> {
        let places = self.by_test.get(test).into_iter().flatten().rev();
        places.map(|&(batch, place)| (&self.batches[batch].results[place], &self.batches[batch].changed))
    }

    /// The newest result of `test` under `key`. A later failure overrules a pass.
    pub fn on(&self, test: &str, inputs: &Inputs) -> Option<&Observation> {
        let may_count = |result: &Observation| {
            !result.partial || !result.outcome.is_ok() || inputs.reuse == Reuse::Traced
        };
        self.history(test).find(|result| holds(result.key, inputs) && may_count(result))
    }

    /// Every test that has a result.
    pub fn tests(&self) -> impl Iterator<Item = &str> {
        self.by_test.keys().map(String::as_str)
    }

    /// The traces of `test`. Its newest result names all that still count.
    pub(crate) fn traces(&self, test: &str) -> &[Stored] {
        self.history(test).next().map_or(&[], |result| &result.traces)
    }

    /// The newest result of `test` that has a list of what it used.
    pub(crate) fn latest_used(&self, test: &str) -> Option<&Observation> {
        self.history(test).find(|result| result.used.is_some())
    }

    /// Each failure that no later run on the same content overruled, newest first, with the files that
    /// had changed at that time.
    pub fn failures(&self) -> impl Iterator<Item = (&Observation, &BTreeMap<String, Option<BlobId>>)> {
        let results = self
            .batches
            .iter()
            .rev()
            .flat_map(|batch| batch.results.iter().map(move |it| (it, &batch.changed)));
        results.filter(|(result, _)| {
            result.outcome == Outcome::Failed
                && self
                    .history(&result.test)
                    .find(|it| it.key == result.key)
                    .is_some_and(|it| !it.outcome.is_ok())
        })
    }

    /// A number that identifies the latest run of `test`, and a function that lists the files known to differ
    /// between that run and `change`. It is `None` if the test has never run.
    pub(super) fn changed_since(
        &self,
        test: &str,
        change: &Change,
    ) -> Option<(usize, impl Fn() -> Vec<String>)> {
        let &(number, _) = self.by_test.get(test)?.last()?;
        let then = &self.batches[number].changed;
        let differs = |file: &&String| then.get(*file) != Some(&change.tree.get(file).map(|entry| entry.id));
        Some((number, move || change.files.iter().chain(then.keys()).filter(differs).cloned().collect()))
    }

    /// Stores the results of one runner process.
    pub fn record(&self, change: &Change, results: Vec<Observation>) -> Result<()> {
        if results.is_empty() {
            return Ok(());
        }
        let changed = change
            .files
            .iter()
            .take(KEPT_CHANGED_FILES)
            .map(|file| (file.clone(), change.tree.get(file).map(|entry| entry.id)));
        self.journal.append(&Record::Batch(Batch { changed: changed.collect(), results }))
    }

    /// The untracked files that runs have created.
    pub fn byproducts(&self) -> &BTreeMap<String, BlobId> {
        &self.byproducts
    }

    /// Replaces the list of [`Self::byproducts`].
    pub fn set_byproducts(&mut self, byproducts: BTreeMap<String, BlobId>) -> Result<()> {
        if byproducts != self.byproducts {
            self.journal.append(&Record::Byproducts(byproducts.clone()))?;
            self.byproducts = byproducts;
        }
        Ok(())
    }

    /// Whether `entry` is a data file that a run has created and no one has edited.
    ///
    /// A code file is never a byproduct: someone may have written it while the tests ran.
    pub fn is_byproduct(&self, entry: &Entry) -> bool {
        self.byproducts.get(&entry.path) == Some(&entry.id)
            && Language::of(&entry.path).is_none()
            && conventions::governs(path::name(&entry.path)).is_none()
    }

    /// Whether a byproduct counts as an input once it is in `tree`, which is about to be committed.
    ///
    /// A run cannot tell its tests' output from what someone saved meanwhile. Output mostly lands in the root
    /// or in a folder of its own, so a file among the project's own files is assumed to be the user's.
    fn is_promoted(&self, file: &str, tree: &Tree) -> bool {
        let top = file.split_once('/').map(|(top, _)| &tree.entries()[tree.beneath(top)]);
        tree.get(file).is_some()
            && top.is_some_and(|files| files.iter().any(|it| !self.byproducts.contains_key(&it.path)))
    }

    /// Returns the byproducts that become inputs when `tree` is committed, and stops treating them as
    /// byproducts.
    pub fn promote_byproducts(&mut self, tree: &Tree) -> Vec<String> {
        let is_taken = |file: &&String| {
            self.is_promoted(file, tree) && tree.get(file).is_some_and(|it| self.is_byproduct(it))
        };
        let taken: Vec<_> = self.byproducts.keys().filter(is_taken).cloned().collect();
        self.byproducts.retain(|file, _| !taken.contains(file));
        taken
    }

    /// `change` as a run sees it: without its [byproducts](Self::is_byproduct), unless staging made them
    /// inputs.
    pub fn as_tested(&self, repo: &Repo, change: &Change) -> Result<Change> {
        let has_index = !self.byproducts.is_empty() && repo.is_repository();
        let index = if has_index { repo.index_tree()? } else { Tree::default() };
        Ok(Self::without(change, |entry| self.is_byproduct(entry) && !self.is_promoted(&entry.path, &index)))
    }

    /// `change` as if git ignored each [byproduct](Self::is_byproduct).
    pub fn without_byproducts(&self, change: &Change) -> Change {
        Self::without(change, |entry| self.is_byproduct(entry))
    }

    fn without(change: &Change, is_byproduct: impl Fn(&Entry) -> bool + Copy) -> Change {
        let files = change.files.iter().filter(|file| !change.tree.get(file).is_some_and(is_byproduct));
        Change {
            tree: Tree::new(
                change.tree.entries().iter().filter(|entry| !is_byproduct(entry)).cloned().collect(),
            ),
            files: files.cloned().collect(),
            deleted: change.deleted.clone(),
            edited: change.edited.clone(),
            planned: change.planned.clone(),
        }
    }

    /// Drops the oldest results, once those beyond the limits make up a third of the file.
    pub fn prune(&self) -> Result<()> {
        let count: usize = self.by_test.values().map(Vec::len).sum();
        let kept: usize = self.by_test.values().map(|results| results.len().min(KEPT_PER_TEST)).sum();
        if 2 * (count + self.record_count) <= 3 * (kept.min(KEPT_IN_ALL) + self.batches.len().min(kept) + 1) {
            return Ok(());
        }
        self.journal.rewrite(|records| {
            let (mut batches, byproducts) = split(records);
            let (mut per_test, mut in_all) = (HashMap::<String, usize>::default(), 0);
            for batch in batches.iter_mut().rev() {
                batch.results.retain(|result| {
                    let newer = per_test.entry(result.test.clone()).or_default();
                    let is_kept = *newer < KEPT_PER_TEST && in_all < KEPT_IN_ALL;
                    (*newer, in_all) = (*newer + 1, in_all + usize::from(is_kept));
                    is_kept
                });
            }
            let batches = batches.into_iter().filter(|batch| !batch.results.is_empty());
            batches.map(Record::Batch).chain([Record::Byproducts(byproducts)]).collect()
        })
    }
}

/// The batches, and the latest list of byproducts.
fn split(records: Vec<Record>) -> (Vec<Batch>, BTreeMap<String, BlobId>) {
    let (mut batches, mut byproducts) = (Vec::new(), BTreeMap::new());
    for record in records {
        match record {
            Record::Batch(batch) => batches.push(batch),
            Record::Byproducts(latest) => byproducts = latest,
        }
    }
    (batches, byproducts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_store_stays_bounded_and_keeps_the_newest_results() {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::at(folder.path()).unwrap();
        let result = |test: &str, run: usize| {
            Observation::of(&FileResult::bare(test, Outcome::Passed, None), Key::of(&run))
        };
        Ledger::read(&root).unwrap().record(&Change::default(), vec![result("quiet", 0)]).unwrap();
        for run in 0..5 * KEPT_PER_TEST {
            let ledger = Ledger::read(&root).unwrap();
            assert!(ledger.record_count < 2 * KEPT_PER_TEST);
            ledger.record(&Change::default(), vec![result("busy", run)]).unwrap();
            ledger.prune().unwrap();
        }
        let ledger = Ledger::read(&root).unwrap();
        assert!(ledger.on("quiet", &Inputs::exactly(Key::of(&0), None)).is_some());
        assert!(
            (4 * KEPT_PER_TEST..5 * KEPT_PER_TEST)
                .all(|run| ledger.on("busy", &Inputs::exactly(Key::of(&run), None)).is_some())
        );
    }
}
