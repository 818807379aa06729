//! Asks the project's runners for their tests, and stores what they say for the scan.
//!
//! [`refresh`] is for the commands that may start project code. It asks only the runners that a change
//! reaches, and only when something that the answer depends on has changed, which [`Basis`] records.

mod basis;

use std::sync::Arc;

use base::error::Result;
use base::git::Tree;
use base::path;
use basis::Basis;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use select::conventions::Language;
use select::scan::{Answers, Listing, Sources};
use select::{Change, Depth, GraphView, Project, Reach};
use serde::{Deserialize, Serialize};

use crate::runner::{Harness, Harnesses, Site, interrupt};

const FILE: &str = "runners.asked";

/// A harness that was asked for its tests, with the list or the reason why it gave none.
pub type Reply = (Arc<Harness>, std::result::Result<Listing, String>);

/// What the stored answers depend on. It has a file of its own, so that a change to it alone causes no new
/// scan.
#[derive(Default, Serialize, Deserialize)]
struct Asked {
    /// The key of those answers, and the settings that they were given under.
    belongs_to: (u128, String),
    by_call_id: HashMap<String, Basis>,
    /// Set once every runner has answered. While it matches the tree, no runner needs to be asked.
    complete: Option<Basis>,
}

/// Updates the stored answers of the runners that `files` reach, or of all runners if `files` is `None`.
/// Returns a reply for each runner that was asked.
pub fn refresh(project: &Project, tree: &Tree, files: Option<&[String]>, site: &Site) -> Result<Vec<Reply>> {
    let cache = project.config.cache();
    // The gate could not read an answer that is not stored, and would then disagree with `run`.
    if cache.folder().is_none() || files.is_some_and(<[_]>::is_empty) {
        return Ok(Vec::new());
    }
    let answers = Answers::load(&cache);
    let is_current = |asked: &Asked| asked.belongs_to == (answers.key(), settings_of(project));
    let asked = cache.load(FILE).filter(is_current).unwrap_or_default();
    if asked.complete.as_ref().is_some_and(|basis| basis.holds(tree)) {
        return Ok(Vec::new());
    }
    ask(project, tree, files, site, asked)
}

/// Drops what is stored, so that every runner is asked again.
pub fn forget(project: &Project) {
    Answers::default().store(&project.config.cache());
    project.config.cache().store(FILE, &Asked::default());
}

fn ask(
    project: &Project,
    tree: &Tree,
    files: Option<&[String]>,
    site: &Site,
    mut asked: Asked,
) -> Result<Vec<Reply>> {
    let _timer = base::log::timed(|| "asked the runners for their tests".into());
    let change = Change::from(tree.clone());
    let (tests, reached) =
        project.with_view(&change, |view| (view.tests(), files.map(|it| reached_by(view, it))))?;
    project.with_sources(tree, |sources| {
        let harnesses = Harnesses::new(sources);
        let manifests = sources.files().map(|file| sources.path(file)).filter(|file| is_manifest(file));
        let every = calls_by_id(&harnesses, tests.iter().map(String::as_str).chain(manifests));
        let due = reached
            .map_or_else(|| every.clone(), |files| calls_by_id(&harnesses, files.iter().map(String::as_str)));
        let read = basis::files_read(sources, &tests);

        let stored =
            sources.answers().listings().iter().map(|listing| (listing.call_id.clone(), listing.clone()));
        let mut listings: IndexMap<_, _> =
            stored.filter(|(call_id, _)| every.contains_key(call_id)).collect();
        asked.by_call_id.retain(|call_id, basis| listings.contains_key(call_id) && basis.holds(tree));
        let mut replies = Vec::new();
        for (call_id, harness) in due.into_iter().filter(|(call_id, _)| every.contains_key(call_id)) {
            let is_idle = asked.by_call_id.contains_key(&call_id) || harness.is_unused_example(site);
            if is_idle || interrupt::is_requested() {
                continue;
            }
            let reply = harness.list(site).map(|listing| completed(listing, sources, &tests));
            // After a failure the old answer stays, since it can only add tests.
            if let Ok(listing) = &reply {
                asked.by_call_id.insert(call_id.clone(), Basis::new(tree, &harness.folder, &read));
                listings.insert(call_id, listing.clone());
            }
            replies.push((harness, reply));
        }

        listings.sort_keys();
        let (cache, answers) = (project.config.cache(), Answers::new(listings.into_values().collect()));
        if answers.key() != sources.answers().key() {
            answers.store(&cache);
        }
        asked.belongs_to = (answers.key(), settings_of(project));
        asked.complete = (asked.by_call_id.len() == every.len()).then(|| Basis::new(tree, "", &read));
        cache.store(FILE, &asked);
        replies
    })
}

fn settings_of(project: &Project) -> String {
    project.config.fingerprint.clone()
}

/// Whether `file` marks a package. Each package is asked about too, since a runner may have tests where the
/// scan sees none.
fn is_manifest(file: &str) -> bool {
    matches!(path::name(file), "package.json" | "conftest.py")
}

/// The tests that `files` reach, followed by `files` and their dependents, which may hold a test that the
/// scan does not know.
fn reached_by(view: &GraphView, files: &[String]) -> Vec<String> {
    let graph = view.graph();
    let reach = Reach::new(&graph, files, Depth::default());
    let tests = reach.selection().tests.into_iter().map(|test| test.path);
    tests.chain(files.iter().cloned()).chain(reach.dependents()).collect()
}

/// The calls that may run any of `files`, by their ids.
fn calls_by_id<'f>(
    harnesses: &Harnesses,
    files: impl Iterator<Item = &'f str>,
) -> IndexMap<String, Arc<Harness>> {
    let mut seen = HashSet::default();
    let samples =
        files.filter(|file| seen.insert((path::parent(file), Language::of(file), is_manifest(file))));
    let mut calls = IndexMap::new();
    for harness in samples.flat_map(|file| harnesses.listable_calls(file)) {
        calls.entry(harness.call_id.clone().unwrap_or_default()).or_insert(harness);
    }
    calls
}

/// `listing` without files that git ignores, such as compiled tests, and with those of `tests` that it lacks.
fn completed(mut listing: Listing, sources: &Sources, tests: &[String]) -> Listing {
    listing.tests.retain(|test, _| sources.find(test).is_some());
    let is_candidate = |test: &&String| {
        path::beneath(test, &listing.folder).is_some() && Language::of(test) == Some(listing.language)
    };
    let refused = tests.iter().filter(is_candidate).filter(|test| !listing.tests.contains_key(*test));
    Listing { refused: refused.cloned().collect(), ..listing }
}
