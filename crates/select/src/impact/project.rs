//! [`Project`] is the entry point for test selection. It turns a [`Query`] into a [`Change`], loads the graph
//! and answers from it. Start at [`Project::select`].

use std::cell::{Cell, OnceCell};

use base::config::{Config, Reuse};
use base::error::{Code, Error, Result, Warning};
use base::git::{Entry, Repo, Scope, Tree};
use base::text;

use super::closures::Hashes;
use super::contents::Contents;
use super::edits::Edits;
use super::graph_only::GraphOnly;
use super::merged_graph::{self, GraphFiles};
use super::{Change, Closure, Depth, Footprints, GraphView, Hop, Query, Reach, SeenLinks, Selection};
use crate::graph::Graph;
use crate::graph_files::Producer;
use crate::scan::{self, Answers, Sources};

/// A project's root and settings. Each call is answered from the files as they are at that time.
pub struct Project {
    /// The root and the settings.
    pub config: Config,
    repo: OnceCell<Repo>,
    /// Kept in memory to avoid a second read when there is no writable cache.
    graph_files: Cell<Option<GraphFiles>>,
}

impl Project {
    /// Opens the project. The graph files are read immediately, so that a broken one fails here.
    pub fn open(config: Config) -> Result<Self> {
        let project = Self { config, repo: OnceCell::new(), graph_files: Cell::new(None) };
        project.graph_files.set(Some(project.load_graph_files()?));
        Ok(project)
    }

    /// The project's repository, opened on first need.
    pub fn repo(&self) -> Result<&Repo> {
        if let Some(repo) = self.repo.get() {
            return Ok(repo);
        }
        let repo = Repo::open(&self.config.root, &self.config.cache())?;
        Ok(self.repo.get_or_init(|| repo))
    }

    /// The graph files in use, each with the tool that wrote it.
    pub fn graph_files(&self) -> Result<Vec<(String, Producer)>> {
        self.with_graph_files(|files| {
            Ok(Some(
                files.notes.origins.iter().map(|origin| (origin.file.clone(), origin.producer)).collect(),
            ))
        })
    }

    /// The test files that `files` reach, nearest first and then by path.
    pub fn impacted(&self, files: Vec<String>, depth: Depth) -> Result<Vec<String>> {
        let selection = self.select(&Query { files: Some(files), depth, ..Query::default() })?;
        Ok(selection.tests.into_iter().map(|test| test.path).collect())
    }

    /// Every file that `files` reach, without `files` themselves.
    pub fn dependents(&self, files: Vec<String>, depth: Depth) -> Result<Vec<String>> {
        let change = self.change(&Query { files: Some(files), ..Query::default() })?;
        self.with_graph(&change, |graph| Reach::new(graph, &change.files, depth).dependents())
    }

    /// The tests that a change reaches, with the reasons.
    pub fn select(&self, query: &Query) -> Result<Selection> {
        let change = self.change(query)?;
        let mut selection = if self.config.settings.scan {
            self.select_scanned(&change, query.depth)?
        } else {
            self.with_graph_only(&change, |graph| graph.select(&change.files, query.depth))?
        };
        selection.tests.retain(|test| change.deleted.iter().all(|deleted| deleted.path != test.path));
        selection.warnings.extend(self.outside_warning(query));
        selection.warnings.extend(self.not_found_warning(&change));
        Ok(selection)
    }

    /// The tests that `change` reaches in the scanned graph, even if the `scan` setting is off.
    pub fn select_scanned(&self, change: &Change, depth: Depth) -> Result<Selection> {
        self.with_reach(change, depth, |view, reach| view.select(change, reach))
    }

    /// Calls `answer` with the scanned graph, and the walk from what `change` has changed inside its files.
    pub fn with_reach<T>(
        &self,
        change: &Change,
        depth: Depth,
        answer: impl Fn(&GraphView, &Reach) -> T,
    ) -> Result<T> {
        let edits = Edits::of(change, &self.reader()?, &self.config.cache());
        let seen = self.seen_links();
        self.with_view(change, |view| {
            let graph = view.graph();
            let mut starts = edits.starts(&graph, &view.with_stale(&change.files));
            seen.add_to(&mut starts, &graph, change);
            answer(view, &Reach::from(&graph, starts, depth))
        })
    }

