//! Reads the project's `package.json` files. [`Packages`] finds a [`Manifest`] by folder or by name, and
//! tells which workspace folder a dependency refers to.

use std::sync::{Arc, OnceLock};

use base::path;
use foldhash::HashMap;
use serde_json::Value as Json;

use crate::scan::js::data::{self, upward};
use crate::scan::js::glob::Glob;
use crate::scan::js::syntax::Value;
use crate::scan::memo::Memo;
use crate::scan::{FileId, Sources};

/// The keys of a manifest that list its dependencies.
pub const DEPENDENCY_KEYS: [&str; 4] =
    ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
const LOCKFILES: [&str; 5] =
    ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];

/// One `package.json`.
pub struct Manifest<'a> {
    /// The folder that contains the file.
    pub folder: &'a str,
    /// The file's content, which is null if it does not parse.
    pub json: Json,
    /// The globs for the folders of its workspace members.
    members: OnceLock<Vec<Glob>>,
}

impl Manifest<'_> {
    /// Returns the package's name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.json["name"].as_str()
    }

    /// Returns the version or location of the dependency `name`, or `None` if it is not declared.
    pub fn dependency(&self, name: &str) -> Option<&str> {
        DEPENDENCY_KEYS.iter().find_map(|key| self.json[key][name].as_str())
    }

    /// Returns the names of the package's dependencies of every kind.
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        DEPENDENCY_KEYS.iter().filter_map(|key| self.json[key].as_object()).flatten().map(|(name, _)| &**name)
    }

    /// Returns the files that other packages may load or run, relative to the root. Patterns keep their `*`.
    pub fn entries(&self) -> Vec<String> {
        let fields = ["main", "module", "types"].iter().filter_map(|field| self.json[field].as_str());
        let mut entries: Vec<_> =
            fields.chain(self.bins().into_iter().map(|(_, file)| file)).map(String::from).collect();
        super::exports::gather(&self.json["exports"], "*", &mut entries);
        entries.iter().filter_map(|entry| path::join(self.folder, entry)).collect()
    }

    /// Returns the commands in `bin`, each as its name and the path of its file.
    pub fn bins(&self) -> Vec<(&str, &str)> {
        match &self.json["bin"] {
            Json::String(file) => vec![(path::name(self.name().unwrap_or_default()), file)],
            Json::Object(bins) => {
                bins.iter().filter_map(|(name, file)| Some((&**name, file.as_str()?))).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The project's `package.json` files, which are read lazily.
pub struct Packages<'a> {
    /// The version of the project that the manifests are read from.
    pub sources: &'a Sources<'a>,
    by_path: Memo<Manifest<'a>>,
    by_name: OnceLock<HashMap<String, Vec<Arc<Manifest<'a>>>>>,
    lockfiles: Memo<String>,
}

impl<'a> Packages<'a> {
    /// Creates the lookup without reading any file.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, by_path: Memo::default(), by_name: OnceLock::new(), lockfiles: Memo::default() }
    }

    /// Returns the manifest directly in `folder`, if there is one.
    pub fn at(&self, folder: &str) -> Option<Arc<Manifest<'a>>> {
        data::first_in(self.sources, folder, ["package.json"]).map(|file| self.read(file))
    }

    fn read(&self, file: FileId) -> Arc<Manifest<'a>> {
        let path = self.sources.path(file);
        self.by_path.get(path, || Manifest {
            folder: path::parent(path),
            json: data::read(self.sources, file).unwrap_or_default(),
            members: OnceLock::new(),
        })
    }

    /// Returns the manifests in and above `folder`, nearest first.
    pub fn above(&self, folder: &str) -> impl Iterator<Item = Arc<Manifest<'a>>> {
        upward(folder).filter_map(|folder| self.at(folder))
    }

    /// Returns the package that `folder` belongs to, if any. A manifest that only sets `type` does not count.
    pub fn owner(&self, folder: &str) -> Option<Arc<Manifest<'a>>> {
        let is_stub = |manifest: &Manifest| {
            manifest.json.as_object().is_some_and(|keys| keys.keys().all(|key| key == "type"))
        };
        self.above(folder).find(|manifest| !is_stub(manifest))
    }

    /// Returns every manifest in the project.
    pub fn all(&self) -> impl Iterator<Item = Arc<Manifest<'a>>> {
        self.sources.named("package.json").iter().map(|&file| self.read(file))
    }

    /// Returns the packages called `name`, in any folder.
    pub fn named(&self, name: &str) -> &[Arc<Manifest<'a>>] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
            for manifest in self.all() {
                by_name.entry(manifest.name().unwrap_or_default().to_owned()).or_default().push(manifest);
            }
            by_name
        });
        by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Returns the project folders that the package `name` may resolve to for code in `folder`.
    pub fn locate(&self, folder: &str, name: &str) -> Vec<String> {
        let mut is_from_registry = false;
        let mut name = name.to_owned();
        for manifest in self.above(folder) {
            if manifest.name() == Some(&name) {
                return vec![manifest.folder.to_owned()];
            }
            let Some(version) = manifest.dependency(&name) else { continue };
            let (protocol, place) = version.split_once(':').unwrap_or(("", version));
            if matches!(protocol, "file" | "link" | "portal") || place.starts_with('.') {
                return path::join(manifest.folder, place).into_iter().collect();
            }
            is_from_registry = protocol != "workspace";
            // `workspace:other@*` installs another package under this name.
            if let Some((other, _)) =
                place.rsplit_once('@').filter(|_| matches!(protocol, "workspace" | "npm"))
            {
                name = other.to_owned();
            }
            break;
        }
        let (members, others): (Vec<_>, Vec<_>) =
            self.named(&name).iter().partition(|package| self.is_member(package));
        let chosen = if members.is_empty() && !is_from_registry { others } else { members };
        chosen.into_iter().map(|package| package.folder.to_owned()).collect()
    }

    /// Whether a package manager links `package` into the workspace. Without a manifest above, it may.
    fn is_member(&self, package: &Manifest) -> bool {
        let mut roots = path::ancestors(package.folder).filter_map(|folder| self.at(folder)).peekable();
        roots.peek().is_none()
            || roots.any(|root| self.members(&root).iter().any(|glob| glob.matches(package.folder)))
    }

    fn members<'m>(&self, root: &'m Manifest) -> &'m [Glob] {
        root.members.get_or_init(|| {
            let file = |name| data::read(self.sources, data::first_in(self.sources, root.folder, [name])?);
            let workspaces = &root.json["workspaces"];
            let lists = [file("pnpm-workspace.yaml"), file("lerna.json"), Some(workspaces.clone())];
            let lists = lists.iter().flatten().map(|list| list.get("packages").unwrap_or(list).into());
            Value::List(lists.collect())
                .texts()
                .into_iter()
                .filter_map(|glob| Glob::new(root.folder, glob))
                .collect()
        })
    }

    /// Whether code in `folder` can count on the package `name` being installed.
    pub fn is_declared(&self, folder: &str, name: &str) -> bool {
        let types = format!("@types/{name}");
        self.above(folder)
            .any(|manifest| manifest.dependency(name).or_else(|| manifest.dependency(&types)).is_some())
    }

    /// Whether a lockfile above `folder` installs `name`, if only for another package.
    pub fn is_locked(&self, folder: &str, name: &str) -> bool {
        let spellings = [format!("node_modules/{name}\""), format!("{name}@")];
        upward(folder).filter_map(|folder| data::first_in(self.sources, folder, LOCKFILES)).any(|file| {
            let text =
                self.lockfiles.get(self.sources.path(file), || self.sources.text(file).unwrap_or_default());
            let starts_word = |(at, _)| text[..at].ends_with([' ', '"', '\'', '\n', '/']);
            spellings.iter().any(|spelling| text.match_indices(spelling).any(starts_word))
        })
    }
}

/// Splits a bare specifier into its package name and the path that follows it.
pub fn split_name(specifier: &str) -> (&str, &str) {
    let end = specifier.match_indices('/').nth(specifier.starts_with('@').into());
    end.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}
