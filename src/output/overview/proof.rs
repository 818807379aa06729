//! The overview's section on the latest result of `prove`, and on whether that result still applies to the
//! working tree.

use base::error::Result;
use base::text::count;
use engine::prove::{Comparison, FileProof, Proof, Proofs, Verdict, Versions};
use select::Project;
use serde::Serialize;

use super::section::{Mark, Section, Tone, in_words};

/// What `prove` found last.
#[derive(Debug, Serialize)]
pub struct LatestProof {
    /// True if every verdict in the proof applies to the working tree, and every changed test has a verdict.
    pub current: bool,
    /// The proof, as `prove --json` printed it.
    #[serde(flatten)]
    pub proof: Proof,
}

impl LatestProof {
    /// The proof's test files, with the worst verdict first.
    pub fn files(&self) -> Vec<&FileProof> {
        let mut files: Vec<_> = self.proof.files.iter().collect();
        files.sort_by_key(|file| Mark::of_verdict(file.verdict));
        files
    }

    /// How many files have each verdict.
    pub fn tally(&self) -> Vec<(Mark, usize)> {
        Mark::tally(self.proof.files.iter().map(|file| Mark::of_verdict(file.verdict)))
    }
}

impl Mark {
    /// The mark for a verdict of `prove`.
    pub fn of_verdict(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Proves => Self::new(Tone::Good, "proven"),
            Verdict::Vacuous => Self::new(Tone::Bad, "vacuous").drawn_as('∅'),
            Verdict::Broken => Self::new(Tone::Bad, "broken"),
            Verdict::TestsOnly => Self::new(Tone::Neutral, "tests only").drawn_as('='),
            Verdict::Empty => Self::new(Tone::Neutral, "empty"),
            Verdict::NoRunner => Self::new(Tone::Bad, "without a runner").drawn_as('?'),
            Verdict::Inconclusive => Self::new(Tone::Bad, "inconclusive").drawn_as('!'),
        }
    }
}

/// Builds the section from the latest stored proof.
pub(super) fn gather(project: &Project) -> Result<Section<LatestProof>> {
    let proofs = Proofs::read(&project.config.root)?;
    let Some(proof) = proofs.latest() else {
        let detail = "A proof shows that the changed tests fail without the change.";
        return Ok(Section::new(Tone::Neutral, "No proof yet", detail).suggesting(Some("prove")));
    };
    // The proof's base commit may have been rebased away. That is no error: the proof is just out of date.
    let current = is_current(project, &proofs, proof).unwrap_or(false);
    let latest = LatestProof { current, proof: proof.clone() };
    let tally = latest.tally();
    let counts = if tally.is_empty() { "No test changed".into() } else { in_words(&tally) };
    let scope =
        format!("{}, {} against {}.", count(proof.files.len(), "test file"), proof.after, proof.before);
    let section = if current {
        let tone = if proof.summary.ok { Tone::Good } else { Tone::Bad };
        Section::new(tone, counts, format!("{scope} It holds for the current content."))
    } else {
        let cause =
            "It does not count for the current content: files have changed since, or it ran with --cmd.";
        Section::new(Tone::Notable, format!("Out of date: {counts}"), format!("{scope} {cause}"))
            .suggesting(Some("prove"))
    };
    Ok(section.showing(latest))
}

fn is_current(project: &Project, proofs: &Proofs, proof: &Proof) -> Result<bool> {
    let repo = project.repo()?;
    let versions =
        Versions::between(project, &repo.commit_tree(&repo.resolve(&proof.before)?)?, &repo.working_tree()?)?;
    let verdicts = proofs.on(project, &Comparison::new(project, versions)?)?;
    let is_in_proof = |verdict: &FileProof| proof.files.iter().any(|file| std::ptr::eq(file, verdict));
    Ok(!verdicts.is_empty()
        && verdicts.len() == proof.files.len()
        && verdicts.into_iter().all(|verdict| verdict.is_some_and(is_in_proof)))
}
