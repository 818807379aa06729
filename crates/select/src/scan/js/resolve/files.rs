//! Runs oxc's resolver on [`Sources`](crate::scan::Sources) instead of the disk. [`Files`] uses it to find
//! the file for a module's path, and to load tsconfigs.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::path;
use oxc_resolver::{
    FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric, TsConfig, TsconfigDiscovery,
};

use super::packages::{Packages, split_name};
use crate::scan::FileId;

/// The made-up absolute path at which the resolver sees the project.
const ROOT: &str = if cfg!(windows) { r"C:\project" } else { "/project" };
const EXTENSIONS: &str = ".js .ts .tsx .jsx .mjs .cjs .mts .cts .json .vue .svelte .node .native.js .native.ts \
    .native.tsx .ios.js .ios.ts .ios.tsx .web.js .web.ts .web.tsx .d.ts";
const WRITTEN_AS: [(&str, &str); 4] = [
    (".js", ".js .ts .tsx .jsx .d.ts"),
    (".jsx", ".jsx .tsx"),
    (".mjs", ".mjs .mts .d.mts"),
    (".cjs", ".cjs .cts .d.cts"),
];

/// Finds files as Node, TypeScript and bundlers do.
pub struct Files<'a> {
    /// The project's `package.json` files, which also give access to the sources.
    pub packages: Arc<Packages<'a>>,
    modules: ResolverGeneric<Tree<'static>>,
    configs: ResolverGeneric<Tree<'static>>,
}

impl<'a> Files<'a> {
    /// Creates the resolvers for the project that `packages` belongs to.
    pub fn new(packages: Packages<'a>) -> Self {
        let packages = Arc::new(packages);
        #[expect(unsafe_code, reason = "oxc_resolver only takes a file system that is 'static")]
        // SAFETY: only the two resolvers hold the tree. They are private to `Self`, which cannot
        // outlive 'a, and nothing that they return refers to their file system.
        let tree = unsafe { std::mem::transmute::<Tree<'a>, Tree<'static>>(Tree(packages.clone())) };
        let list = |text: &str| text.split_whitespace().map(String::from).collect();
        let for_modules = ResolveOptions {
            extensions: list(EXTENSIONS),
            extension_alias: WRITTEN_AS.map(|(written, real)| (written.into(), list(real))).into(),
            main_fields: Vec::new(),
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        let for_configs = ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            node_path: false,
            ..ResolveOptions::default()
        };
        Self {
            packages,
            modules: ResolverGeneric::new_with_file_system(tree.clone(), for_modules),
            configs: ResolverGeneric::new_with_file_system(tree, for_configs),
        }
    }

    /// Finds the module at `path`, also trying added extensions, TypeScript's extensions and a folder's
    /// index.
    pub fn module(&self, path: &str) -> Option<FileId> {
        let sources = self.packages.sources;
        sources.find(path).filter(|_| !sources.is_folder(path)).or_else(|| {
            let found = self.modules.resolve(ROOT, &format!("./{path}")).ok()?;
            sources.find(&inside(found.path())?)
        })
    }

    /// Loads the tsconfig at `path` with those that it extends and references. Returns `None` if that fails.
    pub fn tsconfig(&self, path: &str) -> Option<Arc<TsConfig>> {
        self.configs.resolve_tsconfig(Path::new(ROOT).join(path)).ok()
    }
}

/// Converts one of the resolver's absolute paths to a project path, or `None` if it is outside the project.
pub fn inside(path: &Path) -> Option<String> {
    path::join("", path.strip_prefix(ROOT).ok()?.to_str()?)
}

/// The project, as if each of its packages were linked into a `node_modules` at its root.
#[derive(Clone)]
struct Tree<'a>(Arc<Packages<'a>>);

impl Tree<'_> {
    /// Returns the real path, and whether `path` is itself a package's symlink in `node_modules`.
    fn real(&self, path: &Path) -> io::Result<(String, bool)> {
        let path = inside(path).ok_or(io::ErrorKind::NotFound)?;
        let linked = path::beneath(&path, "node_modules").map(split_name).and_then(|(name, rest)| {
            Some((path::join(self.0.named(name).first()?.folder, rest)?, rest.is_empty()))
        });
        Ok(linked.unwrap_or((path, false)))
    }
}

impl FileSystem for Tree<'_> {
    fn new() -> Self {
        unreachable!("resolvers are made with their file system")
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let (real, sources) = (self.real(path)?.0, self.0.sources);
        let text = if path::name(&real) == "package.json" {
            // A half-written manifest must not fail every import beneath it.
            let kept = |json: &serde_json::Value| {
                ["name", "exports", "tsconfig"].map(|key| Some((key.to_owned(), json.get(key)?.clone())))
            };
            self.0.at(path::parent(&real)).map(|manifest| {
                kept(&manifest.json).into_iter().flatten().collect::<serde_json::Value>().to_string()
            })
        } else {
            sources.find(&real).and_then(|file| sources.text(file))
        };
        text.ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        if Path::new(ROOT).starts_with(path) {
            return Ok(FileMetadata::new(false, true, false));
        }
        let (real, sources) = (self.real(path)?.0, self.0.sources);
        let holds_links =
            real == "node_modules" || (path::parent(&real) == "node_modules" && real.contains('@'));
        let is_folder = holds_links || sources.is_folder(&real);
        let exists = is_folder || sources.find(&real).is_some();
        exists
            .then(|| FileMetadata::new(!is_folder, is_folder, false))
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_link = self.real(path).is_ok_and(|(_, is_link)| is_link);
        if is_link { Ok(FileMetadata::new(false, false, true)) } else { self.metadata(path) }
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(self.canonicalize(path)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(Path::new(ROOT).join(self.real(path)?.0))
    }
}
