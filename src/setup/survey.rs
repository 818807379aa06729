//! Lists a project's tests, their runners and its graph files, as a [`Survey`] for `init` and `doctor`.

use std::sync::Arc;
use std::time::Duration;

use base::error::Result;
use base::text;
use engine::ask::{self, Reply};
use engine::runner::{Harness, Harnesses, Site};
use indexmap::IndexMap;
use select::{Change, GraphView, Project};
use serde::Serialize;

/// How long a runner may take to list its tests.
const TIMEOUT: Duration = Duration::from_mins(2);

/// The working tree's tests and graph files.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    /// The tests of each runner in each package.
    pub suites: Vec<Suite>,
    /// The test files for which no runner is known.
    pub without_runner: Vec<String>,
    /// The graph files in use.
    pub graphs: Vec<GraphSummary>,
    /// What each runner said when it was asked for its tests.
    #[serde(skip)]
    pub(super) replies: Vec<Reply>,
    /// The tests that the scan finds without those answers, sorted.
    #[serde(skip)]
    pub(super) scanned: Vec<String>,
}

/// The tests of one runner in one package.
#[derive(Debug, Serialize)]
pub struct Suite {
    /// The runner's name or command.
    pub runner: String,
    /// The folder that the runner starts in. Empty for the root.
    pub folder: String,
    /// The test files.
    pub tests: Vec<String>,
    /// The runner with its folder, flags and variables.
    #[serde(skip)]
    pub(super) harness: Arc<Harness>,
}

/// A graph file.
#[derive(Debug, Serialize)]
pub struct GraphSummary {
    /// The graph file's path.
    pub file: String,
    /// The name of the tool whose format the file is in.
    pub producer: &'static str,
}

impl Survey {
    /// Surveys the working tree. This discards the runners' stored lists of tests, and asks them again.
    pub(super) fn of(project: &Project) -> Result<Self> {
        let change = Change::from(project.repo()?.working_tree()?);
        let site =
            Site { root: project.config.root.path().into(), timeout: Some(TIMEOUT), ..Site::default() };
        ask::forget(project);
        let scanned = project.with_view(&change, GraphView::tests)?;
        let replies = ask::refresh(project, &change.tree, None, &site)?;
        let tests = project.with_view(&change, GraphView::tests)?;
        let (mut by_harness, mut without_runner) = (IndexMap::<_, Vec<_>>::new(), Vec::new());
        project.with_sources(&change.tree, |sources| {
            let harnesses = Harnesses::new(sources);
            for test in tests {
                match harnesses.at(&site, &test) {
                    Some(harness) => by_harness.entry(harness).or_default().push(test),
                    None => without_runner.push(test),
                }
            }
        })?;
        let suite = |(harness, tests): (Arc<Harness>, _)| Suite {
            runner: harness.label(),
            folder: harness.folder.clone(),
            tests,
            harness,
        };
        let graphs = project.graph_files()?.into_iter();
        Ok(Self {
            suites: by_harness.into_iter().map(suite).collect(),
            without_runner,
            replies,
            scanned,
            graphs: graphs.map(|(file, producer)| GraphSummary { file, producer: producer.name() }).collect(),
        })
    }

    /// Every test file.
    pub(super) fn tests(&self) -> impl Iterator<Item = &String> {
        self.suites.iter().flat_map(|suite| &suite.tests).chain(&self.without_runner)
    }
}

impl std::fmt::Display for Suite {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let place = if self.folder.is_empty() { "the root" } else { &self.folder };
        write!(out, "{} for {} in {place}", text::count(self.tests.len(), "test file"), self.runner)
    }
}
