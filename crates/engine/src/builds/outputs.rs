//! Helpers for build output on the disk. They map a path that code loads to the ignored files and folders
//! behind it, and recognise output that must not be rebuilt, such as a symlink or a stub.

use std::path::Path;

use base::disk::node_modules;
use base::git::{Tree, native_path};
use base::path;

/// The outermost folder around `loaded` that git has nothing in, such as `dist`, or else `loaded` itself.
pub fn top_of<'p>(loaded: &'p str, tree: &Tree) -> &'p str {
    let holds_code = |folder: &&str| {
        let is_placeholder = |name| matches!(name, ".gitkeep" | ".keep" | ".gitignore");
        tree.entries()[tree.beneath(folder)].iter().any(|entry| !is_placeholder(path::name(&entry.path)))
    };
    path::ancestors(loaded)
        .take_while(|folder| !folder.is_empty() && !holds_code(folder))
        .last()
        .unwrap_or(loaded)
}

/// The paths beneath `root` that `loaded` refers to, with any extension that an import leaves out.
pub fn on_disk(root: &Path, loaded: &str) -> Vec<String> {
    if root.join(native_path(loaded)).exists() {
        return vec![loaded.to_owned()];
    }
    let folder = path::parent(loaded);
    // TypeScript spells `client.ts` as `client.js`.
    let start = format!("{}.", path::name(loaded.strip_suffix(".js").unwrap_or(loaded)));
    let names = names_in(root, folder).filter(|name| name.starts_with(&start));
    names.filter_map(|name| path::join(folder, &name)).collect()
}

/// The names of all that lies in `folder`.
pub fn names_in(root: &Path, folder: &str) -> impl Iterator<Item = String> + use<> {
    let entries = root.join(native_path(folder)).read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

/// Whether `place` in a checkout, or a folder above it, is a symlink. No build may write through one to the
/// user's files.
pub fn is_symlinked(checkout: &Path, place: &str) -> bool {
    let mut way = std::iter::once(place).chain(path::ancestors(place)).filter(|step| !step.is_empty());
    way.any(|step| checkout.join(native_path(step)).is_symlink())
}

/// Whether `folder` only forwards to the source, as after `preconstruct dev` and `unbuild --stub`. Such a
/// stub cannot go stale, and a real build would overwrite it.
pub fn is_stub(root: &Path, folder: &str) -> bool {
    const MAX_BYTES: u64 = 8192;
    let scripts = names_in(root, folder).filter(|name| matches!(path::extension(name), "js" | "mjs" | "cjs"));
    scripts.map(|name| root.join(native_path(folder)).join(name)).any(|file| {
        let leads_to_source = file.read_link().is_ok_and(|target| target.iter().any(|part| part == "src"));
        let is_small = file.metadata().is_ok_and(|file| file.len() < MAX_BYTES);
        let text = is_small.then(|| std::fs::read_to_string(&file).ok()).flatten().unwrap_or_default();
        // unbuild names the source by its absolute path.
        let is_unbuilds = text.contains("jiti") && text.contains(&root.to_string_lossy().replace('\\', "/"));
        leads_to_source || is_unbuilds || (text.contains("preconstruct") && text.contains("../src/"))
    })
}

/// Puts a copy of `file` at `target`, by rename: a running Python may have the old one mapped.
pub fn copy(file: &Path, target: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(target.parent().unwrap_or(target))?;
    base::disk::replace(target, |to| std::io::copy(&mut std::fs::File::open(file)?, to).map(drop))
}

/// Where `@prisma/client`, as installed for `package`, keeps the client that Prisma generates.
pub fn of_prisma(root: &Path, package: &str) -> Option<String> {
    let folder = root.join(native_path(package));
    let installed = node_modules::find(&folder, "@prisma/client")?.real;
    let client = installed.parent()?.with_file_name(".prisma");
    Some(client.strip_prefix(root).ok()?.to_str()?.replace('\\', "/")).filter(|_| client.is_dir())
}
