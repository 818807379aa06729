//! Makes a checkout: a temporary copy of any version of the project, with the user's dependencies symlinked
//! in. Nothing here writes to the user's tree or `.git`.
//!
//! Start at [`Checkout::check_out`]. `sweep` cleans the folder between versions, `dependencies` and `moves`
//! make the symlinks, and `environment` sets the variables. `suspects` lists ignored files that a failing
//! test may need, and `work_tree` handles git's linked work trees.

mod dependencies;
mod environment;
mod moves;
mod suspects;
mod sweep;
mod work_tree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use environment::no_write_variables;
use foldhash::HashMap;
use rayon::prelude::*;
pub use suspects::{rank_suspects, suspects};
pub use work_tree::{repoint_python, uses_main_tree_packages};

use base::disk::TemporaryFolder;
use base::disk::{self, Cache, Stamp};
use base::error::{Error, Result};
use base::git::{CommitId, Entry, Mode, Repo, Tree, native_path};
use base::path::Root;

use crate::builds;
use crate::runner::Site;

/// The folders that are symlinked into a checkout, unless the user asks for a fresh install.
pub const DEFAULT_LINKS: [&str; 3] = ["node_modules", ".venv", "venv"];

/// Files to write to a checkout in place of the tree's own, as contents keyed by path.
pub type Patches = BTreeMap<String, Vec<u8>>;

/// A temporary checkout that holds one version at a time. Its folder is removed when this is dropped.
pub struct Checkout<'a> {
    repo: &'a Repo,
    folder: TemporaryFolder,
    /// The folder that corresponds to the top of the user's work tree.
    top: PathBuf,
    links: Vec<String>,
    /// What the last checkout wrote, by path from the root.
    written: HashMap<String, (Entry, Stamp)>,
    head: Option<CommitId>,
}

impl<'a> Checkout<'a> {
    /// Creates an empty checkout. `links` are ignored folders or files to symlink from the user's tree, in
    /// the root or in any package.
    pub fn new(repo: &'a Repo, links: Vec<String>) -> Result<Self> {
        let name = repo.location()?.top.file_name().unwrap_or("project".as_ref());
        let folder =
            TemporaryFolder::new("scratch").map_err(|cause| Error::io(&std::env::temp_dir(), &cause))?;
        let top = folder.path().join("checkout").join(name);
        Ok(Self { repo, folder, top, links, written: HashMap::default(), head: None })
    }

    /// The folder in the checkout that corresponds to the project's root.
    pub fn root(&self) -> PathBuf {
        let prefix = self.repo.location().map_or("", |location| &location.prefix);
        self.top.join(native_path(prefix)).components().collect()
    }

    /// Leaves the folder on disk, and returns its root.
    pub fn keep(&mut self) -> PathBuf {
        self.folder.keep();
        self.root()
    }

    /// Makes the checkout hold exactly `tree` with `patches`, and returns a copy of `site` that runs tests
    /// there.
    ///
    /// Whatever earlier builds and tests left is removed, so that no version uses another's output.
    pub fn check_out(
        &mut self,
        tree: &Tree,
        head: Option<&CommitId>,
        patches: &Patches,
        site: &Site,
    ) -> Result<Site> {
        let root = self.root();
        let io = |cause| Error::io(&root, &cause);
        let is_first = !self.top.exists();
        let has_moved = is_first || self.head.as_ref() != head;
        self.written.retain(|path, (entry, _)| tree.get(path) == Some(entry) && !patches.contains_key(path));
        if has_moved && root != self.top {
            self.written.clear();
            self.write_surroundings(head)?;
        }
        std::fs::create_dir_all(&root).map_err(io)?;
        self.written = sweep::all_but(&root, std::mem::take(&mut self.written)).map_err(io)?;

        let is_missing =
            |entry: &&Entry| !self.written.contains_key(&entry.path) && !patches.contains_key(&entry.path);
        let missing: Vec<_> = tree.entries().iter().filter(is_missing).collect();
        let share = || if has_moved { self.repo.share_history(&self.top, head) } else { Ok(()) };
        let (written, shared) = rayon::join(|| self.repo.write_out(&missing, &self.top), share);
        written.and(shared)?;
        self.head = head.copied();
        let stamped = |&entry: &&Entry| {
            let stamp = Stamp::of(&root.join(native_path(&entry.path)).symlink_metadata().ok()?);
            Some((entry.path.clone(), (entry.clone(), stamp)))
        };
        self.written.extend(missing.par_iter().filter_map(stamped).collect::<Vec<_>>());
        for (path, content) in patches {
            let is_executable = tree.get(path).is_some_and(|entry| entry.mode == Mode::Executable);
            write_patch(&root.join(native_path(path)), content, is_executable).map_err(io)?;
        }

        let location = self.repo.location()?;
        let moves = &moves::moves(self.repo, tree, &root)?;
        let places = dependencies::Places {
            real_top: &location.top,
            main_top: location.main_top(),
            top: &self.top,
            moves,
        };
        dependencies::link(&places, self.repo.root(), tree, &self.links).map_err(io)?;
        for file in builds::version_files(self.repo, tree).iter().map(|file| native_path(file)) {
            let (own, copy) = (self.repo.root().join(&file), root.join(&file));
            if own.is_file() && copy.symlink_metadata().is_err() && copy.parent().is_some_and(Path::is_dir) {
                std::fs::copy(own, copy).map_err(io)?;
            }
        }
        let env = environment::variables(&places, self.folder.path(), &self.links).map_err(io)?;
        let uses_shared_packages =
            DEFAULT_LINKS.iter().all(|name| self.links.iter().any(|link| link == name));
        let installed_in = uses_shared_packages.then(|| self.repo.root().path().to_owned());
        Ok(Site { root, installed_in, env: [site.env.clone(), env].concat(), ..site.clone() })
    }

    /// Writes the rest of the repository as it is at `head`, since a project in a subfolder may use those
    /// files.
    fn write_surroundings(&self, head: Option<&CommitId>) -> Result<()> {
        let location = self.repo.location()?;
        let _ = std::fs::remove_dir_all(&self.top);
        std::fs::create_dir_all(&self.top).map_err(|cause| Error::io(&self.top, &cause))?;
        let whole = Repo::open(&Root::at(&location.top)?, &Cache::default())?;
        let tree = head.map(|head| whole.commit_tree(head)).transpose()?.unwrap_or_default();
        let outside: Vec<_> =
            tree.entries().iter().filter(|entry| !entry.path.starts_with(&location.prefix)).collect();
        whole.write_out(&outside, &self.top)
    }
}

fn write_patch(file: &Path, content: &[u8], is_executable: bool) -> std::io::Result<()> {
    std::fs::create_dir_all(file.parent().unwrap_or(file))?;
    disk::write_new(file, content, is_executable)
}

/// The paths to symlink into a checkout: the defaults, and those that the settings and the command line add.
pub fn links(settings: &base::config::Settings, asked: &[String]) -> Vec<String> {
    DEFAULT_LINKS
        .map(String::from)
        .into_iter()
        .chain(named_links(&settings.link))
        .chain(named_links(asked))
        .collect()
}

/// Normalizes the paths to symlink, as a user typed them, into paths in the project. Invalid ones are
/// dropped.
pub fn named_links(typed: &[String]) -> impl Iterator<Item = String> {
    typed.iter().filter_map(|link| base::path::join("", link)).filter(|link| !link.is_empty())
}
