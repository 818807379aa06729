//! The tests of one commit, and the keys that their results are stored under.

use std::sync::Arc;

use base::config::{RunnerName, SETTINGS_FILE};
use base::error::Result;
use base::git::Tree;
use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use select::Project;

use super::overlay::Overlay;
use crate::checkout::Patches;
use crate::evidence::{self, Inputs, Key};
use crate::runner::Harness;

/// Tests that run in one checkout: a commit's own, or the hidden ones with the overlay.
pub struct Plan<'a> {
    pub tree: Tree,
    pub patches: &'a Patches,
    pub hidden: bool,
    /// By path.
    pub tests: Vec<Test>,
    /// The harnesses with a build, of every test: one package's tests may use another's output.
    pub builds: IndexSet<Arc<Harness>>,
}

/// One test file.
pub struct Test {
    pub path: String,
    /// Stands for its inputs and for how the checkout was made.
    pub key: Key,
    /// As `run` has them.
    pub inputs: Inputs,
    /// The files that have one verdict with it, itself included.
    pub company: Arc<[String]>,
}

/// The project with the settings that `tree` has, if it has any.
pub fn project_at(today: &Project, tree: &Tree) -> Result<Option<Project>> {
    let file = tree.get(SETTINGS_FILE).map(|entry| today.repo()?.read(entry)).transpose()?;
    file.map(|file| Project::open(today.config.with_file(&file)?)).transpose()
}

impl<'a> Plan<'a> {
    /// `mode` stands for the links or the install command.
    pub fn new(project: &Project, tree: &Tree, mode: Key, overlay: Option<&'a Overlay>) -> Result<Self> {
        static NO_PATCHES: Patches = Patches::new();
        let (tree, patches) = match overlay {
            Some(overlay) => (overlay.over(tree, project.repo()?), &overlay.files),
            None => (tree.clone(), &NO_PATCHES),
        };
        let mut inputs: IndexMap<_, _> = evidence::inputs(project, &tree, |_| true)?.into_iter().collect();
        inputs.sort_unstable_keys();
        let harnesses = inputs.values().filter_map(|inputs| inputs.harness.clone());
        let builds = harnesses.filter(|harness| !harness.build.is_empty()).collect();
        inputs.retain(|path, _| overlay.is_none() || patches.contains_key(path));

        let (companies, mode) = (companies(&inputs), (mode, overlay.map(Overlay::key)));
        let tests = inputs.into_iter().map(|(path, inputs)| {
            let (company, shared) = companies.get(&path).cloned().unzip();
            let key = Key::of(&(inputs.key, shared, mode));
            Test { company: company.unwrap_or_else(|| [path.clone()].into()), path, key, inputs }
        });
        Ok(Self { tree, patches, hidden: overlay.is_some(), tests: tests.collect(), builds })
    }
}

/// A custom command has one exit status for all the files of a process, so each of them rests on the
/// inputs of all.
fn companies(inputs: &IndexMap<String, Inputs>) -> HashMap<String, (Arc<[String]>, Key)> {
    let mut commands: HashMap<_, Vec<_>> = HashMap::default();
    for (path, Inputs { harness, .. }) in inputs {
        if let Some(harness) = harness.as_ref().filter(|harness| harness.runner == RunnerName::Command) {
            commands.entry(harness).or_default().push(path.clone());
        }
    }
    let mut companies = HashMap::default();
    for files in commands.iter().flat_map(|(harness, files)| harness.batches(files)) {
        let key = Key::of(&files.iter().map(|file| inputs[file].key).collect::<Vec<_>>());
        let company = Arc::<[String]>::from(files);
        companies.extend(company.iter().map(|file| (file.clone(), (Arc::clone(&company), key))));
    }
    companies
}
