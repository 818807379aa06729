//! From a path on the command line to a project, and the part of it to check.

use std::path::Path;

use base::config::{Preset, SETTINGS_FILE};
use base::error::{Code, Error, Result};
use base::path::Root;

/// The root of the project that holds `target`, and `target` relative to it.
///
/// Unless `root` is given, that is the nearest folder with a settings file or a repository of its own. A
/// preset names its files from `src/`, so for one a folder that has `src/` is a root too.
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
