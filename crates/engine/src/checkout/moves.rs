//! Finds the packages that are in one folder in the user's tree and in another in a checkout, by matching the
//! names in their manifests. Symlinks to such a package must lead to its folder in the checkout.

use std::path::{Path, PathBuf};

use base::error::Result;
use base::git::{Entry, Repo, Tree, native_path};
use base::path;

/// A package that is in different folders in the user's tree and in the checkout.
pub struct Move {
    /// The package's folder in the user's tree, where installed symlinks lead.
    pub real: PathBuf,
    /// The package's folder in the checkout.
    pub shared: PathBuf,
}

/// The moves between the user's tree and `tree`, which is checked out at `root`. Inner packages come first.
pub fn moves(repo: &Repo, tree: &Tree, root: &Path) -> Result<Vec<Move>> {
    let home = repo.root().path();
    let is_manifest = |entry: &&Entry| matches!(path::name(&entry.path), "package.json" | "pyproject.toml");
    let is_gone = |entry: &&Entry| !home.join(native_path(&entry.path)).exists();
    let gone: Vec<_> = tree.entries().iter().filter(is_manifest).filter(is_gone).collect();
    if gone.is_empty() {
        return Ok(Vec::new());
    }
    let gone: Vec<_> = gone.into_iter().filter_map(|entry| package(root, entry)).collect();
    let working = repo.working_tree()?;
    let added = working.entries().iter().filter(is_manifest).filter(|entry| tree.get(&entry.path).is_none());
    let of_package = |(name, real)| {
        let (_, shared) = gone.iter().find(|(other, _)| *other == name)?;
        Some(Move { real, shared: shared.clone() })
    };
    let mut moves: Vec<_> = added.filter_map(|entry| package(home, entry)).filter_map(of_package).collect();
    moves.sort_by(|a, b| b.real.cmp(&a.real));
    Ok(moves)
}

/// A package's identity, made of its manifest's file name and the name declared there, and its folder.
fn package(root: &Path, manifest: &Entry) -> Option<(String, PathBuf)> {
    let file = root.join(native_path(&manifest.path));
    let text = std::fs::read_to_string(&file).ok()?;
    let fields: serde_json::Value =
        serde_json::from_str(&text).ok().or_else(|| toml::from_str(&text).ok())?;
    let name = ["/name", "/project/name", "/tool/poetry/name"].iter().find_map(|key| fields.pointer(key))?;
    Some((format!("{} {name}", path::name(&manifest.path)), file.parent()?.to_owned()))
}
