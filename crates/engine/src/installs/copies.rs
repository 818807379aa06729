//! Handles copies of the project's own packages in `node_modules`: `file:` dependencies, and those that pnpm
//! injects. Start at [`outdated_copies`].
//!
//! A copy is not updated when its source changes. In the user's tree, the tests that load an outdated copy
//! are refused. A checkout may be written to, so it gets fresh copies of its own version instead.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use base::disk::node_modules::{self, FOLDER as NODE_MODULES, Installed};
use base::error::{Error, Result};
use base::git::native_path;
use base::{disk, path};
use indexmap::IndexMap;
use select::conventions::{self, Language};
use select::scan::Sources;
use select::scan::js::{Manifest, Packages};
use select::{Change, Project};
use serde_json::Value;

use super::node_locks::Install;
use super::{Disk, importers, read};
use crate::builds::{Test, Unbuilt};
use crate::runner::{Failure, FailureKind, Site};

/// The text that pnpm puts in the folder name of a copy. Our copies in a checkout use it too, so that they
/// are recognised again.
const COPY_MARK: &str = "file+";
/// The fields of a manifest that decide what is loaded. A manager may rewrite the others.
const LOADING_FIELDS: [&str; 7] = ["main", "module", "browser", "exports", "imports", "type", "bin"];

struct Copied {
    /// The folder of the package that the copy was made from.
    source: String,
    /// The folder of each package that loads the copy, with the name of the dependency that leads to it.
    users: BTreeSet<(String, String)>,
    /// The entries in the project's `node_modules` folders that resolve to the copy.
    places: Vec<PathBuf>,
    dependencies: Vec<String>,
}

/// The copies, keyed by their real folders.
type Copies = IndexMap<PathBuf, Copied>;

/// The `tests` that would load a copy which differs from its package as built at `site`, each with its
/// failure. If `site` is a checkout, this refreshes the copies there instead and returns no tests.
pub fn outdated_copies(project: &Project, change: &Change, tests: &[Test], site: &Site) -> Result<Unbuilt> {
    let disk = Disk { root: &site.root, changed: &change.files };
    let home = Disk { root: project.config.root.path(), ..disk };
    let scripts = tests.iter().filter(|(test, _)| Language::of(test) == Some(Language::JavaScript));
    let folders: BTreeSet<_> = scripts.flat_map(|(test, _)| path::ancestors(test)).collect();
    let packages = folders.into_iter().filter(|it| change.tree.get(&manifest_in(it)).is_some());
    if !packages.into_iter().any(|folder| Install::may_have_copies(&home.path(folder))) {
        return Ok(Unbuilt::new());
    }
    let outdated = project.with_sources(&change.tree, |sources| {
        let copies = find(sources, &disk);
        if disk.root != home.root {
            return renew(&copies, &disk).map(|()| Vec::new()).map_err(|cause| Error::io(disk.root, &cause));
        }
        Ok(copies.iter().filter_map(|(real, copy)| copy.refusal(real, sources, &disk, change)).collect())
    })??;
    if outdated.is_empty() {
        return Ok(Unbuilt::new());
    }
    project.with_view(change, |view| {
        let mut refused = Unbuilt::new();
        for (files, failure) in &outdated {
            let loaders = importers::tests_behind(&view.graph(), files, tests);
            refused.extend(loaders.into_iter().map(|test| (test, failure.clone())));
        }
        refused
    })
}

fn manifest_in(folder: &str) -> String {
    path::join(folder, "package.json").unwrap_or_default()
}

