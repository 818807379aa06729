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

/// The packages that a file loads when it runs, from its name without a folder and its text.
pub fn loaded_packages(name: &str, text: &str) -> Vec<String> {
    let imports = super::guarded(text, || syntax::extract(name, text)).unwrap_or_default().imports;
    let is_loaded = |import: &&syntax::Import| {
        !matches!(import.load, syntax::Load::Guess | syntax::Load::Types | syntax::Load::InlineTypes)
            && !nodejs_built_in_modules::is_nodejs_builtin_module(&import.specifier)
    };
    imports
        .iter()
        .filter(is_loaded)
        .map(|import| resolve::split_name(&import.specifier).0.to_owned())
        .collect()
}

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
