//! Links a file to the folders that it spells as plain strings, if it lists folders or hands them to code that
//! does. Start at [`add`].

use base::path;

use super::Assembly;
use super::remedies::LISTED;
use crate::conventions::{self, BUILD_FOLDERS};
use crate::graph::{Reads, Relation, Strength};
use crate::scan::folders::{Sign, SpelledFolder};
use crate::scan::{FileId, Via, literals};

/// Tools for other people's projects spell these names, and do not mean their own folders.
const COMMON_FOLDERS: &[&str] = &["src", "app", "packages", "apps", "scripts", "bin"];

/// Adds the doubts for the folders that the reached files spell.
pub fn add(assembly: &mut Assembly, is_reached: &[bool]) {
    let (sources, all_links) = (assembly.sources, assembly.links);
    let read = assembly.graph.intern(Relation::new(LISTED, Strength::ContentOnly, Reads::Text));
    let loaded = assembly.doubt(LISTED);
    for (file, links) in sources.files().zip(all_links) {
        if !is_reached[file as usize] || links.folders.all.is_empty() {
            continue;
        }
        let listers = listers_for(assembly, file);
        let may_load =
            listers.iter().chain([&file]).any(|&it| all_links[it as usize].loads_by_computed_name());
        for folder in &links.folders.all {
            if !is_listed(assembly, file, folder, &listers) {
                continue;
            }
            let SpelledFolder { path, pattern, line, .. } = folder;
            let fits = |member| {
                let inside = path::beneath(sources.path(member), path).unwrap_or_default();
                (pattern.is_empty() || literals::matches(pattern, inside))
                    && !sources.settings.inert.matches(sources.path(member))
            };
            let known = assembly.graph.nodes().len();
            let group = assembly.group(&format!("listed {may_load} {pattern} in {path}"), []);
            if assembly.graph.nodes().len() > known {
                for member in assembly.files_in(path, fits) {
                    let is_module = assembly.language(member).is_some() && !assembly.is_test(member);
                    assembly.link(group, member, if may_load && is_module { loaded } else { read }, 0);
                }
            }
            assembly.link(file, group, assembly.contains, *line);
        }
    }
}

/// The files that may list a folder for `file`: itself, and those that it imports or starts, also through an
/// index.
fn listers_for(assembly: &Assembly, file: FileId) -> Vec<FileId> {
    let used_by = |user: FileId| {
        let links = assembly.links[user as usize].files.iter();
        links
            .filter(|(_, via, _)| matches!(via, Via::Import | Via::Process | Via::BuiltFrom))
            .map(|link| link.0)
    };
    let is_index = |&other: &FileId| matches!(path::stem(assembly.path(other)), "index" | "__init__");
    let near = used_by(file).chain(used_by(file).filter(is_index).flat_map(used_by));
    near.chain([file]).filter(|&other| assembly.links[other as usize].folders.lists_any).collect()
}

fn is_listed(assembly: &Assembly, file: FileId, folder: &SpelledFolder, listers: &[FileId]) -> bool {
    if assembly.is_product(file) {
        let inside = format!("{}/_", folder.path);
        let name = path::name(&folder.path);
        let is_its_own = path::beneath(assembly.path(file), &folder.path).is_none()
            && !COMMON_FOLDERS.contains(&name)
            && !BUILD_FOLDERS.contains(&name)
            && !conventions::is_in_test_folder(&inside)
            && !conventions::is_example_folder(name);
        return is_its_own && (folder.sign == Sign::Listed || !listers.is_empty());
    }
    match folder.sign {
        Sign::Listed => true,
        Sign::Named => !listers.is_empty(),
        // The product is often given a root folder, to find a few files in it.
        Sign::Enclosing => listers.iter().any(|&lister| !assembly.is_product(lister)),
    }
}