fn find(sources: &Sources, disk: &Disk) -> Copies {
    let (packages, mut copies) = (Packages::new(sources), Copies::new());
    // The copies that `manifest` resolves to when its code is in `folder`.
    let copies_for = |manifest: &Manifest, folder: &Path| -> Vec<_> {
        let of_name = |name: &str| {
            let source = packages.at(packages.locate(manifest.folder, name).first()?)?;
            let Installed { place, real } = node_modules::find(folder, name)?;
            // A fixture may commit its `node_modules`, which is then source like any other.
            let inside = place.strip_prefix(disk.root).ok().and_then(Path::to_str);
            if inside.is_some_and(|inside| sources.is_folder(&inside.replace('\\', "/"))) {
                return None;
            }
            let required = manifest.dependency(name)?;
            // Otherwise it is a published version of the package.
            let is_local = ["file:", "workspace:", "."].iter().any(|start| required.starts_with(start))
                || real.to_string_lossy().contains(COPY_MARK);
            let holder = real.ancestors().nth(name.split('/').count())?;
            (is_local && holder.ends_with(NODE_MODULES)).then(|| (name.to_owned(), source, place, real))
        };
        manifest.dependencies().filter_map(of_name).collect()
    };
    for manifest in packages.all() {
        for (name, source, place, real) in copies_for(&manifest, &disk.path(manifest.folder)) {
            let (user, mut pending) = ((manifest.folder.to_owned(), name), vec![(source, Some(place), real)]);
            while let Some((source, place, real)) = pending.pop() {
                let copy = copies.entry(real.clone()).or_insert_with(|| Copied {
                    source: source.folder.to_owned(),
                    users: BTreeSet::new(),
                    places: Vec::new(),
                    dependencies: source.dependencies().map(String::from).collect(),
                });
                copy.places.extend(place);
                if copy.users.insert(user.clone()) {
                    let inner = copies_for(&source, &real).into_iter();
                    pending.extend(inner.map(|(_, source, _, real)| (source, None, real)));
                }
            }
        }
    }
    copies
}

impl Copied {
    /// The files that load this copy, and the failure to report for their tests. `None` if the copy is up to
    /// date.
    fn refusal(
        &self,
        real: &Path,
        sources: &Sources,
        disk: &Disk,
        change: &Change,
    ) -> Option<(Vec<String>, Failure)> {
        let file = self.difference(real, sources, disk, change)?;
        let mut files: Vec<_> = self
            .users
            .iter()
            .flat_map(|(folder, name)| importers::of_package(sources, folder, name))
            .collect();
        // A package that imports itself by name gets its own files.
        files.retain(|file| sources.package_of(file) != self.source);
        let install = Install::around(sources, disk, &self.users.first()?.0);
        let remedy = super::run_in(install.command_to_copy_again(), install.folder);
        let message = format!("It loads a copy in node_modules that differs from {file}. {remedy}");
        Some((files, Failure::new(FailureKind::Error, &message)))
    }

    /// A file of the source package that differs in the copy. `None` if the copy is up to date.
    fn difference(&self, real: &Path, sources: &Sources, disk: &Disk, change: &Change) -> Option<String> {
        let differs = |inside: &String| {
            let file = path::join(&self.source, inside)?;
            let (own, copied) = (disk.path(&file), real.join(native_path(inside)));
            let is_different = if inside == "package.json" {
                loading_fields(&own) != loading_fields(&copied)
            } else if let Ok(content) = std::fs::read(&own) {
                std::fs::read(&copied).is_ok_and(|copied| copied != content)
            } else {
                // An install script may write files that the source never had.
                change.deleted.iter().any(|entry| entry.path == file)
                    || (inside.contains('/') && own.parent().is_some_and(Path::is_dir))
            };
            is_different.then_some(file)
        };
        let may_be_loaded = |inside: &&String| {
            !conventions::is_inert(inside)
                && !conventions::is_test_name(inside)
                && !inside.split('/').any(|part| part.starts_with('.'))
                && !matches!(path::extension(inside), "tsbuildinfo" | "log")
        };
        // Entry points are missing when the copy was installed before the first build.
        let is_missing = |entry: &String| {
            path::beneath(entry, &self.source)
                .is_some_and(|inside| disk.path(entry).is_file() && !real.join(native_path(inside)).exists())
        };
        let main = || {
            let manifest = Packages::new(sources).at(&self.source)?;
            let entries = manifest.entries();
            // A manifest may also name source that is left out of the copy.
            entries.iter().all(is_missing).then(|| entries.into_iter().next())?
        };
        files_in(real).iter().filter(may_be_loaded).find_map(differs).or_else(main)
    }
}

