//! Projects held in memory, for testing scanners without git or a disk.

use std::collections::BTreeMap;

use base::config::{self, Settings};
use base::disk::Cache;
use base::error::Code;
use base::git::{BlobId, Entry, Mode, Tree};

use super::{Outside, Sources};
use crate::graph::{Follow, Graph, Kind, Walk};

/// Paths and their contents. Content that starts with `-> ` makes a symlink.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// The content of each path.
    pub files: BTreeMap<String, String>,
    settings: Option<serde_json::Value>,
}

impl Sample {
    /// A project of these files.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::default().with(files)
    }

    /// Adds or replaces files.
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

    /// Calls `inspect` with the project as scanners see it.
    pub fn with_sources<T>(&self, inspect: impl FnOnce(&Sources) -> T) -> T {
        let entry = |(path, content): (&String, &String)| Entry {
            path: path.clone(),
            id: BlobId::of(content.as_bytes()),
            mode: if content.starts_with("-> ") { Mode::Symlink } else { Mode::File },
        };
        let tree = Tree::new(self.files.iter().map(entry).collect());
        let read = |entry: &Entry| Ok(Some(self.files[&entry.path].trim_start_matches("-> ").into()));
        let settings: Option<Settings> =
            self.settings.clone().map(|json| config::parse(json, "", Code::InvalidSettings).unwrap());
        inspect(&Sources::new(&tree, &read, &settings.unwrap_or_default()))
    }

    /// The packed graph.
    pub fn scan(&self, cache: &Cache) -> Vec<u8> {
        self.with_sources(|sources| super::scan(sources, &Outside::default(), cache).0.pack(&[]))
    }

    /// The tests that a change to `changed` selects, sorted.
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

    /// Asserts that a change to `changed` selects exactly `tests`, which are sorted.
    #[track_caller]
    pub fn assert_selects(&self, changed: &str, tests: &[&str]) -> &Self {
        assert_eq!(self.impacted(changed), tests, "for a change to {changed} in {:#?}", self.files);
        self
    }

    /// Every test file, sorted.
    pub fn tests(&self) -> Vec<String> {
        let packed = self.scan(&Cache::default());
        let graph = Graph::new(&packed);
        graph.tests().map(|node| graph.name(node).into()).collect()
    }
}
