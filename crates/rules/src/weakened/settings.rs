//! Compares the old and new `probity-impact.json`, to find tests and checks that are newly quarantined,
//! marked inert, or no longer selected or run. `narrowing` calls this when that file changed.

use base::config::{SETTINGS_FILE, Settings};
use engine::evidence::{self, Check};

use super::survey::Version;
use super::{Loss, Survey};

/// The losses that the changed settings cause. `tests` are the old tests that the changed source reaches.
pub fn find(survey: &Survey, old: &Version, tests: &[&str]) -> Vec<Loss> {
    let (before, after) = (&survey.old_config().settings, &survey.project.config.settings);
    let mut found = Vec::new();
    for &test in tests {
        let is_source = |input: &&str| survey.source.contains(input);
        let newly_inert = |file: &str| after.inert.matches(file) && !before.inert.matches(file);
        let is_still_reached = survey.new.inputs(test).any(|input| is_source(&input));
        let cut_off =
            old.inputs(test).find(is_source).filter(|_| !is_still_reached && survey.new.tests.contains(test));
        let (was, is) = (quarantined(before, test), quarantined(after, test));
        let newly_quarantined = is.into_iter().filter(|name| !was.contains(name) && !was.contains(&None));
        found.extend(
            newly_quarantined
                .map(|name| Loss { test: name.cloned(), ..loss(test, "is now under \"quarantine\"") }),
        );
        found.extend(newly_inert(test).then(|| loss(test, "is now under \"inert\"")));
        found.extend(cut_off.map(|file| {
            let setting = if newly_inert(file) { "\"inert\"" } else { "the settings" };
            loss(test, &format!("is no longer selected for {file}, through {setting}"))
        }));
    }
    found.extend(of_checks(survey, before, after));
    found
}

fn of_checks(survey: &Survey, before: &Settings, after: &Settings) -> Vec<Loss> {
    let now: Vec<_> = Check::all(after, &survey.change.tree).collect();
    let lost = |old: Check| {
        let mut read =
            survey.source.iter().filter(|file| old.reads(file) && !survey.is_deleted(file)).peekable();
        read.peek()?;
        // More flags or a further step keep the old command. After `||`, `;` or a pipe, its failure is lost.
        let keeps_it = |new: &&Check| {
            new.setting
                .command
                .strip_prefix(&old.setting.command)
                .is_some_and(|more| !more.contains(['|', ';']))
        };
        let is_excused = |settings, path| evidence::is_quarantined(settings, path, &[]);
        let what = match (now.iter().find(keeps_it), now.iter().find(|new| new.path == old.path)) {
            (Some(new), _) if is_excused(after, &new.path) && !is_excused(before, &old.path) => {
                "is now under \"quarantine\"".into()
            }
            (Some(new), _) => format!("no longer reads {}", read.find(|file| !new.reads(file))?),
            (None, Some(new)) => format!("is now run as `{}`", new.setting.command),
            (None, None) => "is gone from \"checks\"".into(),
        };
        Some(loss(&old.path, &what))
    };
    Check::all(before, &survey.change.tree).filter_map(lost).collect()
}

fn loss(test: &str, what: &str) -> Loss {
    Loss::of_file(test, SETTINGS_FILE, format!("{what} in {SETTINGS_FILE}"))
}

/// The names of the quarantined tests of `file`. An entry of `None` means all of its tests.
fn quarantined<'a>(settings: &'a Settings, file: &str) -> Vec<Option<&'a String>> {
    let entries = settings.quarantine.iter().filter(|entry| entry.files.matches(file));
    entries
        .flat_map(|entry| entry.tests.as_ref().map_or(vec![None], |tests| tests.iter().map(Some).collect()))
        .collect()
}
