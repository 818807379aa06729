//! A project that can be asked about changes.

use std::cell::Cell;

use super::graph_files::{self, GraphFiles};
use super::selection::Reach;
use super::{Depth, Query, SelectedTest, Selection, Widening, nx_projects};
use crate::config::Config;
use crate::conventions;
use crate::error::{Code, Error, Result, Warning};
use crate::graph::{Builder, Graph, Kind, NodeId};
use crate::text;

/// A root and its settings. Each question is answered from the files as they are then.
pub struct Project {
    /// The root and the settings.
    pub config: Config,
    /// Spares a second read when there is no cache, or no writable one.
    graph_files: Cell<Option<GraphFiles>>,
}

impl Project {
    /// Reads the graph files at once, so that a broken one fails here.
    pub fn open(config: Config) -> Result<Self> {
        let graph_files = graph_files::load(&config, None)?;
        if graph_files.notes.origins.is_empty() {
            let remedy = "Run `graphify update .`, or name a graph file in the \"graph\" setting";
            return Err(Error::new(
                Code::GraphMissing,
                config.root.path().display(),
                "there is no graph file",
                remedy,
            ));
        }
        Ok(Self { config, graph_files: Cell::new(Some(graph_files)) })
    }

    /// The test files that `files` reach, nearest first and then by path.
    pub fn impacted(&self, files: Vec<String>, depth: Depth) -> Result<Vec<String>> {
        let selection = self.select(&Query { files: Some(files), depth })?;
        Ok(selection.tests.into_iter().map(|test| test.path).collect())
    }

    /// Every file that `files` reach, without `files` themselves.
    pub fn dependents(&self, files: Vec<String>, depth: Depth) -> Result<Vec<String>> {
        let files: Vec<String> =
            files.into_iter().filter_map(|file| self.config.root.relative(&file)).collect();
        self.with_graph(&files, |graph, _| {
            let changed: Vec<NodeId> = files.iter().flat_map(|file| graph.find_files(file)).collect();
            let reached = Reach::new(graph, &changed, depth).files(Kind::is_file);
            reached
                .into_iter()
                .filter(|&(hops, _)| hops > 0)
                .map(|(_, node)| graph.name(node).into())
                .collect()
        })
    }

    /// The tests that a change reaches, with the reasons.
    pub fn select(&self, query: &Query) -> Result<Selection> {
        let spelled = query.files.as_deref().ok_or_else(|| {
            Error::new(
                Code::InvalidArgument,
                "query",
                "it names no files",
                "Pass the changed files as { files }",
            )
        })?;
        let mut files: Vec<String> =
            spelled.iter().filter_map(|file| self.config.root.relative(file)).collect();
        files.sort_unstable();
        files.dedup();
        let mut selection = self.with_graph(&files, |graph, warnings| {
            let changed: Vec<NodeId> = files.iter().flat_map(|file| graph.find_files(file)).collect();
            let mut selection = Reach::new(graph, &changed, query.depth).selection();
            let unknown = files.iter().filter(|file| graph.find_files(file).is_empty());
            self.widen(&mut selection, graph, &unknown.collect::<Vec<_>>(), query.depth);
            selection.warnings.extend_from_slice(warnings);
            selection.warnings.extend(self.mismatch_warning(graph));
            selection
        })?;
        let outside: Vec<_> =
            spelled.iter().filter(|file| self.config.root.relative(file).is_none()).collect();
        if !outside.is_empty() {
            let message =
                format!("Outside the project, so no test was selected for it: {}.", text::some_of(&outside));
            selection.warnings.push(Warning::new("OUTSIDE_ROOT", message));
        }
        selection.changed = files;
        Ok(selection)
    }

