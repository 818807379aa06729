//! JavaScript and TypeScript, with the components and style sheets that they import.
//!
//! [`syntax`] reads one file, [`resolve`] finds what a specifier means, [`runners`] reads the test
//! scripts and configs, and [`link`] puts the three together. Nothing is ever executed.

mod builders;
mod callers;
mod data;
mod glob;
mod link;
mod resolve;
mod runners;
mod syntax;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

pub use builders::builders_of;
pub use callers::{Caller, Callers, compiled_name};
pub use resolve::{Manifest, Packages, is_output_name};
pub use runners::{detect, steps};

use super::{FileId, Links, Scanner, Sources};

/// The scanner.
pub struct JavaScript<'a> {
    sources: &'a Sources<'a>,
    linker: OnceLock<link::Linker<'a>>,
}

impl<'a> Scanner<'a> for JavaScript<'a> {
    type Facts = syntax::Facts;

    fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, linker: OnceLock::new() }
    }

    fn reads(name: &str) -> bool {
        syntax::reads(name)
    }

    fn extract(name: &str, text: &str) -> Option<Self::Facts> {
        syntax::extract(name, text)
    }

    fn link(&self, file: FileId, facts: &Self::Facts, links: &mut Links) {
        self.linker.get_or_init(|| link::Linker::new(self.sources)).link(file, facts, links);
    }
}
