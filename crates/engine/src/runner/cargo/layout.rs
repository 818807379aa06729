//! Maps Rust test files to the Cargo targets that compile them, and to their module paths there. [`Plan::of`]
//! reads `cargo metadata` and the `mod` lines of the source, and returns what to run.

use std::path::PathBuf;
use std::sync::LazyLock;

use base::disk::STATE_FOLDER;
use cargo_metadata::{Metadata, Package, Target, TargetKind};
use regex::Regex;
use select::scan::rust::{Module, modules};
use serde::{Deserialize, Serialize};

use crate::runner::helpers::real_path;
use crate::runner::{Job, Unstartable};

/// The kind of a target that is a program, or `None` for any of the many kinds of library.
fn program_kind(target: &Target) -> Option<&TargetKind> {
    let programs = [TargetKind::Bin, TargetKind::Test, TargetKind::Bench, TargetKind::Example];
    target.kind.iter().find(|kind| programs.contains(kind))
}

/// Whether the manifest says `test = false`. Examples and benchmarks have that by default, so they do not
/// count.
fn is_switched_off(target: &Target) -> bool {
    !target.test && !target.is_bench() && !target.is_example()
}

/// The flags that make Cargo test `target`.
pub fn flags_for(target: &Target) -> Vec<String> {
    let own = program_kind(target).map_or_else(|| "--lib".into(), |kind| format!("--{kind}={}", target.name));
    target.required_features.iter().map(|feature| format!("--features={feature}")).chain([own]).collect()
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
        let mut command = job.command("cargo")?;
        command.args(["metadata", "--no-deps", "--format-version=1"]);
        let (_, lines) = job.run_tool(command)?;
        let metadata = lines.iter().find_map(|line| serde_json::from_str::<Metadata>(line).ok());
        let is_known = metadata.is_some();
        // A crate that its workspace neither lists nor excludes cannot be built at all.
        let is_stray = lines.iter().any(|line| line.contains("believes it's in a workspace when it's not"));
        let (packages, workspace_root, built_in): (_, PathBuf, PathBuf) = metadata
            .map(|it| {
                (
                    it.packages,
                    it.workspace_root.into(),
                    it.build_directory.unwrap_or(it.target_directory).into(),
                )
            })
            .unwrap_or_default();

        // Two checkouts that share a target folder mistake each other's builds for their own.
        let is_own = [&workspace_root, &job.site.root]
            .iter()
            .any(|own| real_path(&built_in).starts_with(real_path(own)));
        let is_redirected = !is_own && !job.site.env.iter().any(|(name, _)| name == "CARGO_TARGET_DIR");
        let target_folder =
            if is_redirected { job.site.root.join(STATE_FOLDER).join("cargo") } else { built_in };

        let home = real_path(&job.site.path(&job.files[0]));
        let is_around = |package: &Package| {
            package.manifest_path.parent().is_some_and(|it| home.starts_with(real_path(it.as_ref())))
        };
        let package =
            packages.into_iter().filter(is_around).max_by_key(|it| it.manifest_path.as_os_str().len());
        let (package, mut targets) = package.map_or((None, Vec::new()), |it| (Some(it.id.repr), it.targets));
        targets.retain(|target| !target.is_custom_build());
        let files: Vec<_> = job.files.iter().map(|file| TestFile::read(job, file, &targets)).collect();
        let is_idle = is_stray || (!targets.is_empty() && files.iter().all(|file| file.places.is_empty()));
        let target_folder = is_known.then_some(target_folder);
        Ok(Self { package, workspace: workspace_root, targets, files, target_folder, is_redirected, is_idle })
    }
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
            places.retain(|place| !is_switched_off(&targets[place.target]));
        }
        let filters = if is_narrowed {
            Some(tests.iter().map(|(name, _)| name.clone()).collect())
        } else {
            places.iter().map(|place| place.prefix.clone().filter(|prefix| !prefix.is_empty())).collect()
        };
        // A file that only declares modules gets their tests, and so does the root of an integration test.
        let takes_all_tests = (tests.is_empty() && !has_doctests)
            || places.iter().any(|it| it.prefix.as_deref() == Some("") && targets[it.target].is_test());
        let children = if takes_all_tests { Vec::new() } else { modules::declared_in(&text) };
        let children = children.iter().map(prefix_of).collect();
        Self { path: file.to_owned(), places, tests, children, filters, has_doctests }
    }
}

/// How `module` appears in the names of its tests.
fn prefix_of(module: &Module) -> String {
    format!("{}{}::", if module.is_raw { "r#" } else { "" }, module.name)
}

/// Follows plain `mod` lines down from each target's root. A file that they do not reach may be anywhere.
fn places_of(job: &Job, file: &str, targets: &[Target]) -> Vec<Place> {
    let root = real_path(&job.site.root);
    let prefix_in = |target: &Target| {
        let start =
            real_path(target.src_path.as_ref()).strip_prefix(&root).ok()?.to_str()?.replace('\\', "/");
        let read = |file: &str| job.site.path(file).is_file().then(|| job.text(file));
        Some(modules::path_to(&start, file, read)?.iter().map(prefix_of).collect())
    };
    let all = targets.iter().enumerate().map(|(target, it)| Place { target, prefix: prefix_in(it) });
    let (known, unknown): (Vec<_>, Vec<_>) = all.partition(|place| place.prefix.is_some());
    if known.is_empty() { unknown } else { known }
}
