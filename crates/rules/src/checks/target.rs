//! Turns the path that `verify` is given into a project's root, and the file or folder within it to check.

use std::path::Path;

use base::config::{Preset, SETTINGS_FILE};
use base::error::{Code, Error, Result};
use base::path::Root;

/// Returns the root of the project that contains `target`, and `target` relative to that root.
///
/// Unless `root` is given, the root is the nearest folder with a settings file or a repository of its own. A
/// preset's globs start at `src/`, so with a preset a folder that has `src/` also counts as a root.
pub fn locate(target: &Path, root: Option<&Path>, preset: Option<Preset>) -> Result<(Root, String)> {
    let real = dunce::canonicalize(target).map_err(|cause| Error::io(target, &cause))?;
    let mut folders = real.ancestors().filter(|folder| folder.is_dir()).peekable();
    let nearest = folders.peek().copied().unwrap_or(&real);
    let marks = [SETTINGS_FILE, ".git"].into_iter().chain(preset.map(|_| "src"));
    let is_root = |folder: &&Path| marks.clone().any(|mark| folder.join(mark).exists());
    let root = Root::at(root.or_else(|| folders.find(is_root)).unwrap_or(nearest))?;
    let within = root.relative(&real.to_string_lossy()).ok_or_else(|| {
        Error::new(Code::InvalidArgument, target.display(), "it lies outside the root", "Leave out --root")
    })?;
    Ok((root, within))
}
