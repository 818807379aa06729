//! The runner for `go test`. Go runs packages and not files, so each result is assigned to the file that
//! declares a test of that name. This file builds the command, and [`reader`] parses its output.

mod reader;

use std::process::Command;

use base::config::RunnerName;
use base::path;
use select::scan::Sources;
use serde::{Deserialize, Serialize};

use super::events::Reader;
use super::helpers::nearest;
use super::{Harness, Job, Runner, Unstartable, site};

/// If the `-run` pattern would be longer than this, whole packages are run instead.
const MAX_PATTERN_BYTES: usize = if cfg!(windows) { 20_000 } else { 100_000 };
const PLAN: &str = "plan.json";

pub struct Go;

/// One of the job's files, as Go sees it.
#[derive(Serialize, Deserialize)]
struct TestFile {
    /// The file's path, relative to the job's folder.
    path: String,
    /// The import path of its package, unless build constraints exclude the file.
    package: Option<String>,
    /// The name and line of each function that `go test` calls.
    functions: Vec<(String, u32)>,
    /// Tests that a function of any file may run: the methods of a testify suite, Ginkgo's specs.
    suite_methods: Vec<String>,
}

impl Runner for Go {
    fn home<'t>(&self, sources: &Sources, test: &'t str) -> Option<&'t str> {
        test.ends_with("_test.go").then(|| nearest(sources, test, ["go.mod"]).unwrap_or_default())
    }

    fn detect(&self, _sources: &Sources, home: &str) -> Option<Harness> {
        Some(Harness::new(RunnerName::Go, home))
    }

    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        let workspace = workspace_override(job)?;
        let listed = list(job, workspace)?;
        let files: Vec<_> = job.files.iter().map(|file| TestFile::read(job, file, &listed)).collect();
        job.write_file(PLAN, &serde_json::to_string(&files).map_err(std::io::Error::from)?)?;
        let built = || files.iter().zip(job.files).filter(|(file, _)| file.package.is_some());
        let mut command = job.command("go")?;
        command.envs(workspace);
        if built().next().is_none() {
            // Without a package, `go test` would take the current one.
            command.arg("version");
            return Ok(command);
        }
        let names: indexmap::IndexSet<_> =
            built().flat_map(|(file, _)| &file.functions).map(|(name, _)| name.as_str()).collect();
        let pattern = format!("-run=^({})$", Vec::from_iter(names).join("|"));
        let needs_all =
            pattern.len() > MAX_PATTERN_BYTES || built().any(|(file, _)| !file.suite_methods.is_empty());
        // What follows `-args` or an unknown flag is not read by `go test`, so the project's flags come last.
        command.args(["test", "-json", "-count=1", if needs_all { "-run=." } else { &pattern }]);
        command.args(packages(job, built().map(|(_, path)| path))).args(&job.harness.args);
        Ok(command)
    }

    fn reader<'j>(&self, job: &'j Job) -> Option<Box<dyn Reader + 'j>> {
        let files = serde_json::from_slice(&std::fs::read(job.temp_dir.join(PLAN)).ok()?).ok()?;
        Some(Box::new(reader::Results::new(files, name_filter(job))))
    }
}

impl TestFile {
    fn read(job: &Job, file: &str, listed: &[Listed]) -> Self {
        let text = job.text(file);
        let mut tests = test_syntax::declared(file, &text).map(|declared| declared.tests).unwrap_or_default();
        let is_wanted =
            |test: &test_syntax::Test| job.only.into_iter().flatten().any(|wanted| wanted.name == test.name);
        if tests.iter().any(is_wanted) {
            tests.retain(is_wanted);
        }
        let is_function = |test: &test_syntax::Test| {
            let rest = text.get(test.bytes.clone()).and_then(|source| source.strip_prefix("func"));
            rest.is_some_and(|rest| !rest.trim_start().starts_with('('))
        };
        let (functions, suite_methods): (Vec<_>, Vec<_>) = tests.into_iter().partition(is_function);
        let package = listed.iter().find(|package| package.folder == path::parent(file));
        let is_built = |package: &&Listed| !package.excluded.iter().any(|name| name == path::name(file));
        Self {
            path: job.relative(file),
            package: package.filter(is_built).map(|package| package.import_path.clone()),
            functions: functions.into_iter().map(|test| (test.name, *test.lines.start())).collect(),
            suite_methods: suite_methods.into_iter().map(|test| test.name).collect(),
        }
    }
}

