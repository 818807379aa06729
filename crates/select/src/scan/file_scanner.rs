//! Scans single files, for callers that cannot wait for the whole graph. [`FileScanner`] uses no cache.

use base::path;

use super::{AnyScanner, FileId, Links, Sources, Unknown, Via, WrittenImport, facts, linked};
use crate::conventions;
use crate::graph::Kind;

/// Links one file at a time, as a whole scan would.
pub struct FileScanner<'a> {
    sources: &'a Sources<'a>,
    scanners: Vec<Box<dyn AnyScanner + 'a>>,
}

impl<'a> FileScanner<'a> {
    /// Creates a scanner for one version of the project.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, scanners: super::scanners(sources) }
    }

    /// Returns the kind of `file`, going by the settings, its runner and its name. Only configs are read.
    pub fn kind(&self, file: FileId) -> Kind {
        let (path, mut links) = (self.sources.path(file), Links::default());
        if let Some(scanner) = self.scanner_of(path) {
            scanner.link(file, None, &mut links);
        }
        conventions::kind_of(path, links.is_test, &self.sources.settings.tests)
    }

    /// Whether a scanner reads `file` and can parse it.
    pub fn parses(&self, file: FileId) -> bool {
        facts::extract(self.sources, &self.scanners, file).bytes.is_some()
    }

    /// Returns each file that `file` links to, with the cause and the line. `None` if `file` does not parse.
    pub fn links(&self, file: FileId) -> Option<Vec<(FileId, Via, u32)>> {
        let facts = facts::key(self.sources, &self.scanners, file)
            .map(|_| facts::extract(self.sources, &self.scanners, file));
        let Links { mut files, sets, unknowns, .. } =
            linked::link_in_full(self.sources, &self.scanners, file, facts.as_ref());
        for (members, via, line) in sets {
            files.extend(members.into_iter().map(|member| (member, via, line)));
        }
        unknowns.iter().all(|(unknown, _)| *unknown != Unknown::Unparsed).then_some(files)
    }

    /// Returns the source that `import` names, or nothing if it is third-party or does not resolve. Configs
    /// are only read if the import's own path does not lead to a file.
    pub fn resolve(&self, import: WrittenImport) -> Vec<FileId> {
        self.scanner_of(import.path).map(|scanner| scanner.resolve(import)).unwrap_or_default()
    }

    fn scanner_of(&self, path: &str) -> Option<&dyn AnyScanner> {
        self.scanners.iter().find(|scanner| scanner.reads(path::name(path))).map(AsRef::as_ref)
    }
}