fn loading_fields(manifest: &Path) -> [Value; LOADING_FIELDS.len()] {
    let fields: Value = read(manifest).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    LOADING_FIELDS.map(|field| fields[field].clone())
}

/// The paths of a package's own files, relative to its folder.
fn files_in(package: &Path) -> Vec<String> {
    let mut walk = ignore::WalkBuilder::new(package);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| entry.file_name() != NODE_MODULES && entry.file_name() != ".git");
    let files = walk.build().flatten().filter(|entry| entry.path().is_file());
    files
        .filter_map(|file| Some(file.path().strip_prefix(package).ok()?.to_str()?.replace('\\', "/")))
        .collect()
}

/// Gives a checkout copies of its own packages, in place of its symlinks to the user's copies.
fn renew(copies: &Copies, checkout: &Disk) -> io::Result<()> {
    let root = dunce::canonicalize(checkout.root)?;
    let is_own = |folder: &Path| dunce::canonicalize(folder).is_ok_and(|real| real.starts_with(&root));
    let store = root.join(NODE_MODULES);
    std::fs::create_dir_all(&store)?;
    if !is_own(&store) {
        return Err(io::Error::other("its node_modules leads out of the checkout"));
    }
    let new_place = |real: &Path| {
        let name =
            format!(".{COPY_MARK}{:x}", xxhash_rust::xxh3::xxh3_64(real.as_os_str().as_encoded_bytes()));
        let holder = real.ancestors().find(|folder| folder.ends_with(NODE_MODULES)).unwrap_or(real);
        let package = real.strip_prefix(holder).unwrap_or(real);
        if is_own(real) { real.to_owned() } else { store.join(name).join(NODE_MODULES).join(package) }
    };
    for (real, copy) in copies {
        let fresh = new_place(real);
        copy_anew(&checkout.path(&copy.source), &fresh)?;
        if fresh == *real {
            continue;
        }
        // The new copy keeps the dependencies that were installed for the old one.
        for name in &copy.dependencies {
            let Some(Installed { real: installed, .. }) = node_modules::find(real, name) else { continue };
            let link = fresh.join(NODE_MODULES).join(name);
            if copies.contains_key(&installed) {
                relink(&new_place(&installed), &link)?;
            } else if installed.iter().any(|part| part == NODE_MODULES) {
                relink(&installed, &link)?;
            } else if let Some(Installed { real: own, .. }) =
                node_modules::find(&checkout.path(&copy.source), name)
            {
                relink(&own, &link)?;
            }
        }
        for place in copy.places.iter().filter(|place| place.parent().is_some_and(is_own)) {
            relink(&fresh, place)?;
        }
    }
    Ok(())
}

fn copy_anew(source: &Path, copy: &Path) -> io::Result<()> {
    std::fs::create_dir_all(copy)?;
    // Writing over a hard link would empty the source too.
    files_in(copy).iter().try_for_each(|file| std::fs::remove_file(copy.join(native_path(file))))?;
    files_in(source).iter().map(|file| native_path(file)).try_for_each(|file| {
        let target = copy.join(&file);
        std::fs::create_dir_all(target.parent().unwrap_or(copy))?;
        std::fs::copy(source.join(&file), target).map(drop)
    })
}

fn relink(target: &Path, link: &Path) -> io::Result<()> {
    // On Windows, a symlink to a folder that does not exist yet would be of the wrong kind.
    std::fs::create_dir_all(target)?;
    std::fs::create_dir_all(link.parent().unwrap_or(link))?;
    if link.is_symlink() {
        std::fs::remove_file(link).or_else(|_| std::fs::remove_dir(link))?;
    }
    disk::symlink(target, link)
}
