//! [`Sources`] is the scanners' view of one version of the project: it looks up files and reads their text.
//!
//! Scanners never touch the disk. So scanning the index or a commit works like scanning the working tree, and
//! it is always known which files a link was computed from.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use base::config::Settings;
use base::error::Result;
use base::git::{Entry, Mode, Tree};
use base::{disk, path};
use foldhash::{HashMap, HashSet, HashSetExt};

use super::Answers;
use crate::conventions::{self, Language};

/// A file's index in the tree, which is sorted by path.
pub type FileId = u32;
/// A function that returns an entry's bytes, or `None` if there are more than [`super::MAX_FILE_BYTES`].
pub type Read<'a> = &'a (dyn Fn(&Entry) -> Result<Option<Vec<u8>>> + Sync);

type Index = hashbrown::HashMap<Box<str>, Vec<FileId>>;

/// The most symlinks that are followed for one path, which is also Linux's limit.
const MAX_SYMLINKS: usize = 40;

/// The files of one version of the project. Ignored files and installed packages are not among them.
pub struct Sources<'a> {
    /// The project's settings.
    pub settings: &'a Settings,
    tree: &'a Tree,
    read: Read<'a>,
    answers: Answers,
    consulted: Mutex<BTreeSet<FileId>>,
    has_failed_read: AtomicBool,
    by_path: HashMap<&'a str, FileId>,
    /// Whether the tree has symlinks or submodules, the entries that a path can pass through.
    has_symlinks_or_submodules: bool,
    folders: OnceLock<HashSet<Box<str>>>,
    folder_names: OnceLock<HashSet<Box<str>>>,
    by_tool: OnceLock<Index>,
    by_name: OnceLock<Index>,
    by_module_name: OnceLock<Index>,
    by_folded_path: OnceLock<HashMap<String, FileId>>,
    packages: OnceLock<HashSet<Box<str>>>,
}

impl<'a> Sources<'a> {
    /// Creates a view of `tree` that gets file contents from `read`.
    pub fn new(tree: &'a Tree, read: Read<'a>, settings: &'a Settings) -> Self {
        Self {
            settings,
            tree,
            read,
            answers: Answers::default(),
            consulted: Mutex::default(),
            has_failed_read: AtomicBool::new(false),
            by_path: tree.entries().iter().map(|entry| entry.path.as_str()).zip(0..).collect(),
            has_symlinks_or_submodules: tree
                .entries()
                .iter()
                .any(|entry| matches!(entry.mode, Mode::Symlink | Mode::Submodule)),
            folders: OnceLock::new(),
            folder_names: OnceLock::new(),
            by_tool: OnceLock::new(),
            by_name: OnceLock::new(),
            by_module_name: OnceLock::new(),
            by_folded_path: OnceLock::new(),
            packages: OnceLock::new(),
        }
    }

    /// Adds the lists of tests that the runners reported.
    #[must_use]
    pub fn with_answers(self, answers: Answers) -> Self {
        Self { answers, ..self }
    }

    /// Returns the lists of tests that the runners reported, which are empty if no runner was asked.
    pub fn answers(&self) -> &Answers {
        &self.answers
    }

    /// Returns every file, sorted by path.
    pub fn files(&self) -> Range<FileId> {
        self.beneath("")
    }

