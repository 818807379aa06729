//! Resolves a Go import path to the folders that may contain its package, using the project's `go.mod` and
//! `go.work` files. Start at [`Modules::resolve`].

use std::sync::{Arc, OnceLock};

use base::path;

use super::facts::unquote;
use crate::scan::grammar::{self, text_of};
use crate::scan::memo::Memo;
use crate::scan::{FileId, Sources, guarded};

/// A module's path, and the folder that contains the module.
type Place = (String, String);

/// What a `go.mod` or a `go.work` says.
#[derive(Default)]
struct Manifest {
    own: Option<Place>,
    replaced: Vec<Place>,
    /// The folders that `./...` leaves out: from the module's root after `./`, and otherwise at any depth.
    ignored: Vec<String>,
}

/// The project's Go modules, whose manifests are read lazily.
pub struct Modules<'a> {
    sources: &'a Sources<'a>,
    manifests: Memo<Manifest>,
    shared: OnceLock<Vec<Place>>,
}

impl<'a> Modules<'a> {
    /// Creates the lookup without reading any file.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, manifests: Memo::default(), shared: OnceLock::new() }
    }

    /// Returns the `go.mod` of the module that contains `path`, if there is one.
    pub fn manifest_of(&self, path: &str) -> Option<FileId> {
        path::ancestors(path).find_map(|folder| self.sources.find(&path::join(folder, "go.mod")?))
    }

    /// Whether a `go.mod` gives the module path of the file at `path`.
    pub fn is_in_module(&self, path: &str) -> bool {
        self.manifest_of(path).is_some_and(|file| self.manifest(file).own.is_some())
    }

    /// Whether an `ignore` directive of its module covers the file at `path`.
    pub fn ignores(&self, path: &str) -> bool {
        self.manifest_of(path).is_some_and(|file| {
            let inside = path::beneath(path, path::parent(self.sources.path(file))).unwrap_or(path);
            self.manifest(file).ignored.iter().any(|folder| match folder.strip_prefix("./") {
                Some(top) => inside.starts_with(&format!("{top}/")),
                None => format!("/{inside}").contains(&format!("/{folder}/")),
            })
        })
    }

    /// Returns the folders that `import` may refer to in the file at `path`, which are none for an external
    /// package. Returns `None` if the package belongs to the project but does not exist.
    pub fn resolve(&self, path: &str, import: &str) -> Option<Vec<String>> {
        let exists = |folder: &String| self.sources.is_folder(folder);
        if import.starts_with('.') {
            return path::join(path::parent(path), import).filter(exists).map(|folder| vec![folder]);
        }
        let manifest = self.manifest_of(path).map(|file| self.manifest(file));
        let own = manifest.as_ref().and_then(|manifest| manifest.own.as_ref());
        let in_own = own.and_then(|place| inside(place, import));
        let vendored =
            path::ancestors(path).filter_map(|folder| path::join(folder, &format!("vendor/{import}")));
        let mut folders: Vec<_> = in_own.iter().cloned().chain(vendored).filter(exists).collect();
        if folders.is_empty() || in_own.is_none() {
            folders.extend(self.shared().iter().filter_map(|place| inside(place, import)).filter(exists));
        }
        // Under `GOPATH`, or with a broken `go.mod`, the repository's own path is unknown.
        if own.is_none() && folders.is_empty() && import.contains(['.', '/']) {
            let endings =
                import.match_indices('/').map(|(slash, _)| &import[slash + 1..]).chain([import, ""]);
            let folder = |ending| path::ancestors(path).filter_map(move |start| path::join(start, ending));
            folders.extend(endings.flat_map(folder).filter(exists));
        }
        (in_own.is_none() || !folders.is_empty()).then_some(folders)
    }

    /// The modules that are taken from the repository and not from a proxy. The main module's
    /// replacements hold for all that it imports, and any module may be the main one.
    fn shared(&self) -> &[Place] {
        self.shared.get_or_init(|| {
            let workspaces = self.sources.named("go.work");
            let manifests =
                self.sources.named("go.mod").iter().chain(workspaces).map(|&file| self.manifest(file));
            let places = |manifest: Arc<Manifest>| {
                let own = manifest.own.iter().filter(|_| !workspaces.is_empty());
                own.chain(&manifest.replaced).cloned().collect::<Vec<_>>()
            };
            manifests.flat_map(places).collect()
        })
    }

    fn manifest(&self, file: FileId) -> Arc<Manifest> {
        let path = self.sources.path(file);
        self.manifests.get(path, || {
            // The grammar ends each directive with a bare line feed.
            let text = self.sources.text(file).unwrap_or_default().replace('\r', "") + "\n";
            guarded(&text, || read(path::parent(path), &text)).unwrap_or_default()
        })
    }
}

fn read(folder: &str, text: &str) -> Option<Manifest> {
    let tree = grammar::parse(tree_sitter_gomod_orchard::LANGUAGE, text)?;
    let mut manifest = Manifest::default();
    grammar::walk(&tree, |node| {
        let child = |kind| {
            let child = node.named_children(&mut node.walk()).find(|child| child.kind() == kind)?;
            Some(unquote(text_of(child, text)))
        };
        match node.kind() {
            "module_directive" => manifest.own = child("module_path").map(|it| (it.into(), folder.into())),
            "replace_spec" => {
                let target = child("file_path").and_then(|target| path::join(folder, target));
                manifest.replaced.extend(child("module_path").map(String::from).zip(target));
            }
            "ignore_spec" => {
                let folder = node.named_child(0).map(|folder| unquote(text_of(folder, text)));
                manifest.ignored.extend(folder.map(|folder| folder.trim_end_matches('/').to_owned()));
            }
            _ => return true,
        }
        false
    });
    Some(manifest)
}

fn inside((module, folder): &Place, import: &str) -> Option<String> {
    path::join(folder, import.strip_prefix(module).filter(|rest| rest.is_empty() || rest.starts_with('/'))?)
}
