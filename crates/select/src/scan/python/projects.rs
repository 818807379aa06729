//! [`Projects`] finds the repository's Python projects by their manifests and configs, and reads each lazily.

use std::sync::OnceLock;

use base::path;
use foldhash::HashMap;

use super::command::Call;
use super::project::Project;
use crate::scan::Sources;
use crate::scan::memo::Memo;

/// Finds the project that a file belongs to.
pub struct Projects<'a> {
    /// The version of the repository that the projects are in.
    pub(super) sources: &'a Sources<'a>,
    by_folder: HashMap<&'a str, OnceLock<Project>>,
    /// The call of each folder's `runtests.py`. This and the next two fields are cached by folder, so that
    /// the same files are not read again for each test.
    pub(super) scripts: Memo<Option<Call>>,
    /// Whether any test beneath a folder is written for pytest.
    pub(super) pytest_needs: Memo<bool>,
    /// Whether a folder's requirements files list pytest.
    pub(super) pytest_requirements: Memo<bool>,
}

impl<'a> Projects<'a> {
    /// Finds the projects' folders, without reading any file.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        let markers = Project::markers().flat_map(|name| sources.named(name));
        let folders = markers.map(|&file| path::parent(sources.path(file))).chain([""]);
        let by_folder = folders.map(|folder| (folder, OnceLock::new())).collect();
        let (scripts, pytest_needs, pytest_requirements) = Default::default();
        Self { sources, by_folder, scripts, pytest_needs, pytest_requirements }
    }

    /// Returns every file name that can change how the tests beneath its folder are run.
    pub fn markers() -> impl Iterator<Item = &'static str> {
        Project::markers().chain(["conftest.py", "runtests.py"])
    }

    fn at(&self, folder: &str) -> Option<&Project> {
        Some(self.by_folder.get(folder)?.get_or_init(|| Project::read(self.sources, folder)))
    }

    /// Returns the projects that contain `path`, nearest first. The repository's root always counts as one.
    pub(super) fn above(&self, path: &str) -> impl Iterator<Item = &Project> {
        path::ancestors(path).filter_map(|folder| self.at(folder))
    }

    /// Returns every project, sorted by folder.
    pub(super) fn all(&self) -> impl Iterator<Item = &Project> {
        let mut folders: Vec<_> = self.by_folder.keys().collect();
        folders.sort_unstable();
        folders.into_iter().filter_map(|folder| self.at(folder))
    }
}
