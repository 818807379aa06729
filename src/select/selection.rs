//! The answer: which tests, how they were reached, and what was in doubt.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Depth;
use crate::error::Warning;
use crate::graph::{Follow, Graph, Kind, Link, NodeId, Walk};

/// The tests that a change reaches.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Selection {
    /// The changed files, sorted.
    pub changed: Vec<String>,
    /// Nearest first, then by path.
    pub tests: Vec<SelectedTest>,
    /// Changed files that selected tests because a dependency could not be ruled out.
    pub widened: Vec<Widening>,
    /// What else to know before trusting the answer.
    pub warnings: Vec<Warning>,
}

/// A test file that a change reaches.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SelectedTest {
    /// The test file.
    pub path: String,
    /// Hops from the nearest changed file; 0 if the test itself changed.
    pub depth: u32,
    /// The files from the changed one to the test, both included.
    pub via: Vec<String>,
}

/// Why a changed file selected more tests than are known to depend on it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Widening {
    /// The changed file.
    pub file: String,
    /// The doubt.
    pub reason: String,
}

/// Everything that depends on some changed files.
pub struct Reach<'a> {
    graph: &'a Graph<'a>,
    depth: Depth,
    certain: Walk,
    all: Walk,
}

impl<'a> Reach<'a> {
    pub fn new(graph: &'a Graph<'a>, changed: &[NodeId], depth: Depth) -> Self {
        let [certain, all] = [Follow::Certain, Follow::All].map(|follow| Walk::new(graph, changed, follow));
        Self { graph, depth, certain, all }
    }

    /// The walk that best explains `node`: a certain way beats a shorter doubtful one.
    fn walk_to(&self, node: NodeId) -> Option<(&Walk, u32)> {
        [&self.certain, &self.all]
            .into_iter()
            .find_map(|walk| Some((walk, walk.depth(node).filter(|&hops| self.depth.allows(hops))?)))
    }

    /// The files of a wanted kind within the depth, with their own, nearest first and then by path.
    pub fn files(&self, is_wanted: impl Fn(Kind) -> bool) -> Vec<(u32, NodeId)> {
        let wanted = self.all.reached().filter(|&(node, _)| is_wanted(self.graph.kind(node)));
        let mut files: Vec<_> = wanted.filter_map(|(node, _)| Some((self.walk_to(node)?.1, node))).collect();
        files.sort_unstable();
        files
    }

    /// The links from a changed file to `node`.
    pub fn chain(&self, node: NodeId) -> Option<Vec<Link>> {
        self.walk_to(node).map(|(walk, _)| walk.chain(node))
    }

    /// The tests, with their reasons. `changed` is left for the caller.
    pub fn selection(&self) -> Selection {
        let graph = self.graph;
        let (mut tests, mut doubts) = (Vec::new(), BTreeSet::new());
        for (depth, test) in self.files(|kind| kind == Kind::Test) {
            let chain = self.chain(test).unwrap_or_default();
            let start = chain.first().map_or(test, |link| link.to);
            if let Some(doubt) = chain.iter().find(|&&link| graph.relation(link).is_doubt()) {
                doubts.insert((start, graph.relation(*doubt).text));
            }
            let files = [start]
                .into_iter()
                .chain(chain.iter().map(|link| link.from))
                .filter(|&node| graph.kind(node).is_file());
            tests.push(SelectedTest {
                path: graph.name(test).into(),
                depth,
                via: files.map(|node| graph.name(node).into()).collect(),
            });
        }
        let widened = doubts
            .into_iter()
            .map(|(file, reason)| Widening { file: graph.name(file).into(), reason: reason.into() });
        let warnings = self.cut_off_warning().into_iter().collect();
        Selection { changed: Vec::new(), tests, widened: widened.collect(), warnings }
    }

    fn cut_off_warning(&self) -> Option<Warning> {
        let beyond = self
            .all
            .reached()
            .filter(|&(node, hops)| self.graph.kind(node) == Kind::Test && !self.depth.allows(hops));
        let beyond: Vec<_> = beyond.collect();
        let (example, hops) = *beyond.iter().min_by_key(|(_, hops)| hops)?;
        let (count, example) = (crate::text::count(beyond.len(), "impacted test"), self.graph.name(example));
        let message = format!(
            "The depth limit left out {count}, such as {example} at depth {hops}. Omit the depth to get them all."
        );
        Some(Warning::new("DEPTH_LIMIT", message))
    }
}
