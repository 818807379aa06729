//! The `doctor` checks for whatever selects more tests than necessary: stale graph files, unresolved imports,
//! files that do not parse, and changes that force a full run.

use std::collections::BTreeSet;

use base::disk;
use base::error::{Result, Warning};
use base::text;
use select::conventions;
use select::graph::{Follow, Kind, Walk};
use select::{Change, Depth, GraphView, Project, Query, Reach};

use super::Finding;
use crate::setup::{GraphSummary, Survey};

/// Limits how many files are tried as causes of a full run, since each costs a walk of the graph.
const MOST_FILES_TRIED: usize = 200;

/// Reports each graph file's age, and the warnings that selecting every test would give.
pub fn graphs(project: &Project, survey: &Survey) -> Result<Vec<Finding>> {
    let age = |GraphSummary { file, producer }: &GraphSummary| {
        let age = disk::modified(&project.config.root.join(file)).and_then(|time| time.elapsed().ok());
        let age = indicatif::HumanDuration(age.unwrap_or_default());
        Finding::ok("graph", format!("{file}, from {producer}, was written {age} ago."))
    };
    let mut findings: Vec<_> = survey.graphs.iter().map(age).collect();
    let every_test = Query { files: Some(survey.tests().cloned().collect()), ..Query::default() };
    let warnings = project.select(&every_test)?.warnings;
    findings.extend(warnings.iter().filter(|warning| warning.code != "UNPARSED_FILE").map(of_warning));
    if findings.is_empty() {
        findings.push(Finding::ok("graph", "There is no graph file, and the scan needs none."));
    }
    Ok(findings)
}

/// Turns a selection's warning into a finding, with its last sentence as the remedy.
fn of_warning(Warning { message, .. }: &Warning) -> Finding {
    match message.rsplit_once(". ").filter(|(_, remedy)| remedy.starts_with(char::is_uppercase)) {
        Some((cause, remedy)) => Finding::warning("graph", format!("{cause}."), remedy),
        None => Finding::warning(
            "graph",
            message,
            "Keep the graph fresh, and add what it misses under \"edges\".",
        ),
    }
}

/// Reports unresolved imports and unparsed files, but only in files that tests are known to reach.
pub fn imports(project: &Project) -> Result<Vec<Finding>> {
    let (unresolved, unparsed) =
        project.with_view(&Change::from(project.repo()?.working_tree()?), |view| {
            let (graph, gaps) = (view.graph(), view.gaps());
            let matters = |file: &str| {
                let walk = Walk::new(&graph, graph.find(file).as_slice(), Follow::Certain);
                walk.reached().any(|(node, _)| graph.kind(node) == Kind::Test)
            };
            let unresolved = gaps.unresolved.iter().filter(|(file, ..)| matters(file));
            let unresolved: Vec<_> =
                unresolved.map(|(file, line, name)| format!("\"{name}\" at {file}:{line}")).collect();
            (unresolved, gaps.unparsed.iter().filter(|file| matters(file)).cloned().collect::<Vec<_>>())
        })?;
    let mut findings = Vec::new();
    if !unresolved.is_empty() {
        findings.push(Finding::warning(
            "imports",
            format!("Unresolved, so the tests that reach them are selected more often: {}.", text::some_of(&unresolved)),
            "Correct each import, or declare its alias in tsconfig's \"paths\". One of generated code can stay.",
        ));
    }
    if !unparsed.is_empty() {
        findings.push(Finding::warning(
            "imports",
            format!(
                "Could not parse {}, so any change selects the tests that reach them.",
                text::some_of(&unparsed)
            ),
            "Fix the syntax.",
        ));
    }
    if findings.is_empty() {
        findings.push(Finding::ok("imports", "Every local import that tests reach resolves."));
    }
    Ok(findings)
}

/// Warns of uncommitted changes that select every test through an assumed link. If there are none, lists the
/// files whose change would do so.
pub fn full_runs(project: &Project) -> Result<Vec<Finding>> {
    let repo = project.repo()?;
    let change =
        if repo.is_repository() { project.change(&Query::default())? } else { repo.working_tree()?.into() };
    project.with_view(&change, |view| {
        let pending = widening_to_all(view, change.files.iter());
        if let Some((_, reason)) = pending.first() {
            let files: Vec<_> = pending.iter().map(|(file, _)| file).collect();
            return vec![Finding::warning(
                "full-run",
                format!(
                    "Every test is selected while these are uncommitted: {} ({reason}).",
                    text::some_of(&files)
                ),
                "Commit them. If no test can depend on one, have git ignore it or list it under \"inert\".",
            )];
        }
        let paths = change.tree.entries().iter().map(|entry| &entry.path);
        let is_likely = |path: &&String| !path.contains('/') || project.config.settings.run_all.matches(path);
        let would: Vec<_> =
            widening_to_all(view, paths.filter(is_likely)).into_iter().map(|(file, _)| file).collect();
        let others = if would.is_empty() {
            String::new()
        } else {
            format!(" One to {} would.", text::some_of(&would))
        };
        vec![Finding::ok("full-run", format!("No uncommitted change forces a full run.{others}"))]
    })
}

/// Those of `files` that select every test only through a doubt, each with its reason.
fn widening_to_all<'f>(
    view: &GraphView,
    files: impl Iterator<Item = &'f String>,
) -> BTreeSet<(String, String)> {
    let graph = view.graph();
    let total = graph.tests().count();
    let widening = |file: &String| {
        let selection = Reach::new(&graph, std::slice::from_ref(file), Depth::default()).selection();
        let widening = selection.widened.into_iter().next().filter(|_| selection.tests.len() == total)?;
        Some((widening.file, widening.reason))
    };
    files.filter(|file| !conventions::is_inert(file)).take(MOST_FILES_TRIED).filter_map(widening).collect()
}
