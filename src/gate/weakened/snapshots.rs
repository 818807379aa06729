//! Stored snapshots that a change rewrites. New ones take nothing away.

use indexmap::IndexMap;

use super::{Loss, Survey};
use crate::error::Result;
use crate::path;

/// How a snapshot starts in the files of Jest, Vitest, Bun and `node:test`, and in those of syrupy.
const HEADINGS: [&str; 2] = ["exports[`", "# name: "];

pub fn is_snapshot(file: &str) -> bool {
    matches!(path::extension(file), "snap" | "snapshot" | "golden" | "ambr")
        || [".approved.", ".verified.", ".golden.", ".snap."]
            .iter()
            .any(|mark| path::name(file).contains(mark))
        || path::is_in(file, &["__snapshots__", "__image_snapshots__", "tap-snapshots"])
        || (path::is_in(file, &["snapshots", "golden"]) && crate::conventions::Language::of(file).is_none())
}

pub fn find(survey: &Survey) -> Result<Vec<Loss>> {
    let mut found = Vec::new();
    let is_rewritten =
        |file: &&&str| is_snapshot(file) && survey.before.get(file).is_some() && !survey.is_deleted(file);
    for &file in survey.test_side.iter().filter(is_rewritten) {
        let (old, new) = survey.texts(file)?;
        let (old, new) = (entries(&old), entries(&new));
        let mut rewritten =
            old.iter().filter(|&(name, old)| new.get(name).is_some_and(|new| new != old)).peekable();
        let Some(owner) = rewritten.peek().map(|_| owner(survey, file)).transpose()?.flatten() else {
            continue;
        };
        found.extend(rewritten.map(|(name, _)| Loss {
            test: Some((*name).to_owned()).filter(|name| !name.is_empty()),
            ..Loss::of_file(&owner, file, format!("had its snapshot rewritten in {file}"))
        }));
    }
    Ok(found)
}

/// The lines of each snapshot by its name. A file without headings is one snapshot with no name.
fn entries(text: &str) -> IndexMap<&str, Vec<&str>> {
    let (mut entries, mut name) = (IndexMap::<_, Vec<_>>::new(), "");
    for mut line in text.lines().filter(|line| !line.trim().is_empty()) {
        if let Some(heading) = HEADINGS.iter().find_map(|start| line.strip_prefix(start)) {
            (name, line) = heading.split_once("`] =").unwrap_or((heading, ""));
            // What stands above the first heading names the tool's version.
            entries.shift_remove("");
        }
        // Insta notes where in the test it was called.
        if !["assertion_line:", "source:", "expression:"].iter().any(|key| line.starts_with(key)) {
            entries.entry(name).or_default().push(line);
        }
    }
    entries
}

/// Among the tests that both the source and the snapshot reach, the one that it is named after, or the nearest.
fn owner(survey: &Survey, snapshot: &str) -> Result<Option<String>> {
    let old = survey.old()?;
    let is_named = |test: &str| {
        let folder = path::ancestors(snapshot).find(|folder| path::name(folder) == "__snapshots__");
        path::name(snapshot).starts_with(&format!("{}.", path::stem(test)))
            && folder.map_or(path::parent(snapshot), path::parent) == path::parent(test)
    };
    let named: Vec<_> = old.tests.iter().filter(|test| is_named(test)).collect();
    let reading = old.tests.iter().filter(|test| old.inputs(test).any(|input| input == snapshot));
    let candidates = if named.is_empty() { reading.collect() } else { named };
    let distance =
        |test: &&String| (path::relative(path::parent(snapshot), test).matches('/').count(), (*test).clone());
    Ok(candidates.into_iter().filter(|test| survey.is_reached(old, test)).min_by_key(distance).cloned())
}
