//! Finds tests whose code is unchanged, but which can no longer fail because of a changed setting, runner
//! config or test command, or a new marker that a config filters out. Start at [`find`].

use base::config::{RunnerName, SETTINGS_FILE};
use base::error::Result;
use base::path;
use engine::runner::{Harness, Harnesses};
use select::conventions::{self, Language};

use super::filter::Filter;
use super::{Loss, Pairs, Survey, filters, settings};

/// The files that can hold filters by marker.
const PYTEST_CONFIGS: [&str; 8] = [
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
    "conftest.py",
];

/// The losses of tests that are newly filtered out, no longer collected or run in a different way.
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
        found.extend(settings::find(survey, old, &tests));
    }
    // A config that moves to another file takes its filters along.
    let mut known = Vec::new();
    for &config in &survey.configs {
        known.extend(filters::of(config, &survey.texts(config)?.0));
    }
    for &config in &survey.configs {
        let (before, after) = survey.texts(config)?;
        let (had, mut gained) = (filters::of(config, &before), filters::of(config, &after));
        gained.retain(|filter| known.iter().all(|known| known.whole != filter.whole));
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
        let config = nearest_config(survey, test);
        // A runner that collects all of `test/` also collects the helpers there, which are no loss.
        if holds_tests(survey, test)? {
            found.push(Loss::of_file(
                test,
                config,
                format!("is no longer run, after the change to {config}"),
            ));
        }
    }
    found.extend(run_otherwise(survey, &tests)?);
    Ok(found)
}

/// The changed config that most likely controls how `test` is run.
fn nearest_config<'a>(survey: &Survey<'a>, test: &str) -> &'a str {
    let governing = survey.configs.iter().filter(|config| governs(config, test));
    let rank = |config: &&&str| (!conventions::lists_dependencies(path::name(config)), config.len());
    governing.max_by_key(rank).unwrap_or(&survey.configs[0])
}

fn holds_tests(survey: &Survey, file: &str) -> Result<bool> {
    let declared = test_syntax::declared(file, &survey.texts(file)?.0);
    Ok(conventions::is_test_name(file) || declared.is_none_or(|declared| !declared.tests.is_empty()))
}

/// Whether `config` can apply to `test`: the test is beneath its folder, and in its language if it has one.
pub fn governs(config: &str, test: &str) -> bool {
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

/// Whether `filter` may affect `test`. False if it only leaves out markers that the file does not mention.
fn may_pick_from(survey: &Survey, filter: &Filter, test: &str) -> Result<bool> {
    if !filter.markers.is_empty() {
        // An old test that gains the marker is found by its labels. To pytest, a file's name is a keyword too.
        let text = survey.texts(test)?.0;
        return Ok(filter.markers.iter().any(|marker| text.contains(marker) || test.contains(marker)));
    }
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
                    it.markers.contains(label)
                        || it.shown.starts_with("-m ") && it.shown.contains("not") && it.shown.contains(label)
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

/// Tests whose runner is now started with a new filter or another command, whichever file configures that.
fn run_otherwise(survey: &Survey, tests: &[&str]) -> Result<Vec<Loss>> {
    let harnesses = |project: &select::Project, tree| {
        project.with_sources(tree, |sources| {
            let harnesses = Harnesses::new(sources);
            tests.iter().map(|test| harnesses.of(test)).collect::<Vec<_>>()
        })
    };
    let runners = harnesses(survey.old_project(), survey.before)?
        .into_iter()
        .zip(harnesses(survey.project, &survey.change.tree)?);
    let mut found = Vec::new();
    for (&test, runners) in tests.iter().zip(runners) {
        let (Some(old), Some(new)) = runners else { continue };
        let config = nearest_config(survey, test);
        let known = filters_of(&old);
        let mut way = None;
        for filter in filters_of(&new).into_iter().filter(|it| !known.contains(it)) {
            if concerns(config, &filter, test) && may_pick_from(survey, &filter, test)? {
                way = Some(filter.shown);
            }
        }
        // The project's own command may be edited freely, since its filters are read above.
        if new.runner == RunnerName::Command
            && old.label() != new.label()
            && !(old.is_coarse() && new.is_coarse())
        {
            way = Some(new.label());
        }
        let lost = way.map(|way| format!("is now run with `{way}`, through {config}"));
        found.extend(lost.map(|lost| Loss::of_file(test, config, lost)));
    }
    Ok(found)
}

/// The filters in a runner's arguments, and in the variables through which it takes more.
fn filters_of(harness: &Harness) -> Vec<Filter> {
    let variables = harness.env.iter().chain(harness.script.iter().flat_map(|script| &script.env));
    let options =
        variables.filter(|(name, _)| ["NODE_OPTIONS", "PYTEST_ADDOPTS", "GOFLAGS"].contains(&&**name));
    let words = options.filter_map(|(_, value)| shlex::split(value)).flatten();
    filters::of_words(&harness.args.iter().cloned().chain(words).collect::<Vec<_>>())
}
