//! Defines [`Repo`] and opens a project's repository. The other files of this folder add its methods.
//!
//! `working`, `staged` and `history` produce trees, `changes` compares them, and `content` reads their files.
//! `log` lists commits, `checkout` writes a tree to a folder, and `dry_run` predicts what a command would
//! stage.

mod changes;
mod checkout;
mod content;
mod dry_run;
mod history;
mod log;
mod staged;
mod working;

use std::sync::{Arc, Mutex, RwLock};

pub use changes::Changes;
pub use dry_run::DryRun;
pub use log::Commit;

use crate::disk::Cache;
use crate::error::{Code, Error, Result};
use crate::git::backend::{self, Backend};
use crate::git::index::Index;
use crate::git::location::Environment;
use crate::git::memo::{Key, Store};
use crate::git::settings::Settings;
use crate::git::{BlobId, Location};
use crate::path::Root;

/// The project as git sees it, limited to the files beneath the root. It never writes to `.git`.
///
/// Git's configuration is read once on opening; everything else is read again by each call.
pub struct Repo {
    root: Root,
    git: Option<Git>,
    settings: Settings,
    store: Store,
    /// The index that was read last, under its key in the cache.
    index: Mutex<Option<(Key, Arc<Index>)>>,
    /// The [`super::witness::Witness`] of each file in the latest working tree.
    witnesses: RwLock<foldhash::HashSet<Key>>,
    /// The content that was registered with [`Self::supply`].
    supplied: RwLock<foldhash::HashMap<BlobId, Vec<u8>>>,
    /// How deeply this repository is nested in the project's: 0 for the project's own.
    nesting: usize,
}

/// The parts of a [`Repo`] that only exist when the root is in a repository.
pub(super) struct Git {
    pub location: Location,
    pub backend: Box<dyn Backend>,
}

impl Repo {
    /// Finds the repository at or above `root`. Without one, only the working tree can be read.
    pub fn open(root: &Root, cache: &Cache) -> Result<Self> {
        let git = Git::find(root, &Environment::of_process());
        Self::new(root, git, Store::new(cache.clone()))
    }

    /// Opens the project with a repository that was already found. A bare repository, or one that ignores the
    /// whole project, counts as none.
    pub(super) fn new(root: &Root, git: Option<Git>, store: Store) -> Result<Self> {
        let settings = match &git {
            Some(git) => Settings::new(&git.backend.config()?, &git.location),
            None => Settings::plain(),
        };
        let repo = Self {
            root: root.clone(),
            git,
            settings,
            store,
            index: Mutex::default(),
            witnesses: RwLock::default(),
            supplied: RwLock::default(),
            nesting: 0,
        };
        // A project in a folder that some outer repository ignores would otherwise seem empty.
        let is_foreign =
            repo.settings.is_bare || (working::is_root_ignored(&repo) && repo.index()?.0.is_empty());
        Ok(if is_foreign { Self { git: None, settings: Settings::plain(), ..repo } } else { repo })
    }

    /// The project's folder.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// Whether the root is in a repository.
    pub fn is_repository(&self) -> bool {
        self.git.is_some()
    }

    /// Where the repository is. Fails if the root is in no repository.
    pub fn location(&self) -> Result<&Location> {
        Ok(&self.git()?.location)
    }

    /// The repository's location and backend. Fails if the root is in no repository.
    pub(super) fn git(&self) -> Result<&Git> {
        self.git.as_ref().ok_or_else(|| {
            let problem = "no git repository tracks this folder";
            let remedy = "Run `git init` there, or name the changed files";
            Error::new(Code::NotARepository, self.root.path().display(), problem, remedy)
        })
    }
}

impl Git {
    /// Finds the repository at or above `root`, and chooses its backend.
    pub fn find(root: &Root, environment: &Environment) -> Option<Self> {
        let location = Location::find(root.path(), environment)?;
        Some(Self { backend: backend::choose(&location), location })
    }
}

impl std::fmt::Debug for Repo {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Repo").field("root", &self.root).finish_non_exhaustive()
    }
}
