//! Gives the judge what it needs beyond a test's own file: the settings and the project's other files.
//!
//! Start at the [`Context`] trait, which [`Project`] implements for a whole project and [`Alone`] for a
//! single file. `files` caches the parsed files, and `imports` resolves imports to them.

mod files;
mod imports;

use std::sync::OnceLock;

use base::config::Settings;
use files::Files;
use select::scan::Sources;

use super::syntax::{File, Import};

/// Where an import leads.
pub enum Origin<'a> {
    /// The import leads to test or support code, whose helpers are judged by what they do.
    Support(&'a File),
    /// The import leads to product code, and a call to that never counts as an assertion.
    Product,
}

/// Access to the settings and to other files. Other files are only needed to judge a test that has no
/// assertion in its own file.
pub trait Context: Sync {
    /// The names of calls that count as assertions, beyond the frameworks' own.
    fn assertions(&self) -> &[String];

    /// The files that an import in `from` refers to. Empty if it is third-party or unresolved.
    fn imported(&self, _from: &File, _import: &Import) -> Vec<Origin<'_>> {
        Vec::new()
    }

    /// The test and support files that may provide `name` to `from` without an import, nearest first.
    fn declaring(&self, _from: &File, _name: &str) -> Vec<&File> {
        Vec::new()
    }

    /// Whether the product declares a `name` that `from` can use without an import.
    fn is_product(&self, _from: &File, _name: &str) -> bool {
        false
    }
}

/// The context of a file with no project around it. It holds the extra call names that count as assertions.
#[derive(Default)]
pub struct Alone<'a>(pub &'a [String]);

impl Context for Alone<'_> {
    fn assertions(&self) -> &[String] {
        self.0
    }
}

type Load<'a> = Box<dyn Fn() -> &'a Sources<'a> + Sync + 'a>;

/// The context of a whole project. Each helper file is parsed once, however many threads judge tests.
pub struct Project<'a> {
    settings: &'a Settings,
    load: Load<'a>,
    files: OnceLock<Files<'a>>,
}

impl<'a> Project<'a> {
    /// Creates a context over `sources`, which are already loaded.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self::lazy(sources.settings, move || sources)
    }

    /// Creates a context that calls `load` the first time that a test needs another file.
    ///
    /// Other threads wait meanwhile, so when judging on rayon's threads `load` must not need them.
    pub fn lazy(settings: &'a Settings, load: impl Fn() -> &'a Sources<'a> + Sync + 'a) -> Self {
        Self { settings, load: Box::new(load), files: OnceLock::new() }
    }

    fn files(&self) -> &Files<'a> {
        self.files.get_or_init(|| Files::new((self.load)()))
    }
}

impl Context for Project<'_> {
    fn assertions(&self) -> &[String] {
        &self.settings.assertions
    }

    fn imported(&self, from: &File, import: &Import) -> Vec<Origin<'_>> {
        self.files().imported(from, import)
    }

    fn declaring(&self, from: &File, name: &str) -> Vec<&File> {
        self.files().declaring(from, name)
    }

    fn is_product(&self, from: &File, name: &str) -> bool {
        !self.files().declarers(from, name, false).is_empty()
    }
}
