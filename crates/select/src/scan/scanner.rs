//! What a language has to provide.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FileId, Links, Sources};

/// Reads one language. It is made anew for each scan, so making it must cost next to nothing:
/// configs are read on first need.
pub trait Scanner<'a>: Send + Sync {
    /// What one file says, before anything is resolved. Cached by the file's name and content.
    type Facts: Default + Serialize + DeserializeOwned;

    /// A scanner for one version of the project.
    fn new(sources: &'a Sources<'a>) -> Self;

    /// Whether a file of this name, without its folder, is this scanner's.
    fn reads(name: &str) -> bool;

    /// `None` if the file does not parse: it is then linked with no facts, and may depend on anything.
    fn extract(name: &str, text: &str) -> Option<Self::Facts>;

    /// Says what `file` depends on and whether it is a test, from `facts` and the [`Sources`] alone.
    fn link(&self, file: FileId, facts: &Self::Facts, links: &mut Links);

    /// Links a file in no language if this language's runner takes it for a test, as with doctests in a README.
    fn adopt(&self, _file: FileId, _links: &mut Links) {}
}

/// A [`Scanner`] whose facts are bytes, so that all languages fit in one list and one cache.
pub(super) trait AnyScanner: Send + Sync {
    fn reads(&self, name: &str) -> bool;
    fn extract(&self, name: &str, text: &str) -> Option<Vec<u8>>;
    fn link(&self, file: FileId, facts: Option<&[u8]>, links: &mut Links);
    fn adopt(&self, file: FileId, links: &mut Links);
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
}
