//! Reads the aliases that are not in a runner's config or a tsconfig: import maps, and those of Svelte, Nuxt,
//! Astro, Babel's module-resolver and module-alias. Start at [`Aliases::above`].

use std::sync::{Arc, OnceLock};

use base::config::RunnerName;
use base::path;
use foldhash::HashMap;

use super::frameworks::{self, values_of};
use crate::scan::js::data::{self, upward};
use crate::scan::js::resolve::Resolver;
use crate::scan::js::runners::{Config, Suite};
use crate::scan::js::syntax::{ANCHOR, Value};
use crate::scan::memo::Memo;
use crate::scan::{FileId, Sources};

const FRAMEWORKS: &str = "svelte nuxt astro babel";
const DENO_CONFIGS: [&str; 2] = ["deno.json", "deno.jsonc"];
const OTHER_CONFIGS: &str = "deno.json deno.jsonc import_map.json import-map.json importmap.json index.html \
    .babelrc .babelrc.json .babelrc.js .babelrc.cjs babel.config.json package.json";

/// The aliases of every folder, which are read on first need. Those of one folder are kept as a suite without
/// tests, since they are applied just like a runner's.
#[derive(Default)]
pub struct Aliases<'a> {
    configs: OnceLock<HashMap<&'a str, Vec<FileId>>>,
    by_folder: Memo<Suite>,
}

impl<'a> Aliases<'a> {
    /// Returns the aliases of the configs in and above `folder`.
    pub fn above(&self, resolver: &Resolver<'a>, folder: &str) -> Vec<Arc<Suite>> {
        let configs =
            self.configs.get_or_init(|| frameworks::configs(resolver.sources(), FRAMEWORKS, OTHER_CONFIGS));
        let read =
            |home| configs.get(home).map(|files| self.by_folder.get(home, || read(resolver, home, files)));
        upward(folder)
            .filter_map(read)
            .filter(|it| !it.aliases.is_empty() || !it.module_folders.is_empty())
            .collect()
    }
}

fn read(resolver: &Resolver, folder: &str, configs: &[FileId]) -> Suite {
    let (sources, mut all) = (resolver.sources(), Suite::new(RunnerName::Command, folder));
    for &file in configs {
        let config = || Config::read(resolver, file).value;
        match path::name(sources.path(file)).trim_start_matches('.').split('.').next() {
            Some("deno") => add_deno(sources, &config(), &mut all),
            Some("import_map" | "import-map" | "importmap") => add_map_file(sources, file, &mut all),
            Some("index") => add_page(&sources.text(file).unwrap_or_default(), &mut all),
            Some("svelte") => add_svelte_kit(&config().get("kit"), &mut all),
            Some("nuxt") => add_nuxt(&config(), &mut all),
            Some("astro") => all.add_aliases(&config().get("vite").get("resolve").get("alias")),
            Some("package") => {
                let Some(manifest) = resolver.packages().at(folder) else { continue };
                all.add_aliases(&(&manifest.json["_moduleAliases"]).into());
                add_babel(&(&manifest.json["babel"]).into(), &mut all);
            }
            _ => add_babel(&config(), &mut all),
        }
    }
    all
}

fn add_deno(sources: &Sources, config: &Value, all: &mut Suite) {
    let folder = all.root.clone();
    add_map(config, &folder, all);
    let (named, tasks) = (config.get("importMap"), config.get("tasks"));
    let lines = tasks.entries().flat_map(|(_, task)| task.texts());
    let in_tasks = lines.filter_map(|line| line.split_once("--import-map")?.1.get(1..)?.split(' ').next());
    for name in named.texts().into_iter().chain(in_tasks) {
        if let Some(file) = data::first_in(sources, &folder, [name]) {
            add_map_file(sources, file, all);
        }
    }
    if config.get("workspace") == Value::Absent {
        return;
    }
    // The members of a workspace import each other by name.
    for &file in DENO_CONFIGS.iter().flat_map(|name| sources.named(name)) {
        let home = path::parent(sources.path(file));
        let member = path::beneath(home, &folder).and_then(|_| data::read(sources, file)).unwrap_or_default();
        let Some(name) = member["name"].as_str() else { continue };
        let exports = Value::from(&member["exports"]);
        for (key, target) in exports.entries().chain(exports.text().map(|_| (".", &exports))) {
            add_entry(&format!("{name}{}", key.trim_start_matches('.')), target, home, all);
        }
    }
}

