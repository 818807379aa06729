//! Rust's tree of modules: which modules a file declares, and in which files they lie.
//!
//! The scanner links by these rules, the Cargo runner names tests by them, and the check for layers resolves
//! paths by them.

use base::path;

use super::facts::{self, Module};
use crate::scan::guarded;

/// The files that may hold the module at `place`, which is its path without an extension.
pub fn files_of(place: &str) -> [String; 2] {
    [format!("{place}.rs"), format!("{place}/mod.rs")]
}

/// The folder in which the child modules of `file` lie. `is_root` says that it is the root of a crate.
pub fn folder_of(file: &str, is_root: bool) -> &str {
    if is_root || path::name(file) == "mod.rs" { path::parent(file) } else { file.trim_end_matches(".rs") }
}

/// The `mod name;` declarations at the top level of `text`.
pub fn declared_in(text: &str) -> Vec<Module> {
    let modules = guarded(text, || facts::extract("", text)).map(|facts| facts.modules);
    modules.into_iter().flatten().filter(|module| module.folder.is_empty()).collect()
}

/// The modules on the way from a crate's `root` to `file`, outermost first, or `None` if plain declarations do
/// not lead there. `read` gives the text of a file, if it exists.
pub fn path_to(root: &str, file: &str, read: impl Fn(&str) -> Option<String>) -> Option<Vec<Module>> {
    if root == file {
        return Some(Vec::new());
    }
    let mut folder = folder_of(root, true).to_owned();
    let inside = path::beneath(file, &folder)?;
    let (mut text, mut way) = (read(root)?, Vec::new());
    for name in inside.strip_suffix("/mod.rs").or_else(|| inside.strip_suffix(".rs"))?.split('/') {
        way.push(
            declared_in(&text).into_iter().find(|module| module.name == name && module.paths.is_empty())?,
        );
        folder = path::join(&folder, name)?;
        text = files_of(&folder).iter().find_map(|file| read(file))?;
    }
    Some(way)
}
