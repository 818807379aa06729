//! Which builds the graph's outputs come from, what goes into each, and which tests need it.

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::builds::scripts::{self, Step};
use crate::builds::{Workshop, home_of, outputs};
use crate::conventions::{self, Language};
use crate::error::Result;
use crate::git::Tree;
use crate::graph::{self, Follow, Graph, Kind, NodeId, Walk};
use crate::path;
use crate::scan::js::Packages;
use crate::scan::{self, Output};

/// One step, or one output for which none is known.
pub struct Build {
    pub package: String,
    pub step: Option<Step>,
    /// The ignored files and folders that it writes, as far as code loads them.
    pub outputs: BTreeSet<String>,
    /// The files in its folder that it may read.
    pub inputs: Vec<String>,
    /// A hash of those, and of all that they depend on.
    pub key: u128,
    /// The builds that must come first.
    pub after: Vec<usize>,
    pub needs: Vec<Need>,
    /// Otherwise it is generated.
    pub is_compiled: bool,
    nodes: Vec<NodeId>,
}

/// A test that loads a build's output.
pub struct Need {
    /// Its place among the workshop's tests.
    pub test: usize,
    pub is_certain: bool,
    /// The deleted sources of the build that it still depends on.
    pub deleted: Vec<String>,
}

impl Build {
    /// What messages call it.
    pub fn name(&self) -> String {
        crate::text::some_of(&Vec::from_iter(&self.outputs))
    }

    /// What records call it.
    pub fn id(&self) -> String {
        self.outputs.iter().map(String::as_str).collect::<Vec<_>>().join(", ")
    }

    fn is_on_disk(&self, workshop: &Workshop) -> bool {
        self.outputs.iter().any(|top| !outputs::on_disk(workshop.home(), top).is_empty())
    }
}

/// The builds that the workshop's tests need, and those that these need in turn.
pub fn builds(workshop: &Workshop) -> Result<Vec<Build>> {
    let (project, tree) = (workshop.project, workshop.tree());
    if !workshop.tests.iter().any(|(test, _)| Language::of(test) == Some(Language::JavaScript)) {
        return Ok(Vec::new());
    }
    project.with_view(workshop.change, |view| {
        let graph = view.graph();
        let outputs = Output::all_in(&graph);
        let nodes: Vec<_> = outputs.iter().map(|&(node, _)| node).collect();
        let users = Walk::new(&graph, &nodes, Follow::All);
        if !workshop
            .tests
            .iter()
            .filter_map(|(test, _)| graph.find(test))
            .any(|test| users.depth(test).is_some())
        {
            return Ok(Vec::new());
        }
        let working = if workshop.is_in_place() { None } else { Some(project.repo()?.working_tree()?) };
        project.with_sources(tree, |sources| {
            let (packages, working) = (Packages::new(sources), working.as_ref().unwrap_or(tree));
            let (builds, by_top, own_builds) = Default::default();
            let mut survey =
                Survey { workshop, graph: &graph, packages, working, builds, by_top, own_builds };
            for (node, output) in &outputs {
                survey.add_loaded(*node, output);
            }
            survey.finish()
        })
    })?
}

struct Survey<'a, 'w, 's> {
    workshop: &'a Workshop<'w>,
    graph: &'a Graph<'a>,
    packages: Packages<'s>,
    /// The user's files, which tell what on their disk is ignored.
    working: &'a Tree,
    /// By step, or without one by output.
    builds: IndexMap<Result<Step, String>, Build>,
    /// The build of each output's top, since thousands of imports may lead into one `dist`.
    by_top: HashMap<(String, bool), usize>,
    own_builds: HashMap<String, Option<Step>>,
}

