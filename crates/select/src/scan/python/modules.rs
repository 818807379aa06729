//! An index of every Python module in the repository, by the path that an import would look for.
//! [`Modules::follow`] follows a dotted name from one folder.

use base::path;
use foldhash::HashMap;

use crate::scan::{FileId, Sources};

/// A module or a package.
#[derive(Clone, Copy, Debug, Default)]
pub struct Module {
    /// The module's file or the package's `__init__.py`. A namespace package has none.
    pub file: Option<FileId>,
    /// True for a package, and false for a single-file module.
    pub is_package: bool,
}

/// The result of following a dotted name from one folder, as far as it leads.
#[derive(Debug, Default)]
pub struct Found {
    /// The files that importing the name executes, outermost first.
    pub files: Vec<FileId>,
    /// The path of the last module found, without `.py` or `/__init__.py`.
    pub place: String,
    /// The last module found.
    pub last: Module,
    /// How many of the name's parts were found.
    pub depth: usize,
    /// How many of the name's parts were not found.
    pub left: usize,
}

impl Found {
    /// Returns the folder of the last package found.
    pub fn folder(&self) -> &str {
        if self.last.is_package { &self.place } else { path::parent(&self.place) }
    }

    /// Whether the name refers to code: a module that has a file, or something inside a single-file module.
    pub fn is_code(&self) -> bool {
        self.last.file.is_some() && (self.left == 0 || !self.last.is_package)
    }
}

/// All modules, indexed by place. A module's place is its path without `.py` or `/__init__.py`.
pub struct Modules<'a> {
    sources: &'a Sources<'a>,
    /// If false, the two maps are empty, and each module is looked up in `sources`.
    is_indexed: bool,
    by_place: HashMap<&'a str, Module>,
    /// The folders that hold a module or package of each name.
    holders: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Modules<'a> {
    /// Skips the index, which is faster for following only a few names. [`Self::holders`] finds nothing.
    pub fn unindexed(sources: &'a Sources<'a>) -> Self {
        Self { sources, is_indexed: false, by_place: HashMap::default(), holders: HashMap::default() }
    }

    /// Indexes the Python files in `sources` by their paths, without reading them.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        let mut modules = Self { is_indexed: true, ..Self::unindexed(sources) };
        modules.by_place.reserve(sources.files().len() / 2);
        modules.holders.reserve(sources.files().len() / 4);
        let mut last_folder = None;
        for file in sources.files() {
            let path = sources.path(file);
            let Some(place) = path.strip_suffix(".py").or_else(|| path.strip_suffix(".pyw")) else {
                continue;
            };
            let folder = path::parent(place);
            if last_folder.replace(folder) != Some(folder) {
                path::ancestors(place)
                    .all(|folder| !std::mem::replace(&mut modules.at(folder).is_package, true));
            }
            // A package sorts after the module of its name, and wins as it does in Python.
            modules.at(if path::name(place) == "__init__" { folder } else { place }).file = Some(file);
        }
        modules
    }

    fn at(&mut self, place: &'a str) -> &mut Module {
        self.by_place.entry(place).or_insert_with(|| {
            self.holders.entry(path::name(place)).or_default().push(path::parent(place));
            Module::default()
        })
    }

    /// Returns the module or package at `place`, if there is one, following symlinks.
    pub fn get(&self, place: &str) -> Option<Module> {
        if !self.is_indexed {
            return self.look_up(place);
        }
        let through_symlink = || self.by_place.get(&*self.sources.real_path(place)?);
        self.by_place
            .get(place)
            .or_else(|| self.sources.has_symlinks_or_submodules().then(through_symlink)?)
            .copied()
    }

    fn look_up(&self, place: &str) -> Option<Module> {
        let find = |path: String| {
            self.sources.find(&path).filter(|&file| path::extension(self.sources.path(file)) == "py")
        };
        let file = path::join(place, "__init__.py").and_then(find).or_else(|| find(format!("{place}.py")));
        let is_package = self.beneath(place).next().is_some();
        (file.is_some() || is_package).then_some(Module { file, is_package })
    }

    /// False if the index shows that `folder` is not among `holders`, the holders of some name.
    pub fn may_be_among(&self, holders: &[&str], folder: &str) -> bool {
        !self.is_indexed || self.sources.has_symlinks_or_submodules() || holders.contains(&folder)
    }

    /// Returns the `__init__.py` of `folder`, if it has one.
    pub fn init(&self, folder: &str) -> Option<FileId> {
        self.get(folder)?.file.filter(|&file| path::stem(self.sources.path(file)) == "__init__")
    }

    /// Returns the folders that contain a module or package called `name`.
    pub fn holders(&self, name: &str) -> &[&'a str] {
        self.holders.get(name).map_or(&[], Vec::as_slice)
    }

    /// Follows the parts of `name` down from the package or root at `folder`.
    pub fn follow(&self, folder: &str, name: &str) -> Found {
        let last = Module { file: self.init(folder), is_package: true };
        let mut found = Found { place: folder.to_owned(), last, ..Found::default() };
        for part in name.split('.').filter(|part| !part.is_empty()) {
            let place = (found.left == 0 && found.last.is_package).then(|| path::join(&found.place, part));
            match place.flatten().and_then(|place| Some((self.get(&place)?, place))) {
                Some((module, place)) => {
                    found.files.extend(module.file);
                    (found.place, found.last) = (place, module);
                    found.depth += 1;
                }
                None => found.left += 1,
            }
        }
        found
    }

    /// Returns the module or package called `name` directly inside `found`.
    pub fn inside(&self, found: &Found, name: &str) -> Option<Module> {
        self.get(&path::join(&found.place, name)?)
    }

    /// Whether `found` is the whole dotted name, and has a module called `name`. Any package has `*`.
    pub fn holds(&self, found: &Found, name: &str) -> bool {
        found.left == 0 && (name == "*" || self.inside(found, name).is_some())
    }

    /// Whether an import of `names` need look no further than `found`. A namespace package may continue in
    /// another folder, so it is only enough if it has all the names.
    pub fn satisfies(&self, found: &Found, names: &[String]) -> bool {
        found.is_code() || (!names.is_empty() && names.iter().all(|name| self.holds(found, name)))
    }

    /// Returns the Python files at any depth in the package at `place`.
    pub fn beneath(&self, place: &str) -> impl Iterator<Item = FileId> + use<'a> {
        let sources = self.sources;
        let folder = sources.real_path(place).unwrap_or_else(|| place.to_owned());
        sources.beneath(&folder).filter(|&file| path::extension(sources.path(file)) == "py")
    }
}
