//! Gives the checks lazy access to one version of the project: a tree of files, perhaps with one pending
//! write (a [`Draft`]) on top. Files are listed and read only when a check asks. Start at [`with_version`].

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use base::config::Settings;
use base::error::{Code, Result};
use base::git::{BlobId, Entry, Mode, Repo, Tree};
use base::path;
use select::conventions::{self, Language};
use select::graph::Kind;
use select::scan::{self, FileId, FileScanner, Sources};

use super::test_markers;

/// A callback that returns the repository and the version's files. It is called only when needed, since
/// listing the files is most of the cost of judging a write.
pub type Listing<'a> = &'a (dyn Fn() -> Result<(&'a Repo, &'a Tree)> + Sync);

/// A file whose text is given in memory, and overrides whatever the listing has at its path.
#[derive(Clone, Copy)]
pub struct Draft<'a> {
    /// The root of the work tree that the file is in.
    pub root: &'a Path,
    /// The file's path, relative to `root`.
    pub path: &'a str,
    /// The file's text. `None` if the file does not exist in this version.
    pub text: Option<&'a str>,
}

/// One version of the project, as the checks see it.
pub struct Version<'a> {
    /// The settings that the checks run under.
    pub settings: &'a Settings,
    /// The view of the project through which `test_syntax` looks up helper functions.
    pub helpers: test_syntax::Project<'a>,
    draft: Option<Draft<'a>>,
    sources: &'a (dyn Fn() -> &'a Sources<'a> + Sync),
    file_scanner: OnceLock<FileScanner<'a>>,
}

/// Calls `answer` with the version that consists of the listed files, with `draft` on top. The listing is
/// made on first use, and an error in it is returned in place of the answer.
pub fn with_version<T: Send>(
    settings: &Settings,
    listing: Listing,
    draft: Option<Draft>,
    answer: impl FnOnce(&Version) -> T + Send,
) -> Result<T> {
    // Type-only imports always count for layers, even if the settings ignore them when selecting tests.
    let scanning = Settings { type_imports: true, tests: settings.tests.clone(), ..Settings::default() };
    let (listed, tree, sources) = (OnceLock::new(), OnceLock::new(), OnceLock::new());
    let list = || listed.get_or_init(listing).as_ref();
    let read = |entry: &Entry| match draft {
        Some(draft) if draft.path == entry.path => Ok(draft.text.map(Vec::from)),
        _ => match list().map_err(Clone::clone)?.0.read_at_most(entry, scan::MAX_FILE_BYTES) {
            Err(error) if error.code == Code::LimitExceeded => Ok(None),
            read => read.map(Some),
        },
    };
    let laid_over = || list().map_or_else(|_| Cow::default(), |(_, tree)| lay_over(tree, draft));
    let sources = || sources.get_or_init(|| Sources::new(tree.get_or_init(laid_over), &read, &scanning));
    let helpers = test_syntax::Project::lazy(settings, sources);
    let version = Version { settings, helpers, draft, sources: &sources, file_scanner: OnceLock::new() };
    let answer = scan::on_deep_stacks(|| answer(&version));
    match listed.get() {
        Some(Err(error)) => Err(error.clone()),
        _ => Ok(answer),
    }
}

fn lay_over<'a>(tree: &'a Tree, draft: Option<Draft>) -> Cow<'a, Tree> {
    match draft {
        Some(Draft { path, text: Some(_), .. }) if tree.get(path).is_none() => {
            let mut entries = tree.entries().to_vec();
            let at = entries.partition_point(|entry| *entry.path < *path);
            entries.insert(at, Entry { path: path.into(), id: BlobId::UNKNOWN, mode: Mode::File });
            Cow::Owned(Tree::new(entries))
        }
        _ => Cow::Borrowed(tree),
    }
}

/// The paths of the regular files in `tree`. Symlinks are left out, since their targets are checked directly.
pub fn plain_files(tree: &Tree) -> impl Iterator<Item = &str> {
    let is_plain = |entry: &&Entry| matches!(entry.mode, Mode::File | Mode::Executable);
    tree.entries().iter().filter(is_plain).map(|entry| entry.path.as_str())
}

impl<'a> Version<'a> {
    /// Returns all the files of this version. The first call lists them.
    pub fn sources(&self) -> &'a Sources<'a> {
        (self.sources)()
    }

    /// Returns the scanner for single files, which is created on first use.
    pub fn file_scanner(&self) -> &FileScanner<'a> {
        self.file_scanner.get_or_init(|| FileScanner::new(self.sources()))
    }

    /// Returns the id of the file at `path`, or `None` if there is none.
    pub fn file(&self, path: &str) -> Option<FileId> {
        self.sources().find(path)
    }

    /// Returns the paths directly in `folder`. With a draft they are read from disk, which is much cheaper
    /// than listing the project.
    pub fn paths_in(&self, folder: &str) -> Vec<String> {
        let Some(Draft { root, .. }) = self.draft else {
            return self.sources().children(folder).map(|file| self.sources().path(file).into()).collect();
        };
        let entries = root.join(folder).read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| path::join(folder, entry.file_name().to_str()?)).collect()
    }

    /// Whether there is a regular file, and not a symlink, at `path`.
    pub fn has(&self, path: &str) -> bool {
        match self.draft {
            Some(draft) if draft.path == path => draft.text.is_some(),
            _ => self.file(path).is_some() && self.sources().real_path(path).is_some_and(|real| real == path),
        }
    }

    /// Returns the text of a file. `None` if it is missing, unreadable or over the size limit.
    pub fn text(&self, path: &str) -> Option<Cow<'a, str>> {
        match self.draft {
            Some(draft) if draft.path == path => draft.text.map(Cow::Borrowed),
            _ => self.sources().text(self.file(path)?).map(Cow::Owned),
        }
    }

    /// Classifies a file by the settings and its name alone.
    pub fn kind_by_name(&self, path: &str) -> Kind {
        conventions::kind_of(path, None, &self.settings.tests)
    }

    /// Classifies a file. It is a test if its name says so, or if its runner would collect it.
    pub fn kind(&self, path: &str) -> Kind {
        match self.kind_by_name(path) {
            Kind::Test => Kind::Test,
            // Cargo runs the tests inside a source file, but the file still counts as source.
            by_name if Language::of(path) == Some(Language::Rust) => by_name,
            by_name if !self.text(path).is_some_and(|text| test_markers::seems_to_declare_tests(&text)) => {
                by_name
            }
            by_name => self.file(path).map_or(by_name, |file| self.file_scanner().kind(file)),
        }
    }
}
