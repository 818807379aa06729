//! Sorts the files that differ between two versions into tests, support files and source. From that, a
//! [`Comparison`] builds the tree that `prove` needs: the new tests with the old source.

use std::collections::BTreeSet;

use base::error::{Result, Warning};
use base::git::{Repo, Tree};
use base::{disk, path, text};
use select::conventions::{self, Governs, Language};
use select::graph::{Graph, Kind};
use select::scan;
use select::{Change, Project};

use super::touched::{self, ChangedTest};
use super::{Versions, inline_tests};
use crate::checkout::Patches;

/// What differs between two versions.
#[derive(Debug)]
pub struct Comparison {
    /// The two versions.
    pub versions: Versions,
    /// The difference between the versions, in the form that the graph takes.
    pub(super) change: Change,
    /// Changed test files that still exist.
    pub tests: Vec<ChangedTest>,
    /// Changed helpers, fixtures, snapshots and runner configs.
    pub support: Vec<String>,
    /// All else that changed and can matter to a test.
    pub source: Vec<String>,
    /// Old source files with their new test modules.
    pub(super) patches: Patches,
    /// The words and file names that the change adds to the source.
    pub(super) additions: super::missing::Additions,
}

#[derive(PartialEq)]
enum Role {
    Test,
    Support,
    Source,
    Inert,
}

impl Comparison {
    /// Sorts the changed files by the graph of the new version.
    pub fn new(project: &Project, versions: Versions) -> Result<Self> {
        let (repo, Versions { before, after, .. }) = (project.repo()?, &versions);
        let change = Change::between(before, after.clone());
        let idle = project.idle_edits(&change)?;
        let roles = project.with_view(&change, |view| {
            let graph = view.graph();
            let role =
                |file| if idle.contains(file) { Role::Inert } else { role(project, &graph, after, file) };
            change.files.iter().map(role).collect::<Vec<_>>()
        })?;

        let (mut tests, mut support, mut source) = (Vec::new(), Vec::new(), Vec::new());
        let (mut patches, mut additions, mut moved) =
            (Patches::new(), super::missing::Additions::default(), Vec::new());
        for (file, role) in change.files.iter().zip(roles).filter(|(_, role)| *role != Role::Inert) {
            let (old, new) = (text_in(repo, before, file)?, text_in(repo, after, file)?);
            let inline = (Language::of(file) == Some(Language::Rust)
                && !conventions::is_test_name(file)
                && role != Role::Support)
                .then(|| inline_tests::Versions::split(old.as_deref(), new.as_deref()));
            if inline.as_ref().map_or(role == Role::Source, inline_tests::Versions::has_source_changed) {
                additions.add(file, old.as_deref(), new.as_deref());
                patches.extend(
                    inline
                        .as_ref()
                        .and_then(inline_tests::Versions::old_with_new_tests)
                        .map(|text| (file.clone(), text.into_bytes())),
                );
                source.push(file.clone());
            } else if role != Role::Test {
                support.push(file.clone());
            }
            match new {
                Some(new)
                    if role == Role::Test && inline.is_none_or(|inline| inline.have_tests_changed()) =>
                {
                    tests.push((file, old, new));
                }
                None => moved.extend(old.iter().flat_map(|old| touched::declared(file, old))),
                Some(_) => {}
            }
        }
        let tests = tests
            .into_iter()
            .filter_map(|(file, old, new)| ChangedTest::new(file, old.as_deref(), new, &moved))
            .collect();
        Ok(Self { versions, change, tests, support, source, patches, additions })
    }

    /// The new version with the old source.
    pub(super) fn old_source_tree(&self) -> Tree {
        self.reverted(&self.source.iter().collect())
    }

    /// The new version with `files` as they were.
    pub(super) fn reverted(&self, files: &BTreeSet<&String>) -> Tree {
        let kept = self.versions.after.entries().iter().filter(|entry| !files.contains(&entry.path));
        Tree::new(
            kept.chain(files.iter().filter_map(|file| self.versions.before.get(file))).cloned().collect(),
        )
    }

    /// Both runs use what is installed now, so a changed dependency is not part of the comparison.
    pub(super) fn dependency_warning(&self) -> Option<Warning> {
        let manifests: Vec<_> =
            self.source.iter().filter(|file| conventions::lists_dependencies(path::name(file))).collect();
        let message = format!(
            "The change may also touch dependencies ({}). The old code ran with those that are installed now.",
            text::some_of(&manifests)
        );
        (!manifests.is_empty()).then(|| Warning::new("DEPENDENCIES_CHANGED", message))
    }
}

fn role(project: &Project, graph: &Graph, tree: &Tree, file: &str) -> Role {
    let Some(node) = graph.find(file) else { return Role::Source };
    let is_used = || graph.users(node).any(|link| !graph.relation(link).is_doubt());
    let text = || text_in(project.repo().ok()?, tree, file).ok()?;
    let declares_tests = || text().is_none_or(|text| !touched::declared(file, &text).is_empty());
    let is_runner_config =
        conventions::governs(path::name(file)).is_some_and(|(_, governs)| governs == Governs::Tests);
    match graph.kind(node) {
        // Node and Mocha take all of `test/` for tests, helpers included.
        Kind::Test
            if Language::of(file) == Some(Language::JavaScript)
                && !conventions::is_test_name(file)
                && is_used()
                && !declares_tests() =>
        {
            Role::Support
        }
        Kind::Test => Role::Test,
        _ if (conventions::is_inert(file) || project.config.settings.inert.matches(file)) && !is_used() => {
            Role::Inert
        }
        Kind::Support => Role::Support,
        // A test that fails for want of its own set-up says nothing about the source.
        _ if is_runner_config || path::ancestors(file).any(|folder| path::name(folder) == "fixtures") => {
            Role::Support
        }
        _ => Role::Source,
    }
}

/// The text of `file` in `tree`, if it is there. One that is too large to scan reads as empty.
pub(super) fn text_in(repo: &Repo, tree: &Tree, file: &str) -> Result<Option<String>> {
    let Some(entry) = tree.get(file) else { return Ok(None) };
    Ok(Some(disk::decode(&scan::read(repo, entry)?.unwrap_or_default()).into_owned()))
}
