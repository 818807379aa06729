//! Selects tests from graph files alone, for `scan: false`. A changed file that the graph does not know
//! selects every test, unless it is inert or is itself a test.

use base::config::Config;
use base::error::{Result, Warning};
use base::git::Tree;
use base::text;

use super::merged_graph::GraphFiles;
use super::{Depth, Reach, SelectedTest, Selection, Widening, nx_projects, reach};
use crate::conventions;
use crate::graph::{Builder, Graph, Kind};

/// The merged graph of the graph files. It is only rebuilt if Nx projects have to be linked to their files.
pub struct GraphOnly<'a> {
    files: &'a GraphFiles,
    config: &'a Config,
    with_projects: Option<Vec<u8>>,
}

impl<'a> GraphOnly<'a> {
    /// Prepares the graph. `list` returns the working tree, and is only called if there are Nx projects.
    pub fn new(
        files: &'a GraphFiles,
        config: &'a Config,
        changed: &[String],
        list: impl Fn() -> Result<Tree>,
    ) -> Result<Self> {
        let graph = files.graph();
        let mut with_projects = None;
        if graph.nodes().any(|node| graph.kind(node) == Kind::Folder) {
            let mut builder = Builder::default();
            builder.merge(&graph, |builder, node| {
                graph.kind(node).is_file().then(|| builder.node(graph.name(node), Kind::Source))
            });
            for path in list()?.entries().iter().map(|entry| &entry.path).chain(changed) {
                builder.node(path, Kind::Source);
            }
            builder.classify(|path| conventions::kind_of(path, None, &config.settings.tests));
            nx_projects::attach_files(&mut builder, &graph);
            with_projects = Some(builder.pack(&[]));
        }
        Ok(Self { files, config, with_projects })
    }

    /// The graph to select from.
    pub fn graph(&self) -> Graph<'_> {
        self.with_projects.as_deref().map_or_else(|| self.files.graph(), Graph::new)
    }

    /// Selects the tests that the `changed` files reach within `depth`.
    pub fn select(&self, changed: &[String], depth: Depth) -> Selection {
        let (graph, settings) = (self.graph(), &self.config.settings);
        let mut selection = Selection {
            changed: changed.to_vec(),
            untested: reach::untested(&graph, changed),
            ..Reach::new(&graph, changed, depth).selection()
        };
        selection.warnings.extend_from_slice(&self.files.notes.warnings);

        let is_inert = |file: &str| conventions::is_inert(file) || settings.inert.matches(file);
        let unknown = changed.iter().filter(|file| graph.find_files(file).is_empty() && !is_inert(file));
        let (new_tests, unknown): (Vec<_>, Vec<_>) =
            unknown.partition(|file| conventions::kind_of(file, None, &settings.tests) == Kind::Test);
        selection.tests.extend(new_tests.into_iter().map(|test| SelectedTest {
            path: test.clone(),
            depth: 0,
            via: vec![test.clone()],
        }));
        if !unknown.is_empty() {
            let message = format!(
                "Not in the graph, so every test is selected: {}. Rebuild the graph file.",
                text::some_of(&unknown)
            );
            selection.warnings.push(Warning::new("UNKNOWN_FILE", message));
        }
        let unknown = unknown
            .into_iter()
            .map(|file| (file, "the graph does not know this file, so any test may use it"));
        let run_all = changed
            .iter()
            .filter(|file| settings.run_all.matches(file))
            .map(|file| (file, "the \"runAll\" setting selects every test"));
        let widened: Vec<_> = run_all
            .chain(unknown)
            .map(|(file, reason)| Widening { file: file.clone(), reason: reason.into() })
            .collect();
        if let Some(Widening { file, .. }) = widened.first().filter(|_| depth.allows(1)) {
            let selected: foldhash::HashSet<_> =
                selection.tests.iter().map(|test| test.path.clone()).collect();
            let rest = graph.tests().map(|test| graph.name(test)).filter(|&test| !selected.contains(test));
            selection.tests.extend(rest.map(|test| SelectedTest {
                path: test.into(),
                depth: 1,
                via: vec![file.clone(), test.into()],
            }));
        }
        selection.widened.extend(widened);
        selection.tests.sort_by(|a, b| (a.depth, &a.path).cmp(&(b.depth, &b.path)));
        selection
    }
}
