//! Reads a `package.json`, and the catalogs of a `pnpm-workspace.yaml`.

use serde_json::Value as Json;

use super::{Known, entries};
use crate::conventions::Language;
use crate::scan::js::{self, DEPENDENCY_KEYS};
use crate::scan::packages::{Audience, Outline, Role, invalid_json};
use crate::scan::{Step, guarded, is_among, pieces_of, steps_of};

const KEYS: Known = Known {
    metadata: "version description keywords author contributors maintainers license licenses homepage bugs \
        repository funding private",
    skipped: "scripts dependencies devDependencies peerDependencies optionalDependencies $schema packageManager \
        engines devEngines publishConfig types typings typesVersions",
};
/// The keys that hold the settings of a tool. Each is the tool's name, perhaps with an ending.
const TOOL_KEYS: &str = "eslintConfig eslintIgnore prettier stylelint xo standard remarkConfig commitlint \
    lint-staged nano-staged husky simple-git-hooks release release-it auto-changelog changelog size-limit knip \
    typedoc tsd nodemonConfig renovate collective";

const WORKSPACE_KEYS: Known = Known {
    metadata: "",
    skipped: "catalog catalogs catalogMode cleanupUnusedCatalogs minimumReleaseAge minimumReleaseAgeExclude \
        trustPolicy trustPolicyExclude auditConfig updateConfig blockExoticSubdeps",
};

/// Reads a `package.json`.
pub fn read(text: &str) -> Result<Outline, String> {
    let mut json = Json::Object(serde_json::from_str(text).map_err(invalid_json)?);
    let mut outline = Outline::default();
    for (key, value) in entries(&json) {
        let value = value.to_string();
        outline.add_key(key, Audience::Readers, &value);
        match key {
            // Some bundlers take their target from the one, and pnpm its output folder from the other.
            "engines" | "publishConfig" => outline.add_key(key, Audience::Build, &value),
            "types" | "typings" | "typesVersions" => outline.add_key(key, Audience::Types, &value),
            _ if is_among(key, TOOL_KEYS) => {
                outline.describe(key.trim_end_matches("Config").trim_end_matches("Ignore"), (key, &value));
            }
            _ => {}
        }
    }
    if let Some(keys) = json.as_object_mut() {
        keys.retain(|key, _| !is_among(key, TOOL_KEYS));
    }
    KEYS.add(&mut outline, "", &json);
    let is_setting =
        |key: &str| key != "name" && !is_among(key, KEYS.metadata) && !is_among(key, KEYS.skipped);
    // Overrides and peer settings list packages without loading them.
    let lists_packages =
        |key| is_among(key, "overrides resolutions pnpm peerDependenciesMeta dependenciesMeta");
    for (_, value) in entries(&json).filter(|&(key, _)| is_setting(key) && !lists_packages(key)) {
        add_words(&mut outline, &value.to_string(), Audience::All);
    }
    for key in DEPENDENCY_KEYS {
        for (name, range) in entries(&json[key]) {
            outline.declare(name, Role::of(Language::JavaScript, name), (key, range.to_string()));
        }
    }
    add_scripts(&mut outline, &json);
    outline.declared.words.sort_unstable();
    outline.declared.words.dedup();
    Ok(outline.finished())
}

/// A script that tests or builds counts with all the scripts that it calls.
fn add_scripts(outline: &mut Outline, manifest: &Json) {
    let scripts = &manifest["scripts"];
    let calls = js::detect::detect(manifest, &|_| false);
    for (name, line) in entries(scripts) {
        let key = format!("scripts.{name}");
        outline.add_key(&key, Audience::Scripts, line.to_string());
        add_words(outline, line.as_str().unwrap_or_default(), Audience::Scripts);

        let is_for_all = is_for_tests(name)
            || name.ends_with("install")
            || calls.iter().any(|call| call.script.as_deref() == Some(name));
        let audience = match name {
            _ if is_for_all => Audience::All,
            _ if name.contains("build") || js::is_build_script(name) => Audience::Build,
            _ => continue,
        };
        let steps = js::steps(scripts, name);
        // A line that does not parse may call any script.
        let called = if steps.iter().any(|step| step.words.is_empty()) {
            scripts.to_string()
        } else {
            let words = steps.iter().filter(|step| !only_checks(step)).flat_map(|step| {
                let variables = step.env.iter().flat_map(|(name, value)| [name, value]);
                variables.chain(&step.wrappers).chain(&step.words).chain([&step.folder])
            });
            words.map(String::as_str).collect::<Vec<_>>().join(" ")
        };
        add_words(outline, &called, audience);
        if called.contains("npm_package_version") {
            outline.add_key("version", audience, manifest["version"].to_string());
        }
        // The line itself also has the commands that run in other packages.
        let mut pieces = pieces_of(line.as_str().unwrap_or_default());
        pieces
            .retain(|piece| !steps_of(piece, &Step::default()).is_some_and(|it| it.iter().all(only_checks)));
        if !pieces.is_empty() || !called.is_empty() {
            outline.add_key(&key, audience, (pieces, called, scripts[format!("post{name}")].to_string()));
        }
    }
}

/// Whether a script's name has a word such as `test`, `pretest` or `unittests`.
fn is_for_tests(script: &str) -> bool {
    script.to_lowercase().replace("latest", "").contains("test")
}

/// Whether `step` lints or checks types and writes nothing, so that no test's result depends on it.
fn only_checks(step: &Step) -> bool {
    Role::of(Language::JavaScript, step.program()) == Role::Tool
        || step.words.iter().any(|word| word == "--noEmit")
}

fn add_words(outline: &mut Outline, text: &str, audience: Audience) {
    outline.declared.words.extend(js::npm_names_in(text).map(|name| (name.to_owned(), audience)));
}

/// Reads a `pnpm-workspace.yaml`. A catalog's entry only affects the packages that ask for it.
pub fn read_workspace(text: &str) -> Result<Outline, String> {
    let yaml: Json = guarded(text, || serde_yaml_ng::from_str(text).ok()).ok_or("it is not valid YAML")?;
    let mut outline = Outline::default();
    WORKSPACE_KEYS.add(&mut outline, "", &yaml);
    for (catalog, ranges) in entries(&yaml["catalogs"]).chain([("default", &yaml["catalog"])]) {
        for (name, range) in entries(ranges) {
            outline.describe(name, (catalog, range.to_string()));
        }
    }
    Ok(outline.finished())
}
