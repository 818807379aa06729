//! Lists the distributions that are installed for a Python interpreter, and finds the extension modules of
//! those that were installed from the project itself.

use std::path::{Path, PathBuf};
use std::process::Command;

use base::path::Root;

use super::wheel;
use crate::runner;

/// The `.dist-info` or `.egg-info` of each distribution that `python` can import, or `None` if that cannot be
/// found out. If a name appears twice, Python uses the first.
pub fn distributions(python: &Path) -> Option<Vec<PathBuf>> {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let prefix = python.parent()?.parent()?;
    let is_sealed = std::fs::read_to_string(prefix.join("pyvenv.cfg"))
        .is_ok_and(|config| !config.contains("site-packages = true"));
    let folders: Vec<_> = if is_sealed {
        entries(&prefix.join("lib"))
            .chain([prefix.join("Lib")])
            .map(|lib| lib.join("site-packages"))
            .collect()
    } else {
        let mut question = Command::new(python);
        question.args(["-c", "import sys; print(*sys.path, sep='\\n')"]);
        runner::quick_answer(question)?.into_iter().map(PathBuf::from).collect()
    };
    let all = folders.iter().flat_map(|folder| entries(folder));
    Some(
        all.filter(|entry| entry.extension().is_some_and(|it| it == "dist-info" || it == "egg-info"))
            .collect(),
    )
}

/// The folder that `distribution` was installed from, unless it came from an index, an archive or a repository.
pub fn source_folder(distribution: &Path) -> Option<PathBuf> {
    let origin: serde_json::Value =
        serde_json::from_slice(&std::fs::read(distribution.join("direct_url.json")).ok()?).ok()?;
    origin.get("dir_info")?;
    let url = origin["url"].as_str()?.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" })?;
    dunce::canonicalize(&*percent_encoding::percent_decode_str(url).decode_utf8_lossy()).ok()
}

/// If `distribution` was installed from a folder of the project: that folder, and the absolute paths of its
/// extension modules. `maturin develop` and scikit-build put these in the environment, even when editable.
pub fn own_extensions(distribution: &Path, root: &Root) -> Option<(String, Vec<String>)> {
    let source = source_folder(distribution)?;
    let folder = source.strip_prefix(root.path()).ok()?.to_str()?.replace('\\', "/");
    let record = std::fs::read_to_string(distribution.join("RECORD")).ok()?;
    let files =
        record.lines().filter_map(|line| line.split(',').next()).filter(|file| wheel::is_extension(file));
    let modules: Vec<_> =
        files.map(|file| distribution.with_file_name(file).to_string_lossy().into_owned()).collect();
    (!modules.is_empty()).then_some((folder, modules))
}
