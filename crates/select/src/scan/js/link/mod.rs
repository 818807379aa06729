//! Resolves a JavaScript file's facts into its links. Start at [`Linker::link`].
//!
//! `imports` handles plain imports, `patterns` globs and computed specifiers, and `unresolved` imports that
//! lead to no file. `named` handles paths and child processes, `outputs` build output, and `auto_imports`
//! and `nuxt` what frameworks load implicitly. `aliases` and `styles` read the configs that `frameworks` finds.
//! `packages` records the outside packages, and `as_test` decides whether the file is a test.

mod aliases;
mod as_test;
mod auto_imports;
mod frameworks;
mod imports;
mod named;
mod nuxt;
mod outputs;
mod packages;
mod patterns;
mod resolution;
mod styles;
mod unresolved;

use std::sync::{Arc, OnceLock};

use base::path;

use super::data::upward;
use super::resolve::{Resolver, Tsconfigs};
use super::runners::{Plan, Suite};
use super::syntax::{Facts, Load, SCRIPTS, STYLES};
use crate::conventions::{self, Governs, Language};
use crate::scan::memo::Memo;
use crate::scan::{FileId, Links, Sources, Unknown, Via};

/// Links the files of one version of the project.
pub struct Linker<'a> {
    sources: &'a Sources<'a>,
    resolver: Resolver<'a>,
    plans: Memo<Plan>,
    folders: Memo<Folder<'a>>,
    builders: Memo<Vec<FileId>>,
    aliases: aliases::Aliases<'a>,
    offers: Memo<auto_imports::Offers>,
    styles: OnceLock<Vec<styles::StyleOptions>>,
}

/// What a file is for, which limits its links. Every test depends on the configs and on the scripts that run
/// before the tests. These name source files in order to alias, measure or build them, which must not make
/// every test depend on that source.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Code,
    RunnerConfig,
    CompilerConfig,
    Preparation,
}

/// What holds for every file in one folder.
struct Folder<'a> {
    path: String,
    /// The folder of the package that this folder belongs to.
    package: &'a str,
    /// The runner plans in and above this folder, each with its own folder, nearest first.
    plans: Vec<(String, Arc<Plan>)>,
    /// The aliases in and above this folder that no runner's config has.
    aliases: Vec<Arc<Suite>>,
    /// The nearest tsconfigs.
    tsconfigs: Arc<Tsconfigs>,
    /// True if a plugin such as Nuxt adds imports that are not written in any file.
    has_auto_imports: bool,
    imports: Memo<resolution::Resolution>,
}

impl Folder<'_> {
    fn suites(&self) -> impl Iterator<Item = &Suite> {
        self.plans.iter().flat_map(|(_, plan)| &plan.suites)
    }

    /// The suites whose way of resolving may apply here: all but the projects of other packages.
    fn resolving_suites(&self) -> impl Iterator<Item = &Suite> {
        let is_in = |inner: &str, outer: &str| inner == outer || path::beneath(inner, outer).is_some();
        self.plans.iter().flat_map(move |(home, plan)| {
            plan.suites.iter().filter(move |suite| *home == self.package || is_in(&self.path, &suite.root))
        })
    }
}

