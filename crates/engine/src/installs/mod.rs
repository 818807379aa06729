//! Notices installed packages that differ from a list, meaning a manifest, a requirements file or a lockfile.
//! It installs nothing. Start at [`stale`], which returns the differences and the tests that they affect.
//!
//! A pass on the old version of a dependency is no evidence for content that asks for a new one. Yet people
//! also install other versions on purpose, so a difference only stops a test if the list is what changed: the
//! uncommitted change made the difference, or the list was written after the install.
//!
//! [`node`], `node_locks` and [`python`] compare lists with what is installed. A dependency that the change
//! removes, as found by [`node`] and `python_removed`, only counts if [`importers`] finds it still in use.
//! [`copies`] handles the project's own packages where a package manager has copied them.

mod copies;
mod importers;
mod node;
mod node_locks;
mod python;
mod python_removed;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base::error::Result;
use base::git::native_path;
use base::{disk, path};
pub use copies::outdated_copies;
use foldhash::HashMap;
use select::conventions::{self, Language};
use select::scan::Sources;
use select::{Change, Project};

use crate::builds::Test;
use crate::runner::Site;

/// One way in which the installed packages differ from a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The manifest or lockfile.
    pub list: String,
    /// What differs, as the rest of a sentence that starts with the list's path.
    problem: String,
    /// The command that fixes the install, and the folder to run it in.
    command: (String, String),
    /// Whether a deliberate partial install would look the same. If so, it only counts if the change caused
    /// it.
    may_be_deliberate: bool,
    /// Whether the list was written after the last install.
    is_newer: bool,
    /// For a dependency that was removed from the list, the files that still import it.
    importers: Vec<String>,
}

impl Mismatch {
    /// The mismatch for a change that removed `name` from `list`. `None` if nothing imports it any more.
    fn of_removal(list: &str, name: &str, importers: Vec<String>, command: (String, String)) -> Option<Self> {
        let problem = format!("no longer installs {name}, which {} imports", importers.first()?);
        Some(Self {
            list: list.to_owned(),
            problem,
            command,
            may_be_deliberate: false,
            is_newer: true,
            importers,
        })
    }

    /// What differs, as a sentence.
    pub fn message(&self) -> String {
        format!("{} {}.", self.list, self.problem)
    }

    /// Whether the install fails a manifest or requirements file, as opposed to only a lockfile. A different
    /// patch release than the locked one seldom keeps a test from loading.
    pub fn is_unmet(&self) -> bool {
        self.importers.is_empty()
            && (conventions::is_manifest(path::name(&self.list)) || path::extension(&self.list) == "txt")
    }

    /// The command that fixes the mismatch, as a sentence.
    pub fn remedy(&self) -> String {
        let run = run_in(&self.command.0, &self.command.1);
        if self.importers.is_empty() { run } else { format!("Add it back, or test without it: {run}") }
    }
}

fn run_in(command: &str, folder: &str) -> String {
    if folder.is_empty() { format!("Run `{command}`.") } else { format!("Run `{command}` in {folder}.") }
}

/// A difference, with the tests that it keeps from running.
pub struct Stale {
    /// The difference. Of several version mismatches in one list, only the first is reported.
    pub mismatch: Mismatch,
    /// The tests that the difference affects, among those that were asked about.
    pub tests: Vec<String>,
}

/// Access to the files on disk under `root`, with the changed files, which decide which lists need reading.
struct Disk<'a> {
    root: &'a Path,
    changed: &'a [String],
}

impl Disk<'_> {
    fn path(&self, file: &str) -> PathBuf {
        self.root.join(native_path(file))
    }

    fn is_newer(&self, list: &str, installed: Option<SystemTime>) -> bool {
        installed.is_some() && disk::modified(&self.path(list)) > installed
    }

    /// Whether `list` is part of the change or newer than the install. Other lists need no reading.
    fn has_changed(&self, list: &str, installed: Option<SystemTime>) -> bool {
        self.changed.iter().any(|file| file == list) || self.is_newer(list, installed)
    }
}

