//! Adds the doubts: links that are assumed where the scanners cannot see, each with its reason. It finds the
//! files whose users are not all known, and passes them to the modules that guess who may use them.

use super::reached::Reached;
use super::side_folders::SideFolders;
use super::{Assembly, Gaps, listed, pictures, spelled, unknowns, unnamed};

/// Adds the doubts to the graph, and returns the files and imports that the scan could not understand.
pub fn add(assembly: &mut Assembly) -> Gaps {
    let Reached { by_any_link: is_reached, is_claimed } = Reached::of(assembly);
    let mut unclaimed = assembly.files_in("", |file| !is_claimed[file as usize] && !assembly.is_inert(file));
    pictures::remove_illustrations(assembly, &mut unclaimed, &is_reached);
    let side_folders = SideFolders::find(assembly, &is_reached);
    let plugins = spelled::add(assembly, &is_reached);
    listed::add(assembly, &is_reached);
    unnamed::add(assembly, &unclaimed, &is_reached, &side_folders);
    unknowns::add(assembly, [unclaimed, plugins].concat(), &side_folders)
}
