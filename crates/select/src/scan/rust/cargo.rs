//! Reads Cargo's manifests into a [`Package`] each, with its targets and its dependencies within the
//! repository. Start at [`Cargo::package_of`].

use std::sync::Arc;

use base::config::Globs;
use base::path;
use toml::{Table, Value};

use crate::scan::memo::Memo;
use crate::scan::{FileId, Sources, guarded};

/// What a crate is built as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The library.
    Lib,
    /// A program.
    Bin,
    /// An integration test.
    Test,
    /// A benchmark or an example, whose tests `cargo test` does not run.
    Other,
    /// The build script.
    Build,
}

/// The manifest's key for each kind of target, and the folder in which Cargo looks for more.
const DISCOVERED: &[(Kind, &str, &str)] = &[
    (Kind::Bin, "bin", "src/bin"),
    (Kind::Test, "test", "tests"),
    (Kind::Other, "bench", "benches"),
    (Kind::Other, "example", "examples"),
];

/// The section of the manifest that a dependency is listed in, which decides the targets that can use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Normal,
    Dev,
    Build,
}

const STAGES: &[(Stage, &str)] = &[
    (Stage::Normal, "dependencies"),
    (Stage::Dev, "dev-dependencies"),
    (Stage::Build, "build-dependencies"),
];

/// A dependency on another package in the repository.
pub struct Dependency {
    /// The dependency's key in the manifest, with `_` for `-` as in code.
    pub name: String,
    /// The folder of the package that is depended on.
    pub folder: String,
    /// The section that lists the dependency.
    pub stage: Stage,
}

/// A Cargo package, as its manifest and its folder layout describe it.
pub struct Package {
    /// The folder that contains the manifest.
    pub folder: String,
    /// The root file and the kind of each of the package's crates.
    pub targets: Vec<(FileId, Kind)>,
    /// The dependencies that are in the repository.
    pub dependencies: Vec<Dependency>,
    /// The library's name, if the manifest sets one.
    pub lib_name: Option<String>,
    /// False if the manifest turns off the library's doctests.
    pub runs_doctests: bool,
    /// True if the manifest is missing or does not parse, so the dependencies are unknown.
    pub is_broken: bool,
}

impl Package {
    /// Returns the root files of the targets of one kind.
    pub fn roots(&self, kind: Kind) -> impl Iterator<Item = FileId> {
        self.targets.iter().filter(move |target| target.1 == kind).map(|target| target.0)
    }
}

/// The project's Cargo packages, whose manifests are read lazily.
pub struct Cargo<'a> {
    sources: &'a Sources<'a>,
    manifests: Memo<Option<Value>>,
    packages: Memo<Package>,
}