    /// The links that runs have shown. There are none if the `reuse` setting is exact.
    pub fn seen_links(&self) -> SeenLinks {
        match self.config.settings.reuse {
            Reuse::Traced => SeenLinks::load(&self.config.root),
            Reuse::Exact => SeenLinks::default(),
        }
    }

    /// The edited files of `change` whose edit no code and no test can see.
    pub fn idle_edits(&self, change: &Change) -> Result<Vec<String>> {
        let edits = Edits::of(change, &self.reader()?, &self.config.cache());
        self.with_view(change, |view| edits.idle(&view.graph()))
    }

    /// The hashes of all that each wanted test of `tree` depends on, with the test's path.
    pub fn closures(&self, tree: &Tree, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, Closure)>> {
        self.with_hashes(tree, |_, hashes| hashes.of_tests(&is_wanted))
    }

    /// Calls `answer` with the [`Footprints`] of `tree`.
    pub fn with_footprints<T>(&self, tree: &Tree, answer: impl Fn(&Footprints) -> T) -> Result<T> {
        self.with_hashes(tree, |graph, hashes| answer(&Footprints::new(graph, tree, hashes)))
    }

    fn with_hashes<T>(
        &self,
        tree: &Tree,
        answer: impl for<'g> Fn(&'g Graph<'g>, &'g Hashes<'g>) -> T,
    ) -> Result<T> {
        let contents = Contents::of(tree.entries(), &self.reader()?, &self.config.cache());
        self.with_view(&Change::from(tree.clone()), |view| {
            let graph = view.graph();
            answer(&graph, &Hashes::new(&graph, tree, &contents))
        })
    }

    fn outside_warning(&self, query: &Query) -> Option<Warning> {
        let outside: Vec<_> =
            query.files.iter().flatten().filter(|file| self.config.root.relative(file).is_none()).collect();
        let message =
            format!("Outside the project, so no test was selected for it: {}.", text::some_of(&outside));
        (!outside.is_empty()).then(|| Warning::new("OUTSIDE_ROOT", message))
    }

    /// Warns about missing files, since a mistyped path would otherwise look like a file that no test
    /// reaches.
    fn not_found_warning(&self, change: &Change) -> Option<Warning> {
        let planned = change.planned.iter().map(|entry| &entry.path);
        let absent: Vec<_> = planned.filter(|path| !self.config.root.join(path).exists()).collect();
        let message = format!("No such file, so it counts as new and empty: {}.", text::some_of(&absent));
        (!absent.is_empty()).then(|| Warning::new("FILE_NOT_FOUND", message))
    }

    /// The hops from a change to `test`, or `None` if the change does not reach it.
    pub fn why(&self, test: &str, query: &Query) -> Result<Option<Vec<Hop>>> {
        let Some(test) = self.config.root.relative(test) else { return Ok(None) };
        let change = self.change(query)?;
        if self.config.settings.scan {
            self.with_reach(&change, query.depth, |_, reach| reach.hops(&test))
        } else {
            self.with_graph(&change, |graph| Reach::new(graph, &change.files, query.depth).hops(&test))
        }
    }

    /// The change that `query` names.
    pub fn change(&self, query: &Query) -> Result<Change> {
        let Some(spelled) = &query.files else {
            return Ok(self
                .repo()?
                .changes(&Scope { base: query.base.clone(), staged: query.staged })?
                .into());
        };
        if query.base.is_some() {
            return Err(Error::new(
                Code::InvalidArgument,
                "query",
                "it has both files and a base",
                "Pass only one of them",
            ));
        }
        let mut files: Vec<_> = spelled
            .iter()
            .filter(|file| !file.is_empty())
            .filter_map(|file| self.config.root.relative(file))
            .collect();
        if self.config.settings.scan {
            let repo = self.repo()?;
            return Change::of_files(
                repo,
                if query.staged { repo.index_tree()? } else { repo.working_tree()? },
                files,
            );
        }
        files.sort_unstable();
        files.dedup();
        Ok(Change { files, ..Change::default() })
    }

