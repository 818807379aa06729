//! Classifies the files of a change as source, test files or configs, and finds the tests that each reaches.
//!
//! Start at [`Survey::of`]. The other modules in this folder take the resulting [`Survey`] as their input.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use base::config::{Config, SETTINGS_FILE};
use base::error::Result;
use base::git::{BlobId, Tree};
use base::{disk, path};
use engine::evidence::TestStatus;
use foldhash::{HashMap, HashSet};
use select::conventions::{self, Language};
use select::graph::{Follow, Graph, Kind, Walk};
use select::scan;
use select::{Change, Project};

use super::SourceChanges;
use super::file_kinds::{is_snapshot, is_task_file};

/// Limits the number of graph walks, since each covers the whole graph. In a larger change, files of the same
/// kind share a walk.
const MAX_WALKS: usize = 200;
/// A helper that asserts less shows in any test that calls it, so a few of its users are enough.
const USERS_PER_HELPER: usize = 5;

/// A quick check, which reads no file, of whether a change could weaken a test. It is false for a change to
/// source alone, as most are. `tests` are the tests that the change reaches.
pub fn may_weaken(config: &Config, change: &Change, tests: &[TestStatus]) -> bool {
    let is_on_test_side = |file: &String| {
        conventions::kind_of(file, None, &config.settings.tests) != Kind::Source
            || is_config(file)
            || is_snapshot(file)
            || Language::of(file) == Some(Language::Rust)
    };
    !change.deleted.is_empty()
        || change.files.iter().any(is_on_test_side)
        || tests.iter().any(|test| test.via.len() == 1)
}

fn is_config(file: &str) -> bool {
    file == SETTINGS_FILE || is_task_file(file) || conventions::governs(path::name(file)).is_some()
}

/// Whether `file` is a linter's config, which may be code but is not part of the product.
fn is_linter_config(file: &str) -> bool {
    let name = path::name(file).trim_start_matches('.');
    let rest =
        ["eslint", "prettier", "stylelint", "commitlint"].iter().find_map(|tool| name.strip_prefix(tool));
    rest.is_some_and(|rest| rest.starts_with(".config.") || rest.starts_with("rc."))
}

/// The classified files of a change that touches both source and tests, or what tests depend on.
pub struct Survey<'a> {
    /// The project, with the new settings.
    pub project: &'a Project,
    /// The tree before the change.
    pub before: &'a Tree,
    /// The changed files, and the tree after the change.
    pub change: &'a Change,
    /// The changed files of the product, where more than comments and layout differ.
    pub source: Vec<&'a str>,
    /// The changed tests, helpers, fixtures and snapshots. A Rust file can be source too.
    pub test_side: Vec<&'a str>,
    /// The changed settings, manifests and runner configs.
    pub configs: Vec<&'a str>,
    /// What the change removed or renamed in the source.
    pub changes: SourceChanges,
    /// What the graph says after the change.
    pub new: Version,
    old: OnceCell<Version>,
    /// The project under the old settings, if those differ.
    earlier: Option<Project>,
}

/// What the graph of one version says about the tests and the changed files.
pub struct Version {
    /// The paths of all test files.
    pub tests: HashSet<String>,
    /// For each test or helper, the changed files that reach it.
    reached_by: HashMap<String, Vec<String>>,
    /// For each changed file, its kind and the files that use it directly, not counting assumed links.
    changed: HashMap<String, (Kind, Vec<String>)>,
}

impl Version {
    fn of(project: &Project, version: &Change, changed: &[String]) -> Result<Self> {
        project.with_view(version, |view| Self::in_graph(&view.graph(), changed))
    }

    fn in_graph(graph: &Graph, files: &[String]) -> Self {
        let (mut reached_by, mut changed) = (HashMap::<_, Vec<_>>::default(), HashMap::default());
        let mut nodes: Vec<_> = files.iter().filter_map(|file| graph.find(file)).collect();
        nodes.sort_by_key(|&node| graph.kind(node) as u8);
        let size = nodes.len().div_ceil(MAX_WALKS).max(1);
        let kinds = nodes.chunk_by(|&a, &b| graph.kind(a) == graph.kind(b));
        for starts in kinds.flat_map(|kind| kind.chunks(size)) {
            let walk = Walk::new(graph, starts, Follow::All);
            for (node, _) in
                walk.reached().filter(|&(node, _)| matches!(graph.kind(node), Kind::Test | Kind::Support))
            {
                let names = starts.iter().map(|&start| graph.name(start).to_owned());
                reached_by.entry(graph.name(node).to_owned()).or_default().extend(names);
            }
        }
        for node in nodes {
            let users = graph.users(node).filter(|&link| !graph.relation(link).is_doubt());
            let users = users.map(|link| graph.name(link.from).to_owned()).collect();
            changed.insert(graph.name(node).to_owned(), (graph.kind(node), users));
        }
        Self { tests: graph.tests().map(|test| graph.name(test).to_owned()).collect(), reached_by, changed }
    }