impl<'a> Cargo<'a> {
    /// Creates the lookup without reading any file.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, manifests: Memo::default(), packages: Memo::default() }
    }

    /// Returns the package that contains the file at `path`.
    pub fn package_of(&self, path: &str) -> Arc<Package> {
        let folder = path::ancestors(path).find(|folder| self.find(folder, "Cargo.toml").is_some());
        self.package(folder.unwrap_or_default())
    }

    /// Returns the package whose manifest is in `folder`.
    pub fn package(&self, folder: &str) -> Arc<Package> {
        self.packages.get(folder, || {
            let (read, empty) = (self.manifest(folder), Value::Table(Table::new()));
            let manifest = (*read).as_ref().unwrap_or(&empty);
            Package {
                folder: folder.to_owned(),
                targets: self.targets(folder, manifest),
                dependencies: self.dependencies(folder, manifest),
                lib_name: string(manifest, &["lib", "name"]).map(String::from),
                runs_doctests: !is_off(manifest, &["lib", "doctest"]),
                is_broken: read.is_none(),
            }
        })
    }

    fn find(&self, folder: &str, relative: &str) -> Option<FileId> {
        self.sources.find(&path::join(folder, relative)?)
    }

    fn manifest(&self, folder: &str) -> Arc<Option<Value>> {
        self.manifests.get(folder, || {
            let text = self.sources.text(self.find(folder, "Cargo.toml")?)?;
            guarded(&text, || text.parse().ok().map(Value::Table))
        })
    }

    fn targets(&self, folder: &str, manifest: &Value) -> Vec<(FileId, Kind)> {
        let build = string(manifest, &["package", "build"]).unwrap_or("build.rs");
        let mut paths =
            vec![(string(manifest, &["lib", "path"]).unwrap_or("src/lib.rs").to_owned(), Kind::Lib)];
        paths.extend((!is_off(manifest, &["package", "build"])).then(|| (build.to_owned(), Kind::Build)));
        for &(kind, key, home) in DISCOVERED {
            for target in manifest.get(key).and_then(Value::as_array).into_iter().flatten() {
                let name = string(target, &["name"]).unwrap_or_default();
                let usual = || vec![format!("{home}/{name}.rs"), format!("{home}/{name}/main.rs")];
                let given = string(target, &["path"]).map_or_else(usual, |path| vec![path.to_owned()]);
                let is_tested = target.get("test").and_then(Value::as_bool) == Some(true);
                let kind = if is_tested && kind == Kind::Other { Kind::Test } else { kind };
                paths.extend(given.into_iter().map(|path| (path, kind)));
            }
            if !is_off(manifest, &["package", &format!("auto{}", path::name(home).replace("bin", "bins"))]) {
                let inside = path::join(folder, home).unwrap_or_default();
                let files = self
                    .sources
                    .beneath(&inside)
                    .filter_map(|it| path::beneath(self.sources.path(it), &inside));
                let is_root = |file: &&str| {
                    file.split_once('/').map_or(path::extension(file) == "rs", |(_, rest)| rest == "main.rs")
                };
                paths.extend(files.filter(is_root).map(|file| (format!("{home}/{file}"), kind)));
            }
        }
        paths.push(("src/main.rs".to_owned(), Kind::Bin));
        let mut targets: Vec<_> =
            paths.into_iter().filter_map(|(path, kind)| Some((self.find(folder, &path)?, kind))).collect();
        targets.sort_by_key(|target| target.0);
        targets.dedup_by_key(|target| target.0);
        targets
    }

    /// The folder and manifest of the package's workspace, which may be the package itself.
    fn workspace(&self, folder: &str, manifest: &Value) -> (String, Arc<Option<Value>>) {
        let named = string(manifest, &["package", "workspace"]).and_then(|root| path::join(folder, root));
        let is_root =
            |folder: &&str| (*self.manifest(folder)).as_ref().is_some_and(|it| it.get("workspace").is_some());
        let above =
            || std::iter::once(folder).chain(path::ancestors(folder)).find(is_root).unwrap_or(folder).into();
        let root = named.unwrap_or_else(above);
        let manifest = self.manifest(&root);
        (root, manifest)
    }

    fn dependencies(&self, folder: &str, manifest: &Value) -> Vec<Dependency> {
        let (root, workspace) = self.workspace(folder, manifest);
        let workspace = (*workspace).as_ref().unwrap_or(manifest);
        let patches = patches(&root, workspace);
        let platforms = entries(manifest.get("target")).map(|(_, platform)| platform);
        let mut found = Vec::new();
        for section in std::iter::once(manifest).chain(platforms) {
            for &(stage, key) in STAGES {
                for (name, own) in entries(section.get(key).or_else(|| section.get(key.replace('-', "_")))) {
                    let inherited = own
                        .get("workspace")
                        .and_then(|_| at(workspace, &["workspace", "dependencies", name]));
                    let (start, entry) = inherited.map_or((folder, own), |entry| (&root, entry));
                    let package = string(entry, &["package"]).unwrap_or(name);
                    let folders: Vec<_> = if let Some(path) = string(entry, &["path"]) {
                        path::join(start, path).into_iter().collect()
                    } else {
                        let apply =
                            patches.iter().filter(|patch| patch.package == package || !patch.is_member);
                        apply.map(|patch| patch.folder.clone()).collect()
                    };
                    found.extend(folders.into_iter().map(|folder| Dependency {
                        name: name.replace('-', "_"),
                        folder,
                        stage,
                    }));
                }
            }
        }
        found
    }
}

/// A published crate that `[patch]` or `[replace]` redirects to a folder in the repository.
struct Patch<'m> {
    package: &'m str,
    folder: String,
    /// Whether it is a workspace member. Otherwise it is a fork, which any published dependency may use too.
    is_member: bool,
}

fn patches<'m>(root: &str, workspace: &'m Value) -> Vec<Patch<'m>> {
    let is_member = |folder: &str| {
        let members =
            at(workspace, &["workspace", "members"]).and_then(Value::as_array).into_iter().flatten();
        let members = members.filter_map(|member| path::join(root, member.as_str()?)).collect();
        folder == root || Globs::new(members).is_ok_and(|members| members.matches(folder))
    };
    let patched = entries(workspace.get("patch")).flat_map(|(_, registry)| entries(Some(registry)));
    let patch = |(key, entry): (&'m String, &'m Value)| {
        let folder = path::join(root, string(entry, &["path"])?)?;
        let package = string(entry, &["package"]).or_else(|| key.split([':', '@']).next())?;
        Some(Patch { package, is_member: is_member(&folder), folder })
    };
    patched.chain(entries(workspace.get("replace"))).filter_map(patch).collect()
}

fn at<'v>(value: &'v Value, keys: &[&str]) -> Option<&'v Value> {
    keys.iter().try_fold(value, |value, key| value.get(key))
}

fn string<'v>(value: &'v Value, keys: &[&str]) -> Option<&'v str> {
    at(value, keys)?.as_str()
}

fn is_off(value: &Value, keys: &[&str]) -> bool {
    at(value, keys).and_then(Value::as_bool) == Some(false)
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}