    /// Calls `answer` with the scanned graph of the change's tree, even if the `scan` setting is off. It is
    /// called again if a snapshot was damaged meanwhile.
    pub fn with_view<T>(&self, change: &Change, answer: impl Fn(&GraphView) -> T) -> Result<T> {
        self.with_graph_files(|graph_files| {
            let view = GraphView::of(change, &self.config, self.repo()?, graph_files);
            Ok(Some(answer(&view)).filter(|_| view.is_undamaged()))
        })
    }

    /// Calls `answer` with the files of `tree`, as scanners see them.
    pub fn with_sources<T>(&self, tree: &Tree, answer: impl FnOnce(&Sources) -> T) -> Result<T> {
        let read = self.reader()?;
        let sources = Sources::new(tree, &read, &self.config.settings);
        Ok(answer(&sources.with_answers(Answers::load(&self.config.cache()))))
    }

    fn reader(&self) -> Result<impl Fn(&Entry) -> Result<Option<Vec<u8>>> + Sync> {
        let repo = self.repo()?;
        Ok(move |entry: &Entry| scan::read(repo, entry))
    }

    fn with_graph_only<T>(&self, change: &Change, answer: impl Fn(&GraphOnly) -> T) -> Result<T> {
        self.with_graph_files(|graph_files| {
            let graph =
                GraphOnly::new(graph_files, &self.config, &change.files, || self.repo()?.working_tree())?;
            Ok(Some(answer(&graph)))
        })
    }

    /// Calls `answer` with the graph that the settings ask for.
    fn with_graph<T>(&self, change: &Change, answer: impl Fn(&Graph) -> T) -> Result<T> {
        if self.config.settings.scan {
            self.with_view(change, |view| answer(&view.graph()))
        } else {
            self.with_graph_only(change, |graph| answer(&graph.graph()))
        }
    }

    /// Calls `attempt` with the graph files, and retries if it returns `None` or their snapshot was damaged
    /// meanwhile. A damaged snapshot fails its checksum on the retry and is rebuilt.
    fn with_graph_files<T>(&self, attempt: impl Fn(&GraphFiles) -> Result<Option<T>>) -> Result<T> {
        const MAX_ATTEMPTS: usize = 5;
        for _ in 0..MAX_ATTEMPTS {
            let graph_files = self.load_graph_files()?;
            if let Some(answer) = attempt(&graph_files)?.filter(|_| graph_files.is_undamaged()) {
                self.graph_files.set(Some(graph_files));
                return Ok(answer);
            }
        }
        let problem =
            format!("its cached graph was damaged while it was read, {MAX_ATTEMPTS} times in a row");
        let remedy = "Stop whatever else writes to the cache, and try again";
        Err(Error::new(Code::FileChanging, self.config.root.path().display(), problem, remedy))
    }

    fn load_graph_files(&self) -> Result<GraphFiles> {
        let graph_files = merged_graph::load(&self.config, self.graph_files.take())?;
        if graph_files.notes.origins.is_empty() && !self.config.settings.scan {
            let problem = "the scan is switched off and there is no graph file";
            let remedy = "Run `graphify update .`, or name a graph file in the \"graph\" setting";
            return Err(Error::new(Code::GraphMissing, self.config.root.path().display(), problem, remedy));
        }
        Ok(graph_files)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_up_on_a_snapshot_that_is_damaged_every_time() {
        let folder = tempfile::tempdir().unwrap();
        let config = Config::load(serde_json::json!({ "root": folder.path() })).unwrap();
        let outcome = Project::open(config).unwrap().with_graph_files(|_| Ok(None::<()>));
        assert!(outcome.unwrap_err().to_string().contains("5 times in a row"));
    }
}