    /// The changed files that `test` depends on.
    pub fn inputs(&self, test: &str) -> impl Iterator<Item = &str> {
        self.reached_by.get(test).into_iter().flatten().map(String::as_str)
    }

    /// The files that use the changed `file` directly, not counting assumed links.
    pub fn users(&self, file: &str) -> &[String] {
        self.changed.get(file).map_or(&[], |(_, users)| users)
    }

    fn is_used_by_test(&self, file: &str) -> bool {
        self.users(file).iter().any(|user| self.tests.contains(user))
    }

    fn kind(&self, file: &str) -> Option<Kind> {
        self.changed.get(file).map(|&(kind, _)| kind)
    }
}

impl<'a> Survey<'a> {
    /// Surveys a change. `None` unless it changes both source code and a test file or config, since only then
    /// can it hide a failure.
    pub fn of(project: &'a Project, before: &'a Tree, change: &'a Change) -> Result<Option<Self>> {
        let differs =
            |file: &&String| before.get(file).map(|it| it.id) != change.tree.get(file).map(|it| it.id);
        let files: Vec<_> = change.files.iter().filter(differs).map(String::as_str).collect();
        if before.entries().is_empty() || files.is_empty() {
            return Ok(None);
        }
        let mut survey = Self {
            project,
            before,
            change,
            source: Vec::new(),
            test_side: Vec::new(),
            configs: Vec::new(),
            changes: SourceChanges::default(),
            new: Version::of(project, change, &change.files)?,
            old: OnceCell::new(),
            earlier: None,
        };
        if files.contains(&SETTINGS_FILE) {
            let text = survey.text(before, SETTINGS_FILE)?.unwrap_or("{}".into());
            // If the old settings are broken, the new ones are used, so that a commit can repair them.
            survey.earlier = project.config.with_file(text.as_bytes()).and_then(Project::open).ok();
        }
        survey.sort(&files)?;
        if survey.test_side.is_empty() && survey.configs.is_empty() {
            return Ok(None);
        }
        let (mut source, mut versions) = (Vec::new(), Vec::new());
        for &file in &survey.source {
            let outline =
                |tree| Ok(survey.text(tree, file)?.and_then(|text| test_syntax::source_outline(file, &text)));
            let (old, new): (Result<_>, Result<_>) = (outline(before), outline(&change.tree));
            match (old?, new?) {
                (Some(old), Some(new)) if old.shape == new.shape => {}
                (old, new) => {
                    source.push(file);
                    versions.push((old.unwrap_or_default(), new.unwrap_or_default()));
                }
            }
        }
        Ok((!source.is_empty()).then(|| Self {
            source,
            changes: SourceChanges::between(&versions),
            ..survey
        }))
    }

