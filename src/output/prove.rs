//! Formats the result of `prove`: [`Text`] for a terminal, and [`Markdown`] for a pull request.

use std::fmt::{self, Display, Formatter};

use anstyle::Style;
use base::text::{self, printable};
use engine::prove::{HunkProof, Proof, Verdict};

use super::markdown::{escape, table};
use super::style::{BAD, GOOD, NOTABLE, indented, paint};

/// Displays a [`Proof`] for a terminal.
pub struct Text<'a>(pub &'a Proof);

/// Displays a [`Proof`] for a pull request.
pub struct Markdown<'a>(pub &'a Proof);

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Proves => GOOD,
        verdict if verdict.is_ok() => NOTABLE,
        _ => BAD,
    }
}

/// Returns a sentence that counts the test files by verdict, or says that no test changed.
pub fn summary(proof: &Proof) -> String {
    let counts = proof
        .summary
        .counts
        .iter()
        .filter(|(_, count)| **count > 0)
        .map(|(verdict, count)| format!("{count} {}", verdict.name()));
    match proof.files.len() {
        0 => "No test changed, so there is nothing to prove.".into(),
        total => format!("{}: {}.", text::count(total, "test file"), counts.collect::<Vec<_>>().join(", ")),
    }
}

fn advice(proof: &Proof) -> Option<&'static str> {
    let has_vacuous = proof.files.iter().any(|file| {
        file.verdict == Verdict::Vacuous || file.tests.iter().any(|test| test.verdict == Verdict::Vacuous)
    });
    (has_vacuous && !proof.summary.ok)
        .then_some("Strengthen each vacuous test until it fails without the change.")
}

/// Names the tests that pin a hunk, which means that they fail when it is reverted, or says why none does.
pub fn pins(hunk: &HunkProof) -> String {
    let names: Vec<_> = hunk
        .pinned_by
        .iter()
        .map(|pin| {
            pin.test.as_ref().map_or_else(|| pin.file.clone(), |test| format!("{} > {test}", pin.file))
        })
        .collect();
    match hunk.reached_by {
        _ if !names.is_empty() => text::some_of(&names),
        0 => "no passing test reaches this file".into(),
        count => format!("nothing fails without it in {}", text::count(count, "test file")),
    }
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let proof = self.0;
        writeln!(out, "{} against {}", proof.after, proof.before)?;
        for file in &proof.files {
            writeln!(out, "{} {}", paint(style(file.verdict), file.verdict.name()), printable(&file.file))?;
            if file.tests.iter().all(|test| test.why != file.why) {
                writeln!(out, "    {}", printable(&file.why))?;
            }
            for test in &file.tests {
                writeln!(
                    out,
                    "  {} {}",
                    paint(style(test.verdict), test.verdict.name()),
                    printable(&test.name)
                )?;
                writeln!(out, "    {}", printable(&test.why))?;
            }
        }
        for hunk in proof.hunks.iter().flatten() {
            let label =
                if hunk.pinned_by.is_empty() { paint(NOTABLE, "UNPINNED") } else { paint(GOOD, "PINNED") };
            writeln!(out, "{label} {}", printable(&format!("{}:{}: {}", hunk.file, hunk.line, pins(hunk))))?;
            out.write_str(&indented(&hunk.diff))?;
        }
        writeln!(
            out,
            "{}",
            [Some(&*summary(proof)), advice(proof)].into_iter().flatten().collect::<Vec<_>>().join(" ")
        )?;
        proof
            .kept
            .iter()
            .try_for_each(|folder| writeln!(out, "The checkout is kept in {}", printable(folder)))
    }
}

impl Display for Markdown<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let proof = self.0;
        writeln!(
            out,
            "### Do the new tests fail without the change?\n\n{} Compared {} with {}.",
            summary(proof),
            proof.after,
            proof.before
        )?;
        let verdict = |verdict: Verdict| {
            if verdict.is_ok() { verdict.name().to_owned() } else { format!("**{}**", verdict.name()) }
        };
        let rows = proof.files.iter().flat_map(|file| {
            let why = if file.tests.iter().any(|test| test.why == file.why) { "" } else { &file.why };
            let tests = file
                .tests
                .iter()
                .map(|test| [String::new(), escape(&test.name), verdict(test.verdict), escape(&test.why)]);
            [[escape(&file.file), String::new(), verdict(file.verdict), escape(why)]].into_iter().chain(tests)
        });
        if !proof.files.is_empty() {
            write!(out, "\n{}", table(["File", "Test", "Verdict", "Why"], rows))?;
        }
        if let Some(hunks) = &proof.hunks {
            let row = |hunk: &HunkProof| {
                let pinned = if hunk.pinned_by.is_empty() { "**no**" } else { "yes" };
                [escape(&format!("{}:{}", hunk.file, hunk.line)), pinned.into(), escape(&pins(hunk))]
            };
            write!(out, "\n{}", table(["Hunk", "Pinned", "By"], hunks.iter().map(row)))?;
        }
        let notes = advice(proof).into_iter().chain(proof.warnings.iter().map(|warning| &*warning.message));
        notes.map(escape).try_for_each(|note| writeln!(out, "\n{note}"))
    }
}
