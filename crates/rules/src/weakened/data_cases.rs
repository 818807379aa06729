//! Finds test cases that a change drops from data files: rows of a file, or files in a folder of cases. Start
//! at [`find`].

use base::error::Result;
use base::path;
use select::conventions::Language;
use serde_json::Value;

use super::file_kinds::is_snapshot;
use super::{Loss, Survey};
use crate::wording::clipped;

const QUOTED_BYTES: usize = 70;

/// The losses in changed data files, each attributed to an unchanged test that names the file or its folder.
pub fn find(survey: &Survey) -> Result<Vec<Loss>> {
    let mut found = Vec::new();
    let is_data = |file: &&&str| {
        Language::of(file).is_none() && !is_snapshot(file) && survey.before.get(file).is_some()
    };
    for &file in survey.test_side.iter().filter(is_data) {
        let (old, new) = survey.texts(file)?;
        let (lost, mention) = if survey.is_deleted(file) {
            let is_one_of_many = !survey.change.tree.beneath(path::parent(file)).is_empty();
            let is_lost = is_one_of_many && !survey.has_moved(file) && !survey.changes.is_named_in(&old);
            (is_lost.then(|| format!("lost the case {file}")), path::name(path::parent(file)))
        } else {
            let dropped =
                dropped_rows(file, &old, &new).into_iter().find(|row| !survey.changes.is_named_in(row));
            let lost = dropped.map(|row| format!("lost the row `{}` in {file}", clipped(&row, QUOTED_BYTES)));
            (lost, path::name(file))
        };
        let Some(lost) = lost else { continue };
        for test in survey.tests_reading(file)? {
            // A test that was edited along with its data is judged by its own text.
            if !survey.test_side.contains(&test) && names(&survey.texts(test)?.1, mention) {
                found.push(Loss::of_file(test, file, lost));
                break;
            }
        }
    }
    Ok(found)
}

/// Whether a string in `code` ends with the file or folder `name`, or with a glob in that folder.
fn names(code: &str, name: &str) -> bool {
    let ends = |rest: &str| rest.trim_start_matches('/').starts_with(['\'', '"', '`', '*']);
    code.match_indices(name)
        .any(|(at, _)| code[..at].ends_with(['\'', '"', '`', '/']) && ends(&code[at + name.len()..]))
}

/// The rows that only `old` has, if `new` has none in their place.
fn dropped_rows(file: &str, old: &str, new: &str) -> Vec<String> {
    let (old, new) = (rows(file, old), rows(file, new));
    if new.iter().all(|row| old.contains(row)) {
        old.into_iter().filter(|row| !new.contains(row)).collect()
    } else {
        Vec::new()
    }
}

fn rows(file: &str, text: &str) -> indexmap::IndexSet<String> {
    match (path::extension(file), serde_json::from_str(text)) {
        ("json", Ok(Value::Array(rows))) => rows.iter().map(Value::to_string).collect(),
        ("json", Ok(Value::Object(tables))) => {
            tables.values().filter_map(Value::as_array).flatten().map(Value::to_string).collect()
        }
        ("csv" | "tsv" | "jsonl" | "ndjson" | "txt" | "yaml" | "yml", _) => text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(Into::into)
            .collect(),
        _ => indexmap::IndexSet::new(),
    }
}
