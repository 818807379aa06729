//! What a test's verdict can depend on beyond its own text.

mod files;
mod imports;

use std::sync::OnceLock;

use base::config::Settings;
use files::Files;
use select::scan::Sources;

use super::syntax::{File, Import};

/// Where an import leads.
pub enum Origin<'a> {
    /// To test or support code, whose helpers are judged by what they do.
    Support(&'a File),
    /// To the product, which never counts as an assertion.
    Product,
}

/// The settings and the other files. Only a test that does not assert in its own file asks for those.
pub trait Context: Sync {
    /// The names of calls that count as assertions, beyond the frameworks' own.
    fn assertions(&self) -> &[String];

    /// The files that an import of `from` leads to: none if it is third-party or unresolved.
    fn imported(&self, _from: &File, _import: &Import) -> Vec<Origin<'_>> {
        Vec::new()
    }

    /// The test and support files that may give `from` a `name` that it does not import, nearest first.
    fn declaring(&self, _from: &File, _name: &str) -> Vec<&File> {
        Vec::new()
    }

    /// Whether the product declares a `name` that `from` can use without an import.
    fn is_product(&self, _from: &File, _name: &str) -> bool {
        false
    }
}

/// A file with no project around it, and these extra names of assertions.
#[derive(Default)]
pub struct Alone<'a>(pub &'a [String]);

impl Context for Alone<'_> {
    fn assertions(&self) -> &[String] {
        self.0
    }
}

type Load<'a> = Box<dyn Fn() -> &'a Sources<'a> + Sync + 'a>;

/// A project's files. Each helper file is parsed once, however many threads judge tests.
pub struct Project<'a> {
    settings: &'a Settings,
    load: Load<'a>,
    files: OnceLock<Files<'a>>,
}

impl<'a> Project<'a> {
    /// The files of `sources`.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self::lazy(sources.settings, move || sources)
    }

    /// Calls `load` once a test needs another file.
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
