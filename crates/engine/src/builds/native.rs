//! Finds the inputs of a Python extension besides its native source: the files that the source includes, and
//! the compiler options in the manifests. A change to either requires a rebuild.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use base::git::{Tree, native_path};
use base::{disk, path};
use regex::Regex;
use select::scan::python::is_native_source;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128;

/// The tables of `pyproject.toml` that say what is compiled and how. A change elsewhere, such as a new
/// version or lint rule, needs no rebuild.
const BUILD_TABLES: [&str; 9] = [
    "/build-system",
    "/tool/setuptools/ext-modules",
    "/tool/setuptools-rust",
    "/tool/distutils",
    "/tool/maturin",
    "/tool/scikit-build",
    "/tool/meson-python",
    "/tool/hatch/build",
    "/tool/poetry/build",
];

/// The files that `sources` include and that are not native source themselves, such as `tables.inc`. All
/// paths are relative to `root`.
pub fn included(root: &Path, tree: &Tree, sources: &[String]) -> Vec<String> {
    // As C, Cython and Rust spell it.
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\binclude(?:_str|_bytes)?[ \t!(]*["<]([^">\n]+)"#).expect("it is valid")
    });
    let (mut found, mut pending) = (BTreeSet::new(), sources.to_vec());
    while let Some(file) = pending.pop() {
        let text = text_of(root, &file);
        let names = INCLUDE.captures_iter(&text).map(|it| path::name(it.extract::<1>().1[0]));
        for name in names.filter(|name| !is_native_source(name) && name.contains('.')) {
            let files =
                tree.entries().iter().map(|entry| &entry.path).filter(|file| path::name(file) == name);
            pending.extend(files.filter(|&file| found.insert(file.clone())).cloned());
        }
    }
    found.into_iter().collect()
}

/// A hash of the options for compiling that the manifests in `folder` give.
pub fn options(root: &Path, folder: &str) -> u128 {
    let text = |name| path::join(folder, name).map(|file| text_of(root, &file)).unwrap_or_default();
    let manifest: Value = toml::from_str(&text("pyproject.toml")).unwrap_or_default();
    let mut sections = configparser::ini::Ini::new().read(text("setup.cfg")).unwrap_or_default();
    let of_setup: BTreeSet<_> = sections.remove("build_ext").into_iter().flatten().collect();
    xxh3_128(format!("{:?} {of_setup:?}", BUILD_TABLES.map(|table| manifest.pointer(table))).as_bytes())
}

fn text_of(root: &Path, file: &str) -> String {
    disk::decode(&std::fs::read(root.join(native_path(file))).unwrap_or_default()).into_owned()
}
