//! Finds tests that are newly skipped in a way that their syntax does not show, by reading the recorded runs.

use base::error::Result;
use base::git::Tree;
use engine::evidence::Ledger;

use super::losses::runs;
use super::pairs::Pair;
use super::{Loss, Pairs, Survey};

/// The losses of tests that a run of the new version skipped, and that ran before or probably did.
pub fn find(survey: &Survey, pairs: &Pairs, ledger: &Ledger) -> Result<Vec<Loss>> {
    let mut found = Vec::new();
    for Pair { path, old, new } in pairs.all().filter(|pair| runs(pair.old) && pair.old.marks.is_empty()) {
        let Some((new, (file, outline))) = new.and_then(|new| Some((new, pairs.file_of(new)?))) else {
            continue;
        };
        // A reported name that matches several tests may refer to a new one, so it does not count.
        let means_it = |name: &String| {
            new.test.is_reported_as(name)
                && outline.tests.iter().filter(|it| it.test.is_reported_as(name)).count() == 1
        };
        if ledger.history(file).all(|result| result.skipped.is_empty()) {
            continue;
        }
        let is_around = |input: &&str| !survey.source.contains(input);
        let around: Vec<_> = survey.new.inputs(file).filter(is_around).chain([file.as_str()]).collect();
        let is_skipped_in = |tree: &Tree| {
            let mut runs = ledger
                .runs(file)
                .filter(|(_, changed)| around.iter().all(|it| survey.had(changed, it, tree)));
            runs.next().map(|(result, _)| result.skipped.iter().any(means_it))
        };
        if is_skipped_in(&survey.change.tree) != Some(true) {
            continue;
        }
        // With no run of the old version, the test may always have been skipped, say for lack of a database.
        // So the change must show some sign of a new skip.
        let has_run = match is_skipped_in(survey.before) {
            Some(was_skipped) => !was_skipped,
            None => {
                new.preamble.difference(&old.preamble).any(|name| !survey.changes.still_has(name))
                    || mention_more_skips(survey, &around)?
            }
        };
        if has_run {
            let loss = Loss::of_file(path, pairs.changed_for(path), "is now skipped when it is run".into());
            found.push(Loss { test: Some(old.test.name.clone()), ..loss });
        }
    }
    Ok(found)
}

fn mention_more_skips(survey: &Survey, files: &[&str]) -> Result<bool> {
    let count = |text: &str| text.to_lowercase().matches("skip").count();
    let (mut had, mut has) = (0, 0);
    for file in files {
        let (old, new) = survey.texts(file)?;
        (had, has) = (had + count(&old), has + count(&new));
    }
    Ok(has > had)
}
