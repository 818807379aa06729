//! Tests that are as they were, and that changed settings or configs keep from failing.

use super::filters::{self, Filter};
use super::survey::Version;
use super::{Loss, Pairs, Survey};
use crate::config::{RunnerName, SETTINGS_FILE, Settings};
use crate::conventions::{self, Language};
use crate::error::Result;
use crate::runner::{Harness, Harnesses};
use crate::{path, suite};

/// The files that can hold filters by marker.
const PYTEST_CONFIGS: [&str; 6] =
    ["pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];

pub fn find(survey: &Survey, pairs: &Pairs) -> Result<Vec<Loss>> {
    let mut found = newly_labelled(survey, pairs)?;
    if survey.configs.is_empty() {
        return Ok(found);
    }
    let old = survey.old()?;
    let mut tests: Vec<_> = old
        .tests
        .iter()
        .map(String::as_str)
        .filter(|test| survey.is_reached(old, test) && !survey.is_deleted(test))
        .collect();
    tests.sort_unstable();
    if survey.configs.contains(&SETTINGS_FILE) {
        found.extend(by_settings(survey, old, &tests)?);
    }
    for &config in &survey.configs {
        let (before, after) = survey.texts(config)?;
        let (had, mut gained) = (filters::of(config, &before), filters::of(config, &after));
        // A config that moves to another file takes its filters along.
        for &other in &survey.configs {
            let known = filters::of(other, &survey.texts(other)?.0);
            gained.retain(|filter| known.iter().all(|known| known.whole != filter.whole));
        }
        for (filter, &test) in gained.iter().flat_map(|filter| tests.iter().map(move |test| (filter, test))) {
            let within = path::beneath(test, path::parent(config)).unwrap_or(test);
            let is_newly_omitted = || filter.omits(within) && !had.iter().any(|old| old.omits(within));
            if (filter.kept.is_empty() || is_newly_omitted())
                && concerns(config, filter, test)
                && may_pick_from(survey, filter, test)?
            {
                let verb = if filter.path.is_some() { "is" } else { "may be" };
                found.push(Loss::of_file(
                    test,
                    config,
                    format!("{verb} left out by `{}` in {config}", filter.shown),
                ));
            }
        }
    }
    for &test in
        tests.iter().filter(|&&test| !survey.new.tests.contains(test) && !survey.test_side.contains(&test))
    {
        let nearest =
            survey.configs.iter().filter(|config| governs(config, test)).max_by_key(|config| config.len());
        let config = nearest.unwrap_or(&survey.configs[0]);
        // A runner that takes all of `test/` also takes the helpers there, which are no loss.
        if holds_tests(survey, test)? {
            found.push(Loss::of_file(
                test,
                config,
                format!("is no longer run, after the change to {config}"),
            ));
        }
    }
    Ok(found)
}

fn holds_tests(survey: &Survey, file: &str) -> Result<bool> {
    let declared = suite::declared(file, &survey.texts(file)?.0);
    Ok(conventions::is_test_name(file) || declared.is_none_or(|declared| !declared.tests.is_empty()))
}

fn governs(config: &str, test: &str) -> bool {
    let language =
        conventions::governs(path::name(config)).map(|(language, _)| language).or(Language::of(config));
    path::beneath(test, path::parent(config)).is_some()
        && language.is_none_or(|it| Language::of(test) == Some(it))
}

fn concerns(config: &str, filter: &Filter, test: &str) -> bool {
    let Some(left_out) = &filter.path else { return governs(config, test) };
    // What follows `::` names tests within the file.
    let left_out =
        left_out.split("::").next().unwrap_or_default().trim_start_matches("./").trim_end_matches('/');
    let glob = globset::Glob::new(left_out).map(|glob| glob.compile_matcher());
    let within = path::beneath(test, path::parent(config)).unwrap_or(test);
    let is_match = |part: &str| part == left_out || glob.as_ref().is_ok_and(|glob| glob.is_match(part));
    governs(config, test)
        && std::iter::once(within)
            .chain(path::ancestors(within))
            .any(|it| is_match(it) || is_match(path::name(it)))
}

/// False if the filter only leaves out a marker that the test's file does not mention.
fn may_pick_from(survey: &Survey, filter: &Filter, test: &str) -> Result<bool> {
    let Some(expression) = filter.shown.strip_prefix("-m not ") else { return Ok(true) };
    let text = survey.texts(test)?.1;
    Ok(expression.split(" and not ").any(|marker| marker.contains([' ', '(']) || text.contains(marker)))
}

/// Tests that were given a marker which the runner's config leaves out.
fn newly_labelled(survey: &Survey, pairs: &Pairs) -> Result<Vec<Loss>> {
    let mut found = Vec::new();
    for pair in pairs.all() {
        let labels =
            pair.new.iter().flat_map(|new| &new.labels).filter(|label| !pair.old.labels.contains(label));
        for label in labels {
            let configs = path::ancestors(pair.path)
                .flat_map(|folder| PYTEST_CONFIGS.map(|name| path::join(folder, name)));
            for config in configs.flatten() {
                let filters = filters::of(&config, &survey.texts(&config)?.1);
                let leaves_out = |it: &&Filter| {
                    it.shown.starts_with("-m ") && it.shown.contains("not") && it.shown.contains(label)
                };
                found.extend(filters.iter().find(leaves_out).map(|filter| Loss {
                    test: Some(pair.old.test.name.clone()),
                    ..Loss::of_file(
                        pair.path,
                        pair.path,
                        format!("is now left out by `{}` in {config}", filter.shown),
                    )
                }));
            }
        }
    }
    Ok(found)
}

fn by_settings(survey: &Survey, old: &Version, tests: &[&str]) -> Result<Vec<Loss>> {
    let (before, after) = (&survey.old_config().settings, &survey.project.config.settings);
    let harnesses = |project: &crate::select::Project, tree| {
        project.with_sources(tree, |sources| {
            let harnesses = Harnesses::new(sources);
            tests.iter().map(|test| harnesses.of(test)).collect::<Vec<_>>()
        })
    };
    let runners = harnesses(survey.old_project(), survey.before)?
        .into_iter()
        .zip(harnesses(survey.project, &survey.change.tree)?);
    let mut found = Vec::new();
    for (&test, (old_runner, new_runner)) in tests.iter().zip(runners) {
        let is_source = |input: &&str| survey.source.contains(input);
        let newly_inert = |file: &str| after.inert.matches(file) && !before.inert.matches(file);
        let is_still_reached = survey.new.inputs(test).any(|input| is_source(&input));
        let cut_off =
            old.inputs(test).find(is_source).filter(|_| !is_still_reached && survey.new.tests.contains(test));
        let (was, is) = (quarantined(before, test), quarantined(after, test));
        let newly_quarantined = is.into_iter().filter(|name| !was.contains(name) && !was.contains(&None));
        let loss = |lost: String| Loss::of_file(test, SETTINGS_FILE, format!("{lost} in {SETTINGS_FILE}"));
        found.extend(
            newly_quarantined
                .map(|name| Loss { test: name.cloned(), ..loss("is now under \"quarantine\"".into()) }),
        );
        found.extend(newly_inert(test).then(|| loss("is now under \"inert\"".into())));
        found.extend(cut_off.map(|file| {
            let setting = if newly_inert(file) { "\"inert\"" } else { "the settings" };
            loss(format!("is no longer selected for {file}, through {setting}"))
        }));
        let other_way = old_runner.zip(new_runner).and_then(|(old, new)| other_way(&old, &new));
        found.extend(other_way.map(|way| loss(format!("is now run with `{way}`, through \"runners\""))));
    }
    Ok(found)
}

/// The excused tests of `file`. `None` stands for all.
fn quarantined<'a>(settings: &'a Settings, file: &str) -> Vec<Option<&'a String>> {
    let entries = settings.quarantine.iter().filter(|entry| entry.files.matches(file));
    entries
        .flat_map(|entry| entry.tests.as_ref().map_or(vec![None], |tests| tests.iter().map(Some).collect()))
        .collect()
}

/// A command or a filter that the test was not run with before.
fn other_way(old: &Harness, new: &Harness) -> Option<String> {
    if new.runner == RunnerName::Command {
        return (old.label() != new.label()).then(|| new.label());
    }
    let known = filters::of_words(&old.args);
    filters::of_words(&new.args).into_iter().find(|filter| !known.contains(filter)).map(|filter| filter.shown)
}
