//! Stores the proofs of `prove` in `proofs.jsonl`, and looks them up by content for the gate and for reports.

use base::error::Result;
use base::path::Root;
use select::Project;
use serde::{Deserialize, Serialize};

use super::{Comparison, FileProof, Proof};
use crate::evidence::{self, Journal, Key};

const FILE: &str = "proofs.jsonl";
const VERSION: u32 = 1;
const KEPT: usize = 50;

#[derive(Serialize, Deserialize)]
struct Record {
    /// A key for each of the proof's files. The list is empty if the proof ran with a custom command.
    keys: Vec<Option<Key>>,
    proof: Proof,
}

/// The recorded proofs, as they were when they were read.
pub struct Proofs(Vec<Record>);

impl Proofs {
    /// Reads the project's proofs.
    pub fn read(root: &Root) -> Result<Self> {
        journal(root).read().map(Self)
    }

    /// The newest proof, of whatever content.
    pub fn latest(&self) -> Option<&Proof> {
        self.0.last().map(|record| &record.proof)
    }

    /// For each changed test file, its newest verdict on exactly this comparison, or `None` if it has none.
    pub fn on(&self, project: &Project, comparison: &Comparison) -> Result<Vec<Option<&FileProof>>> {
        let newest = |keys: Option<[Key; 2]>| {
            let mut verdicts =
                self.0.iter().rev().flat_map(|record| record.keys.iter().zip(&record.proof.files));
            verdicts
                .find(|(recorded, _)| keys.zip(**recorded).is_some_and(|(keys, it)| keys.contains(&it)))
                .map(|(_, file)| file)
        };
        Ok(keys(project, comparison)?.into_iter().map(newest).collect())
    }

    /// Stores `proof`. `counts` is whether the gate may rely on it.
    pub(super) fn record(
        project: &Project,
        comparison: &Comparison,
        proof: &Proof,
        counts: bool,
    ) -> Result<()> {
        if proof.files.is_empty() && proof.hunks.is_none() {
            return Ok(());
        }
        let keys = if counts { keys(project, comparison)? } else { Vec::new() };
        let keys = keys.into_iter().map(|keys| Some(keys?[0])).collect();
        let journal = journal(&project.config.root);
        journal.append(&Record { keys, proof: Proof { kept: None, ..proof.clone() } })?;
        if journal.read()?.len() > 2 * KEPT {
            journal.rewrite(|mut records| records.split_off(records.len().saturating_sub(KEPT)))?;
        }
        Ok(())
    }
}

fn journal(root: &Root) -> Journal<Record> {
    Journal::new(root, FILE, VERSION)
}

/// The keys of each changed test's proof, one for each key of the test. They cover the test's inputs in the new
/// version, and the whole old version.
fn keys(project: &Project, comparison: &Comparison) -> Result<Vec<Option<[Key; 2]>>> {
    let is_changed = |path: &str| comparison.tests.iter().any(|test| test.path == path);
    let inputs = evidence::inputs(project, &comparison.versions.after, is_changed)?;
    let before = Key::of(&comparison.versions.before);
    Ok(comparison
        .tests
        .iter()
        .map(|test| Some(inputs.get(&test.path)?.keys().map(|key| Key::of(&(key, before)))))
        .collect())
}
