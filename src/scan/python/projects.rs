//! The repository's Python projects, each read on first need.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::project::Project;
use crate::path;
use crate::scan::Sources;

/// Finds the project that a file belongs to.
pub struct Projects<'a> {
    pub(super) sources: &'a Sources<'a>,
    by_folder: HashMap<&'a str, OnceLock<Project>>,
}

impl<'a> Projects<'a> {
    /// Finds the folders, and reads nothing yet.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        let markers = Project::markers().flat_map(|name| sources.named(name));
        let folders = markers.map(|&file| path::parent(sources.path(file))).chain([""]);
        Self { sources, by_folder: folders.map(|folder| (folder, OnceLock::new())).collect() }
    }

    /// Every file name that makes its folder a project.
    pub fn markers() -> impl Iterator<Item = &'static str> {
        Project::markers()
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
