//! Finds the [`Step`] that writes a JavaScript package's output, in its scripts and its Nx or Turborepo
//! tasks. Start at [`compiling`] for compiled output, and at [`generating`] for generated code.

use base::path;
use select::conventions::Language;
use select::scan::is_among;
use select::scan::js::{Manifest, Packages, steps};
use select::scan::{Sources, is_generator, mentions_generating};
use serde_json::{Value as Json, json};

use super::quoted;
use crate::runner::{self, Failure, Site};

/// The names of a script that builds its package, likeliest first.
const BUILD_SCRIPTS: [&str; 4] = ["build", "compile", "bundle", "transpile"];
/// Scripts that a package manager runs by itself. They may do anything, such as install git hooks.
const LIFECYCLE_SCRIPTS: [&str; 5] = ["prepare", "postinstall", "install", "prepack", "prepublishOnly"];
const COMPILERS: &str = "tsc tsgo tsup tsdown tshy rollup rolldown webpack esbuild babel swc unbuild bunchee microbundle pkgroll napi node-gyp";
/// Commands that write code from a schema alone.
const SCHEMA_GENERATORS: [&str; 5] =
    ["prisma generate", "buf generate", "protoc", "openapi-typescript", "openapi-ts"];
/// Commands that also read the package's source.
const SOURCE_GENERATORS: [&str; 9] = [
    "graphql-codegen",
    "gql-gen",
    "relay-compiler",
    "orval",
    "svelte-kit sync",
    "nuxt prepare",
    "nuxi prepare",
    "tsr generate",
    "panda codegen",
];
/// Programs that a script called `generate` may run to make something else: a website, a migration or a
/// scaffold.
const OTHER_GENERATORS: &str = "nuxt nuxi drizzle-kit typeorm plop hygen yo ng turbo typedoc";

/// Shell lines that write an output.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// The folder that the lines run in.
    pub folder: String,
    pub lines: Vec<String>,
    /// The environment variables that a package manager would set for the lines.
    variables: Vec<(String, String)>,
    /// The programs that they start, with their arguments.
    commands: Vec<Vec<String>>,
}

impl Step {
    fn of_lines(package: &Manifest, event: &str, lines: Vec<String>) -> Self {
        let mut variables = runner::npm_variables(&package.json);
        variables.push(("npm_lifecycle_event".into(), event.into()));
        Self { folder: package.folder.to_owned(), commands: commands_of(package, &lines), lines, variables }
    }

    /// The scripts `names`, each with its `pre` and `post` script.
    fn of_scripts(package: &Manifest, names: &[String]) -> Self {
        let all = names.iter().flat_map(|name| ["pre", "", "post"].map(|prefix| format!("{prefix}{name}")));
        let lines = all.filter_map(|name| match package.json["scripts"][&name].as_str()? {
            // Wireit keeps the command elsewhere, and only works under a package manager.
            "wireit" => Some(format!("npm run {}", quoted(&name))),
            line => Some(line.to_owned()),
        });
        Self::of_lines(package, names.last().map_or("", String::as_str), lines.collect())
    }

    /// Whether the step's output may depend on `file`, which is in the step's folder.
    pub fn may_read(&self, file: &str) -> bool {
        let runs_only =
            |known| !self.commands.is_empty() && self.commands.iter().all(|it| is_one_of(it, known));
        if runs_only(&["prisma generate"]) {
            path::extension(file) == "prisma" || path::name(file).starts_with("prisma.config.")
        } else {
            !runs_only(&SCHEMA_GENERATORS)
                || Language::of(file).is_none()
                || path::name(file).contains(".config.")
        }
    }

    /// Whether the step generates Prisma's client.
    pub fn runs_prisma(&self) -> bool {
        self.commands.iter().any(|command| is_one_of(command, &["prisma generate"]))
    }

    /// Whether `lines` of `package`, such as its `pretest`, already run all the commands of this step.
    pub fn is_done_by(&self, package: &Manifest, lines: &[String]) -> bool {
        let theirs = commands_of(package, lines);
        self.folder == package.folder
            && (self.lines.iter().all(|line| lines.contains(line))
                || (!self.commands.is_empty()
                    && self.commands.iter().all(|command| theirs.contains(command))))
    }