struct Listed<'j> {
    folder: &'j str,
    import_path: String,
    excluded: Vec<String>,
}

fn packages<'f>(job: &Job, files: impl Iterator<Item = &'f String>) -> indexmap::IndexSet<String> {
    files.map(|file| format!("./{}", job.relative(path::parent(file)))).collect()
}

/// The variable that makes Go test a module by itself, if a `go.work` around it does not use it.
fn workspace_override(job: &Job) -> Result<Option<(&'static str, &'static str)>, Unstartable> {
    let folder = job.folder();
    if !folder.ancestors().any(|folder| folder.join("go.work").is_file()) {
        return Ok(None);
    }
    let mut command = job.command("go")?;
    command.args(["list", "-m", "-f={{.Dir}}"]);
    let (finished, modules) = job.run_tool(command)?;
    let is_used =
        modules.iter().any(|module| dunce::canonicalize(module).ok() == dunce::canonicalize(&folder).ok());
    Ok((finished.ending.is_clean() && !is_used).then_some(("GOWORK", "off")))
}

/// Asks Go about the packages of all the job's files.
fn list<'j>(job: &'j Job, workspace: Option<(&str, &str)>) -> Result<Vec<Listed<'j>>, Unstartable> {
    const FORMAT: &str = "-f={{range .Match}}{{.}}\t{{end}}{{.ImportPath}}\t{{join .IgnoredGoFiles \"/\"}}";
    let mut command = job.command("go")?;
    command.args(["list", "-e", "-find", FORMAT]).envs(workspace);
    let mut args = job.harness.args.iter();
    while let Some(arg) = args.next() {
        if matches!(flag_name(arg), Some("tags" | "race" | "msan" | "asan" | "mod" | "modfile" | "overlay")) {
            let has_own_value = arg.contains('=') || matches!(flag_name(arg), Some("race" | "msan" | "asan"));
            command.arg(arg).args(if has_own_value { None } else { args.next() });
        }
    }
    command.args(packages(job, job.files.iter()));
    let (_, lines) = job.run_tool(command)?;
    let folders: indexmap::IndexSet<_> = job.files.iter().map(|file| path::parent(file)).collect();
    let listed = folders.into_iter().map(|folder| {
        let spelled = path::join("", &job.relative(folder));
        let fields = lines.iter().map(|line| line.split('\t').collect::<Vec<_>>());
        let mut found = fields.filter(|fields| fields.len() >= 3 && path::join("", fields[0]) == spelled);
        // Whatever keeps Go from listing a package, `go test` will say it too.
        let (import_path, excluded) = match found.next().as_deref() {
            Some([.., import_path, excluded]) => (*import_path, *excluded),
            _ => ("", ""),
        };
        Listed {
            folder,
            import_path: import_path.into(),
            excluded: excluded.split('/').map(Into::into).collect(),
        }
    });
    Ok(listed.collect())
}

fn flag_name(word: &str) -> Option<&str> {
    let name = word.strip_prefix('-')?.trim_start_matches('-').split('=').next()?;
    Some(name.trim_start_matches("test."))
}

/// A flag of the project or the environment that leaves tests or subtests out.
fn name_filter(job: &Job) -> Option<String> {
    let ambient = site::variable(&job.site.command("go", &job.harness.folder, &job.harness.env), "GOFLAGS");
    let ambient = ambient.unwrap_or_default().to_string_lossy().into_owned();
    let mut words = ambient.split([' ', '\'', '"']).chain(job.harness.args.iter().map(String::as_str));
    let filter = words.find(|word| matches!(flag_name(word), Some("run" | "skip" | "list")))?;
    Some(format!("{filter} leaves tests out. Remove it from GOFLAGS or the runner's args."))
}
