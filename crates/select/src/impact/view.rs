//! A [`GraphView`] is the complete graph of one version of the project: the scanned links plus those of the graph
//! files. It is cached as a snapshot. Start at `GraphView::of`.

use std::borrow::Cow;

use base::config::Config;
use base::error::Warning;
use base::git::{Entry, Repo, Tree};
use base::text;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::merged_graph::GraphFiles;
use super::{Change, Reach, Selection, nx_projects, reach, staleness};
use crate::conventions::Language;
use crate::graph::{Builder, Graph, Kind, NodeId, Snapshot};
use crate::scan::{self, Answers, Gaps, Outside, Sources};

const SNAPSHOT: &str = "project.snapshot";

/// The graph in which the tests for a [`Change`] are selected.
pub struct GraphView(Snapshot<Notes>);

#[derive(Debug, Default, Serialize, Deserialize)]
struct Notes {
    gaps: Gaps,
    /// The languages that have no scanner but appear in a graph file.
    covered: Vec<Language>,
    /// The files in those languages that have changed since the graph file was built.
    stale: Vec<String>,
    warnings: Vec<Warning>,
}

impl GraphView {
    /// Loads the cached snapshot if it was built from the same tree and other inputs, and scans otherwise.
    pub(super) fn of(change: &Change, config: &Config, repo: &Repo, graph_files: &GraphFiles) -> Self {
        let cache = config.cache();
        let answers = Answers::load(&cache);
        let outside = (&config.fingerprint, graph_files.key(), answers.key());
        let inputs = (&change.tree, &change.deleted, &change.planned, outside);
        if let Some(snapshot) =
            Snapshot::load(&cache, SNAPSHOT).filter(|snapshot| snapshot.is_made_from(&inputs))
        {
            return Self(snapshot);
        }
        let tree = if change.deleted.is_empty() && change.planned.is_empty() {
            Cow::Borrowed(&change.tree)
        } else {
            Cow::Owned(Tree::new([change.tree.entries(), &change.deleted, &change.planned].concat()))
        };
        let read = |entry: &Entry| {
            if change.planned.contains(entry) { Ok(Some(Vec::new())) } else { scan::read(repo, entry) }
        };
        let sources = Sources::new(&tree, &read, &config.settings).with_answers(answers);
        let (builder, notes) = build(&sources, change, config, repo, graph_files);
        let snapshot = Snapshot::new(&builder, &inputs, notes);
        if !sources.has_failed_read() && graph_files.is_undamaged() {
            snapshot.store(&cache, SNAPSHOT);
        }
        Self(snapshot)
    }

    /// The graph. Its files are those of the change's tree, and the deleted and planned ones.
    pub fn graph(&self) -> Graph<'_> {
        self.0.graph()
    }

    /// Every test file.
    pub fn tests(&self) -> Vec<String> {
        let graph = self.graph();
        graph.tests().map(|test| graph.name(test).to_owned()).collect()
    }

    /// The places where the scan could not determine dependencies and had to assume the worst.
    pub fn gaps(&self) -> &Gaps {
        &self.0.notes.gaps
    }

    /// False if another program has damaged the mapped snapshot.
    pub(super) fn is_undamaged(&self) -> bool {
        self.0.is_undamaged()
    }

    /// Returns `files` plus the files that count as changed because they are newer than the graph file,
    /// sorted.
    pub fn with_stale(&self, files: &[String]) -> Vec<String> {
        let mut changed = [files, &self.0.notes.stale].concat();
        changed.sort_unstable();
        changed.dedup();
        changed
    }

    /// The tests that `change` reaches, which `reach` has walked to.
    pub(super) fn select(&self, change: &Change, reach: &Reach) -> Selection {
        let (graph, changed) = (self.graph(), self.with_stale(&change.files));
        let mut selection = reach.selection();
        selection.untested = reach::untested(&graph, &change.files);
        selection.untested.retain(|file| change.deleted.iter().all(|deleted| deleted.path != *file));
        selection.warnings.extend(self.0.notes.warnings.iter().cloned());
        selection.warnings.extend(self.language_warnings(&changed));
        selection.warnings.extend(self.unparsed_warning(&changed));
        Selection { changed, ..selection }
    }

    fn language_warnings(&self, changed: &[String]) -> impl Iterator<Item = Warning> {
        let languages: std::collections::BTreeSet<_> =
            changed.iter().filter_map(|file| unscanned_language(file)).collect();
        languages.into_iter().map(|language| {
            let outcome = if self.0.notes.covered.contains(&language) {
                "follow the graph file, which can miss dependencies"
            } else {
                "are all selected in the nearest project. A graph file, as from `graphify update .`, narrows that"
            };
            Warning::new("LANGUAGE_NOT_SCANNED", format!("{} source is not scanned, so its tests {outcome}.", language.name()))
        })
    }

    fn unparsed_warning(&self, changed: &[String]) -> Option<Warning> {
        let unparsed: Vec<_> =
            self.gaps().unparsed.iter().filter(|file| changed.binary_search(file).is_ok()).collect();
        let message = format!(
            "Could not parse {}. Until that is fixed, it counts as using every file.",
            text::some_of(&unparsed)
        );
        (!unparsed.is_empty()).then(|| Warning::new("UNPARSED_FILE", message))
    }
}

