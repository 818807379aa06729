//! Reads the tsconfig and jsconfig files of one folder into [`Tsconfigs`]: their path mappings, output
//! folders and base configs. Runners differ in which of the files they read, so all of them count.

use std::sync::Arc;

use base::path;
use oxc_resolver::TsConfig;

use super::files::{Files, inside};
use crate::scan::FileId;
use crate::scan::js::data;

/// The configs of one folder, and those that they refer to.
#[derive(Default)]
pub struct Tsconfigs {
    configs: Vec<Arc<TsConfig>>,
    /// The files that the configs extend.
    pub bases: Vec<FileId>,
    /// Each `outDir`, with the folders that may be compiled into it.
    pub outputs: Vec<(String, Vec<String>)>,
    /// True if `import { type A }` still loads its module.
    pub keeps_inline_types: bool,
}

impl Tsconfigs {
    /// Reads the configs directly in `folder`, and those of the same package that they reference.
    pub fn read(files: &Files, folder: &str) -> Self {
        let (sources, mut all) = (files.packages.sources, Self::default());
        if data::first_in(
            sources,
            folder,
            ["tsconfig.json", "jsconfig.json", "tsconfig.base.json", "package.json"],
        )
        .is_none()
        {
            return all;
        }
        let is_config = |name: &str| {
            (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && path::extension(name) == "json"
        };
        let own = sources
            .children(folder)
            .map(|file| sources.path(file))
            .filter(|path| is_config(path::name(path)));
        for config in own.filter_map(|path| files.tsconfig(path)) {
            // Another package's config only applies to that package's files.
            let is_near = |other: &&Arc<TsConfig>| {
                inside(other.path()).is_some_and(|path| {
                    sources.package_of(&path) == sources.package_of(&format!("{folder}/_"))
                })
            };
            for config in std::iter::once(&config).chain(config.references_resolved.iter().filter(is_near)) {
                all.add(files, config);
            }
        }
        all
    }

    fn add(&mut self, files: &Files, config: &Arc<TsConfig>) {
        if self.configs.iter().any(|known| known.path() == config.path()) {
            return;
        }
        let (sources, options) = (files.packages.sources, &config.compiler_options);
        let find = |path: &std::path::Path| sources.find(&inside(path)?);
        let bases: Vec<_> = config.extended_paths().iter().filter_map(|path| find(path)).collect();
        if let Some(output) = options.out_dir.as_deref().and_then(inside) {
            let root_in = |file| {
                path::join(
                    path::parent(sources.path(file)),
                    data::read(sources, file)?["compilerOptions"]["rootDir"].as_str()?,
                )
            };
            // Without `rootDir`, it is the folder that all inputs share.
            let included = config.include.iter().flatten().filter_map(|glob| inside(glob));
            let included = included.map(|glob| glob.split("/*").next().unwrap_or_default().to_owned());
            let roots = find(config.path()).into_iter().chain(bases.iter().copied()).filter_map(root_in);
            self.outputs.push((output, roots.chain(included).chain(inside(config.directory())).collect()));
        }
        self.keeps_inline_types |= options.verbatim_module_syntax == Some(true)
            || options.preserve_value_imports == Some(true)
            || options.imports_not_used_as_values.as_deref().is_some_and(|mode| mode != "remove");
        self.bases.extend(bases);
        self.configs.push(config.clone());
    }

    /// Whether the folder has no config that could be read.
    pub fn is_empty(&self) -> bool {
        self.configs.is_empty()
    }

    /// Returns, for each config, the paths that `paths` or `baseUrl` map `specifier` to, in the order to try.
    pub fn places(&self, specifier: &str) -> impl Iterator<Item = Vec<String>> {
        self.configs.iter().map(move |config| {
            let base = config.compiler_options.base_url.as_ref().map(|base| base.join(specifier));
            config
                .resolve_path_alias_or_base_url(specifier)
                .iter()
                .chain(&base)
                .filter_map(|path| inside(path))
                .collect()
        })
    }

    /// Returns the paths that `rootDirs` makes equivalent to `path`.
    pub fn merged_with(&self, path: &str) -> Vec<String> {
        let lists = self.configs.iter().filter_map(|config| config.compiler_options.root_dirs.as_ref());
        let roots: Vec<_> = lists.flatten().filter_map(|root| inside(root)).collect();
        let rests = roots.iter().filter_map(|root| path::beneath(path, root));
        rests.flat_map(|rest| roots.iter().filter_map(move |root| path::join(root, rest))).collect()
    }
}
