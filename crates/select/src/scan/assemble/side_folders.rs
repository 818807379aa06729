//! Finds the side folders: docs sites, examples, benchmarks and tools' folders that nothing outside them uses.
//! A doubt about a file in one only concerns the code in that same folder. Start at [`SideFolders::find`].

use base::path;
use foldhash::{HashMap, HashSet};

use super::Assembly;
use crate::conventions;
use crate::scan::{FileId, Sources, Via};

/// These only count at the top of a package, or as a package. Deeper down they may be part of the product.
const NAMES: &[&str] = &[
    "doc",
    "docs",
    "documentation",
    "example",
    "examples",
    "demo",
    "demos",
    "playground",
    "playgrounds",
    "bench",
    "benchmark",
    "benchmarks",
];

/// The side folder of each file, if it is in one.
pub struct SideFolders<'a>(Vec<Option<&'a str>>);

impl<'a> SideFolders<'a> {
    /// Looks at the links and strings of the files that tests reach.
    pub fn find(assembly: &Assembly<'a>, is_reached: &[bool]) -> Self {
        let sources = assembly.sources;
        let mut by_parent = HashMap::default();
        let home_of =
            |path| *by_parent.entry(path::parent(path)).or_insert_with(|| named_as_side(sources, path));
        let homes: Vec<_> = sources.files().map(|file| sources.path(file)).map(home_of).collect();
        let (mut entered, mut spelled) = (HashSet::default(), HashSet::default());
        let has_any = homes.iter().any(Option::is_some);
        for (file, links) in
            sources.files().zip(assembly.links).filter(|&(file, _)| has_any && is_reached[file as usize])
        {
            let files = links.files.iter().filter(|(_, via, _)| *via != Via::SameName).map(|link| link.0);
            let sets = links.sets.iter().filter(|(_, via, _)| *via != Via::SameName).flat_map(|set| &set.0);
            let used = files.chain(sets.copied()).filter_map(|used| homes[used as usize]);
            entered.extend(used.filter(|&home| Some(home) != homes[file as usize]));
            let folders = links.folders.all.iter().map(|folder| &*folder.path);
            spelled.extend(folders.filter(|folder| path::beneath(sources.path(file), folder).is_none()));
        }
        // To spell a folder that merely holds a side folder, such as `packages`, is not to use it.
        for folder in
            spelled.into_iter().filter(|folder| named_as_side(sources, &format!("{folder}/_")).is_some())
        {
            entered.extend(sources.beneath(folder).filter_map(|file| homes[file as usize]));
        }
        // The settings may lead into a folder too.
        let declared = sources
            .files()
            .filter(|&file| sources.settings.edges.iter().any(|edge| edge.to.matches(sources.path(file))));
        entered.extend(declared.filter_map(|file| homes[file as usize]));
        Self(homes.into_iter().map(|home| home.filter(|home| !entered.contains(home))).collect())
    }

    /// Returns the side folder that holds `file`, if any.
    pub fn of(&self, file: FileId) -> Option<&'a str> {
        self.0[file as usize]
    }
}

/// The outermost folder above `path` that is named like a side folder, whether or not anything uses it. A
/// package in such a folder is a side folder of its own.
fn named_as_side<'p>(sources: &Sources, path: &'p str) -> Option<&'p str> {
    let is_side = |&folder: &&str| {
        let name = path::name(folder);
        let is_package = || {
            sources.package_of(&format!("{folder}/_")) == folder
                || matches!(path::parent(folder), "packages" | "apps")
        };
        let is_on_top = || sources.package_of(folder) == path::parent(folder);
        let is_site = name == "website" || name.starts_with("docs-") || name.ends_with("-docs");
        let is_named = conventions::is_tools_folder(name)
            || (NAMES.contains(&name) && (is_on_top() || is_package()))
            || (is_site && is_package());
        is_named && !conventions::is_in_test_folder(folder)
    };
    let (folder, package) = (path::ancestors(path).filter(is_side).last()?, sources.package_of(path));
    Some(if package.len() > folder.len() { package } else { folder })
}
