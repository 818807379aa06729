//! Tests the stored history and the stability counts, without running anything. `__test__/replay.test.js`
//! tests the command.

use base::config::{Config, Settings};
use base::git::{Commit, CommitId};
use base::path::Root;
use select::Project;

use super::history::History;
use super::record::{Attempt, Batch, Origin, Visit};
use super::{Report, State};
use crate::evidence::Key;
use crate::runner::{FileResult, Outcome};

fn commit(number: usize) -> CommitId {
    serde_json::from_value(format!("{number:040}").into()).unwrap()
}

fn history() -> (tempfile::TempDir, History) {
    let folder = tempfile::tempdir().unwrap();
    let history = History::read(&Root::at(folder.path()).unwrap()).unwrap();
    (folder, history)
}

/// Each word is one commit of one test: a digit for its inputs, and then its attempts there. `p` passed and
/// `f` failed, in capitals for a retry, and what follows `!` ran in another environment.
fn replayed(story: &str) -> Report {
    let (_folder, mut history) = history();
    let (mut visits, mut environment) = (Vec::new(), Key::of(&0));
    for (number, word) in story.split(' ').enumerate() {
        let (id, key) = (commit(number), Key::of(&word.chars().next()));
        for letter in word.chars().skip(1) {
            let outcome = match letter {
                'p' | 'P' => Outcome::Passed,
                'f' | 'F' => Outcome::Failed,
                _ => {
                    environment = Key::of(&environment);
                    continue;
                }
            };
            let results =
                vec![Attempt::of(&FileResult::bare("a", outcome, None), key, letter.is_uppercase())];
            history
                .add_batch(Batch { origin: Origin { commit: id, environment, hidden: false }, results })
                .unwrap();
        }
        visits.push(Visit::new(
            Commit { id, time: 0, subject: String::new() },
            key,
            None,
            history.add_suite(&[key]).unwrap(),
        ));
    }
    Report::new(&history, &visits.iter().map(std::slice::from_ref).collect::<Vec<_>>(), &Settings::default())
}

#[test]
fn only_different_results_on_identical_inputs_are_flaky() {
    use State::{Failed, Flaky, Passed};
    for (story, states, (passes, failures, flips), flaky, first_broken) in [
        ("1p 1 2fF 2 3p", &[Passed, Passed, Failed, Failed, Passed][..], (3, 2, 2), false, Some(2)),
        ("1fF 2p 1", &[Failed, Passed, Failed], (1, 2, 2), false, Some(0)),
        ("1fP 1", &[Flaky, Flaky], (2, 1, 1), true, None),
        ("1pfpf", &[Flaky], (2, 2, 3), true, None),
        ("1p 1fF", &[Passed, Failed], (1, 1, 1), true, None),
        ("1fF 1!p", &[Passed, Passed], (2, 0, 0), false, None),
        ("1p 1!fF", &[Passed, Failed], (1, 1, 1), false, Some(1)),
    ] {
        let report = replayed(story);
        assert_eq!(report.runs.iter().map(|run| run.tests[0].state).collect::<Vec<_>>(), states, "{story}");
        let first_broken = first_broken.map(commit);
        assert_eq!(
            report.stability[0].score,
            super::Score { passes, failures, flips, flaky, first_broken },
            "{story}"
        );
    }
}

#[test]
fn every_suite_of_a_long_history_reads_back_and_costs_only_its_changes() {
    const TESTS: usize = 200;
    const COMMITS: usize = 120;
    let (folder, mut history) = history();
    let keys = |number: usize| (number..number + TESTS).map(|test| Key::of(&test)).collect::<Vec<_>>();
    let ids: Vec<_> = (0..COMMITS).map(|number| history.add_suite(&keys(number)).unwrap()).collect();
    let history = History::read(&Root::at(folder.path()).unwrap()).unwrap();
    for (number, id) in ids.into_iter().enumerate() {
        assert_eq!(history.keys(id), keys(number).into_iter().collect());
    }
    let stored = std::fs::read(folder.path().join(".probity-impact/history.jsonl")).unwrap();
    assert!(stored.len() < 4 * TESTS * COMMITS);
}

#[test]
fn the_first_format_stays_readable() {
    use State::{Failed, Flaky, Passed};
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join(".probity-impact");
    std::fs::create_dir(&state).unwrap();
    std::fs::write(state.join("history.jsonl"), include_str!("../../../../fixtures/stored/history-1.jsonl"))
        .unwrap();
    let project = Project::open(Config::load(serde_json::json!({ "root": folder.path() })).unwrap()).unwrap();
    let report = Report::stored(&project, 100).unwrap();

    let states =
        |run: &super::Run| run.tests.iter().map(|test| (test.state, test.inherited)).collect::<Vec<_>>();
    let heir = vec![(Failed, false), (Flaky, true)];
    let expected = [vec![(Passed, false), (Flaky, false)], vec![], heir.clone(), heir];
    assert_eq!(report.runs.iter().map(states).collect::<Vec<_>>(), expected);
    assert!(report.runs[1].error.is_some());
    assert_eq!(report.stability[0].cases[0].score.first_broken, Some(report.runs[2].commit.id));
    let [found] = &report.discrepancies[..] else { panic!("{:?}", report.discrepancies) };
    assert_eq!((&*found.path, found.suspects.concat()), ("test/a.test.js", "key.local".into()));
}
