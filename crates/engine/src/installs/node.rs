//! Compares `node_modules` with the ranges in `package.json` and pnpm's catalogs, and with the lockfile.
//! Start at [`mismatches`] for wrong or missing versions, and at [`removed`] for removed dependencies.

use std::path::Path;

use base::disk::node_modules;
use base::path;
use nodejs_semver::{Range, Version};
use select::scan::Sources;
use select::scan::js::Packages;
use serde_json::Value;

use super::node_locks::Install;
use super::{Disk, Mismatch, importers, read};

const MANIFEST: &str = "package.json";
const WORKSPACE: &str = "pnpm-workspace.yaml";

/// How `node_modules` differs from each manifest or lockfile that is changed, or newer than the install.
pub fn mismatches(sources: &Sources, disk: &Disk) -> Vec<Mismatch> {
    let (requirements, mut found) = (std::cell::LazyCell::new(|| Requirements::read(sources)), Vec::new());
    for manifest in sources.named(MANIFEST).iter().map(|&file| sources.path(file)) {
        let install = Install::around(sources, disk, path::parent(manifest));
        let mut add = |list: &str, is_newer, (problem, may_be_deliberate)| {
            let command = (install.command().to_owned(), install.folder.to_owned());
            found.push(Mismatch {
                list: list.to_owned(),
                problem,
                command,
                may_be_deliberate,
                is_newer,
                importers: Vec::new(),
            });
        };
        let catalogs = sources.find(WORKSPACE).map(|_| WORKSPACE);
        let lists = || std::iter::once(manifest).chain(catalogs);
        if lists().any(|list| disk.has_changed(list, install.time)) {
            // A package outside the workspace, such as an example, merely sees the packages above it.
            let is_own = install.folder == path::parent(manifest)
                || disk.path(path::parent(manifest)).join("node_modules").is_dir();
            let is_newer = is_own && lists().any(|list| disk.is_newer(list, install.time));
            for fault in requirements.faults(disk, manifest, install.time.is_some()) {
                add(manifest, is_newer, fault);
            }
        }
        if let Some(lockfile) = install.lockfile.as_ref().filter(|_| install.folder == path::parent(manifest))
            && disk.has_changed(lockfile, install.time)
        {
            for fault in install.faults(sources, disk).unwrap_or_default() {
                add(lockfile, disk.is_newer(lockfile, install.time), fault);
            }
        }
    }
    found
}

/// The dependencies that the change removed from the manifests in `before`, but that are still installed and
/// imported.
pub fn removed(sources: &Sources, before: &Sources, disk: &Disk) -> Vec<Mismatch> {
    let (packages, old_packages, mut found) = (Packages::new(sources), Packages::new(before), Vec::new());
    let is_declared = |folder: &str, name: &str| {
        packages.above(folder).any(|it| it.dependency(name).is_some() || it.name() == Some(name))
    };
    for manifest in disk.changed.iter().filter(|file| path::name(file) == MANIFEST) {
        let folder = path::parent(manifest);
        let install = Install::around(sources, disk, folder);
        // A package that survived a later install is needed by another, so a fresh install has it too.
        let is_installed_since =
            install.time.is_some() && base::disk::modified(&disk.path(manifest)) <= install.time;
        let Some(old) = old_packages.at(folder).filter(|_| !is_installed_since) else { continue };
        for name in old.dependencies().filter(|name| !is_declared(folder, name)) {
            if node_modules::find(&disk.path(folder), name).is_some() {
                let mut files = importers::of_package(sources, folder, name);
                files.retain(|file| !is_declared(path::parent(file), name));
                let command = (install.command().to_owned(), install.folder.to_owned());
                found.extend(Mismatch::of_removal(manifest, name, files, command));
            }
        }
    }
    found
}

/// Which versions the project asks for.
struct Requirements<'a> {
    sources: &'a Sources<'a>,
    workspace: Value,
    /// The words of every override, among which are the packages that may have any version.
    overridden: Vec<String>,
}

impl<'a> Requirements<'a> {
    fn read(sources: &'a Sources<'a>) -> Self {
        let root = json(sources, MANIFEST).unwrap_or_default();
        let workspace = sources.find(WORKSPACE).and_then(|file| sources.text(file));
        let workspace: Value =
            workspace.and_then(|yaml| serde_yaml_ng::from_str(&yaml).ok()).unwrap_or_default();
        let overrides =
            [&root["overrides"], &root["resolutions"], &root["pnpm"]["overrides"], &workspace["overrides"]];
        let overridden =
            overrides.map(Value::to_string).concat().split(['"', '/', '@', '>']).map(Into::into).collect();
        Self { sources, workspace, overridden }
    }

    /// Describes each dependency of `manifest` that is missing or installed in a wrong version. The flag is
    /// true for a missing one, which may be deliberate.
    fn faults(&self, disk: &Disk, manifest: &str, is_managed: bool) -> Vec<(String, bool)> {
        let (folder, manifest) =
            (disk.path(path::parent(manifest)), json(self.sources, manifest).unwrap_or_default());
        let lists =
            ["dependencies", "devDependencies"].into_iter().filter_map(|list| manifest[list].as_object());
        let is_overridden = |name: &str| self.overridden.iter().any(|word| word == path::name(name));
        let is_there = |name: &str| node_modules::find(&folder, name).is_some();
        let fault = |(name, written): (&String, &Value)| {
            let wanted = self.range(name, written.as_str()?)?;
            if is_managed && !is_there(name) && manifest["optionalDependencies"].get(name).is_none() {
                return Some((format!("asks for {name}, which is not installed"), true));
            }
            let installed = installed_version(&folder, name)?;
            (!Range::parse(wanted).ok()?.satisfies(&installed))
                .then(|| (format!("asks for {name} {wanted}, but {installed} is installed"), false))
        };
        lists.flatten().filter(|(name, _)| !is_overridden(name)).filter_map(fault).collect()
    }

    /// The version range that `written` asks for. `None` for a URL, a path, a workspace or any version.
    fn range<'w>(&'w self, name: &str, written: &'w str) -> Option<&'w str> {
        let written = match written.strip_prefix("catalog:") {
            Some("" | "default") if self.workspace["catalog"].is_object() => {
                self.workspace["catalog"][name].as_str()?
            }
            Some("") => self.workspace["catalogs"]["default"][name].as_str()?,
            Some(catalog) => self.workspace["catalogs"][catalog][name].as_str()?,
            None => written,
        };
        let range = if written.starts_with("npm:") { written.rsplit_once('@')?.1 } else { written };
        (!range.contains([':', '/']) && range.contains(|digit: char| digit.is_ascii_digit())).then_some(range)
    }
}

fn json(sources: &Sources, file: &str) -> Option<Value> {
    serde_json::from_str(&sources.text(sources.find(file)?)?).ok()
}

fn installed_version(folder: &Path, name: &str) -> Option<Version> {
    let real = node_modules::find(folder, name)?.real;
    // A symlink to the project's own package always has the version that the change gives it.
    real.iter().find(|&part| part == node_modules::FOLDER)?;
    let manifest: Value = serde_json::from_str(&read(&real.join(MANIFEST))?).ok()?;
    Version::parse(manifest["version"].as_str()?).ok()
}
