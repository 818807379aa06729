//! In-memory projects for testing scanners without git or a disk. A test builds a [`Sample`] from paths and
//! contents, and then checks which tests a change selects.

use std::collections::BTreeMap;

use base::config::{self, Settings};
use base::disk::Cache;
use base::error::Code;
use base::git::{BlobId, Entry, Mode, Tree};

use super::{Outside, Sources};
use crate::graph::{Follow, Graph, Kind, Walk};

/// A sample project, held in memory. A file whose content starts with `-> ` is a symlink to the rest.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// The content of each file, by its path.
    pub files: BTreeMap<String, String>,
    settings: Option<serde_json::Value>,
}

impl Sample {
    /// Creates a project from pairs of a path and its content, with the default settings.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::default().with(files)
    }

    /// Adds `files` to the project, replacing any that have the same path.
    #[must_use]
    pub fn with(mut self, files: &[(&str, &str)]) -> Self {
        self.files.extend(files.iter().map(|&(path, content)| (path.into(), content.into())));
        self
    }

    /// Sets the content of `probity-impact.json`.
    #[must_use]
    pub fn settings(self, settings: serde_json::Value) -> Self {
        Self { settings: Some(settings), ..self }
    }

    /// The project's files as git would list them.
    pub fn tree(&self) -> Tree {
        let entry = |(path, content): (&String, &String)| Entry {
            path: path.clone(),
            id: BlobId::of(content.as_bytes()),
            mode: if content.starts_with("-> ") { Mode::Symlink } else { Mode::File },
        };
        Tree::new(self.files.iter().map(entry).collect())
    }

    /// Calls `inspect` with the project as scanners see it. Panics if the settings are invalid.
    pub fn with_sources<T>(&self, inspect: impl FnOnce(&Sources) -> T) -> T {
        let tree = self.tree();
        let read = |entry: &Entry| Ok(Some(self.files[&entry.path].trim_start_matches("-> ").into()));
        let settings: Option<Settings> =
            self.settings.clone().map(|json| config::parse(json, "", Code::InvalidSettings).unwrap());
        inspect(&Sources::new(&tree, &read, &settings.unwrap_or_default()))
    }

    /// Scans the project using `cache`, and returns the packed graph, which [`Graph::new`] reads.
    pub fn scan(&self, cache: &Cache) -> Vec<u8> {
        self.with_sources(|sources| super::scan(sources, &Outside::default(), cache).0.pack(&[]))
    }

    /// Returns the sorted paths of the tests that a change to the file `changed` selects. Panics if the
    /// project has no such file.
    pub fn impacted(&self, changed: &str) -> Vec<String> {
        let packed = self.scan(&Cache::default());
        let graph = Graph::new(&packed);
        let start = graph.find(changed).unwrap_or_else(|| panic!("{changed} is not in the sample"));
        let walk = Walk::new(&graph, &[start], Follow::All);
        walk.reached()
            .filter(|&(node, _)| graph.kind(node) == Kind::Test)
            .map(|(node, _)| graph.name(node).into())
            .collect()
    }

    /// Asserts that a change to the file `changed` selects exactly `tests`, which must be sorted.
    #[track_caller]
    pub fn assert_selects(&self, changed: &str, tests: &[&str]) -> &Self {
        assert_eq!(self.impacted(changed), tests, "for a change to {changed} in {:#?}", self.files);
        self
    }

    /// Returns the sorted paths of all files that the scan considers tests.
    pub fn tests(&self) -> Vec<String> {
        let packed = self.scan(&Cache::default());
        let graph = Graph::new(&packed);
        graph.tests().map(|node| graph.name(node).into()).collect()
    }
}
