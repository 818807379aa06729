//! Suggests a `checks` setting for `init` to print, from the type checkers and compilers that the project's
//! manifests and configs mention. Start at [`offer`].

use base::error::Result;
use base::path;
use select::Project;
use select::conventions;
use select::scan::Sources;
use serde_json::{Value, json};

const TYPE_SCRIPTS: [&str; 7] =
    ["typecheck", "type-check", "check-types", "check:types", "test:types", "lint:types", "tsc"];
const SCRIPTS: &str = "{ts,tsx,mts,cts,js,jsx,mjs,cjs,vue,svelte}";

/// The suggested setting as JSON. `None` if the project already has checks, or if none was found.
pub fn offer(project: &Project) -> Result<Option<String>> {
    if !project.config.settings.checks.is_empty() {
        return Ok(None);
    }
    let checks = project.with_sources(&project.repo()?.working_tree()?, |sources| {
        let mut found: Vec<(&str, &str, Value)> = Vec::new();
        let mut files: Vec<_> = sources.files().map(|file| sources.path(file)).collect();
        files.retain(|file| !conventions::is_support_name(file) && !conventions::is_in_test_folder(file));
        files.sort_by_key(|file| file.matches('/').count());
        for file in files {
            let Some((name, command, kinds)) = check_for(sources, file) else { continue };
            let folder = path::parent(file);
            // A workspace's own check covers its members, but each Go module needs its own.
            let covers =
                |outer: &str| outer == folder || name != "go" && path::beneath(folder, outer).is_some();
            if !found.iter().any(|&(other, outer, _)| other == name && covers(outer)) {
                found.push((name, folder, entry(name, folder, &command, kinds)));
            }
        }
        found.into_iter().map(|(.., entry)| entry).collect::<Vec<_>>()
    })?;
    Ok((!checks.is_empty()).then(|| format!("{:#}\n", json!({ "checks": checks }))))
}

/// The name, the command and the extensions of the check that `file` sets up.
fn check_for(sources: &Sources, file: &str) -> Option<(&'static str, String, &'static str)> {
    let text = |name| sources.text(sources.find(&path::join(path::parent(file), name)?)?);
    let has = |name, words| text(name).is_some_and(|text| text.contains(words));
    match path::name(file) {
        "package.json" => {
            let manifest: Value = serde_json::from_str(&text("package.json")?).ok()?;
            let script = TYPE_SCRIPTS.iter().find(|&name| manifest["scripts"][name].is_string());
            let has_compiler = has("package.json", "\"typescript\"") && text("tsconfig.json").is_some();
            let command = script.map(|name| format!("npm run {name}"));
            Some(("types", command.or(has_compiler.then(|| "tsc --noEmit".into()))?, SCRIPTS))
        }
        name @ ("mypy.ini" | ".mypy.ini" | "setup.cfg" | "pyproject.toml")
            if has(name, "[mypy]") || has(name, "[tool.mypy]") =>
        {
            // Mypy refuses to run without a path, but a path overrides the `files` in its config.
            let command = if has(name, "\nfiles =") || has(name, "\npackages =") { "mypy" } else { "mypy ." };
            Some(("mypy", command.into(), "{py,pyi}"))
        }
        name if name == "pyrightconfig.json" || name == "pyproject.toml" && has(name, "[tool.pyright]") => {
            Some(("pyright", "pyright".into(), "{py,pyi}"))
        }
        // Unlike `go build`, it also compiles the tests, and leaves no program behind.
        "go.mod" => Some(("go", "go vet ./...".into(), "go")),
        "Cargo.toml" => Some(("cargo", "cargo check --workspace --all-targets".into(), "rs")),
        _ => None,
    }
}

fn entry(name: &str, folder: &str, command: &str, extensions: &str) -> Value {
    if folder.is_empty() {
        return json!({ "name": name, "command": command, "files": format!("**/*.{extensions}") });
    }
    json!({
        "name": format!("{name} in {}", folder.replace('/', " ")),
        "command": format!("cd {} && {command}", shlex::try_quote(folder).unwrap_or_default()),
        "files": format!("{}/**/*.{extensions}", globset::escape(folder)),
    })
}
