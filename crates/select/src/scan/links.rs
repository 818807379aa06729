//! What a scanner finds out about one file.

use serde::{Deserialize, Serialize};

use super::{FileId, Output};
use crate::conventions::Language;

/// How one file depends on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`text` says what each one means")]
pub enum Via {
    Import,
    TypeImport,
    Pattern,
    ModuleName,
    Path,
    Mock,
    Snapshot,
    Setup,
    Process,
    Package,
    BuiltFrom,
    Symlink,
    Config,
    SameName,
    Spelled,
}

impl Via {
    /// The words between the two files in an explanation, or for a doubt the reason to widen.
    pub fn text(self) -> &'static str {
        match self {
            Self::Import => "imports",
            Self::TypeImport => "imports types from",
            Self::Pattern => "has a pattern that matches",
            Self::ModuleName => "names the module",
            Self::Path => "names the path of",
            Self::Mock => "is given the mock",
            Self::Snapshot => "keeps its snapshots in",
            Self::Setup => "is set up by",
            Self::Process => "starts",
            Self::Package => "is loaded together with",
            Self::BuiltFrom => "uses what is built from",
            Self::Symlink => "is a symlink to",
            Self::Config => "a config, manifest or lockfile governs these tests",
            Self::SameName => "a path or import that does not resolve ends in this file's name",
            Self::Spelled => "a string spells this file's name, and something may load it by that",
        }
    }

    /// Whether the dependency is assumed rather than seen.
    pub fn is_doubt(self) -> bool {
        matches!(self, Self::Config | Self::SameName | Self::Spelled)
    }
}

/// Something that a file loads without saying what.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unknown {
    /// `require(name)`, `import_module(name)`: any code of its language in the file's package that no test reaches.
    Computed,
    /// A local import that is probably generated or optional: those files, and any native code in the package.
    Missing(String),
    /// An import that may be built from, or be an alias for, anything but the tests in a folder.
    Unresolved {
        /// The import as it was written.
        specifier: String,
        /// Usually a package's folder.
        folder: String,
    },
    /// The file could not be read or parsed: anything but the tests in the whole project.
    Unparsed,
}

/// One file's dependencies. Lines count from 1, and 0 is none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Links {
    pub(super) files: Vec<(FileId, Via, u32)>,
    pub(super) sets: Vec<(Vec<FileId>, Via, u32)>,
    pub(super) unknowns: Vec<(Unknown, u32)>,
    pub(super) outputs: Vec<Output>,
    pub(super) spelled: Vec<FileId>,
    pub(super) is_preloaded: bool,
    pub(super) is_test: Option<bool>,
    pub(super) language: Option<Language>,
}

impl Links {
    /// Depends on `file`. The first of several links to one file explains it.
    pub fn to(&mut self, file: FileId, via: Via, line: u32) {
        self.files.push((file, via, line));
    }

    /// Depends on all of `files`. Equal sets are stored once in the graph, so keep their order stable.
    pub fn to_all(&mut self, files: impl IntoIterator<Item = FileId>, via: Via, line: u32) {
        const WORTH_SHARING: usize = 8;
        let files: Vec<_> = files.into_iter().collect();
        if files.len() < WORTH_SHARING {
            self.files.extend(files.into_iter().map(|file| (file, via, line)));
        } else {
            self.sets.push((files, via, line));
        }
    }

    /// Depends on something that cannot be named.
    pub fn to_unknown(&mut self, unknown: Unknown, line: u32) {
        if self.unknowns.iter().all(|(known, _)| *known != unknown) {
            self.unknowns.push((unknown, line));
        }
    }

    /// Loads files that only a build can have written.
    pub fn to_outputs(&mut self, outputs: impl IntoIterator<Item = Output>) {
        self.outputs.extend(outputs);
    }

    /// Spells the names of `modules` in strings. That only counts where something can load them by name.
    pub fn to_spelled(&mut self, modules: impl IntoIterator<Item = FileId>) {
        self.spelled.extend(modules);
    }

    /// Records that the runner loads the file into the process of every test, though it is no test.
    pub fn set_is_preloaded(&mut self) {
        self.is_preloaded = true;
    }

    /// Records whether the package's runner takes the file for a test. Without this, its name decides.
    pub fn set_is_test(&mut self, is_test: bool) {
        self.is_test = Some(is_test);
    }

    /// Drops repeats, which keeps the cache small.
    pub(super) fn compact(&mut self) {
        self.files.sort_by_key(|&(file, via, _)| (file, via.is_doubt()));
        self.files.dedup_by_key(|&mut (file, ..)| file);
        self.outputs.sort_unstable();
        self.outputs.dedup();
        self.spelled.sort_unstable();
        self.spelled.dedup();
        self.spelled.retain(|module| self.files.binary_search_by_key(module, |&(file, ..)| file).is_err());
        self.sets.sort_by(|a, b| a.0.cmp(&b.0));
        self.sets.dedup_by(|a, b| a.0 == b.0);
    }
}