    /// Returns the path of `file`, relative to the project's root.
    pub fn path(&self, file: FileId) -> &'a str {
        &self.entry(file).path
    }

    /// Returns the tree entry of `file`.
    pub(super) fn entry(&self, file: FileId) -> &'a Entry {
        &self.tree.entries()[file as usize]
    }

    /// Finds the file at `path`, following symlinked folders. A path into a submodule finds the submodule.
    pub fn find(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).copied().or_else(|| {
            let real = self.has_symlinks_or_submodules.then(|| self.real_path(path))??;
            let submodule = || path::ancestors(&real).find_map(|folder| self.by_path.get(folder));
            self.by_path
                .get(&*real)
                .or_else(|| submodule().filter(|&&file| self.entry(file).mode == Mode::Submodule))
                .copied()
        })
    }

    /// Finds the file that macOS or Windows would open at `path`, ignoring case and Unicode normalization.
    pub fn find_case_insensitive(&self, path: &str) -> Option<FileId> {
        let index = || self.files().map(|file| (path::fold(self.path(file)), file)).collect();
        self.find(path).or_else(|| self.by_folded_path.get_or_init(index).get(&path::fold(path)).copied())
    }

    /// Whether any path can lead through a symlink or into a submodule.
    pub fn has_symlinks_or_submodules(&self) -> bool {
        self.has_symlinks_or_submodules
    }

    /// Resolves every symlink in `path`. Returns `None` if that leaves the project or loops.
    pub fn real_path(&self, path: &str) -> Option<String> {
        let mut real = path.to_owned();
        for _ in 0..MAX_SYMLINKS {
            let is_symlink = |&&file: &&FileId| self.entry(file).mode == Mode::Symlink;
            let link = std::iter::once(&*real)
                .chain(path::ancestors(&real))
                .find_map(|way| self.by_path.get(way).filter(is_symlink));
            let Some(&link) = link else {
                return Some(real);
            };
            let target = self.text(link).filter(|target| !path::is_absolute(target))?;
            real = path::join(
                &path::join(path::parent(self.path(link)), &target)?,
                &real[self.path(link).len()..],
            )?;
        }
        None
    }

    /// Whether any file lies beneath `path`, through symlinked folders too.
    pub fn is_folder(&self, path: &str) -> bool {
        let folders = self.folders();
        folders.contains(path)
            || (self.has_symlinks_or_submodules
                && self.real_path(path).is_some_and(|real| folders.contains(&*real)))
    }

    /// Whether any folder is called `name`.
    pub fn is_folder_name(&self, name: &str) -> bool {
        let names = || self.folders().iter().map(|folder| path::name(folder).into()).collect();
        !name.is_empty() && self.folder_names.get_or_init(names).contains(name)
    }

    fn folders(&self) -> &HashSet<Box<str>> {
        self.folders.get_or_init(|| {
            let mut folders = HashSet::with_capacity(self.by_path.len() / 2);
            for file in self.files() {
                path::ancestors(self.path(file))
                    .all(|folder| !folders.contains(folder) && folders.insert(folder.into()));
            }
            folders
        })
    }

    /// Returns the files at any depth in `folder`, which must be a [real path](Self::real_path).
    pub fn beneath(&self, folder: &str) -> Range<FileId> {
        let Range { start, end } = self.tree.beneath(folder);
        let id = |index| FileId::try_from(index).expect("git's index counts its entries in 32 bits too");
        id(start)..id(end)
    }

    /// Returns the files directly in `folder`.
    pub fn children(&self, folder: &str) -> impl Iterator<Item = FileId> {
        self.beneath(folder).filter(move |&file| path::parent(self.path(file)) == folder)
    }

    /// Returns the files called `name`, in any folder.
    pub fn named(&self, name: &str) -> &[FileId] {
        let index = self.by_name.get_or_init(|| self.index(|path| Some(path::name(path))));
        index.get(name).map_or(&[], Vec::as_slice)
    }

    /// Returns the source files whose module name is `name`, in any folder. A folder's entry file, such as
    /// `index.js`, has the folder's name.
    pub fn modules_called(&self, name: &str) -> &[FileId] {
        let name_of = |path| Language::of(path).map(|_| path::module_name(path));
        self.by_module_name.get_or_init(|| self.index(name_of)).get(name).map_or(&[], Vec::as_slice)
    }

    /// Returns the files that [only `tool` reads](conventions::tool_of), in any folder.
    pub fn settings_of(&self, tool: &str) -> &[FileId] {
        let tool_of = |path| conventions::tool_of(path, self.package_of(path));
        self.by_tool.get_or_init(|| self.index(tool_of)).get(tool).map_or(&[], Vec::as_slice)
    }

    fn index(&self, key_of: impl Fn(&'a str) -> Option<&'a str>) -> Index {
        let mut index = Index::new();
        for file in self.files() {
            if let Some(key) = key_of(self.path(file)) {
                index.entry_ref(key).or_default().push(file);
            }
        }
        index
    }

    /// Returns the nearest folder above `path` that has a manifest of any language, or else the root.
    pub fn package_of<'p>(&self, path: &'p str) -> &'p str {
        let packages = self.packages.get_or_init(|| {
            let manifests = self
                .files()
                .map(|file| self.path(file))
                .filter(|path| conventions::is_manifest(path::name(path)));
            // Inside a Python package, setup.py is a module like any other.
            let is_module = |path: &&str| {
                path.strip_suffix("/setup.py")
                    .is_some_and(|folder| self.find(&format!("{folder}/__init__.py")).is_some())
            };
            manifests.filter(|path| !is_module(path)).map(|path| path::parent(path).into()).collect()
        });
        path::ancestors(path)
            .find(|folder| folder.is_empty() || packages.contains(*folder))
            .unwrap_or_default()
    }

    /// Reads a file that affects how other files are linked, such as a config. Returns `None` if it is
    /// unreadable or too large.
    ///
    /// A later change to the file causes every file to be linked again, so this is not for ordinary source.
    /// The text is not cached.
    pub fn text(&self, file: FileId) -> Option<String> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).insert(file);
        self.read_source(file)
    }

    /// Reads a file to extract its own facts. Unlike [`Self::text`], this does not mark it as consulted.
    pub(super) fn read_source(&self, file: FileId) -> Option<String> {
        let read = (self.read)(self.entry(file))
            .inspect_err(|_| self.has_failed_read.store(true, Ordering::Relaxed));
        read.ok()?.map(|bytes| disk::decode(&bytes).into_owned())
    }

    /// Whether a read failed. The scan then assumed the worst, which must not be cached.
    pub fn has_failed_read(&self) -> bool {
        self.has_failed_read.load(Ordering::Relaxed)
    }

    /// Returns the files that have been read through [`Self::text`].
    pub fn consulted(&self) -> BTreeSet<FileId> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