/// The mismatches between the lists of `change` and the installed packages that affect any of `tests`.
pub fn stale(project: &Project, change: &Change, tests: &[Test]) -> Result<Vec<Stale>> {
    if tests.is_empty() {
        return Ok(Vec::new());
    }
    let disk = Disk { root: project.config.root.path(), changed: &change.files };
    let pythons = pythons(&disk, change, tests);
    let has_javascript = tests.iter().any(|(test, _)| Language::of(test) == Some(Language::JavaScript));
    let compare = |sources: &Sources| {
        let mut found = if has_javascript { node::mismatches(sources, &disk) } else { Vec::new() };
        found.extend(
            pythons.iter().flat_map(|(folder, python)| python::mismatches(sources, &disk, folder, python)),
        );
        found
    };
    let mut found = project.with_sources(&change.tree, compare)?;
    let is_certain = |mismatch: &Mismatch| mismatch.is_newer && !mismatch.may_be_deliberate;
    let edits_a_list = change.files.iter().any(|file| {
        conventions::lists_dependencies(path::name(file)) || path::name(path::parent(file)) == "requirements"
    });
    let mut removed = Vec::new();
    if edits_a_list || !found.iter().all(is_certain) {
        let repo = project.repo()?;
        let head = if repo.is_repository() { repo.head()? } else { None };
        let head = head.map(|head| repo.commit_tree(&head)).transpose()?;
        if !found.iter().all(is_certain) {
            let old = head.as_ref().map(|tree| project.with_sources(tree, compare)).transpose()?;
            let is_new = |mismatch: &Mismatch| {
                old.as_ref().map_or(!mismatch.may_be_deliberate, |old| !old.contains(mismatch))
            };
            found.retain(|mismatch| is_certain(mismatch) || is_new(mismatch));
        }
        if let Some(head) = head.filter(|_| edits_a_list) {
            let removals = |sources: &Sources, before: &Sources| {
                let mut found =
                    if has_javascript { node::removed(sources, before, &disk) } else { Vec::new() };
                for (folder, python) in &pythons {
                    found.extend(python_removed::mismatches(sources, before, &disk, folder, python));
                }
                found
            };
            removed = project.with_sources(&change.tree, |sources| {
                project.with_sources(&head, |before| removals(sources, before))
            })??;
        }
    }
    found.dedup_by(|a, b| a.list == b.list);
    found.extend(removed);
    if found.is_empty() {
        return Ok(Vec::new());
    }
    project.with_view(change, |view| {
        let graph = view.graph();
        let with_tests = |mismatch: &Mismatch| {
            let list = std::slice::from_ref(&mismatch.list);
            let files = if mismatch.importers.is_empty() { list } else { &mismatch.importers };
            let tests = importers::tests_behind(&graph, files, tests);
            (!tests.is_empty()).then(|| Stale { mismatch: mismatch.clone(), tests })
        };
        found.iter().filter_map(with_tests).collect()
    })
}

/// The Python environment of each folder that tests run in. Finding one may start a package manager, so this
/// is skipped if the project has no Python list.
fn pythons(disk: &Disk, change: &Change, tests: &[Test]) -> BTreeMap<String, python::Environment> {
    let is_list = |name| {
        conventions::lists_dependencies(name)
            && conventions::governs(name).is_some_and(|it| it.0 == Language::Python)
    };
    let python_tests = || tests.iter().filter(|(test, _)| Language::of(test) == Some(Language::Python));
    if python_tests().next().is_none()
        || !change.tree.entries().iter().any(|entry| is_list(path::name(&entry.path)))
    {
        return BTreeMap::new();
    }
    let site = Site { root: disk.root.into(), ..Site::default() };
    let by_folder: HashMap<_, _> =
        python_tests().map(|&(test, harness)| (&harness.folder, (test, harness))).collect();
    let environment = |(folder, (test, harness)): (&String, Test)| {
        Some((folder.clone(), python::Environment::of(&harness.python(&site, test)?)?))
    };
    by_folder.into_iter().filter_map(environment).collect()
}

fn text_in(sources: &Sources, folder: &str, name: &str) -> Option<String> {
    sources.text(sources.find(&path::join(folder, name)?)?)
}

fn read(file: &Path) -> Option<String> {
    Some(disk::decode(&std::fs::read(file).ok()?).into_owned())
}
