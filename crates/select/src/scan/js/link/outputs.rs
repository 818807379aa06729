//! Works out which build outputs a runner loads for an import, so that they can be built before the tests
//! run.

use base::config::RunnerName;
use base::path;

use super::{Folder, Linker};
use crate::scan::js::resolve::{Found, is_relative, split_name};
use crate::scan::js::runners::Plan;
use crate::scan::{Output, PRISMA_CLIENT, Via, mentions_generating};

/// Words that show that a runner's config resolves imports with the `paths` of a tsconfig.
const PATHS_PLUGINS: [&str; 4] =
    ["tsconfig-paths", "tsconfigPaths", "pathsToModuleNameMapper", "nxViteTsPaths"];
/// These loaders use the `paths` of a single tsconfig, which need not be the nearest.
const PATHS_LOADERS: [&str; 4] = ["tsx", "tsconfig-paths", "next/jest", "@swc-node"];

impl Linker<'_> {
    /// Returns the build outputs that importing `specifier` loads, given that it resolved to `found`.
    pub(super) fn outputs_of(&self, folder: &Folder, specifier: &str, found: &Found) -> Vec<Output> {
        if split_name(specifier).0 == "@prisma/client" {
            return self.prisma_clients(folder);
        }
        if found.outputs.is_empty() {
            return Vec::new();
        }
        // Most runners ignore the `paths` of a tsconfig, which then only serve the editor.
        let mut mapped = Found::default();
        if !is_relative(specifier) {
            self.resolver.add_by_tsconfig(&folder.path, specifier, &mut mapped);
        }
        let is_mapped_to_source = mapped.outputs.is_empty() && !mapped.files.is_empty();
        if is_mapped_to_source && self.follows_paths(folder) {
            return Vec::new();
        }
        let has_other_way =
            found.files.iter().any(|file| file.1 != Via::BuiltFrom && !mapped.files.contains(file))
                || (is_mapped_to_source && self.may_follow_paths(folder));
        let output = |path: &String| {
            let is_binary = matches!(path::extension(path), "node" | "wasm");
            let is_of_sibling = self.resolver.package_folder(path) != folder.package;
            let is_compiled = is_binary
                || !found.absent.contains(path)
                || self.resolver.is_output(path)
                || (is_of_sibling && !mentions_generating(path));
            // The loader of a native addon names a file for every platform.
            Output { path: path.clone(), is_compiled, is_optional: has_other_way || is_binary }
        };
        found.outputs.iter().filter(|path| !path.contains("node_modules/")).map(output).collect()
    }

    /// The client of the package's own schema, or without one that of every schema in the workspace.
    fn prisma_clients(&self, folder: &Folder) -> Vec<Output> {
        let schemas = self.sources.named("schema.prisma").iter().map(|&schema| self.sources.path(schema));
        let mut packages: Vec<_> = schemas.map(|schema| self.resolver.package_folder(schema)).collect();
        if packages.contains(&folder.package) {
            packages = vec![folder.package];
        }
        let paths = packages.into_iter().filter_map(|package| path::join(package, PRISMA_CLIENT));
        paths.map(|path| Output { path, is_compiled: false, is_optional: true }).collect()
    }

    fn follows_paths(&self, folder: &Folder) -> bool {
        let is_bun = |plan: &Plan| plan.suites.iter().all(|suite| suite.runner == RunnerName::Bun);
        folder
            .plans
            .first()
            .is_some_and(|(_, plan)| is_bun(plan) || self.has_config_with(plan, &PATHS_PLUGINS))
    }

    fn may_follow_paths(&self, folder: &Folder) -> bool {
        folder.plans.iter().any(|(_, plan)| {
            let mut words = plan.calls.iter().flat_map(|(call, _)| &call.step.words);
            words.any(|word| PATHS_LOADERS.iter().any(|loader| word.contains(loader)))
                || self.has_config_with(plan, &[&PATHS_PLUGINS[..], &PATHS_LOADERS].concat())
        })
    }

    fn has_config_with(&self, plan: &Plan, words: &[&str]) -> bool {
        let mut configs = plan.configs.iter().filter_map(|&config| self.sources.text(config));
        configs.any(|text| words.iter().any(|word| text.contains(word)))
    }
}