    fn with_graph<T>(&self, asked: &[String], answer: impl Fn(&Graph, &[Warning]) -> T) -> Result<T> {
        loop {
            let files = graph_files::load(&self.config, self.graph_files.take())?;
            let with_projects = self.with_projects(&files.graph(), asked);
            let graph = with_projects.as_deref().map_or_else(|| files.graph(), Graph::new);
            let answer = answer(&graph, &files.notes.warnings);
            // A snapshot that was damaged meanwhile fails its checksum on the next load and is rebuilt.
            if files.is_sound() {
                self.graph_files.set(Some(files));
                return Ok(answer);
            }
        }
    }

    /// Nx names folders, so their files have to be listed.
    fn with_projects(&self, graph: &Graph, asked: &[String]) -> Option<Vec<u8>> {
        let projects = Some(nx_projects::projects(graph)).filter(|projects| !projects.is_empty())?;
        let mut builder = Builder::default();
        builder.merge(graph, |builder, node| {
            graph.kind(node).is_file().then(|| builder.node(graph.name(node), Kind::Source))
        });
        let listed = ignore::WalkBuilder::new(self.config.root.path()).require_git(false).build().flatten();
        let listed = listed
            .filter(|entry| entry.path().is_file())
            .filter_map(|entry| self.config.root.relative(entry.path().to_str()?));
        for file in listed.chain(asked.iter().cloned()) {
            builder.node(&file, Kind::Source);
        }
        builder.classify(|path| conventions::kind_of(path, None, &self.config.settings.tests));
        nx_projects::attach_files(&mut builder, &projects);
        Some(builder.pack(&[]))
    }

    /// A file that the graph does not know may be used by any test.
    fn widen(&self, selection: &mut Selection, graph: &Graph, unknown: &[&String], depth: Depth) {
        let unknown = unknown.iter().filter(|file| !conventions::is_inert(file));
        let (tests, others): (Vec<&String>, Vec<&String>) = unknown
            .partition(|file| conventions::kind_of(file, None, &self.config.settings.tests) == Kind::Test);
        let itself = |&test: &&String| SelectedTest { path: test.clone(), depth: 0, via: vec![test.clone()] };
        selection.tests.extend(tests.iter().map(itself));
        if let Some(&first) = others.first() {
            let selected: foldhash::HashSet<_> =
                selection.tests.iter().map(|test| test.path.clone()).collect();
            let rest = graph
                .tests()
                .map(|test| graph.name(test))
                .filter(|&test| depth.allows(1) && !selected.contains(test));
            selection.tests.extend(rest.map(|test| SelectedTest {
                path: test.into(),
                depth: 1,
                via: vec![first.clone(), test.into()],
            }));
            let reason = "the graph does not know this file, so any test may use it";
            selection
                .widened
                .extend(others.iter().map(|&file| Widening { file: file.clone(), reason: reason.into() }));
            let message = format!(
                "Not in the graph, so every test is selected: {}. Rebuild the graph file.",
                text::some_of(&others)
            );
            selection.warnings.push(Warning::new("UNKNOWN_FILE", message));
        }
        selection.tests.sort_by(|a, b| (a.depth, &a.path).cmp(&(b.depth, &b.path)));
    }

    fn mismatch_warning(&self, graph: &Graph) -> Option<Warning> {
        const SAMPLE: usize = 50;
        let files = graph.nodes().step_by(graph.nodes().len().div_ceil(SAMPLE).max(1));
        let files = files
            .filter(|&node| self.config.settings.scan && graph.kind(node).is_file())
            .map(|node| graph.name(node));
        let (found, missing): (Vec<_>, Vec<_>) = files.partition(|file| self.config.root.join(file).exists());
        (missing.len() > found.len()).then(|| {
            let message = format!(
                "Most of the graph's paths match no file, such as {}. If they are relative to a subfolder, \
                 set \"graph\" to {{ \"file\": ..., \"prefix\": \"that/folder\" }}; otherwise rebuild the graph.",
                missing[0]
            );
            Warning::new("GRAPH_PATHS_UNMATCHED", message)
        })
    }
}
