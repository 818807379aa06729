//! Forces an incremental build to write its output again, so that old files are not mistaken for new ones.
//!
//! `tsc -b` and similar tools trust whatever is in `dist`: an edit by hand, or a file that the build no
//! longer writes. Emptying the folder would lose what other scripts put there, so only the files that code
//! loads by name are moved aside. They are restored if the build does not replace them.

use std::fs;
use std::path::{Path, PathBuf};

use base::git::native_path;
use base::path;

use super::survey::Build;
use crate::builds::outputs;

/// Runs `step` as if `build` had no output yet. The flag in the result is true if the step wrote or removed
/// every loaded file.
pub fn run<T>(root: &Path, build: &Build, step: impl FnOnce() -> T) -> (T, bool) {
    let on_disk = |file: &String| root.join(native_path(file));
    for record in compiler_records(root, build) {
        _ = fs::remove_file(on_disk(&record));
    }
    let loaded = build.loaded.iter().flat_map(|loaded| outputs::on_disk(root, loaded));
    let files = loaded.map(|file| on_disk(&file)).filter(|file| file.is_file());
    let moved: Vec<_> = files.filter(|file| fs::rename(file, aside(file)).is_ok()).collect();

    let result = step();

    let mut is_whole = true;
    for file in moved {
        if file.exists() {
            _ = fs::remove_file(aside(&file));
        } else {
            // A step that empties the folder has taken the old file with it.
            is_whole &= fs::rename(aside(&file), &file).is_err();
        }
    }
    (result, is_whole)
}

/// The files in which an incremental `tsc` remembers what it has written, in and beside the outputs.
pub fn compiler_records(root: &Path, build: &Build) -> impl Iterator<Item = String> {
    let folders = build.outputs.iter().flat_map(|top| [top.as_str(), path::parent(top)]);
    folders.flat_map(move |folder| {
        let names = outputs::names_in(root, folder).filter(|name| path::extension(name) == "tsbuildinfo");
        names.filter_map(|name| path::join(folder, &name))
    })
}

/// The temporary name of a file that is moved aside. It is hidden, so that the step's own globs do not match
/// it.
fn aside(file: &Path) -> PathBuf {
    file.with_file_name(format!(".{}.replaced", file.file_name().unwrap_or_default().display()))
}
