//! Which build output an import makes a runner load.

use super::{Folder, Linker};
use crate::path;
use crate::scan::js::resolve::{Found, is_relative, split_name};
use crate::scan::js::runners::Runner;
use crate::scan::{Output, PRISMA_CLIENT, Via, speaks_of_generating};

/// What a runner's config says in order to resolve by the `paths` of a tsconfig.
const PATHS_PLUGINS: [&str; 4] =
    ["tsconfig-paths", "tsconfigPaths", "pathsToModuleNameMapper", "nxViteTsPaths"];

impl Linker<'_> {
    pub(super) fn outputs_of(&self, folder: &Folder, specifier: &str, found: &Found) -> Vec<Output> {
        if split_name(specifier).0 == "@prisma/client" {
            return self.prisma_clients(folder);
        }
        if found.outputs.is_empty() || self.is_led_to_source(folder, specifier) {
            return Vec::new();
        }
        let has_other_way = found.files.iter().any(|&(_, via)| via != Via::BuiltFrom);
        let output = |path: &String| {
            let is_binary = matches!(path::extension(path), "node" | "wasm");
            let is_of_sibling = self.resolver.package_folder(path) != folder.package;
            let is_compiled = is_binary
                || !found.absent.contains(path)
                || self.resolver.is_output(path)
                || (is_of_sibling && !speaks_of_generating(path));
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

    /// Whether a tsconfig maps `specifier` to source, and the runner is known to follow that. Most
    /// runners do not: the mapping then only serves the editor, and the tests load the build.
    fn is_led_to_source(&self, folder: &Folder, specifier: &str) -> bool {
        if is_relative(specifier) {
            return false;
        }
        let mut mapped = Found::default();
        self.resolver.add_by_tsconfig(folder.path, specifier, &mut mapped);
        let Some((_, plan)) =
            folder.plans.first().filter(|_| mapped.outputs.is_empty() && !mapped.files.is_empty())
        else {
            return false;
        };
        let mut configs = plan.configs.iter().filter_map(|&config| self.sources.text(config));
        plan.suites.iter().all(|suite| suite.runner == Runner::Bun)
            || configs.any(|text| PATHS_PLUGINS.iter().any(|plugin| text.contains(plugin)))
    }
}
