//! Finds the tests that a change to source takes away or weakens. `docs/weakened-tests.md` is the manual.
//!
//! Start at [`find`]. `survey` sorts the changed files and tells which tests they reach. `pairs` and `losses`
//! compare the tests' two versions, and `failures`, `skips` and `earlier` add what the evidence shows.
//! `snapshots`, `stored`, `in_source`, `stand_ins`, `narrowing` and `settings` look at the files around the
//! tests. `excuses` reads the trailers that let a loss through.

mod conftest;
mod earlier;
mod excuses;
mod failures;
mod filters;
mod in_source;
mod looser;
mod losses;
mod narrowing;
mod pairs;
mod removed;
mod settings;
mod signatures;
mod skips;
mod snapshots;
mod stand_ins;
mod stored;
mod survey;

pub use excuses::{Excuse, TRAILER, Weakening};
use pairs::Pairs;
use removed::Removed;
use serde::Serialize;
use survey::Survey;
pub use survey::may_weaken;

use base::error::Result;
use base::git::Tree;
use engine::evidence::{Check, Ledger};
use select::{Change, Project};

/// What one test, or one file of tests, has lost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Loss {
    /// The test file, as it was called before the change.
    pub path: String,
    /// The test's own name, unless the whole file is meant.
    pub test: Option<String>,
    /// What happened to it, in words that follow its name.
    pub lost: String,
    /// The changed file that did it.
    pub through: String,
}

impl Loss {
    fn of_file(path: &str, through: &str, lost: String) -> Self {
        Self { path: path.into(), test: None, lost, through: through.into() }
    }

    /// The test's name and what it lost, without its file.
    pub fn summary(&self) -> String {
        self.test
            .as_ref()
            .map_or_else(|| format!("it {}", self.lost), |test| format!("\"{test}\" {}", self.lost))
    }
}

/// What the tests that the changed source reaches lose from `before` to the change's tree.
fn find(project: &Project, ledger: &Ledger, before: &Tree, change: &Change) -> Result<Vec<Loss>> {
    let Some(survey) = Survey::of(project, before, change)? else { return Ok(Vec::new()) };
    let pairs = Pairs::of(&survey)?;
    let mut found = losses::find(&survey, &pairs)?;
    found.extend(snapshots::find(&survey)?);
    found.extend(stored::find(&survey)?);
    found.extend(in_source::find(&survey)?);
    found.extend(failures::find(&survey, &pairs, ledger)?);
    found.extend(narrowing::find(&survey, &pairs)?);
    found.extend(stand_ins::find(&survey, &pairs)?);
    found.extend(skips::find(&survey, &pairs, ledger)?);
    if found.is_empty() {
        return Ok(found);
    }
    // Only now is the graph of the old version worth its scan.
    let (old, mut seen) = (survey.old()?, foldhash::HashSet::default());
    found.retain(|loss| {
        (Check::is_check_path(&loss.path) || survey.is_reached(old, &loss.path))
            && seen.insert((loss.path.clone(), loss.test.clone()))
    });
    failures::drop_passed(&survey, ledger, &mut found)?;
    Ok(found)
}
