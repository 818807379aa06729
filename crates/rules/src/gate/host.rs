//! Where a rule is asked from, and which work trees are its business.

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

/// A rule's root, and the folder that the agent is taken to be in.
pub struct Host {
    root: Root,
    pub(super) folder: PathBuf,
    projects: RefCell<HashMap<PathBuf, Rc<Project>>>,
}

/// Whose repository a git command acts on.
pub(super) enum Owner {
    /// With the project's root in that work tree.
    Ours(PathBuf),
    Other,
    Unknown,
}

impl Host {
    /// Probity does not pass on the agent's folder. `current`, that of the process, stands in for it if it
    /// lies in the project's repository, and the root does otherwise.
    pub fn new(root: Option<&str>, current: &Path) -> Result<Self> {
        let root = root.map_or_else(|| Root::above(current), |root| Root::at(&current.join(root)))?;
        let mut host = Self { folder: root.path().into(), root, projects: RefCell::default() };
        if host.root_for(current).is_some() {
            host.folder = Root::at(current)?.path().into();
        }
        Ok(host)
    }

    /// Follows a shell line from the agent's folder.
    pub fn read(&self, command: &str) -> Line {
        Line::read(command, &self.folder)
    }

    /// The same, for a rule that trusts recorded results: it fails if the line may write to them.
    pub fn read_guarding_state(&self, command: &str) -> Result<Line> {
        let line = self.read(command);
        let Some(text) = &line.tampering else { return Ok(line) };
        let problem = format!("it may write to {STATE_FOLDER}/, which holds the evidence of test runs");
        let remedy = "Leave that folder to `npx probity-impact run`";
        Err(Error::new(Code::UnclearCommand, format!("`{text}`"), problem, remedy))
    }

    /// The project that `path` lies in: in a linked work tree, or else at the root.
    pub fn project_at(&self, path: &Path) -> Result<Rc<Project>> {
        self.open(self.root_at(path)?.path().into())
    }

    /// That project's root.
    pub fn root_at(&self, path: &Path) -> Result<Root> {
        self.root_for(path).map_or_else(|| Ok(self.root.clone()), |root| Root::at(&root))
    }

    pub(super) fn open(&self, root: PathBuf) -> Result<Rc<Project>> {
        if let Some(project) = self.projects.borrow().get(&root) {
            return Ok(project.clone());
        }
        let project = Rc::new(Project::open(Config::load(json!({ "root": root.to_string_lossy() }))?)?);
        self.projects.borrow_mut().insert(root, project.clone());
        Ok(project)
    }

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
        // Without a work tree, git takes its current folder for the top of one.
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

    /// The project's root in the work tree that holds `path`, if that is one of ours.
    fn root_for(&self, path: &Path) -> Option<PathBuf> {
        let top = Root::above(path.ancestors().find(|folder| folder.is_dir())?).ok()?;
        if top.path() == Root::above(self.root.path()).ok()?.path() {
            return Some(self.root.path().into());
        }
        let theirs = locate(top.path())?;
        match locate(self.root.path()) {
            Some(ours) => (ours.common_dir == theirs.common_dir)
                .then(|| theirs.top.join(ours.prefix).components().collect()),
            // A root above several repositories answers for each.
            None => theirs.top.starts_with(self.root.path()).then_some(theirs.top),
        }
    }
}

fn locate(folder: &Path) -> Option<Location> {
    Repo::open(&Root::at(folder).ok()?, &Cache::default()).ok()?.location().ok().cloned()
}
