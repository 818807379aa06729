//! Looks up a project's files for the judge: which are test code, which names they declare, and their syntax
//! trees. Each answer is computed on first use and then cached. Start at [`Files`].

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use base::path;
use foldhash::HashMap;
use regex::Regex;
use select::conventions;
use select::graph::Kind;
use select::scan::{FileId, FileScanner, Sources};

use crate::dialect;
use crate::syntax::{File, Lookup};

/// The files that declare each name.
type Index = hashbrown::HashMap<Box<str>, Vec<FileId>>;
/// The key of an index: a file extension, the folder searched, and `true` for test code or `false` for
/// product code.
type Area = (String, String, bool);

/// A project's sources, with what has been read from them so far. It can be shared between threads.
pub struct Files<'a> {
    /// The version of the project that is being read.
    pub sources: &'a Sources<'a>,
    /// Resolves imports, and tells tests from other files, as the dependency scan does.
    pub file_scanner: FileScanner<'a>,
    known: Vec<Known>,
    indexes: Mutex<HashMap<Area, Arc<OnceLock<Index>>>>,
}

/// What has been worked out about one file.
#[derive(Default)]
struct Known {
    kind: OnceLock<Kind>,
    parsed: OnceLock<Option<Box<File>>>,
}

impl<'a> Files<'a> {
    /// Wraps `sources` without reading any file yet.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        let known = sources.files().map(|_| Known::default()).collect();
        Self { sources, file_scanner: FileScanner::new(sources), known, indexes: Mutex::default() }
    }

    /// Whether the file at `path`, which need not exist, is a test or supports tests.
    pub fn is_test_code(&self, path: &str) -> bool {
        let to_runner =
            |file: FileId| *self.known[file as usize].kind.get_or_init(|| self.file_scanner.kind(file));
        conventions::kind_of(path, None, &self.sources.settings.tests) != Kind::Source
            || dialect::is_named_for_tests(path)
            || self.sources.find(path).is_some_and(|file| to_runner(file) != Kind::Source)
    }

    /// The syntax tree of `file`. `None` if it is unreadable, in an unsupported language or past the parser's
    /// limits.
    pub fn parsed(&self, file: FileId) -> Option<&File> {
        let path = self.sources.path(file);
        let parse = || File::read(path, &self.sources.text(file)?, dialect::of(path)?, Box::new);
        self.known[file as usize].parsed.get_or_init(parse).as_deref()
    }

    /// The other test and support files that may provide `name` to `from` without an import. For Python these
    /// are the `conftest.py` files above `from`, nearest first.
    pub fn declaring(&self, from: &File, name: &str) -> Vec<&File> {
        let files = match from.dialect.lookup {
            Lookup::Modules => {
                let conftest = |folder| self.sources.find(&path::join(folder, "conftest.py")?);
                path::ancestors(&from.path).filter_map(conftest).collect()
            }
            _ => self.declarers(from, name, true),
        };
        files
            .into_iter()
            .filter(|&file| self.sources.path(file) != from.path)
            .filter_map(|file| self.parsed(file))
            .collect()
    }

    /// The files that seem to declare `name` where `from` can see it. Searches test code if `in_tests` is
    /// true, and product code otherwise.
    pub fn declarers(&self, from: &File, name: &str, in_tests: bool) -> Vec<FileId> {
        let (pattern, folder) = match from.dialect.lookup {
            Lookup::Paths | Lookup::Modules => return Vec::new(),
            Lookup::Folders(pattern) => (pattern, path::parent(&from.path)),
            Lookup::Declarations(pattern) => (pattern, ""),
        };
        let extension = path::extension(&from.path);
        let area = (extension.to_owned(), folder.to_owned(), in_tests);
        let index =
            Arc::clone(self.indexes.lock().unwrap_or_else(PoisonError::into_inner).entry(area).or_default());
        let index = index.get_or_init(|| {
            let is_near =
                |path| matches!(from.dialect.lookup, Lookup::Declarations(_)) || path::parent(path) == folder;
            let files = self.sources.beneath(folder).filter(|&file| {
                let path = self.sources.path(file);
                // Where tests live in the source files, as in Rust, those files may hold helpers too.
                let is_wanted =
                    || self.is_test_code(path) == in_tests || (in_tests && from.dialect.tests.live_in_source);
                path::extension(path) == extension && is_near(path) && is_wanted()
            });
            self.index(files, pattern, in_tests)
        });
        index.get(name).cloned().unwrap_or_default()
    }

    /// Indexes `files` by the names that `pattern` finds in them. This only narrows down which files to
    /// parse: their syntax trees then say what they really declare.
    fn index(&self, files: impl Iterator<Item = FileId>, pattern: &str, in_tests: bool) -> Index {
        let pattern = Regex::new(pattern).expect("each dialect's pattern is tested");
        let mut index = Index::new();
        for (file, text) in files.filter_map(|file| Some((file, self.sources.text(file)?))) {
            let path = self.sources.path(file);
            let start = if in_tests && !self.is_test_code(path) { text.find("cfg(test)") } else { Some(0) };
            let Some(start) = start else { continue };
            let names = pattern
                .captures_iter(&text[start..])
                .filter_map(|groups| groups.iter().skip(1).flatten().next());
            for name in names.map(|name| name.as_str()).chain(in_tests.then(|| File::module_name(path))) {
                let files = index.entry_ref(name).or_default();
                if files.last() != Some(&file) {
                    files.push(file);
                }
            }
        }
        index
    }
}
