//! Stores the results of replays in `history.jsonl`. [`History::known`] takes a test's key and a commit, and
//! returns the results that apply: the commit's own, or those inherited from another commit with the same
//! key.

use base::error::Result;
use base::git::CommitId;
use base::path::Root;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::record::{Attempt, Batch, Origin, Record, Suite, Visit};
use crate::evidence::{Journal, Key};

const FILE: &str = "history.jsonl";
const VERSION: u32 = 1;
/// After this many suites in a row are stored as differences, one is stored in full, which keeps reading
/// quick.
const MAX_CHAIN: usize = 50;

/// The stored replays, loaded into memory, with what this process has added.
pub struct History {
    journal: Journal<Record>,
    trials: HashMap<Key, Vec<Trial>>,
    /// The suites by id. The base of each suite is in the map too.
    suites: HashMap<Key, Suite>,
    last_suite: Option<Key>,
    /// Each commit's latest visit for each setup, in the order of storing.
    visits: IndexMap<CommitId, Vec<Visit>>,
}

/// One run of a test file, with the commit and the environment that it ran in.
pub struct Trial {
    pub origin: Origin,
    pub attempt: Attempt,
}

impl Trial {
    pub fn is_green(&self) -> bool {
        self.attempt.outcome.is_ok()
    }
}

/// What is known about one key at one commit.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    /// Every trial of the key, oldest first.
    all: &'a [Trial],
    /// The commit's own last trial, or else the one that it inherits.
    pub latest: &'a Trial,
    /// True if `latest` comes from another commit with the same key.
    pub is_inherited: bool,
}

impl<'a> Known<'a> {
    /// The trials of this key in the same environment as the latest, at any commit.
    pub fn alike(self) -> impl DoubleEndedIterator<Item = &'a Trial> + Clone {
        self.all.iter().filter(move |trial| trial.origin.environment == self.latest.origin.environment)
    }

    /// The trials that decide the test's state: the commit's own, or else all that it inherits.
    pub fn basis(self) -> impl DoubleEndedIterator<Item = &'a Trial> + Clone {
        self.alike()
            .filter(move |trial| self.is_inherited || trial.origin.commit == self.latest.origin.commit)
    }

    /// Whether every trial that decides the state has failed.
    pub fn is_red(self) -> bool {
        !self.basis().any(Trial::is_green)
    }
}

impl History {
    pub fn read(root: &Root) -> Result<Self> {
        let journal = Journal::new(root, FILE, VERSION);
        let records = journal.read()?;
        let (trials, suites, last_suite, visits) = Default::default();
        let mut history = Self { journal, trials, suites, last_suite, visits };
        for record in records {
            history.index(record);
        }
        Ok(history)
    }

    /// What the trials of `key` say for `commit`, or `None` if the key has never run.
    pub fn known(&self, key: Key, commit: CommitId) -> Option<Known<'_>> {
        let all = self.trials.get(&key)?;
        let newest = all.last()?;
        // The commit's own failure is ignored if the newest trial ran in another environment, which may have
        // fixed it.
        let still_counts =
            |own: &&Trial| own.is_green() || own.origin.environment == newest.origin.environment;
        let own = all.iter().rfind(|trial| trial.origin.commit == commit).filter(still_counts);
        Some(Known { all, latest: own.unwrap_or(newest), is_inherited: own.is_none() })
    }

    /// The replayed commits, in the order in which they were first stored.
    pub fn commits(&self) -> impl Iterator<Item = CommitId> {
        self.visits.keys().copied()
    }

    /// The replays of `commit`, one for each setup, the latest last.
    pub fn visits(&self, commit: CommitId) -> &[Visit] {
        self.visits.get(&commit).map_or(&[], Vec::as_slice)
    }

    /// The latest replay of `commit` with this `setup`, if there is one.
    pub fn visit(&self, commit: CommitId, setup: Key) -> Option<&Visit> {
        self.visits(commit).iter().find(|visit| visit.setup == setup)
    }

    /// The keys of a stored suite.
    pub fn keys(&self, suite: Key) -> HashSet<Key> {
        let mut keys = HashSet::default();
        for step in self.chain(suite).collect::<Vec<_>>().into_iter().rev() {
            for key in &step.removed {
                keys.remove(key);
            }
            keys.extend(&step.added);
        }
        keys
    }

    pub fn add_batch(&mut self, batch: Batch) -> Result<()> {
        if batch.results.is_empty() { Ok(()) } else { self.add(Record::Batch(batch)) }
    }

    /// Stores a suite unless it is stored, and returns its id.
    pub fn add_suite(&mut self, keys: &[Key]) -> Result<Key> {
        let id = Key::of(&keys);
        if !self.suites.contains_key(&id) {
            let base = self.last_suite.filter(|&base| self.chain(base).count() < MAX_CHAIN);
            let mut old = base.map(|base| self.keys(base)).unwrap_or_default();
            let added: Vec<_> = keys.iter().copied().filter(|key| !old.remove(key)).collect();
            self.add(Record::Suite(if added.len() + old.len() < keys.len() {
                Suite { id, base, added, removed: old.into_iter().collect() }
            } else {
                Suite { id, base: None, added: keys.to_vec(), removed: Vec::new() }
            }))?;
        }
        Ok(id)
    }

    pub fn add_visit(&mut self, visit: Visit) -> Result<()> {
        let is_stored = self.visit(visit.commit.id, visit.setup) == Some(&visit);
        if is_stored { Ok(()) } else { self.add(Record::Visit(visit)) }
    }

    fn add(&mut self, record: Record) -> Result<()> {
        self.journal.append(&record).map(|()| self.index(record))
    }

    /// Adds `record` to the maps in memory. A record that refers to a lost one is skipped, so that its commit
    /// is replayed again.
    fn index(&mut self, record: Record) {
        match record {
            Record::Batch(Batch { origin, results }) => {
                for attempt in results {
                    self.trials.entry(attempt.key).or_default().push(Trial { origin, attempt });
                }
            }
            Record::Suite(suite) if suite.base.is_none_or(|base| self.suites.contains_key(&base)) => {
                self.last_suite = Some(suite.id);
                self.suites.entry(suite.id).or_insert(suite);
            }
            Record::Visit(visit) if self.suites.contains_key(&visit.suite) => {
                let visits = self.visits.entry(visit.commit.id).or_default();
                visits.retain(|earlier| earlier.setup != visit.setup);
                visits.push(visit);
            }
            Record::Suite(_) | Record::Visit(_) => {}
        }
    }

    fn chain(&self, suite: Key) -> impl Iterator<Item = &Suite> {
        std::iter::successors(self.suites.get(&suite), |suite| self.suites.get(&suite.base?))
    }
}
