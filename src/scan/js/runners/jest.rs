//! Jest's configs, presets and projects.

use regress::Regex;

use super::config::Config;
use super::suite::Pattern;
use super::{Invocation, Plan, Runner, Suite, Types};
use crate::path;
use crate::scan::Via;
use crate::scan::js::resolve::Resolver;
use crate::scan::js::syntax::{ANCHOR, Value};

const TEST_MATCH: [&str; 2] = ["**/__tests__/**/*.?([mc])[jt]s?(x)", "**/?(*.)+(spec|test).?([mc])[jt]s?(x)"];
const LIST_FLAGS: [&str; 5] = ["testMatch", "testRegex", "roots", "projects", "modulePaths"];

/// Adds the suites that `call` runs in `folder`.
pub fn add(plan: &mut Plan, resolver: &Resolver, call: &Invocation, folder: &str) {
    let config = Config::given(resolver, call, "--config -c", folder)
        .or_else(|| config_in(resolver, folder))
        .unwrap_or_default();
    let home = config.files.first().map_or(folder, |&file| path::parent(resolver.sources().path(file)));
    let mut settings = config.value.clone();
    for key in LIST_FLAGS {
        let given = call.values(&format!("--{key}"));
        if !given.is_empty() {
            // Such a flag takes all the words that follow it.
            let values = given.into_iter().chain(call.paths.iter().map(String::as_str));
            settings = settings.spread(Value::object([(
                key,
                Value::List(values.map(|text| Value::Text(text.into())).collect()),
            )]));
        }
    }
    if let Some(root) = call.values("--rootDir").pop() {
        settings =
            settings.spread(Value::object([("rootDir", Value::Text(format!("{ANCHOR}/{folder}/{root}")))]));
    }

    let mut main = suite_of(resolver, &config, &settings, home);
    if call.step.program() != "jest" {
        // Create React App and its wrappers.
        main.needs.extend(resolver.resolve(folder, "./src/setupTests").ids().map(|file| (file, Via::Setup)));
    }
    let (projects, first) = (settings.get("projects"), plan.suites.len());
    for project in projects.items() {
        if let Some(pattern) = project.text() {
            for (config, root) in Plan::projects(resolver, &main, pattern) {
                plan.push(suite_of(resolver, &config, &config.value, &root), &config);
            }
        } else if project.entries().next().is_some() {
            plan.push(suite_of(resolver, &config, project, &main.root), &config);
        }
    }
    for suite in &mut plan.suites[first..] {
        suite.needs.extend(&main.needs);
    }
    if projects.is_known() && plan.suites.len() > first {
        main.include.clear();
    }
    plan.push(main, &config);
}

/// The config that Jest finds in `folder`.
pub fn config_in(resolver: &Resolver, folder: &str) -> Option<Config> {
    Config::in_folder(resolver, Runner::Jest, folder)
        .or_else(|| Config::in_manifest(resolver, "jest", folder))
}

fn suite_of(resolver: &Resolver, config: &Config, settings: &Value, folder: &str) -> Suite {
    let mut suite = Suite::new(Runner::Jest, folder);
    let root = settings.get("rootDir");
    suite.root = root.text().and_then(|root| suite.path(root)).unwrap_or(suite.root);
    let settings = &with_preset(resolver, settings, &mut suite);
    config.govern(resolver, settings, &mut suite);

    let (globs, regexes, roots) =
        (settings.get("testMatch"), settings.get("testRegex"), settings.get("roots"));
    suite.include_or(&globs, if regexes.is_known() { &[] } else { &TEST_MATCH });
    let patterns = |sources: Vec<&str>| -> Vec<_> {
        let root = regex::escape(format!("{ANCHOR}/{}", suite.root).trim_end_matches('/'));
        let compile = |source: &str| Regex::new(&source.replace("<rootDir>", &root)).ok().map(Pattern::Regex);
        sources.into_iter().filter_map(compile).collect()
    };
    let ignored =
        Value::List(vec![settings.get("testPathIgnorePatterns"), settings.get("modulePathIgnorePatterns")]);
    let (included, excluded) = (patterns(regexes.texts()), patterns(ignored.certain_texts()));
    suite.include.extend(included);
    suite.exclude.extend(excluded);
    if !roots.is_partial() {
        let folders = roots.clone().or(Value::Text(".".into()));
        suite.within = folders.texts().into_iter().filter_map(|folder| suite.glob(folder)).collect();
    }
    // A glob that starts with `**` also fits in the roots outside `rootDir`.
    let outside = roots
        .texts()
        .into_iter()
        .filter_map(|root| suite.path(root))
        .filter(|root| path::beneath(root, &suite.root).is_none());
    for folder in outside.collect::<Vec<_>>() {
        let own = std::mem::replace(&mut suite.root, folder);
        let everywhere = globs.texts().into_iter().filter(|glob| glob.starts_with("**"));
        suite.include(
            everywhere.chain(TEST_MATCH.into_iter().filter(|_| !globs.is_known() && !regexes.is_known())),
        );
        suite.root = own;
    }
    suite.is_exact = [settings, &globs, &regexes, &root].iter().all(|value| !value.is_partial());

    for (source, targets) in settings.get("moduleNameMapper").entries() {
        suite.alias(&Value::Regex(source.into()), targets);
    }
    let folders = Value::List(vec![settings.get("modulePaths"), settings.get("moduleDirectories")]);
    suite.module_folders = folders.texts().into_iter().filter_map(|folder| suite.path(folder)).collect();
    // Its config is usually computed, so the dependency has to tell.
    if resolver.packages().is_declared(folder, "ts-jest") {
        suite.types = Types::Checked;
    }
    suite.mocks_all = settings.get("automock").items().contains(&&Value::Bool(true));
    suite
}

/// `settings` on top of their preset, if that is in the project.
fn with_preset(resolver: &Resolver, settings: &Value, suite: &mut Suite) -> Value {
    let preset = settings.get("preset");
    let Some(name) = preset.text() else { return settings.clone() };
    let specifier = if name.starts_with('<') { suite.anchored(name) } else { name.to_owned() };
    let file = [format!("{specifier}/jest-preset"), specifier]
        .iter()
        .find_map(|name| resolver.resolve(&suite.root, name).ids().next());
    let Some(preset) = file.map(|file| Config::read(resolver, file)) else { return settings.clone() };
    suite.needs.extend(preset.files.iter().map(|&file| (file, Via::Config)));
    // Only these are joined with the preset's; the others replace them.
    let joined = ["setupFiles", "setupFilesAfterEnv", "moduleNameMapper", "transform"]
        .map(|key| (key, Value::List(vec![preset.value.get(key), settings.get(key)])));
    preset.value.spread(settings.clone()).spread(Value::object(joined))
}
