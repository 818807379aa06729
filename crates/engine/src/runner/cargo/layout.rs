//! Maps Rust test files to the Cargo targets that compile them, and to their module paths there. [`Plan::of`]
//! reads `cargo metadata` and the `mod` lines of the source, and returns what to run.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use base::disk::STATE_FOLDER;
use base::path;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::runner::{Job, Unstartable};

#[derive(Default, Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_root: PathBuf,
    target_directory: PathBuf,
    build_directory: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

/// A Cargo target, as Cargo's metadata and messages describe it.
#[derive(Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
    pub src_path: PathBuf,
    pub doctest: bool,
    test: bool,
    #[serde(default, rename = "required-features")]
    required_features: Vec<String>,
}

impl Target {
    /// The target's kind, or `None` for any of the many kinds of library.
    fn program_kind(&self) -> Option<&str> {
        self.kind
            .iter()
            .map(String::as_str)
            .find(|kind| matches!(*kind, "bin" | "test" | "bench" | "example"))
    }

    /// Whether the manifest says `test = false`. Examples and benchmarks have that by default, so they do not
    /// count.
    fn is_switched_off(&self) -> bool {
        !self.test && !matches!(self.program_kind(), Some("bench" | "example"))
    }

    /// The flags that make Cargo test this target.
    pub fn flags(&self) -> Vec<String> {
        let own =
            self.program_kind().map_or_else(|| "--lib".into(), |kind| format!("--{kind}={}", self.name));
        self.required_features.iter().map(|feature| format!("--features={feature}")).chain([own]).collect()
    }
}

/// The position of a file in one target's tree of modules.
#[derive(Serialize, Deserialize)]
pub struct Place {
    /// An index into the plan's targets.
    pub target: usize,
    /// The start of the names of the file's tests, such as `cart::`. It is `None` behind `#[path]` or a
    /// macro.
    pub prefix: Option<String>,
}

/// One of the job's files.
#[derive(Serialize, Deserialize)]
pub struct TestFile {
    /// The file's path, relative to the root.
    pub path: String,
    pub places: Vec<Place>,
    /// The name within the file, such as `tests::adds`, and the line of each test that is to run.
    pub tests: Vec<(String, u32)>,
    /// The name prefixes of the child modules whose tests are reported under their own files.
    pub children: Vec<String>,
    /// Name filters that together match all of the file's tests. `None` means that its targets must run
    /// unfiltered.
    pub filters: Option<Vec<String>>,
    pub has_doctests: bool,
}

/// What a job has to run.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub package: Option<String>,
    pub workspace: PathBuf,
    pub targets: Vec<Target>,
    pub files: Vec<TestFile>,
    pub target_folder: Option<PathBuf>,
    /// Whether `target_folder` differs from the folder that Cargo would choose.
    pub is_redirected: bool,
    /// True if the manifests leave every file out of `cargo test`, so there is nothing to build.
    pub is_idle: bool,
}

impl Plan {
    /// Plans `job`. If Cargo cannot read the manifest, the plan has no targets, and `cargo test` will say
    /// why.
    pub fn of(job: &Job) -> Result<Self, Unstartable> {
        let mut question = job.command("cargo")?;
        question.args(["metadata", "--no-deps", "--format-version=1"]);
        let (_, lines) = job.ask(question)?;
        let metadata = lines.iter().find_map(|line| serde_json::from_str::<Metadata>(line).ok());
        let is_known = metadata.is_some();
        // A crate that its workspace neither lists nor excludes cannot be built at all.
        let is_stray = lines.iter().any(|line| line.contains("believes it's in a workspace when it's not"));
        let Metadata { packages, workspace_root, target_directory, build_directory } =
            metadata.unwrap_or_default();

        // Two checkouts that share a target folder mistake each other's builds for their own.
        let built_in = build_directory.unwrap_or(target_directory);
        let is_own =
            [&workspace_root, &job.site.root].iter().any(|own| real(&built_in).starts_with(real(own)));
        let is_redirected = !is_own && !job.site.env.iter().any(|(name, _)| name == "CARGO_TARGET_DIR");
        let target_folder =
            if is_redirected { job.site.root.join(STATE_FOLDER).join("cargo") } else { built_in };

        let home = real(&job.site.path(&job.files[0]));
        let is_around =
            |package: &Package| package.manifest_path.parent().is_some_and(|it| home.starts_with(real(it)));
        let package =
            packages.into_iter().filter(is_around).max_by_key(|it| it.manifest_path.as_os_str().len());
        let (package, mut targets) = package.map_or((None, Vec::new()), |it| (Some(it.id), it.targets));
        targets.retain(|target| target.kind != ["custom-build"]);
        let files: Vec<_> = job.files.iter().map(|file| TestFile::read(job, file, &targets)).collect();
        let is_idle = is_stray || (!targets.is_empty() && files.iter().all(|file| file.places.is_empty()));
        let target_folder = is_known.then_some(target_folder);
        Ok(Self { package, workspace: workspace_root, targets, files, target_folder, is_redirected, is_idle })
    }
}

