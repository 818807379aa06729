//! `prove --hunks`: reverts one hunk of source at a time, and reruns the tests that reach it. A test that
//! then fails is said to pin the hunk. Start at [`pins`].

use std::collections::BTreeSet;

use base::error::Result;
use base::git::{Mode, Tree};
use foldhash::HashMap;
use select::conventions::Language;
use select::scan;
use select::{Depth, Project, Reach};
use similar::{DiffTag, TextDiff};

use super::bench::{Results, VersionRunner};
use super::{Comparison, HunkProof, Pin, Reason, inline_tests};
use crate::checkout::Patches;
use crate::runner::{FileResult, Outcome, Status};

/// How many lines of a hunk are shown.
const SHOWN_LINES: usize = 12;

struct Hunk {
    line: usize,
    diff: String,
    /// The file without this hunk, or `None` if the hunk is the whole file.
    reverted: Option<Vec<u8>>,
}

/// Every hunk of source, with the tests that fail without it. `known` holds the results that the new code has
/// given so far.
pub fn pins(
    bench: &mut VersionRunner,
    project: &Project,
    comparison: &Comparison,
    known: &Results,
) -> Result<Vec<HunkProof>> {
    let reaching = project.with_view(&comparison.change, |view| {
        let graph = view.graph();
        let tests_of =
            |file| Reach::new(&graph, std::slice::from_ref(file), Depth::default()).selection().tests;
        comparison
            .source
            .iter()
            .map(|file| tests_of(file).into_iter().map(|test| test.path).collect::<Vec<_>>())
            .collect::<Vec<_>>()
    })?;
    // Only a test that passes with every hunk in place can tell anything by failing.
    let unknown: BTreeSet<_> =
        reaching.iter().flatten().filter(|&test| !known.contains_key(test)).cloned().collect();
    let others = bench.run_on_new_code(&Vec::from_iter(unknown))?;
    let passes = |test: &String| {
        known.get(test).or_else(|| others.get(test)).is_some_and(|result| result.outcome == Outcome::Passed)
    };

    let mut proofs = Vec::new();
    for (file, reaching) in comparison.source.iter().zip(reaching) {
        let reaching: Vec<_> = reaching.into_iter().filter(passes).collect();
        for Hunk { line, diff, reverted } in hunks(project, comparison, file)? {
            let tree = if reverted.is_some() {
                comparison.versions.after.clone()
            } else {
                comparison.reverted(&[file].into())
            };
            let patches: Patches = reverted.map(|content| (file.clone(), content)).into_iter().collect();
            let tests: Vec<_> = reaching.iter().filter(|test| tree.get(test).is_some()).cloned().collect();
            let results = bench.run_on(
                &tree,
                &patches,
                &format!("the code without {file}:{line}"),
                &tests,
                &HashMap::default(),
            )?;
            let pinned_by = tests.iter().flat_map(|test| pins_in(&results[test])).collect();
            proofs.push(HunkProof { file: file.clone(), line, diff, reached_by: reaching.len(), pinned_by });
        }
    }
    Ok(proofs)
}

fn pins_in(result: &FileResult) -> Vec<Pin> {
    let pin = |test, failure: Option<&crate::runner::Failure>| Pin {
        file: result.path.clone(),
        test,
        reason: failure.map_or(Reason::Error, |failure| failure.kind),
    };
    let failed = result.cases.iter().filter(|case| case.status == Status::Failed);
    let pins: Vec<_> = failed.map(|case| pin(Some(case.name.clone()), case.failure.as_ref())).collect();
    let has_failed_whole = pins.is_empty()
        && matches!(result.outcome, Outcome::Failed | Outcome::Incomplete | Outcome::TimedOut);
    if has_failed_whole { vec![pin(None, result.failure.as_ref())] } else { pins }
}

fn hunks(project: &Project, comparison: &Comparison, file: &str) -> Result<Vec<Hunk>> {
    let text_in = |tree: &Tree| -> Result<Option<String>> {
        let Some(entry) = tree.get(file).filter(|entry| matches!(entry.mode, Mode::File | Mode::Executable))
        else {
            return Ok(None);
        };
        Ok(scan::read(project.repo()?, entry)?.and_then(|bytes| String::from_utf8(bytes).ok()))
    };
    let (Some(old), Some(new)) =
        (text_in(&comparison.versions.before)?, text_in(&comparison.versions.after)?)
    else {
        return Ok(vec![Hunk { line: 1, diff: "the whole file".into(), reverted: None }]);
    };
    let old = comparison.patches.get(file).map_or(old, |patched| base::disk::decode(patched).into_owned());
    let tests =
        if Language::of(file) == Some(Language::Rust) { inline_tests::test_items(&new) } else { Vec::new() };
    Ok(split(&old, &new, &tests))
}

/// The hunks between two texts, apart from those of blank lines and those within `excluded` bytes of `new`.
fn split(old: &str, new: &str, excluded: &[std::ops::Range<usize>]) -> Vec<Hunk> {
    let (old, new): (Vec<_>, Vec<_>) =
        (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    // The old version comes from git and the new from the disk, where line endings may be converted.
    let [bare_old, bare_new] = [&old, &new]
        .map(|lines| lines.iter().map(|line| line.trim_end_matches(['\r', '\n'])).collect::<Vec<_>>());
    let diff = TextDiff::from_slices(&bare_old, &bare_new);
    let changes =
        diff.ops().iter().map(similar::DiffOp::as_tag_tuple).filter(|(tag, ..)| *tag != DiffTag::Equal);
    let hunk = |(_, removed, added): (DiffTag, std::ops::Range<usize>, std::ops::Range<usize>)| {
        let start = new[..added.start].concat();
        let signed = |sign, lines: &[&str]| {
            lines
                .iter()
                .filter(|line| !line.trim().is_empty())
                .map(|line| format!("{sign}{line}"))
                .collect::<Vec<_>>()
        };
        let lines = [signed('-', &bare_old[removed.clone()]), signed('+', &bare_new[added.clone()])].concat();
        let is_wanted = !lines.is_empty() && !excluded.iter().any(|bytes| bytes.contains(&start.len()));
        is_wanted.then(|| Hunk {
            line: added.start + 1,
            diff: lines[..lines.len().min(SHOWN_LINES)].join("\n"),
            reverted: Some([start, old[removed].concat(), new[added.end..].concat()].concat().into_bytes()),
        })
    };
    changes.filter_map(hunk).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_hunk_is_reverted_alone_whatever_the_line_endings() {
        let hunks = super::split("a\nb\nc\nd\n", "A\r\nb\r\n\r\nc\r\nd\r\ne\r\n", &[]);
        let found: Vec<_> =
            hunks.iter().map(|hunk| (hunk.line, &*hunk.diff, hunk.reverted.as_deref().unwrap())).collect();
        assert_eq!(
            found,
            [
                (1, "-a\n+A", b"a\nb\r\n\r\nc\r\nd\r\ne\r\n".as_slice()),
                (6, "+e", b"A\r\nb\r\n\r\nc\r\nd\r\n")
            ]
        );
    }
}
