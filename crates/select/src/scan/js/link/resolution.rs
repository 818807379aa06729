//! [`Resolution`] is the result of resolving one import, whether or not a file was found.

use crate::scan::{FileId, Output, Unknown, Via};

/// What one specifier resolves to from one folder.
#[derive(Default)]
pub struct Resolution {
    /// The files that the specifier may load, each with the cause of the link.
    pub files: Vec<(FileId, Via)>,
    /// What to assume because the specifier does not fully resolve.
    pub doubts: Vec<Unknown>,
    /// The build outputs that the specifier loads.
    pub outputs: Vec<Output>,
    /// True if it is only a guess that this module is in the project.
    pub is_guess: bool,
}