    fn never_ends(&self) -> bool {
        self.commands.iter().flatten().any(|word| word == "--watch")
    }

    /// Runs the lines at `site`, and stops at the first that fails.
    pub fn run(&self, site: &Site) -> Result<(), Failure> {
        let quiet = [("NX_DAEMON", "false"), ("pnpm_config_verify_deps_before_run", "false")];
        let ours = self.variables.iter().map(|(name, value)| (&**name, &**value)).chain(quiet);
        let env = ours.map(|(name, value)| (name.into(), value.into())).chain(site.env.clone()).collect();
        let site = Site { env, ..site.clone() };
        let run = |line: &String| {
            runner::run_shell(&site, &self.folder, &runner::build_line(&site, &self.folder, line))
        };
        self.lines.iter().try_for_each(run)
    }
}

fn commands_of(package: &Manifest, lines: &[String]) -> Vec<Vec<String>> {
    let mut scripts =
        Some(package.json["scripts"].clone()).filter(Json::is_object).unwrap_or_else(|| json!({}));
    let of_line = |line: &String| {
        scripts[" "] = line.as_str().into();
        steps(&scripts, " ")
    };
    lines.iter().flat_map(of_line).map(|step| step.words).filter(|words| !words.is_empty()).collect()
}

fn is_one_of(command: &[String], known: &[&str]) -> bool {
    let (program, verb) = (path::stem(&command[0]), command.get(1).map_or("", String::as_str));
    known.contains(&program) || known.contains(&&*format!("{program} {verb}"))
}

/// The step that builds `package`: its own, or else that of the workspace around it.
pub fn compiling(packages: &Packages, package: &Manifest) -> Option<Step> {
    let mut above = path::ancestors(package.folder).filter_map(|folder| packages.at(folder));
    let of_workspace = || above.find_map(|root| build_script(packages.sources, &root));
    own_build(packages.sources, package).or_else(of_workspace)
}

/// The step that builds `package` and nothing else.
pub fn own_build(sources: &Sources, package: &Manifest) -> Option<Step> {
    let of_nx = || {
        let project = json_in(sources, package.folder, "project.json")?;
        project["targets"].get("build")?;
        let target = format!("{}:build", project["name"].as_str().or(package.name())?);
        Some(Step::of_lines(package, "build", vec![format!("nx run {} --skip-nx-cache", quoted(&target))]))
    };
    let of_lifecycle = || {
        let compiles = |command: &&Vec<String>| is_among(path::stem(&command[0]), COMPILERS);
        picked_from_lifecycle(package, compiles)
    };
    let of_gyp = || {
        sources.find(&path::join(package.folder, "binding.gyp")?)?;
        Some(Step::of_lines(package, "install", vec!["npm run install".into()]))
    };
    build_script(sources, package).or_else(of_nx).or_else(of_lifecycle).or_else(of_gyp)
}

fn build_script(sources: &Sources, package: &Manifest) -> Option<Step> {
    let names = BUILD_SCRIPTS.into_iter().filter(|name| package.json["scripts"][name].is_string());
    let mut found = names.map(|name| {
        // A caret, a `#` or a colon before the name leads to another package, and so to no script here.
        let tasks = tasks(sources, package);
        let before =
            tasks.iter().filter(|(task, _)| task == name).flat_map(|(_, task)| strings(&task["dependsOn"]));
        Step::of_scripts(package, &before.chain([name]).map(String::from).collect::<Vec<_>>())
    });
    found.find(|step| !step.never_ends())
}

/// The first lifecycle script's commands that are `wanted`, without the others.
fn picked_from_lifecycle(package: &Manifest, wanted: impl Fn(&&Vec<String>) -> bool) -> Option<Step> {
    LIFECYCLE_SCRIPTS.into_iter().find_map(|name| {
        let whole = Step::of_lines(package, name, vec![package.json["scripts"][name].as_str()?.to_owned()]);
        let picked: Vec<_> = whole.commands.iter().filter(&wanted).collect();
        let line = |words: &&Vec<String>| {
            let arguments = words[1..].iter().map(|word| quoted(word));
            std::iter::once(words[0].clone()).chain(arguments).collect::<Vec<_>>().join(" ")
        };
        match picked.len() {
            0 => None,
            count if count == whole.commands.len() => Some(whole.clone()),
            _ => Some(Step::of_lines(package, name, picked.iter().map(line).collect())),
        }
    })
}

