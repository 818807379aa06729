//! The repository's Python projects, each read on first need.

use std::sync::OnceLock;

use base::path;
use foldhash::HashMap;

use super::command::Call;
use super::project::Project;
use crate::scan::Sources;
use crate::scan::memo::Memo;

/// Finds the project that a file belongs to.
pub struct Projects<'a> {
    pub(super) sources: &'a Sources<'a>,
    by_folder: HashMap<&'a str, OnceLock<Project>>,
    /// These are by folder, and spare each test in it the reading of the same files.
    pub(super) scripts: Memo<Option<Call>>,
    pub(super) pytest_needs: Memo<bool>,
    pub(super) pytest_requirements: Memo<bool>,
}

impl<'a> Projects<'a> {
    /// Finds the folders, and reads nothing yet.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        let markers = Project::markers().flat_map(|name| sources.named(name));
        let folders = markers.map(|&file| path::parent(sources.path(file))).chain([""]);
        let by_folder = folders.map(|folder| (folder, OnceLock::new())).collect();
        let (scripts, pytest_needs, pytest_requirements) = Default::default();
        Self { sources, by_folder, scripts, pytest_needs, pytest_requirements }
    }

    /// Every file name that can change how the tests beneath its folder are run.
    pub fn markers() -> impl Iterator<Item = &'static str> {
        Project::markers().chain(["conftest.py", "runtests.py"])
    }

    fn at(&self, folder: &str) -> Option<&Project> {
        Some(self.by_folder.get(folder)?.get_or_init(|| Project::read(self.sources, folder)))
    }

    /// The projects around `path`, nearest first. The repository's root is always one.
    pub(super) fn above(&self, path: &str) -> impl Iterator<Item = &Project> {
        path::ancestors(path).filter_map(|folder| self.at(folder))
    }

    /// Every project, in the order of their folders.
    pub(super) fn all(&self) -> impl Iterator<Item = &Project> {
        let mut folders: Vec<_> = self.by_folder.keys().collect();
        folders.sort_unstable();
        folders.into_iter().filter_map(|folder| self.at(folder))
    }
}
