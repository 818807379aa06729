//! Builds the dependency graph of one version of the project from its source. Start at [`scan`].
//!
//! A [`Scanner`] parses each file into facts (its unresolved imports, paths and commands) and resolves the
//! facts into [`Links`]. Both are cached, so after an edit only that file is scanned again. [`assemble`] then
//! joins the links and adds what no single file shows: configs, settings and doubts.
//!
//! `js`, `python`, `go`, `rust` and `mentions` are the scanners, and `sources` is their view of the project.
//! `facts` and `linked` run them and manage the caches, `file_scanner` runs them on a single file, and
//! `answers` holds the tests that the runners listed. `packages` reads manifests and lockfiles in parts, `meaning`
//! hashes code without its comments and formatting, and `interests` finds the code that does see those. The
//! other files are helpers that the scanners share.

mod answers;
mod assemble;
mod declared;
mod facts;
mod file_scanner;
mod folders;
mod go;
mod grammar;
mod guard;
mod interests;
pub mod js;
mod lines;
mod linked;
mod links;
mod literals;
mod meaning;
mod memo;
mod mentions;
mod output;
pub mod packages;
pub mod python;
pub mod rust;
mod scanner;
mod sources;
mod steps;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;
mod tool_users;
mod words;

pub use answers::{Answers, Listing};
pub use assemble::{Gaps, Outside, Remedy, SEEN_IN_A_RUN};
use base::disk::Cache;
use base::error::{Code, Result};
use base::git::{Entry, Repo};
pub use file_scanner::FileScanner;
use folders::FolderSigns;
pub use guard::{MAX_FILE_BYTES, guarded, on_deep_stacks};
pub use interests::{Detail, Interest};
pub use lines::Lines;
pub use links::{Links, Mention, Unknown, Via};
pub use literals::{Base, PathLiteral};
pub use meaning::Meaning;
pub use output::{Output, PRISMA_CLIENT, is_generator, is_schema, mentions_generating, prisma_schemas};
use scanner::AnyScanner;
pub use scanner::{Scanner, WrittenImport};
pub use sources::{FileId, Read, Sources};
pub use steps::{Step, is_among, pieces_of, steps_of};
use words::Words;

use crate::conventions::Language;
use crate::graph::Builder;

/// Creates every scanner. A file is handled by the first scanner that accepts its name.
fn scanners<'a>(sources: &'a Sources<'a>) -> Vec<Box<dyn AnyScanner + 'a>> {
    vec![
        Box::new(js::JavaScript::new(sources)),
        Box::new(python::Python::new(sources)),
        Box::new(go::Go::new(sources)),
        Box::new(rust::Rust::new(sources)),
        // Last, since it takes the data files that no language claims.
        Box::new(mentions::Mentions::new(sources)),
    ]
}

/// Whether this language has a scanner. Links in other languages have to come from a graph file.
pub fn is_scanned(language: Language) -> bool {
    matches!(
        language,
        Language::JavaScript | Language::Python | Language::Go | Language::Rust | Language::Shell
    )
}

/// Builds the graph of `sources`, in which each file's node is its [`FileId`]. Also returns the files and
/// imports that the scan could not understand.
pub fn scan(sources: &Sources, outside: &Outside, cache: &Cache) -> (Builder, Gaps) {
    let _timer = base::log::timed(|| format!("scanned {} files", sources.files().len()));
    assemble::assemble(sources, &linked::link_all(sources, cache), outside)
}

/// Reads the content of a file. Returns `None` if the file is too large to scan.
pub fn read(repo: &Repo, entry: &Entry) -> Result<Option<Vec<u8>>> {
    match repo.read_at_most(entry, MAX_FILE_BYTES) {
        Err(error) if error.code == Code::LimitExceeded => Ok(None),
        read => read.map(Some),
    }
}