    fn sort(&mut self, files: &[&'a str]) -> Result<()> {
        let (mut source, mut test_side, mut configs) = (Vec::new(), Vec::new(), Vec::new());
        // Classify by the old settings, so that new ones cannot declare the changed source to be something
        // else.
        let old = self.earlier.as_ref().map(|_| self.old()).transpose()?;
        for &file in files {
            let version = old.filter(|old| old.kind(file).is_some()).unwrap_or(&self.new);
            let is_used = !version.users(file).is_empty();
            // Rust's tests are in source files, as are doctests and Vitest's `import.meta.vitest`.
            let is_both = conventions::kind_of(file, None, &self.old_config().settings.tests) == Kind::Source
                && (Language::of(file) == Some(Language::Rust)
                    || is_used && version.kind(file) == Some(Kind::Test));
            let is_inert = conventions::is_inert(file) || self.old_config().settings.inert.matches(file);
            if path::name(file) == "conftest.py" {
                configs.push(file);
            }
            match version.kind(file) {
                _ if is_config(file) => configs.push(file),
                _ if is_both => {
                    source.push(file);
                    test_side.push(file);
                }
                Some(Kind::Test | Kind::Support) => test_side.push(file),
                _ if is_snapshot(file) => test_side.push(file),
                _ if is_linter_config(file) && !version.is_used_by_test(file) => {}
                _ if is_used || (Language::of(file).is_some() && !is_inert) => source.push(file),
                // Data among the source, such as a template, is often loaded in ways that no scan sees.
                _ if !is_inert && !path::parent(file).is_empty() && !file.starts_with('.') => {
                    source.push(file);
                }
                _ => {}
            }
        }
        (self.source, self.test_side, self.configs) = (source, test_side, configs);
        Ok(())
    }

    /// The project under the settings of the old version.
    pub fn old_project(&self) -> &Project {
        self.earlier.as_ref().unwrap_or(self.project)
    }

    /// The configuration of the old version.
    pub fn old_config(&self) -> &Config {
        &self.old_project().config
    }

    /// What the graph said before the change. The old version is scanned on the first call.
    pub fn old(&self) -> Result<&Version> {
        if let Some(old) = self.old.get() {
            return Ok(old);
        }
        let old = Version::of(self.old_project(), &Change::from(self.before.clone()), &self.change.files)?;
        Ok(self.old.get_or_init(|| old))
    }

    /// Whether `file` was a test, and the changed source reaches it in either version.
    pub fn is_reached(&self, old: &Version, file: &str) -> bool {
        // Rust's tests are in source files, which the graph may not classify as tests.
        self.source.contains(&file)
            || old.tests.contains(file)
                && old.inputs(file).chain(self.new.inputs(file)).any(|input| self.source.contains(&input))
    }

    /// The tests that both the changed `file` and the changed source reach, nearest to that file first.
    pub fn tests_reading(&self, file: &str) -> Result<Vec<&str>> {
        let old = self.old()?;
        let reads = |test: &&str| old.inputs(test).any(|input| input == file) && self.is_reached(old, test);
        let mut tests: Vec<_> = old.tests.iter().map(String::as_str).filter(reads).collect();
        tests.sort_by_cached_key(|&test| {
            (path::relative(path::parent(file), test).matches('/').count(), test)
        });
        Ok(tests)
    }

    /// Unchanged tests of the changed source that use a changed helper, each with that helper.
    pub fn helped(&self) -> HashMap<&str, &'a str> {
        let is_helper = |file: &&&str| {
            self.new.kind(file) == Some(Kind::Support)
                && test_syntax::is_supported(file)
                && self.before.get(file).is_some()
        };
        let is_helped = |test: &&String| {
            self.new.tests.contains(*test)
                && self.change.files.binary_search(test).is_err()
                && self.new.inputs(test).any(|input| self.source.contains(&input))
        };
        let users = |&helper: &&'a str| {
            let tests = self.new.users(helper).iter().filter(is_helped).take(USERS_PER_HELPER);
            tests.map(move |test| (test.as_str(), helper))
        };
        self.test_side.iter().filter(is_helper).flat_map(users).collect()
    }

    /// Whether an added file has the name or content of the deleted `file`, and is a test if `file` was one.
    pub fn has_moved(&self, file: &str) -> bool {
        let id = self.before.get(file).map(|entry| entry.id);
        let was_no_test = self.source.contains(&file) || Language::of(file).is_none();
        let added = self.change.files.iter().filter(|file| self.before.get(file).is_none());
        added.filter_map(|file| self.change.tree.get(file)).any(|new| {
            (Some(new.id) == id || path::name(&new.path) == path::name(file))
                && (was_no_test || self.new.tests.contains(&new.path))
        })
    }

    /// The text of `file` in `tree`, or `None` if it is not there. A file too large to scan reads as empty.
    pub fn text(&self, tree: &Tree, file: &str) -> Result<Option<String>> {
        let Some(entry) = tree.get(file) else { return Ok(None) };
        let bytes = scan::read(self.project.repo()?, entry)?.unwrap_or_default();
        Ok(Some(disk::decode(&bytes).replace("\r\n", "\n")))
    }

    /// The old and the new text of `file`, each empty where it does not exist.
    pub fn texts(&self, file: &str) -> Result<(String, String)> {
        let (old, new) = (self.text(self.before, file)?, self.text(&self.change.tree, file)?);
        Ok((old.unwrap_or_default(), new.unwrap_or_default()))
    }

    /// Whether `file` had the content that it has in `tree` during a run that recorded these `changed` files.
    pub fn had(&self, changed: &BTreeMap<String, Option<BlobId>>, file: &str, tree: &Tree) -> bool {
        let id = |tree: &Tree| tree.get(file).map(|entry| entry.id);
        changed.get(file).copied().unwrap_or_else(|| id(self.before)) == id(tree)
    }

    /// Whether `file` is absent after the change.
    pub fn is_deleted(&self, file: &str) -> bool {
        self.change.tree.get(file).is_none()
    }
}
