//! Finds the JavaScript builds that some tests need. It starts from the build outputs that the graph shows to
//! be loaded, and returns a [`Build`] for each step, with its inputs and its tests. Start at [`builds`].

use std::collections::BTreeSet;

use base::error::Result;
use base::git::Tree;
use base::path;
use foldhash::HashMap;
use indexmap::IndexMap;
use select::conventions::{self, Language};
use select::graph::{self, Follow, Graph, Kind, NodeId, Walk};
use select::scan::js::Packages;
use select::scan::{self, Output};
use xxhash_rust::xxh3::xxh3_128;

use crate::builds::scripts::{self, Step};
use crate::builds::{Preparation, home_of, outputs};
use crate::evidence::Check;

/// One build step with its outputs, or one output for which no step is known.
#[derive(Default)]
pub struct Build {
    pub package: String,
    pub step: Option<Step>,
    /// The ignored files and folders that the build writes, as far as code loads them.
    pub outputs: BTreeSet<String>,
    /// The paths in `outputs` that code is seen to load.
    pub loaded: BTreeSet<String>,
    /// The files that the build may read: those in its folder, and the scripts and programs that it runs.
    pub inputs: Vec<String>,
    /// A hash of the step's lines, of `inputs`, and of all that they depend on.
    pub key: u128,
    /// A hash of only what decides how the build works: its lines, and the configs and scripts around the
    /// source.
    pub recipe: u128,
    /// The indexes of the builds that must run first.
    pub after: Vec<usize>,
    pub needs: Vec<Need>,
    /// True for compiled output, and false for generated code.
    pub is_compiled: bool,
    nodes: Vec<NodeId>,
    /// The checks that read a package which depends on this build, as indexes into the preparation's tests.
    checks: Vec<usize>,
}

/// A test that loads a build's output.
pub struct Need {
    /// The test's index among the preparation's tests.
    pub test: usize,
    /// True if the test reaches the output through links that were seen, and not only through doubts.
    pub is_certain: bool,
    /// The deleted sources of the build that the test still depends on.
    pub deleted: Vec<String>,
}

impl Build {
    /// The build's name in messages.
    pub fn name(&self) -> String {
        base::text::some_of(&Vec::from_iter(&self.outputs))
    }

    /// The id under which the build's record is stored.
    pub fn id(&self) -> String {
        self.outputs.iter().map(String::as_str).collect::<Vec<_>>().join(", ")
    }

    fn add_node(&mut self, node: NodeId, output: &Output) {
        self.nodes.push(node);
        self.loaded.extend((!output.is_optional).then(|| output.path.clone()));
    }

    fn is_on_disk(&self, preparation: &Preparation) -> bool {
        self.outputs.iter().any(|top| !outputs::on_disk(preparation.home(), top).is_empty())
    }
}

/// The builds that the preparation's tests need, and those that these need in turn.
pub fn builds<'w>(preparation: &Preparation<'w>) -> Result<Vec<Build>> {
    let (project, tree) = (preparation.project, preparation.tree());
    let is_for_javascript = |check: &Check| check.languages.contains(&Language::JavaScript);
    let is_due =
        |check: Check<'w>| Some((preparation.tests.iter().position(|it| it.0 == check.path)?, check));
    let checks: Vec<_> =
        Check::all(&project.config.settings, tree).filter(is_for_javascript).filter_map(is_due).collect();
    let has_javascript =
        preparation.tests.iter().any(|(test, _)| Language::of(test) == Some(Language::JavaScript));
    if !has_javascript && checks.is_empty() {
        return Ok(Vec::new());
    }
    project.with_view(preparation.change, |view| {
        let graph = view.graph();
        let outputs = Output::all_in(&graph);
        let nodes: Vec<_> = outputs.iter().map(|&(node, _)| node).collect();
        let users = Walk::new(&graph, &nodes, Follow::All);
        let mut tests = preparation.tests.iter().filter_map(|(test, _)| graph.find(test));
        if checks.is_empty() && !tests.any(|test| users.depth(test).is_some()) {
            return Ok(Vec::new());
        }
        let working = if preparation.is_in_place() { None } else { Some(project.repo()?.working_tree()?) };
        project.with_sources(tree, |sources| {
            let (packages, working) = (Packages::new(sources), working.as_ref().unwrap_or(tree));
            let (builds, by_top, own_builds) = Default::default();
            let mut survey = Survey {
                preparation,
                graph: &graph,
                packages,
                working,
                builds,
                by_top,
                own_builds,
                missing: Vec::new(),
            };
            for (node, output) in &outputs {
                match survey.add_loaded(output) {
                    Some(at) => survey.builds[at].add_node(*node, output),
                    None if !output.is_optional => survey.missing.push((output.path.clone(), *node)),
                    None => {}
                }
            }
            for (test, check) in &checks {
                survey.add_check(*test, check);
            }
            survey.finish()
        })
    })?
}