impl<'a> Linker<'a> {
    /// Creates a linker without reading any file.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        let (plans, folders, builders, aliases, offers, styles) = Default::default();
        Self { sources, resolver: Resolver::new(sources), plans, folders, builders, aliases, offers, styles }
    }

    /// Adds everything that `file` depends on to `links`, and records whether it is a test.
    pub fn link(&self, file: FileId, facts: &Facts, links: &mut Links) {
        let path = self.sources.path(file);
        let folder = self.folder(path::parent(path));
        let is_test = self.link_as_test(&folder, file, facts, links);
        let role = self.role(&folder, file);
        // What a runner's config loads depends on the key, so its suites hold those links instead.
        for import in
            facts.imports.iter().filter(|import| role != Role::RunnerConfig || import.load != Load::Located)
        {
            self.link_import(&folder, file, import, is_test, links);
        }
        self.link_named(&folder, file, role, facts, links);
        self.link_packages(&folder, file, role, facts, links);
        if is_test {
            links.to_spelled(facts.words.modules(self.sources, Language::JavaScript));
        }
        if folder.has_auto_imports && role == Role::Code && !STYLES.contains(&path::extension(path)) {
            self.link_auto_imports(&folder, file, facts, links);
        }
        self.link_style_preludes(&folder, file, links);
        if SCRIPTS.contains(&path::extension(path)) {
            links.to_all(folder.tsconfigs.bases.iter().copied(), Via::Config, 0);
            self.link_as_output(&folder, path, links);
        }
    }

    fn folder(&self, path: &str) -> Arc<Folder<'a>> {
        self.folders.get(path, || {
            let plans =
                upward(path).map(|home| (home, self.plans.get(home, || Plan::read(&self.resolver, home))));
            let mut plans: Vec<_> = plans.filter(|(_, plan)| !plan.suites.is_empty()).collect();
            // A runner that is merely installed in an outer folder is only for the packages that call it.
            let nearest = plans.first().map(|&(home, _)| home);
            plans.retain(|(home, plan)| !plan.is_assumed || Some(*home) == nearest);
            let tsconfigs =
                upward(path).map(|folder| self.resolver.tsconfigs(folder)).find(|found| !found.is_empty());
            let owner = self.resolver.packages().owner(path);
            let package = owner.as_ref().map_or("", |manifest| manifest.folder);
            Folder {
                path: path.to_owned(),
                package,
                plans: plans.into_iter().map(|(home, plan)| (home.to_owned(), plan)).collect(),
                tsconfigs: tsconfigs.unwrap_or_default(),
                aliases: self.aliases.above(&self.resolver, path),
                has_auto_imports: self.has_auto_importer(package),
                imports: Memo::default(),
            }
        })
    }

    fn role(&self, folder: &Folder, file: FileId) -> Role {
        let path = self.sources.path(file);
        // A config may import a constant from the product.
        let is_product = || folder.path.split('/').any(|name| matches!(name, "src" | "lib" | "app"));
        let any = |holds: &dyn Fn(&Plan) -> bool| folder.plans.iter().any(|(_, plan)| holds(plan));
        match conventions::governs(path::name(path)) {
            Some((_, Governs::Code)) => Role::CompilerConfig,
            Some((_, Governs::Tests)) => Role::RunnerConfig,
            None if any(&|plan| plan.configs.contains(&file)) && !is_product() => Role::RunnerConfig,
            None if any(&|plan| plan.preparations.contains(&file)) => Role::Preparation,
            None => Role::Code,
        }
    }

    /// Committed build output is stale as soon as its source changes, and is built again for the tests.
    fn link_as_output(&self, folder: &Folder, path: &str, links: &mut Links) {
        if !matches!(path::extension(path), "js" | "mjs" | "cjs") {
            return;
        }
        let sources = self.resolver.sources_of(path);
        let is_bundle = sources.is_empty()
            && path::beneath(path, folder.package).is_some_and(|inside| inside.starts_with("dist/"))
            && self
                .resolver
                .packages()
                .at(folder.package)
                .is_some_and(|package| package.json["scripts"]["build"].is_string());
        if is_bundle {
            links.to_unknown(
                Unknown::Unresolved { specifier: path.to_owned(), folder: folder.package.to_owned() },
                0,
            );
        } else if !sources.is_empty() {
            links.to_all(
                sources.into_iter().chain(self.builders(folder.package).iter().copied()),
                Via::BuiltFrom,
                0,
            );
        }
    }

    /// The scripts and configs that build the package in `folder`.
    fn builders(&self, folder: &str) -> Arc<Vec<FileId>> {
        self.builders.get(folder, || super::builders::of_package(&self.resolver, folder))
    }
}
