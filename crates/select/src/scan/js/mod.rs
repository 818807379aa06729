//! The scanner for JavaScript and TypeScript, and for the components and style sheets that they import.
//!
//! [`syntax`] parses one file, [`resolve`] finds the files that a specifier refers to, [`runners`] reads the
//! test scripts and configs, and [`link`] combines the three. Nothing is ever executed. `builders` finds a
//! package's build scripts, `callers` finds the commands that run a test, and the other files are helpers.

mod builders;
mod callers;
mod data;
mod glob;
mod link;
mod package_names;
mod resolve;
mod runners;
mod syntax;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

pub use builders::{builders_of, is_build_script, is_bundler};
pub use callers::{Caller, Callers, compiled_name};
pub(super) use package_names::{link_named_in, npm_names_in};
pub use resolve::{DEPENDENCY_KEYS, Manifest, Packages, is_output_name};
pub use runners::{Wrapper, detect, steps};
pub(crate) use syntax::{SCRIPTS, Shape, Shapes, is_read_by_tools, meaning, parse_strictly};

use super::{FileId, Links, Scanner, Sources, WrittenImport};

/// Returns the packages that a file loads at run time. `name` is the file's name without its folder.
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

/// The scanner for JavaScript and TypeScript.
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
        self.linker().link(file, facts, links);
    }

    fn resolve(&self, import: WrittenImport) -> Vec<FileId> {
        self.linker().file_of(import.path, import.module).into_iter().collect()
    }
}

impl<'a> JavaScript<'a> {
    fn linker(&self) -> &link::Linker<'a> {
        self.linker.get_or_init(|| link::Linker::new(self.sources))
    }
}
