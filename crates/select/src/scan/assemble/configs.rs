//! Links code and tests to the manifests, lockfiles and runner configs that apply to them, so that a change
//! to such a file selects the tests beneath its folder.

use std::collections::BTreeMap;

use base::path;

use super::Assembly;
use crate::conventions::{self, Governs, Language};
use crate::scan::Via;

/// Adds a doubt from each file to the configs of its language in the folders above it.
pub fn add(assembly: &mut Assembly) {
    let sources = assembly.sources;
    let mut configs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in sources.files() {
        let path = sources.path(file);
        let Some((language, governs)) = conventions::governs(path::name(path)) else { continue };
        let is_mere_namesake =
            conventions::is_manifest(path::name(path)) && sources.package_of(path) != path::parent(path);
        let is_for_a_tool = path::name(path).starts_with("tsconfig.")
            && conventions::tool_of(path, sources.package_of(path)).is_some();
        if !is_mere_namesake && !is_for_a_tool && !sources.settings.inert.matches(path) {
            configs.entry((path::parent(path), language, governs)).or_default().push(file);
        }
    }
    let relation = assembly.via(Via::Config);
    for ((folder, language, governs), files) in configs {
        let group = assembly.loaded_group(&group_name(folder, language, governs), files);
        let is_governed = |file| {
            assembly.language(file) == Some(language) && (governs == Governs::Code || assembly.is_test(file))
        };
        for file in assembly.files_in(folder, is_governed) {
            assembly.link(file, group, relation, 0);
        }
    }
}

/// The name of the group that the code or tests beneath `folder` depend on.
pub fn group_name(folder: &str, language: Language, governs: Governs) -> String {
    format!("{language:?} {governs:?} configs in {folder}")
}
