//! Finds the project that an agent's action concerns. A rule guards one repository with its linked work
//! trees, and ignores git commands that act on any other. Start at [`Host::new`].

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use base::config::Config;
use base::disk::Cache;
use base::disk::STATE_FOLDER;
use base::error::{Code, Error, Result};
use base::git::{Location, Repo};
use base::path::Root;
use select::Project;
use serde_json::json;

use super::Line;
use super::line::Place;

/// The context of one rule call: the project's root, the agent's assumed folder, and the opened projects.
pub struct Host {
    root: Root,
    /// The folder in which the agent's shell is assumed to start.
    pub folder: PathBuf,
    projects: RefCell<HashMap<PathBuf, Rc<Project>>>,
}

/// Which repository a git command acts on.
pub(super) enum Owner {
    /// A work tree of the guarded repository. The path is the project's root in that work tree.
    Ours(PathBuf),
    /// A repository that the rule does not guard.
    Other,
    /// The repository or its work tree cannot be determined.
    Unknown,
}

impl Host {
    /// Creates a host for the project at `root`, or else at the git root above `current`.
    ///
    /// Probity does not pass on the agent's folder. It is assumed to be `current`, the working directory of
    /// this process, if that is in the project's repository, and the root otherwise.
    pub fn new(root: Option<&str>, current: &Path) -> Result<Self> {
        let root = root.map_or_else(|| Root::above(current), |root| Root::at(&current.join(root)))?;
        let mut host = Self { folder: root.path().into(), root, projects: RefCell::default() };
        if host.root_for(current).is_some() {
            host.folder = Root::at(current)?.path().into();
        }
        Ok(host)
    }

    /// Analyses a shell line as if it started in the agent's folder. Nothing in the line is run.
    pub fn read(&self, command: &str) -> Line {
        Line::read(command, &self.folder)
    }

    /// Like [`Self::read`], but fails if the line may write to the folder that holds the evidence. Rules that
    /// trust recorded results use this.
    pub fn read_guarding_state(&self, command: &str) -> Result<Line> {
        let line = self.read(command);
        let Some(text) = &line.tampering else { return Ok(line) };
        let problem = format!("it may write to {STATE_FOLDER}/, which holds the evidence of test runs");
        let remedy = "Leave that folder to `npx probity-impact run`";
        Err(Error::new(Code::UnclearCommand, format!("`{text}`"), problem, remedy))
    }

    /// Opens the project in the linked work tree that contains `path`, or else the project at the root.
    pub fn project_at(&self, path: &Path) -> Result<Rc<Project>> {
        self.open(self.root_at(path)?.path().into())
    }

    /// Returns the root of the project that [`Self::project_at`] would open.
    pub fn root_at(&self, path: &Path) -> Result<Root> {
        self.root_for(path).map_or_else(|| Ok(self.root.clone()), |root| Root::at(&root))
    }

    /// Opens the project at `root`. Later calls for the same root reuse it.
    pub fn open(&self, root: PathBuf) -> Result<Rc<Project>> {
        if let Some(project) = self.projects.borrow().get(&root) {
            return Ok(project.clone());
        }
        let project = Rc::new(Project::open(Config::load(json!({ "root": root.to_string_lossy() }))?)?);
        self.projects.borrow_mut().insert(root, project.clone());
        Ok(project)
    }

    /// Tells which repository git would act on when it is run at `place`.
    pub(super) fn owner(&self, place: &Place) -> Owner {
        let Some(folder) = &place.folder else { return Owner::Unknown };
        let root = self.root_for(folder);
        if place.git_dir.is_none() && place.work_tree.is_none() {
            return root.map_or(Owner::Other, Owner::Ours);
        }
        let real = |path: &Path| dunce::canonicalize(path).ok();
        let git_dir = match &place.git_dir {
            Some(file) if file.is_file() => file.parent().and_then(locate).map(|location| location.git_dir),
            Some(folder) => real(folder),
            None => locate(folder).map(|location| location.git_dir),
        };
        // Given no work tree, git treats its current folder as the top of the work tree.
        let top = real(place.work_tree.as_ref().unwrap_or(folder));
        let is_usual = top
            .as_deref()
            .and_then(locate)
            .is_some_and(|usual| Some(&usual.git_dir) == git_dir.as_ref() && Some(usual.top) == top);
        match (top, git_dir, locate(self.root.path())) {
            (Some(top), ..) if is_usual => self.root_for(&top).map_or(Owner::Other, Owner::Ours),
            (_, Some(git_dir), Some(ours)) if git_dir.starts_with(&ours.common_dir) => Owner::Unknown,
            _ => Owner::Other,
        }
    }

    /// The project's root in the work tree that contains `path`. `None` if the rule does not guard that tree.
    fn root_for(&self, path: &Path) -> Option<PathBuf> {
        let top = Root::above(path.ancestors().find(|folder| folder.is_dir())?).ok()?;
        if top.path() == Root::above(self.root.path()).ok()?.path() {
            return Some(self.root.path().into());
        }
        let theirs = locate(top.path())?;
        match locate(self.root.path()) {
            Some(ours) => (ours.common_dir == theirs.common_dir)
                .then(|| theirs.top.join(ours.prefix).components().collect()),
            // If the root is not in a repository, every repository beneath it is guarded.
            None => theirs.top.starts_with(self.root.path()).then_some(theirs.top),
        }
    }
}

fn locate(folder: &Path) -> Option<Location> {
    Repo::open(&Root::at(folder).ok()?, &Cache::default()).ok()?.location().ok().cloned()
}