/// Resolves the symlinks in `path`, or returns it unchanged if that fails.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

impl TestFile {
    fn read(job: &Job, file: &str, targets: &[Target]) -> Self {
        static DOCTEST: LazyLock<Regex> = LazyLock::new(|| {
            let fence_or_indent = r"(?m)^[ \t]*(//[/!]|\*)?[ \t>]*(```|~~~)|^[ \t]*//[/!]( {5}|\t)";
            Regex::new(&format!(r"{fence_or_indent}|doc *= *(include_str|concat)!")).expect("it is valid")
        });
        let text = job.text(file);
        let mut tests = test_syntax::declared(file, &text).map(|declared| declared.tests).unwrap_or_default();
        let is_wanted =
            |test: &test_syntax::Test| job.only.into_iter().flatten().any(|wanted| wanted.name == test.name);
        let is_narrowed = tests.iter().any(is_wanted);
        tests.retain(|test| !is_narrowed || is_wanted(test));
        let inner_name = |test: &test_syntax::Test| {
            test.suites.iter().chain([&test.name]).cloned().collect::<Vec<_>>().join("::")
        };
        let tests: Vec<_> = tests.iter().map(|test| (inner_name(test), *test.lines.start())).collect();

        let mut places = places_of(job, file, targets);
        let in_library = places.iter().any(|place| targets[place.target].doctest);
        let has_doctests = !is_narrowed && in_library && DOCTEST.is_match(&text);
        let names_targets =
            |arg: &String| ["--all-targets", "--lib", "--bin", "--test"].iter().any(|it| arg.starts_with(it));
        if !super::flags_of(job.harness).0.iter().any(names_targets) {
            places.retain(|place| !targets[place.target].is_switched_off());
        }
        let filters = if is_narrowed {
            Some(tests.iter().map(|(name, _)| name.clone()).collect())
        } else {
            places.iter().map(|place| place.prefix.clone().filter(|prefix| !prefix.is_empty())).collect()
        };
        // A file that only declares modules gets their tests, and so does the root of an integration test.
        let stands_for_all = (tests.is_empty() && !has_doctests)
            || places
                .iter()
                .any(|it| it.prefix.as_deref() == Some("") && targets[it.target].kind == ["test"]);
        let children =
            modules_in(&text).filter(|_| !stands_for_all).map(|(name, _)| format!("{name}::")).collect();
        Self { path: file.to_owned(), places, tests, children, filters, has_doctests }
    }
}

/// The modules that `text` loads from other files, and whether each file has its module's name.
fn modules_in(text: &str) -> impl Iterator<Item = (&str, bool)> {
    static MODULE: LazyLock<Regex> = LazyLock::new(|| {
        let attributes = r"((?:#\[[^\n]*\]\s*)*)";
        Regex::new(&format!(r"(?m)^{attributes}(?:pub(?:\([^)]*\))? +)?mod +([#\w]+) *;"))
            .expect("it is valid")
    });
    MODULE
        .captures_iter(text)
        .map(|found| found.extract().1)
        .map(|[attributes, name]| (name, !attributes.contains("path")))
}

/// Follows plain `mod` lines down from each target's root. A file that they do not reach may be anywhere.
fn places_of(job: &Job, file: &str, targets: &[Target]) -> Vec<Place> {
    let root = real(&job.site.root);
    let prefix_in = |target: &Target| {
        let start = real(&target.src_path).strip_prefix(&root).ok()?.to_str()?.replace('\\', "/");
        if start == file {
            return Some(String::new());
        }
        let mut folder = path::parent(&start).to_owned();
        let inside = path::beneath(file, &folder)?;
        let (mut at, mut prefix) = (start, String::new());
        for name in inside.strip_suffix("/mod.rs").or_else(|| inside.strip_suffix(".rs"))?.split('/') {
            let text = job.text(&at);
            prefix += modules_in(&text)
                .find(|&(module, is_plain)| is_plain && module.trim_start_matches("r#") == name)?
                .0;
            prefix += "::";
            folder = path::join(&folder, name)?;
            at = [format!("{folder}.rs"), format!("{folder}/mod.rs")]
                .into_iter()
                .find(|it| job.site.path(it).is_file())?;
        }
        Some(prefix)
    };
    let all = targets.iter().enumerate().map(|(target, it)| Place { target, prefix: prefix_in(it) });
    let (known, unknown): (Vec<_>, Vec<_>) = all.partition(|place| place.prefix.is_some());
    if known.is_empty() { unknown } else { known }
}
