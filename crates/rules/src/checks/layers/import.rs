//! The [`Import`] type, in which the imports of every language are listed.

/// One import, resolved to a file of the project.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Import<'a> {
    /// The path of the imported file.
    pub target: &'a str,
    /// The line of the import.
    pub line: u32,
    /// True for a type-only import, which is erased before the code runs.
    pub is_type_only: bool,
    /// In Rust, the item that is taken from the target. It matters because a `use` does not load a whole
    /// file.
    pub item: Option<String>,
    /// In Rust, the name that the import gives to what it takes.
    pub name: Option<String>,
}
