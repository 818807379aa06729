//! Finds the stored snapshots that a change rewrites or deletes, and the test that each belongs to. A new
//! snapshot is no loss. Start at [`find`].

use base::error::Result;
use base::path;
use indexmap::IndexMap;

use super::file_kinds::is_snapshot;
use super::{Loss, Survey};

/// How a snapshot starts in the files of Jest, Vitest, Bun and `node:test`, and in those of syrupy.
const HEADINGS: [&str; 2] = ["exports[`", "# name: "];

/// The losses in the changed snapshot files.
pub fn find(survey: &Survey) -> Result<Vec<Loss>> {
    let mut found = Vec::new();
    for &file in survey.test_side.iter().filter(|file| is_snapshot(file) && survey.before.get(file).is_some())
    {
        let (old, new) = survey.texts(file)?;
        let (old, new) = (entries(&old), entries(&new));
        let is_unique = |lines: &Vec<&str>, others: &IndexMap<_, _>| others.values().all(|it| it != lines);
        // A test that is renamed takes a new snapshot, which nothing compares with its old one.
        let has_newcomer = new.iter().any(|(name, lines)| !old.contains_key(name) && is_unique(lines, &old));
        let is_lost = |&(name, lines): &(&&str, &Vec<&str>)| match new.get(name) {
            Some(now) => now != lines,
            None => has_newcomer && is_unique(lines, &new) && !survey.changes.is_named_in(name),
        };
        let lost: Vec<_> = old.iter().filter(is_lost).map(|(name, _)| *name).collect();
        let is_dropped = survey.is_deleted(file) && !survey.has_moved(file);
        let Some(owner) =
            (is_dropped || !lost.is_empty()).then(|| owner(survey, file)).transpose()?.flatten()
        else {
            continue;
        };
        // The next run recreates a deleted snapshot from whatever the source now returns.
        if is_dropped && is_named_after(file, owner) && !survey.test_side.contains(&owner) {
            found.push(Loss::of_file(owner, file, format!("lost its snapshots in {file}")));
        }
        found.extend(lost.into_iter().map(|name| Loss {
            test: Some(name.to_owned()).filter(|name| !name.is_empty()),
            ..Loss::of_file(owner, file, format!("had its snapshot rewritten in {file}"))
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
            // The text above the first heading only names the tool's version.
            entries.shift_remove("");
        }
        // Insta notes where in the test it was called.
        if !["assertion_line:", "source:", "expression:"].iter().any(|key| line.starts_with(key)) {
            entries.entry(name).or_default().push(line);
        }
    }
    entries
}

/// The test file that `snapshot` belongs to, among those that the changed source reaches: the one that it is
/// named after, or else the nearest one that reads it.
fn owner<'s>(survey: &'s Survey, snapshot: &str) -> Result<Option<&'s str>> {
    let old = survey.old()?;
    let mut named = old.tests.iter().filter(|test| is_named_after(snapshot, test)).peekable();
    Ok(match named.peek() {
        Some(_) => named.filter(|test| survey.is_reached(old, test)).min().map(String::as_str),
        None => survey.tests_reading(snapshot)?.first().copied(),
    })
}

fn is_named_after(snapshot: &str, test: &str) -> bool {
    let folder = path::ancestors(snapshot).find(|folder| path::name(folder) == "__snapshots__");
    path::name(snapshot).starts_with(&format!("{}.", path::stem(test)))
        && folder.map_or(path::parent(snapshot), path::parent) == path::parent(test)
}
