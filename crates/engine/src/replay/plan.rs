//! Lists the tests of one commit for a replay. [`Plan::new`] takes the commit's tree, and returns each test
//! with the key that its results are stored under.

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
    /// True if the plan is for the overlay's hidden tests.
    pub hidden: bool,
    /// The test files, sorted by path.
    pub tests: Vec<Test>,
    /// The harnesses with a build, of every test: one package's tests may use another's output.
    pub builds: IndexSet<Arc<Harness>>,
}

/// One test file.
pub struct Test {
    pub path: String,
    /// A hash of the test's inputs and of how the checkout was made.
    pub key: Key,
    /// The test's key and harness, as `run` computes them.
    pub inputs: Inputs,
    /// The files that pass or fail together with this one, itself included.
    pub batch_mates: Arc<[String]>,
}

/// The project with the settings that `tree` has, or `None` if the tree has no settings file.
pub fn project_at(today: &Project, tree: &Tree) -> Result<Option<Project>> {
    let file = tree.get(SETTINGS_FILE).map(|entry| today.repo()?.read(entry)).transpose()?;
    file.map(|file| Project::open(today.config.with_file(&file)?)).transpose()
}

impl<'a> Plan<'a> {
    /// Plans the tests of `tree`, or only the hidden ones if there is an `overlay`. `mode` is a hash of the
    /// symlinked paths and the install command.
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
            let (batch_mates, shared) = companies.get(&path).cloned().unzip();
            let key = Key::of(&(inputs.key, shared, mode));
            Test { batch_mates: batch_mates.unwrap_or_else(|| [path.clone()].into()), path, key, inputs }
        });
        Ok(Self { tree, patches, hidden: overlay.is_some(), tests: tests.collect(), builds })
    }
}

/// Groups the files that share a process of a custom command. The process has one exit status, so each file's
/// result depends on the inputs of all.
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
        let batch_mates = Arc::<[String]>::from(files);
        companies.extend(batch_mates.iter().map(|file| (file.clone(), (Arc::clone(&batch_mates), key))));
    }
    companies
}
