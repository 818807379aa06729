//! The [`Scanner`] trait: one implementation for each language turns a file's text into its links.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FileId, Links, Sources};

/// One import to resolve, in a file that may be newer than the project's version or not exist there at all.
#[derive(Clone, Copy)]
pub struct WrittenImport<'i> {
    /// The path of the importing file.
    pub path: &'i str,
    /// The text of the importing file, which may change where modules are searched for.
    pub text: &'i str,
    /// The module, as it is written.
    pub module: &'i str,
    /// The name that is taken from the module. In Python it may itself be a module.
    pub member: Option<&'i str>,
}

/// Finds the dependencies of the files in one language. A scanner is created for each scan, so creating it
/// must be cheap: configs are read lazily.
pub trait Scanner<'a>: Send + Sync {
    /// What parsing one file finds, before anything is resolved. It is cached by the file's name and content.
    type Facts: Default + Serialize + DeserializeOwned;

    /// Creates a scanner for one version of the project.
    fn new(sources: &'a Sources<'a>) -> Self;

    /// Whether this scanner handles files called `name`, which does not include a folder.
    fn reads(name: &str) -> bool;

    /// Parses a file. Returns `None` if it does not parse: the file is then linked with empty facts, and may
    /// depend on anything.
    fn extract(name: &str, text: &str) -> Option<Self::Facts>;

    /// Records what `file` depends on and whether it is a test, using only `facts` and the [`Sources`].
    fn link(&self, file: FileId, facts: &Self::Facts, links: &mut Links);

    /// Links a file that is not code if this language's runner treats it as a test, like a README with
    /// doctests.
    fn adopt(&self, _file: FileId, _links: &mut Links) {}

    /// Returns the source that `import` names: one file, or in Go the files of one package. Unlike
    /// [`Self::link`], it leaves out guesses and whatever else the import causes to be loaded.
    fn resolve(&self, _import: WrittenImport) -> Vec<FileId> {
        Vec::new()
    }
}

/// A [`Scanner`] whose facts are bytes, so that all languages fit in one list and one cache.
pub(super) trait AnyScanner: Send + Sync {
    fn reads(&self, name: &str) -> bool;
    fn extract(&self, name: &str, text: &str) -> Option<Vec<u8>>;
    fn link(&self, file: FileId, facts: Option<&[u8]>, links: &mut Links);
    fn adopt(&self, file: FileId, links: &mut Links);
    fn resolve(&self, import: WrittenImport) -> Vec<FileId>;
}

impl<'a, S: Scanner<'a>> AnyScanner for S {
    fn reads(&self, name: &str) -> bool {
        S::reads(name)
    }

    fn extract(&self, name: &str, text: &str) -> Option<Vec<u8>> {
        S::extract(name, text).map(|facts| postcard::to_stdvec(&facts).expect("facts are plain data"))
    }

    fn link(&self, file: FileId, facts: Option<&[u8]>, links: &mut Links) {
        let facts =
            facts.map(|bytes| postcard::from_bytes(bytes).expect("facts read back as they were written"));
        Scanner::link(self, file, &facts.unwrap_or_default(), links);
    }

    fn adopt(&self, file: FileId, links: &mut Links) {
        Scanner::adopt(self, file, links);
    }

    fn resolve(&self, import: WrittenImport) -> Vec<FileId> {
        Scanner::resolve(self, import)
    }
}