/// The step of `package` that generates `output`.
pub fn generating(sources: &Sources, package: &Manifest, output: &str) -> Option<Step> {
    let inside = path::beneath(output, package.folder)?;
    let of_script = |name: &String| Step::of_scripts(package, std::slice::from_ref(name));
    let is_fit = |step: &Step| {
        let is_other = |command: &Vec<String>| {
            is_among(path::stem(&command[0]), OTHER_GENERATORS) && !is_one_of(command, &SOURCE_GENERATORS)
        };
        !step.lines.is_empty() && !step.never_ends() && !step.commands.iter().any(is_other)
    };
    let declares_it = |(_, task): &&(String, Json)| {
        strings(&task["outputs"]).any(|glob| glob.trim_start_matches("{projectRoot}/").starts_with(inside))
    };
    if let Some(step) =
        tasks(sources, package).iter().filter(declares_it).map(|(name, _)| of_script(name)).find(is_fit)
    {
        return Some(step);
    }

    let is_known = |command: &&Vec<String>| {
        is_one_of(command, &SCHEMA_GENERATORS) || is_one_of(command, &SOURCE_GENERATORS)
    };
    // The output's path appears in the command, or in a script or config that the command is given.
    let names_it = |command: &&Vec<String>| {
        let text = |word: &String| sources.text(sources.find(&path::join(package.folder, word)?)?);
        command
            .iter()
            .any(|word| word.contains(inside) || text(word).is_some_and(|text| text.contains(inside)))
    };
    let names: Vec<_> =
        package.json["scripts"].as_object().into_iter().flat_map(serde_json::Map::keys).collect();
    let candidates = || {
        let is_called_first = |name: &&&String| {
            let callers = ["prebuild", "pretest"].iter().chain(&LIFECYCLE_SCRIPTS);
            let lines = callers.filter_map(|caller| package.json["scripts"][caller].as_str());
            lines.flat_map(str::split_whitespace).any(|word| word == **name)
        };
        names
            .iter()
            .filter(move |name| {
                is_generator(name)
                    || is_called_first(name)
                    || **name == "prebuild"
                    || name.starts_with("build:")
            })
            .map(|name| (*name, of_script(name)))
    };
    let fit = || candidates().filter(|(_, step)| is_fit(step));
    if let Some((_, step)) = fit().find(|(_, step)| step.commands.iter().any(|command| names_it(&command))) {
        return Some(step);
    }
    // An ignored file with an ordinary name is likelier to be someone's local settings.
    let is_hidden = inside.starts_with('.');
    if !mentions_generating(inside) && !is_hidden && !inside.contains("prisma") && !inside.contains("gql") {
        return picked_from_lifecycle(package, names_it);
    }
    let is_plainly_it = |name: &str| matches!(name, "generate" | "codegen" | "gen");
    if let Some((_, step)) = fit().find(|(name, _)| is_plainly_it(name)) {
        return Some(step);
    }
    // Which of several generators writes this output is not known, so all of them run.
    let known = fit().filter(|(_, step)| step.commands.iter().any(|command| is_known(&command)));
    let known: Vec<_> = known.map(|(name, _)| name.clone()).collect();
    let all = (!known.is_empty()).then(|| Step::of_scripts(package, &known));
    all.or_else(|| picked_from_lifecycle(package, |command| is_known(command) || names_it(command)))
}

/// The step that generates Prisma's client. A script of `package` that only runs `prisma generate` is
/// preferred to the bare command, since it may name the schema.
pub fn prisma(package: &Manifest) -> Step {
    let names = package.json["scripts"].as_object().into_iter().flat_map(serde_json::Map::keys);
    let mut steps = names.map(|name| Step::of_scripts(package, std::slice::from_ref(name)));
    let own = steps.find(|step| step.runs_prisma() && step.commands.len() == 1 && !step.never_ends());
    own.unwrap_or_else(|| Step::of_lines(package, "generate", vec!["prisma generate".into()]))
}