struct Survey<'a, 'w, 's> {
    preparation: &'a Preparation<'w>,
    graph: &'a Graph<'a>,
    packages: Packages<'s>,
    /// The user's working tree. A file that is on their disk and not in this tree is ignored by git.
    working: &'a Tree,
    /// By step, or without one by output.
    builds: IndexMap<Result<Step, String>, Build>,
    /// The build of each top-level output folder. It is cached, since thousands of imports may lead into one
    /// `dist`.
    by_top: HashMap<(String, bool), usize>,
    own_builds: HashMap<String, Option<Step>>,
    /// The paths that code imports, and that neither git has nor any build writes.
    missing: Vec<(String, NodeId)>,
}

impl Survey<'_, '_, '_> {
    /// Returns the build that writes the output, if one does.
    fn add_loaded(&mut self, Output { path, is_compiled, is_optional }: &Output) -> Option<usize> {
        let (home, sources) = (self.preparation.home(), self.packages.sources);
        if let Some(package) =
            path.strip_suffix(scan::PRISMA_CLIENT).map(|folder| folder.trim_end_matches('/'))
        {
            let (top, step) =
                (outputs::of_prisma(home, package)?, scripts::prisma(&*self.packages.at(package)?));
            return Some(self.add(package, Some(step), &top, false));
        }
        let top = outputs::top_of(path, self.preparation.tree());
        let found = outputs::on_disk(home, path);
        // The other version of a comparison lacks the files that the change adds, and no build makes those.
        let is_source = |file: &String| {
            self.working.get(file).is_some() || (file != top && !self.working.beneath(file).is_empty())
        };
        let is_expected = if *is_compiled { top != path } else { scan::mentions_generating(path) };
        if found.iter().any(is_source) || (found.is_empty() && (*is_optional || !is_expected)) {
            return None;
        }
        if let Some(&at) = self.by_top.get(&(top.to_owned(), *is_compiled)) {
            return Some(at);
        }
        let package = self.packages.owner(path::parent(top))?;
        let step = if *is_compiled {
            scripts::compiling(&self.packages, &package)
        } else {
            self.packages.above(path::parent(top)).find_map(|above| scripts::generating(sources, &above, top))
        };
        // An ignored file that nothing is known to make, and that has no source in sight, is not a build.
        let has_schema = || sources.beneath(package.folder).any(|file| scan::is_schema(sources.path(file)));
        if step.is_none() && !is_compiled && !(scan::mentions_generating(path) && has_schema()) {
            return None;
        }
        let at = self.add(package.folder, step, top, *is_compiled);
        self.by_top.insert((top.to_owned(), *is_compiled), at);
        Some(at)
    }

    fn add(&mut self, package: &str, step: Option<Step>, top: &str, is_compiled: bool) -> usize {
        let entry = self.builds.entry(step.clone().ok_or_else(|| top.to_owned()));
        let at = entry.index();
        let build = Build { package: package.to_owned(), step, is_compiled, ..Build::default() };
        entry.or_insert(build).outputs.insert(top.to_owned());
        at
    }

    /// A type check reads the built declarations of other packages, which no import in the graph need show.
    fn add_check(&mut self, test: usize, check: &Check) {
        let (graph, sources) = (self.graph, self.packages.sources);
        let read = || sources.files().map(|file| sources.path(file)).filter(|file| check.reads(file));
        let mut needed = Vec::new();
        for (at, build) in self.builds.values().enumerate().filter(|(_, it)| it.is_on_disk(self.preparation))
        {
            let users = Walk::new(graph, &build.nodes, Follow::Certain);
            needed.extend(
                read().filter_map(|file| graph.find(file)).any(|it| users.depth(it).is_some()).then_some(at),
            );
        }
        let is_code = |file: &&str| Language::of(file) == Some(Language::JavaScript);
        for package in read().filter(is_code).map(|file| sources.package_of(file)).collect::<BTreeSet<_>>() {
            needed.extend(self.add_dependencies(package, true));
        }
        for at in needed {
            self.builds[at].checks.push(test);
        }
    }

    /// Adds the builds of the workspace's packages that `package` depends on, as Nx's and Turborepo's
    /// `^build` do. The package may need their types or their programs, which no test loads.
    fn add_dependencies(&mut self, package: &str, only_built: bool) -> Vec<usize> {
        let (tree, sources) = (self.preparation.tree(), self.packages.sources);
        let (mut folders, mut added) = (indexmap::IndexSet::from([package.to_owned()]), Vec::new());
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
                |top: &&str| !only_built || !outputs::on_disk(self.preparation.home(), top).is_empty();
            let tops: BTreeSet<_> = tops.filter(|top| step.is_some() && is_wanted(top)).collect();
            added.extend(tops.iter().map(|top| self.add(package.folder, step.clone(), top, true)));
            // A package without a build passes its own dependencies on.
            if tops.is_empty() {
                folders.extend(
                    package.dependencies().flat_map(|name| self.packages.locate(package.folder, name)),
                );
            }
        }
        added
    }

    fn finish(mut self) -> Vec<Build> {
        let (graph, tree) = (self.graph, self.preparation.tree());
        let mut at = 0;
        while at < self.builds.len() {
            if self.builds[at].step.is_some() && self.builds[at].is_compiled {
                // If the user has built this package, it cannot need the dependencies that they have not
                // built.
                let (package, was_built) =
                    (self.builds[at].package.clone(), self.builds[at].is_on_disk(self.preparation));
                self.builds[at].after = self.add_dependencies(&package, was_built);
            }
            at += 1;
        }
        let content = |node| {
            let entry = tree.get(graph.name(node));
            entry.map_or(0, |entry| xxh3_128(&[entry.path.as_bytes(), entry.id.as_bytes()].concat()))
        };
        let closures =
            graph::Closures::new(graph).hashes(&graph.nodes().map(content).collect::<Vec<_>>(), None);
        let mut builds: Vec<_> = std::mem::take(&mut self.builds).into_values().collect();
        let folders =
            builds.iter().map(|build| build.step.as_ref().map_or(&*build.package, |step| &step.folder));
        let builders = scan::js::builders_of(self.packages.sources, folders);
        let inputs: Vec<_> =
            builds.iter().zip(&builders).map(|(build, files)| self.inputs_of(build, files)).collect();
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
            build.key = files.chain(lines.clone()).fold(0, u128::wrapping_add);
            let is_recipe = |file: &str| {
                conventions::governs(path::name(file)).is_some()
                    || builders[at].iter().any(|&builder| self.packages.sources.path(builder) == file)
            };
            let recipe = inputs[at].iter().filter(|&&input| is_recipe(graph.name(input)));
            build.recipe = recipe.map(|&input| content(input)).chain(lines).fold(0, u128::wrapping_add);
        }
        for build in &mut builds {
            build.after.sort_unstable();
            build.after.dedup();
        }
        builds
    }

    /// The inputs of `build`: every file in the step's folder but tests and prose, and its `builders` and
    /// schemas elsewhere. A workspace's step reads the packages in it too.
    fn inputs_of(&self, build: &Build, builders: &[scan::FileId]) -> Vec<NodeId> {
        let (tree, sources) = (self.preparation.tree(), self.packages.sources);
        let folder = build.step.as_ref().map_or(&build.package, |step| &step.folder);
        let is_read = |file: &str| match &build.step {
            Some(step) => step.may_read(file),
            // With no step to run, a needless input would stop tests for no reason.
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
        let builders = builders.iter().map(|&file| sources.path(file));
        let outside = builders.filter(|file| build.step.is_some() && path::beneath(file, folder).is_none());
        let schemas = tree.entries().iter().map(|entry| entry.path.as_str());
        let schemas = schemas.filter(|file| scan::is_schema(file) && path::beneath(file, folder).is_none());
        let is_generated_from =
            |&schema: &NodeId| self.graph.users(schema).any(|link| build.nodes.contains(&link.from));
        nodes
            .filter(|&node| !is_for_tests(node))
            .chain(outside.filter_map(|file| self.graph.find(file)))
            .chain(schemas.filter_map(|file| self.graph.find(file)).filter(is_generated_from))
            .collect()
    }

    fn needs_of(&self, build: &Build, certain: &Walk) -> Vec<Need> {
        let graph = self.graph;
        // An output that is not there cannot be stale, so a doubt is no reason to build it.
        let doubtful =
            build.is_on_disk(self.preparation).then(|| Walk::new(graph, &build.nodes, Follow::All));
        let deleted =
            self.preparation.change.deleted.iter().filter_map(|it| Some((&it.path, graph.find(&it.path)?)));
        let gone = deleted.chain(self.missing.iter().map(|(path, node)| (path, *node)));
        let gone = gone.filter(|(path, _)| path::beneath(path, &build.package).is_some());
        let gone: Vec<_> =
            gone.map(|(path, node)| (path, Walk::new(graph, &[node], Follow::Certain))).collect();
        let mut does_it_itself = HashMap::default();
        let need = |(test, &(path, harness)): (usize, &crate::builds::Test)| {
            if build.checks.contains(&test) {
                return Some(Need { test, is_certain: false, deleted: Vec::new() });
            }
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
        self.preparation.tests.iter().enumerate().filter_map(need).collect()
    }
}