impl Survey<'_, '_, '_> {
    fn add_loaded(&mut self, node: NodeId, Output { path, is_compiled, is_optional }: &Output) -> Option<()> {
        let (home, sources) = (self.workshop.home(), self.packages.sources);
        if let Some(package) =
            path.strip_suffix(scan::PRISMA_CLIENT).map(|folder| folder.trim_end_matches('/'))
        {
            let (top, step) =
                (outputs::of_prisma(home, package)?, scripts::prisma(&*self.packages.at(package)?));
            let at = self.add(package, Some(step), &top, false);
            self.builds[at].nodes.push(node);
            return Some(());
        }
        let top = outputs::top_of(path, self.workshop.tree());
        let found = outputs::on_disk(home, path);
        // The other version of a comparison lacks the files that the change adds, and no build makes those.
        let is_source = |file: &String| {
            self.working.get(file).is_some() || (file != top && !self.working.beneath(file).is_empty())
        };
        let is_expected = if *is_compiled { top != path } else { scan::speaks_of_generating(path) };
        if found.iter().any(is_source) || (found.is_empty() && (*is_optional || !is_expected)) {
            return None;
        }
        if let Some(&at) = self.by_top.get(&(top.to_owned(), *is_compiled)) {
            self.builds[at].nodes.push(node);
            return Some(());
        }
        let package = self.packages.owner(path::parent(top))?;
        let step = if *is_compiled {
            scripts::compiling(&self.packages, &package)
        } else {
            self.packages.above(path::parent(top)).find_map(|above| scripts::generating(sources, &above, top))
        };
        // An ignored file that nothing is known to make, and that has no source in sight, is not a build.
        let has_schema = || sources.beneath(package.folder).any(|file| scan::is_schema(sources.path(file)));
        if step.is_none() && !is_compiled && !(scan::speaks_of_generating(path) && has_schema()) {
            return None;
        }
        let at = self.add(package.folder, step, top, *is_compiled);
        self.by_top.insert((top.to_owned(), *is_compiled), at);
        self.builds[at].nodes.push(node);
        Some(())
    }

    fn add(&mut self, package: &str, step: Option<Step>, top: &str, is_compiled: bool) -> usize {
        let entry = self.builds.entry(step.clone().ok_or_else(|| top.to_owned()));
        let at = entry.index();
        let (outputs, inputs, key, after, needs, nodes) = Default::default();
        let package = package.to_owned();
        let build = Build { package, step, outputs, inputs, key, after, needs, is_compiled, nodes };
        entry.or_insert(build).outputs.insert(top.to_owned());
        at
    }

    /// Adds the builds of the workspace's packages that a build depends on, as Nx's and Turborepo's `^build` do.
    /// It may need their types or their programs, which no test loads.
    fn add_dependencies(&mut self, at: usize) {
        let (tree, sources) = (self.workshop.tree(), self.packages.sources);
        // If the user has built it, it does not need what they have not.
        let was_built = self.builds[at].is_on_disk(self.workshop);
        let mut folders = indexmap::IndexSet::from([self.builds[at].package.clone()]);
        let mut next = 0;
        while let Some(package) = folders.get_index(next).map(|folder| self.packages.at(folder)) {
            next += 1;
            let Some(package) = package else { continue };
            let known = self.own_builds.entry(package.folder.to_owned());
            let step =
                known.or_insert_with(|| scripts::own_build(sources, &package)).clone().filter(|_| next > 1);
            let entries = package.entries();
            let tops = entries.iter().filter(|entry| tree.get(entry).is_none()).filter_map(|entry| {
                Some(outputs::top_of(entry, tree)).filter(|top| top != entry && !top.contains('*'))
            });
            let is_wanted =
                |top: &&str| !was_built || !outputs::on_disk(self.workshop.home(), top).is_empty();
            let tops: BTreeSet<_> = tops.filter(|top| step.is_some() && is_wanted(top)).collect();
            for top in &tops {
                let before = self.add(package.folder, step.clone(), top, true);
                self.builds[at].after.push(before);
            }
            // A package without a build passes its own dependencies on.
            if tops.is_empty() {
                folders.extend(
                    package.dependencies().flat_map(|name| self.packages.locate(package.folder, name)),
                );
            }
        }
    }

    fn finish(mut self) -> Vec<Build> {
        let (graph, tree) = (self.graph, self.workshop.tree());
        let mut at = 0;
        while at < self.builds.len() {
            if self.builds[at].step.is_some() && self.builds[at].is_compiled {
                self.add_dependencies(at);
            }
            at += 1;
        }
        let content = |node| {
            let entry = tree.get(graph.name(node));
            entry.map_or(0, |entry| xxh3_128(&[entry.path.as_bytes(), entry.id.as_bytes()].concat()))
        };
        let closures = graph::closure_hashes(graph, content);
        let mut builds: Vec<_> = std::mem::take(&mut self.builds).into_values().collect();
        let inputs: Vec<_> = builds.iter().map(|build| self.inputs_of(build)).collect();
        for at in 0..builds.len() {
            let certain = Walk::new(graph, &builds[at].nodes, Follow::Certain);
            for user in (0..builds.len()).filter(|&user| user != at) {
                // Code is generated before its package is compiled, whatever the generator's inputs import.
                let is_early = !builds[user].is_compiled && builds[user].package == builds[at].package;
                if !is_early && inputs[user].iter().any(|&input| certain.depth(input).is_some()) {
                    builds[user].after.push(at);
                }
            }
            let build = &mut builds[at];
            build.needs = self.needs_of(build, &certain);
            build.inputs = inputs[at].iter().map(|&input| graph.name(input).to_owned()).collect();
            let lines = build.step.iter().flat_map(|step| &step.lines).map(|line| xxh3_128(line.as_bytes()));
            let files = inputs[at]
                .iter()
                .map(|&input| if build.step.is_some() { closures[input as usize] } else { content(input) });
            build.key = files.chain(lines).fold(0, u128::wrapping_add);
        }
        for build in &mut builds {
            build.after.sort_unstable();
            build.after.dedup();
        }
        builds
    }

    /// All in the step's folder but tests and prose. A workspace's step reads the packages in it too.
    fn inputs_of(&self, build: &Build) -> Vec<NodeId> {
        let (tree, sources) = (self.workshop.tree(), self.packages.sources);
        let folder = build.step.as_ref().map_or(&build.package, |step| &step.folder);
        let is_read = |file: &str| match &build.step {
            Some(step) => step.may_read(file),
            // With no step to run, a needless input would be a needless refusal.
            None if build.is_compiled => {
                Language::of(file).is_some()
                    && sources.package_of(file) == folder
                    && conventions::governs(path::name(file)).is_none()
                    || (path::parent(file) == folder && path::name(file).starts_with("tsconfig"))
            }
            None => scan::is_schema(file),
        };
        let files = tree.entries()[tree.beneath(folder)].iter().map(|entry| entry.path.as_str());
        let nodes = files
            .filter(|file| is_read(file) && !conventions::is_inert(file))
            .filter_map(|file| self.graph.find(file));
        let is_for_tests = |node| match self.graph.kind(node) {
            Kind::Source => false,
            // A package of test helpers builds files that are named like them.
            Kind::Support => !path::is_in(self.graph.name(node), &["src"]),
            _ => true,
        };
        nodes.filter(|&node| !is_for_tests(node)).collect()
    }

    fn needs_of(&self, build: &Build, certain: &Walk) -> Vec<Need> {
        let graph = self.graph;
        // An output that is not there cannot be stale, so a doubt is no reason to build it.
        let doubtful = build.is_on_disk(self.workshop).then(|| Walk::new(graph, &build.nodes, Follow::All));
        let gone = self
            .workshop
            .change
            .deleted
            .iter()
            .filter(|entry| path::beneath(&entry.path, &build.package).is_some());
        let gone = gone.filter_map(|entry| {
            Some((&entry.path, Walk::new(graph, &[graph.find(&entry.path)?], Follow::Certain)))
        });
        let gone: Vec<_> = gone.collect();
        let mut does_it_itself = HashMap::default();
        let need = |(test, &(path, harness)): (usize, &crate::builds::Test)| {
            let node = graph.find(path)?;
            let is_certain = certain.depth(node).is_some();
            if !is_certain {
                doubtful.as_ref()?.depth(node)?;
            }
            let is_covered = *does_it_itself.entry(std::sync::Arc::as_ptr(harness)).or_insert_with(|| {
                let package = self.packages.at(home_of(harness)).filter(|_| !harness.build.is_empty());
                build
                    .step
                    .as_ref()
                    .zip(package)
                    .is_some_and(|(step, package)| step.is_done_by(&package, &harness.build))
            });
            let deleted = gone.iter().filter(|(_, users)| users.depth(node).is_some());
            (!is_covered).then(|| Need {
                test,
                is_certain,
                deleted: deleted.map(|&(file, _)| file.clone()).collect(),
            })
        };
        self.workshop.tests.iter().enumerate().filter_map(need).collect()
    }
}
