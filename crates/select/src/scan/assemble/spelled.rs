//! Finds modules that may be loaded by name even though a test imports them. A plugin often has a test of its
//! own, so it counts as reached, and the doubts for unreached files would miss its other users.

use base::path;
use foldhash::HashSet;

use super::Assembly;
use crate::graph::Kind;
use crate::scan::{FileId, Via};

const PLUGIN_FOLDERS: &[&str] =
    &["plugins", "extensions", "addons", "adapters", "drivers", "backends", "providers"];

/// Links each reached file to the modules that its strings name. Returns the plugins that no string names and
/// no product code uses, whose names must come from elsewhere.
pub fn add(assembly: &mut Assembly, is_reached: &[bool]) -> Vec<FileId> {
    let (sources, all_links) = (assembly.sources, assembly.links);
    let reached = || sources.files().zip(all_links).filter(|&(file, _)| is_reached[file as usize]);
    let package_of = |file| sources.package_of(sources.path(file));
    let loaders = reached().filter(|(_, links)| links.loads_by_computed_name());
    let with_loader: HashSet<_> = loaders.map(|(file, _)| package_of(file)).collect();

    let relation = assembly.via(Via::Spelled);
    let mut named = HashSet::default();
    for (file, links) in reached() {
        // Libraries also load the modules that a data file names, as with a logging config or a page.
        let can_load = |module| links.language.is_none() || with_loader.contains(package_of(module));
        for &module in &links.spelled {
            if !assembly.is_test(module) && can_load(module) {
                assembly.link(file, module, relation, 0);
                named.insert(module);
            }
        }
    }
    if with_loader.is_empty() {
        return Vec::new();
    }

    let is_product = |file: FileId| assembly.kinds[file as usize] == Kind::Source;
    let is_plugin = |file| is_product(file) && path::is_in(sources.path(file), PLUGIN_FOLDERS);
    let mut plugins: HashSet<_> =
        reached().map(|(file, _)| file).filter(|&file| is_plugin(file) && !named.contains(&file)).collect();
    // Most projects have no plugins, and skip this pass over every link.
    let has_plugins = !plugins.is_empty();
    for (file, links) in reached().take_while(|_| has_plugins) {
        let sets =
            links.sets.iter().flat_map(|(members, via, _)| members.iter().map(|&member| (member, *via)));
        for (used, via) in links.files.iter().map(|&(used, via, _)| (used, via)).chain(sets) {
            if is_product(file) || via == Via::ModuleName {
                plugins.remove(&used);
            }
        }
    }
    assembly.files_in("", |file| plugins.contains(&file))
}