fn add_map_file(sources: &Sources, file: FileId, all: &mut Suite) {
    let map = data::read(sources, file).unwrap_or_default();
    add_map(&(&map).into(), path::parent(sources.path(file)), all);
}

/// Adds the `<script type="importmap">` of a page.
fn add_page(text: &str, all: &mut Suite) {
    for script in text.split("<script").filter_map(|rest| rest.split("</script").next()?.split_once('>')) {
        if let (attributes, body) = script
            && attributes.contains("importmap")
            && let Ok(map) = serde_json::from_str::<serde_json::Value>(body)
        {
            add_map(&(&map).into(), &all.root.clone(), all);
        }
    }
}

/// Adds an import map whose addresses start at `folder`. Every scope counts for every file.
fn add_map(map: &Value, folder: &str, all: &mut Suite) {
    let (imports, scopes) = (map.get("imports"), map.get("scopes"));
    for (key, target) in imports.entries().chain(scopes.entries().flat_map(|(_, scope)| scope.entries())) {
        add_entry(key, target, folder, all);
    }
}

fn add_entry(key: &str, target: &Value, folder: &str, all: &mut Suite) {
    let Some(target) = target.text() else { return };
    let address =
        if target.contains(':') { target.to_owned() } else { format!("{ANCHOR}/{folder}/{target}") };
    all.alias(&Value::Text(key.to_owned()), &Value::Text(address));
}

fn add_svelte_kit(kit: &Value, all: &mut Suite) {
    let text = |text: &str| Value::Text(text.trim_end_matches("/*").to_owned());
    all.alias(&text("$lib"), &kit.get("files").get("lib").or(text("src/lib")));
    for (key, target) in kit.get("alias").entries() {
        all.alias(&text(key), &Value::List(target.texts().into_iter().map(text).collect()));
    }
}

fn add_nuxt(config: &Value, all: &mut Suite) {
    let texts =
        |texts: &[&str]| Value::List(texts.iter().map(|&text| Value::Text(text.to_owned())).collect());
    // The source is in `app` since Nuxt 4, unless the project keeps the earlier layout.
    let source = config.get("srcDir").or(texts(&["./app", "./"]));
    let root = texts(&["./"]);
    for (key, target) in
        [("~", &source), ("@", &source), ("~~", &root), ("@@", &root), ("#shared", &texts(&["./shared"]))]
    {
        all.alias(&Value::Text(key.to_owned()), target);
    }
    for aliases in values_of(config, "alias") {
        all.add_aliases(aliases);
    }
}

/// Adds the options of babel-plugin-module-resolver, in which a key that starts with `^` is a regular
/// expression.
fn add_babel(config: &Value, all: &mut Suite) {
    for plugins in values_of(config, "plugins") {
        for (key, target) in values_of(plugins, "alias").into_iter().flat_map(Value::entries) {
            let find = if key.starts_with('^') { Value::Regex } else { Value::Text };
            let targets = target.texts().into_iter().map(|text| Value::Text(text.replace('\\', "$")));
            all.alias(&find(key.to_owned()), &Value::List(targets.collect()));
        }
        let roots = values_of(plugins, "root").into_iter().flat_map(Value::texts);
        let roots: Vec<_> = roots.filter_map(|root| all.path(root)).collect();
        all.module_folders.extend(roots);
    }
}