/// The tasks that Turborepo and Nx define for `package`, by name.
fn tasks(sources: &Sources, package: &Manifest) -> Vec<(String, Json)> {
    let places = [("turbo.json", "tasks"), ("turbo.json", "pipeline"), ("nx.json", "targetDefaults")];
    let folders = std::iter::once(package.folder).chain(path::ancestors(package.folder));
    let tables = folders
        .flat_map(|folder| places.map(|(file, key)| Some(json_in(sources, folder, file)?.get(key)?.clone())));
    let tables = tables.flatten().chain([package.json["nx"]["targets"].clone()]);
    let own = format!("{}#", package.name().unwrap_or_default());
    let mut tasks = indexmap::IndexMap::new();
    for (name, task) in tables.filter_map(|table| table.as_object().cloned()).flatten() {
        match name.strip_prefix(&own) {
            Some(name) => drop(tasks.insert(name.to_owned(), task)),
            None => drop(tasks.entry(name).or_insert(task)),
        }
    }
    tasks.into_iter().collect()
}

fn json_in(sources: &Sources, folder: &str, name: &str) -> Option<Json> {
    let mut text = sources.text(sources.find(&path::join(folder, name)?)?)?;
    json_strip_comments::strip(&mut text).ok()?;
    serde_json::from_str(&text).ok()
}

fn strings(list: &Json) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Json::as_str)
}

#[cfg(test)]
mod tests {
    use select::scan::testing::Sample;

    use super::*;

    /// The lines that write `output` in the package `a`, which has `scripts`.
    fn lines(scripts: &Json, others: &[(&str, &str)], output: &str) -> String {
        let manifest = json!({ "name": "a", "scripts": scripts }).to_string();
        Sample::new(others).with(&[("a/package.json", &manifest)]).with_sources(|sources| {
            let packages = Packages::new(sources);
            let package = packages.at("a").unwrap();
            let step = match output {
                "a/dist" => compiling(&packages, &package),
                _ => generating(sources, &package, output),
            };
            step.map(|step| step.lines.join("; ")).unwrap_or_default()
        })
    }

    #[test]
    fn finds_the_step_that_compiles_a_package() {
        let turbo = [("turbo.json", r#"{"tasks":{"build":{"dependsOn":["^build","icons"]}}}"#)];
        let nx = [("a/project.json", r#"{"name":"app","targets":{"build":{}}}"#)];
        let root = [("package.json", r#"{"scripts":{"build":"tsc -b"}}"#)];
        for (scripts, others, expected) in [
            (json!({ "prebuild": "rm -r dist", "build": "tsc" }), &[][..], "rm -r dist; tsc"),
            (json!({ "build": "tsc --watch", "compile": "tsc" }), &[], "tsc"),
            (json!({ "build": "tsc", "icons": "svgr" }), &turbo, "svgr; tsc"),
            (json!({ "prepare": "husky && tshy" }), &[], "tshy"),
            (json!({ "prepare": "husky" }), &[], ""),
            (json!({}), &root, "tsc -b"),
        ] {
            assert_eq!(lines(&scripts, others, "a/dist"), expected, "{scripts}");
        }
        assert!(lines(&json!({}), &nx, "a/dist").contains("app:build"));
    }

    #[test]
    fn finds_the_step_that_generates_code_and_no_other() {
        let turbo = [("turbo.json", r#"{"tasks":{"api":{"outputs":["src/client/**"]}}}"#)];
        let script = [("a/make.js", "write('src/client/index.js')")];
        for (scripts, others, output, expected) in [
            (json!({ "codegen": "node x.js" }), &[][..], "a/src/generated", "node x.js"),
            (json!({ "db:generate": "prisma generate" }), &[], "a/generated", "prisma generate"),
            (json!({ "postinstall": "husky && buf generate" }), &[], "a/gen", "buf generate"),
            (json!({ "api": "fetch-api" }), &turbo, "a/src/client", "fetch-api"),
            (json!({ "gen:api": "node make.js" }), &script, "a/src/client", "node make.js"),
            (
                json!({ "prebuild": "genversion src/version.js" }),
                &[],
                "a/src/version",
                "genversion src/version.js",
            ),
            (json!({ "generate": "drizzle-kit generate" }), &[], "a/generated", ""),
            (json!({ "generate": "node x.js" }), &[], "a/config.local.js", ""),
        ] {
            assert_eq!(lines(&scripts, others, output), expected, "{scripts}");
        }
    }
}
