//! Vitest's configs and projects.

use super::config::Config;
use super::suite::Pattern;
use super::{Invocation, Plan, Runner, Suite};
use crate::path;
use crate::scan::js::data;
use crate::scan::js::resolve::Resolver;
use crate::scan::js::syntax::Value;

const INCLUDE: &str = "**/*.{test,spec}.?(c|m)[jt]s?(x)";

/// Adds the suites that `call` runs in `folder`.
pub fn add(plan: &mut Plan, resolver: &Resolver, call: &Invocation, folder: &str) {
    let root = call.values("--root -r").pop().and_then(|root| path::join(folder, root));
    let root = root.as_deref().unwrap_or(folder);
    let own = Config::given(resolver, call, "--config -c", root)
        .or_else(|| Config::in_folder(resolver, Runner::Vitest, root));
    // Vitest looks upward. The projects of a config there are read from its own folder.
    let above = || path::ancestors(root).find_map(|above| Config::in_folder(resolver, Runner::Vitest, above));
    let config = own
        .or_else(|| above().filter(|config| projects_of(&config.value) == Value::Absent))
        .unwrap_or_default();
    let workspace = Config::given(resolver, call, "--workspace", root).or_else(|| {
        let names = ["workspace", "projects"]
            .map(|stem| ["ts", "mts", "js", "mjs", "cjs", "json"].map(|end| format!("vitest.{stem}.{end}")));
        let named = config.value.get("test").get("workspace");
        let names = named.text().into_iter().chain(names.iter().flatten().map(String::as_str));
        data::first_in(resolver.sources(), root, names).map(|file| Config::read(resolver, file))
    });
    let listing = workspace.as_ref().unwrap_or(&config);
    let projects =
        workspace.as_ref().map_or_else(|| projects_of(&config.value), |workspace| workspace.value.clone());

    let mut main = suite_of(resolver, &config, &config.value, root);
    main.exclude(call.values("--exclude"));
    main.within.extend(call.values("--dir").pop().and_then(|dir| main.glob(dir)));
    let first = plan.suites.len();
    for project in projects.items() {
        if let Some(pattern) = project.text() {
            for (config, root) in Plan::projects(resolver, &main, pattern) {
                plan.push(suite_of(resolver, &config, &config.value, &root), &config);
            }
        } else if project.entries().next().is_some() {
            let extends = project.get("extends");
            let named = extends.text().map(|name| Config::at(resolver, root, name));
            let inherited = if extends == Value::Bool(true) { Some(&config) } else { named.as_ref() };
            let settings =
                inherited.map(|base| base.value.clone()).unwrap_or_default().merge(project.clone());
            plan.configs.extend(named.iter().flat_map(|named| &named.files));
            plan.push(suite_of(resolver, listing, &settings, root), listing);
        }
    }
    // The root config's global setup runs for every project.
    let mut shared = Suite::new(Runner::Vitest, &main.root);
    config.govern(resolver, &config.value.get("test").get("globalSetup"), &mut shared);
    for suite in &mut plan.suites[first..] {
        suite.needs.extend(&shared.needs);
    }
    if projects.is_known() && plan.suites.len() > first {
        main.include.clear();
        main.needs.clear();
    } else if projects != Value::Absent {
        main.include([INCLUDE]);
        main.exclude.clear();
    }
    plan.push(main, &config);
}

fn projects_of(config: &Value) -> Value {
    let test = config.get("test");
    test.get("projects").or(test.get("workspace"))
}

fn suite_of(resolver: &Resolver, config: &Config, settings: &Value, folder: &str) -> Suite {
    let mut suite = Suite::new(Runner::Vitest, folder);
    let test = settings.get("test");
    let (root, dir) = (test.get("root").or(settings.get("root")), test.get("dir"));
    suite.root = root.text().and_then(|root| suite.path(root)).unwrap_or(suite.root);
    config.govern(resolver, settings, &mut suite);
    for aliases in [test.get("alias"), settings.get("resolve").get("alias")] {
        for alias in aliases.items() {
            match alias.get("find") {
                Value::Absent => {
                    alias.entries().for_each(|(find, target)| suite.alias(&Value::Text(find.into()), target));
                }
                find => suite.alias(&find, &alias.get("replacement")),
            }
        }
    }

    // Globs start at `dir`.
    let searched = dir.text().and_then(|dir| suite.path(dir)).unwrap_or_else(|| suite.root.clone());
    let root_folder = std::mem::replace(&mut suite.root, searched);
    let include = test.get("include");
    suite.include_or(&include, &[INCLUDE]);
    suite.exclude(test.get("exclude").or(Value::Text("**/{dist,cypress}/**".into())).certain_texts());
    suite.in_source = test
        .get("includeSource")
        .texts()
        .into_iter()
        .filter_map(|glob| suite.glob(glob))
        .map(Pattern::Glob)
        .collect();
    suite.is_exact = [settings, &test, &include, &root, &dir].iter().all(|value| !value.is_partial());
    suite.root = root_folder;
    suite
}
