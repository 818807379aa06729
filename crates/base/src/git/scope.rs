//! [`Scope`] says which two versions of the project to compare.

/// Which two versions to compare. The default is HEAD and the working tree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// Compare from the merge base of this revision and HEAD, instead of from HEAD.
    pub base: Option<String>,
    /// Compare with the index instead of the working tree.
    pub staged: bool,
}