fn unscanned_language(path: &str) -> Option<Language> {
    Language::of(path).filter(|&language| !scan::is_scanned(language))
}

fn build(
    sources: &Sources,
    change: &Change,
    config: &Config,
    repo: &Repo,
    graph_files: &GraphFiles,
) -> (Builder, Notes) {
    let (graph, origins) = (graph_files.graph(), &graph_files.notes.origins);
    let place = |node| graph.kind(node).is_file().then(|| sources.find_case_insensitive(graph.name(node)))?;
    let places: Vec<Option<NodeId>> = graph.nodes().map(place).collect();
    let known: Vec<_> = graph
        .nodes()
        .zip(&places)
        .filter_map(|(node, file)| Some((node, sources.path((*file)?))))
        .filter(|(_, path)| unscanned_language(path).is_some())
        .collect();
    let mut notes = Notes {
        covered: known.iter().filter_map(|(_, path)| Language::of(path)).collect(),
        ..Notes::default()
    };
    notes.covered.sort_unstable();
    notes.covered.dedup();
    notes
        .warnings
        .extend(graph_files.notes.warnings.iter().cloned().chain(mismatch_warning(&graph, &places)));

    let is_in_covered_language =
        |entry: &&Entry| Language::of(&entry.path).is_some_and(|language| notes.covered.contains(&language));
    let candidates: Vec<_> = change.tree.entries().iter().filter(is_in_covered_language).collect();
    let (stale, warning) = staleness::find(&candidates, origins, config, repo);
    notes.warnings.extend(warning);

    let own_files: Vec<_> = origins.iter().filter_map(|origin| config.root.relative(&origin.file)).collect();
    let outside = Outside {
        deleted: change.deleted.iter().map(|entry| entry.path.as_str()).collect(),
        graph_files: own_files.iter().map(String::as_str).collect(),
        covered: connected(&graph, &known),
        stale: stale.iter().map(String::as_str).collect(),
    };
    let (mut builder, gaps) = scan::scan(sources, &outside, &config.cache());
    // A file that only a graph file lists, such as a generated one, becomes a group so that changes propagate
    // through it.
    builder.merge(&graph, |builder, node| {
        let stand_in = || {
            graph.kind(node).is_file().then(|| builder.node(&format!("//{}", graph.name(node)), Kind::Group))
        };
        places[node as usize].or_else(stand_in)
    });
    nx_projects::attach_files(&mut builder, &graph);
    (builder, Notes { gaps, stale, ..notes })
}

/// The `known` files that the graph has useful links for: tests that use a file, and other files that a test
/// reaches. A lack of links proves nothing: for example, Graphify does not see Ruby's `require`.
fn connected<'a>(graph: &Graph, known: &[(NodeId, &'a str)]) -> HashSet<&'a str> {
    if known.is_empty() {
        return HashSet::default();
    }
    let users: HashSet<_> = graph.nodes().flat_map(|node| graph.users(node)).map(|link| link.from).collect();
    let mut is_untested = reach::untested_check(graph);
    let is_connected = |&&(node, _): &&(NodeId, &str)| {
        if graph.kind(node) == Kind::Test { users.contains(&node) } else { !is_untested(node) }
    };
    known.iter().filter(is_connected).map(|&(_, path)| path).collect()
}

fn mismatch_warning(graph: &Graph, places: &[Option<NodeId>]) -> Option<Warning> {
    let files = graph.nodes().filter(|&node| graph.kind(node).is_file());
    let (found, missing): (Vec<_>, Vec<_>) = files.partition(|&node| places[node as usize].is_some());
    (missing.len() > found.len()).then(|| {
        let message = format!(
            "Most of the graph's paths match no file, such as {}. If they are relative to a subfolder, \
             set \"graph\" to {{ \"file\": ..., \"prefix\": \"that/folder\" }}; otherwise rebuild the graph.",
            graph.name(missing[0])
        );
        Warning::new("GRAPH_PATHS_UNMATCHED", message)
    })
}
