//! Asks a runner which tests it has.
//!
//! The runner is started as for a run, with the same reporter and no files. The reporter then tells what
//! the runner found, and ends it before any test runs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use base::disk::TemporaryFolder;
use base::path::Root;
use base::text;
use indexmap::IndexSet;
use select::conventions::Language;
use select::scan::Listing;

use super::{Harness, Membership, Site, Unstartable, runner};

impl Harness {
    /// The language of this harness's tests, or `None` if its runner cannot list them.
    pub fn listed_language(&self) -> Option<Language> {
        self.call_id.as_ref().and(runner(self.runner)?.lists(self))
    }

    /// Asks the runner for its tests. The error says why it did not answer.
    pub fn list(&self, site: &Site) -> Result<Listing, String> {
        let (call_id, language) = (self.call_id.clone())
            .zip(self.listed_language())
            .ok_or_else(|| format!("{} cannot list its tests.", self.label()))?;
        let root = Root::at(&site.root).map_err(|error| error.to_string())?;
        let inside = |file: &String| root.relative(dunce::canonicalize(Path::new(file)).ok()?.to_str()?);
        let quiet = Site { verbose: false, ..site.clone() };
        let unforced = Self { membership: Membership::Guessed, ..self.clone() };
        let folder = TemporaryFolder::new("run").map_err(|error| error.to_string())?;
        let found = unforced.start(&quiet, &folder, &[], None, &mut |_, _| false, |record, finished| {
            if record.is_done && record.stray.is_none() {
                return Ok(record.listed);
            }
            let cause = record.stray.map_or_else(|| finished.output.clone(), |stray| stray.message);
            Err(format!("it {}. {}", finished.ending, text::gist(&cause)))
        });
        // A file may be in several of the runner's projects.
        let mut by_test: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (files, setup) in found.map_err(|Unstartable(why)| why)?? {
            let setup: Vec<_> =
                setup.iter().filter_map(inside).filter(|it| !it.contains("node_modules/")).collect();
            for test in files.iter().filter_map(inside) {
                by_test.entry(test).or_default().extend(setup.iter().cloned());
            }
        }
        let mut setups = IndexSet::new();
        let tests = by_test.into_iter().map(|(test, setup)| (test, setups.insert_full(setup).0)).collect();
        let setups = setups.into_iter().map(Vec::from_iter).collect();
        Ok(Listing {
            call_id,
            language,
            folder: self.folder.clone(),
            tests,
            setups,
            refused: BTreeSet::new(),
        })
    }
}
