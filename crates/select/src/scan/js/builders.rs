//! Finds the project files that take part in a package's build without being its source: build scripts,
//! bundler configs and tools from the same workspace. Start at [`builders_of`].

use base::path;

use super::data;
use super::resolve::{Found, Manifest, Resolver};
use super::runners;
use super::syntax::SCRIPTS;
use crate::conventions;
use crate::scan::{FileId, Sources, Step, is_generator};

const BUILD_SCRIPTS: [&str; 6] = ["build", "compile", "bundle", "transpile", "prepare", "postinstall"];
const BUNDLERS: [&str; 9] =
    ["tsup", "tsdown", "rollup", "rolldown", "webpack", "vite", "esbuild", "build", "rspack"];

/// Whether a script of this name builds its package or generates code for it.
pub fn is_build_script(name: &str) -> bool {
    BUILD_SCRIPTS.contains(&name) || is_generator(name)
}

/// Whether `name.config.js` is the config of a bundler.
pub fn is_bundler(name: &str) -> bool {
    BUNDLERS.contains(&name)
}

/// Returns, for each package in `folders`, the scripts, configs and workspace programs that build it.
pub fn builders_of<'f>(sources: &Sources, folders: impl Iterator<Item = &'f str>) -> Vec<Vec<FileId>> {
    let resolver = Resolver::new(sources);
    folders.map(|folder| of_package(&resolver, folder)).collect()
}

/// Returns the files that build the package in `folder`, or none if it has no `package.json`.
pub(super) fn of_package(resolver: &Resolver, folder: &str) -> Vec<FileId> {
    let Some(package) = resolver.packages().at(folder) else { return Vec::new() };
    let (sources, scripts) = (resolver.sources(), &package.json["scripts"]);
    let all = scripts.as_object().into_iter().flat_map(serde_json::Map::keys);
    let wanted = all.filter(|name| is_build_script(name));
    let steps: Vec<_> = wanted.flat_map(|name| runners::steps(scripts, name)).collect();

    let mut files = runners::files_run_by(resolver, folder, &steps);
    let configs = BUNDLERS.iter().flat_map(|tool| SCRIPTS.map(|end| format!("{tool}.config.{end}")));
    files.extend(configs.filter_map(|name| data::first_in(sources, folder, [&*name])));
    for step in &steps {
        files.extend(given_from_outside(sources, folder, step));
        files.extend(workspace_program(resolver, &package, step.program()));
    }
    files
}

/// The files beyond the package that a step is given, such as a config that all packages share.
fn given_from_outside(sources: &Sources, package: &str, step: &Step) -> impl Iterator<Item = FileId> {
    let folder = path::join(package, &step.folder).unwrap_or_default();
    let values = step.words.iter().filter_map(|word| word.rsplit('=').next());
    let paths = values.filter_map(move |value| path::join(&folder, value));
    paths.filter(move |path| path::beneath(path, package).is_none()).filter_map(|path| sources.find(&path))
}

/// The source of `program`, if a package of the workspace provides it to `user`.
fn workspace_program(resolver: &Resolver, user: &Manifest, program: &str) -> Vec<FileId> {
    let (packages, sources) = (resolver.packages(), resolver.sources());
    let mut files = Vec::new();
    for tool in packages.all().filter(|tool| tool.folder != user.folder) {
        let bins = tool.bins();
        let Some((_, file)) = bins.iter().find(|(name, _)| *name == program) else { continue };
        let mut found = Found::default();
        if path::join(tool.folder, file).is_some_and(|file| resolver.add_path(&file, false, &mut found)) {
            files.extend(found.ids());
        } else {
            // A bundle can hold anything in its package.
            let is_code =
                |file: &str| SCRIPTS.contains(&path::extension(file)) && !conventions::is_test_name(file);
            files.extend(sources.beneath(tool.folder).filter(|&file| is_code(sources.path(file))));
        }
    }
    files
}
