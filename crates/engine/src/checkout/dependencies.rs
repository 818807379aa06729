//! Symlinks the user's installed dependencies into a checkout. Symlinks that lead to the project's own
//! packages are pointed at the checkout's version, so that no test loads the user's code. Start at [`link`].

use std::io;
use std::path::{Path, PathBuf};

use base::disk;
use base::disk::node_modules::FOLDER as NODE_MODULES;
use base::git::{Tree, native_path};
use base::path::{self, Root};
use select::conventions;

use super::moves::Move;

/// Folders in `node_modules` that are recreated entry by entry. pnpm's shims find their packages through
/// `.pnpm`.
const MIRRORED: [&str; 2] = [".bin", ".pnpm"];
/// Name prefixes that are not symlinked: caches that could serve the user's code, and the stores and state
/// that an install would write to.
const NOT_LINKED: [&str; 10] = [
    ".cache",
    ".tmp",
    ".vite",
    ".pnpm-",
    "lock.yaml",
    ".bun",
    ".store",
    ".modules.yaml",
    ".package-lock",
    ".yarn-",
];

/// Maps paths in the user's work tree to paths in the checkout.
pub struct Places<'a> {
    /// The top of the user's work tree.
    pub real_top: &'a Path,
    /// The top of the main work tree, if the user's is a linked one. A linked work tree may use the main
    /// one's dependencies, which lead to the main one's code.
    pub main_top: Option<&'a Path>,
    /// The top of the checkout.
    pub top: &'a Path,
    /// The packages that are in a different folder in the checkout.
    pub moves: &'a [Move],
}

impl Places<'_> {
    /// The path in the checkout that corresponds to `real`. `None` if `real` is outside the user's work tree.
    pub fn moved(&self, real: &Path) -> Option<PathBuf> {
        let mut folders =
            self.moves.iter().map(|it| (&*it.real, &*it.shared)).chain([(self.real_top, self.top)]);
        folders.find_map(|(from, to)| Some(to.join(real.strip_prefix(from).ok()?).components().collect()))
    }

    /// The folders that hold the user's own code, innermost first.
    pub fn real_tops(&self) -> Vec<&Path> {
        [self.real_top].into_iter().chain(self.main_top).collect()
    }

    /// The checkout's copy of `real`, unless that is an installed package.
    fn own_code(&self, real: &Path) -> Option<PathBuf> {
        let inside = self.real_tops().into_iter().find_map(|top| real.strip_prefix(top).ok())?;
        self.moved(&self.real_top.join(inside)).filter(|_| !is_installed(inside))
    }
}

/// Whether a path within a work tree leads into a package that was installed there.
pub fn is_installed(inside: &Path) -> bool {
    inside.iter().any(|part| part == NODE_MODULES)
}

/// Symlinks each of `names` into the checkout, wherever it exists in the root, above it, or in a package.
pub fn link(places: &Places, root: &Root, tree: &Tree, names: &[String]) -> io::Result<()> {
    let manifests = tree.entries().iter().filter(|entry| conventions::is_manifest(path::name(&entry.path)));
    let packages = manifests.map(|manifest| root.join(native_path(path::parent(&manifest.path))));
    let moved = places.moves.iter().map(|package| package.real.clone());
    let folders: Vec<_> = root.path().ancestors().map(Path::to_owned).chain(packages).chain(moved).collect();
    for (folder, name) in folders.iter().flat_map(|folder| names.iter().map(move |name| (folder, name))) {
        let real = folder.join(name);
        // Node also looks above the repository, and so finds what is put beside the checkout.
        let shared =
            places.moved(&real).or_else(|| (name == NODE_MODULES).then(|| places.top.with_file_name(name)));
        let Some(shared) = shared.filter(|shared| real.exists() && shared.symlink_metadata().is_err()) else {
            continue;
        };
        std::fs::create_dir_all(shared.parent().unwrap_or(&shared))?;
        if real.ends_with(NODE_MODULES) {
            mirror(places, &real, &shared)
        } else {
            disk::symlink(&real, &shared)
        }?;
    }
    Ok(())
}

/// Recreates `real` at `shared` as a real folder with a symlink for each package. That way new files land in
/// the checkout, and the project's own packages can point at the checkout's copies.
fn mirror(places: &Places, real: &Path, shared: &Path) -> io::Result<()> {
    std::fs::create_dir(shared)?;
    for entry in real.read_dir()? {
        let entry = entry?;
        let (name, source, link) = (entry.file_name(), entry.path(), shared.join(entry.file_name()));
        let name = name.to_string_lossy();
        if NOT_LINKED.iter().any(|start| name.starts_with(start)) {
            continue;
        }
        if (name.starts_with('@') || MIRRORED.contains(&&*name)) && source.is_dir() {
            mirror(places, &source, &link)?;
        } else if entry.file_type()?.is_file() {
            // Files are copied, because pnpm's shims find their package relative to their own location.
            std::fs::copy(&source, &link)?;
        } else if let Ok(target) = dunce::canonicalize(&source) {
            disk::symlink(&places.own_code(&target).unwrap_or(target), &link)?;
        }
    }
    Ok(())
}
