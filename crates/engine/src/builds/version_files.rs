//! Finds the `_version.py` that setuptools-scm, hatch-vcs and similar tools write when a project is
//! installed.
//!
//! It is made from git's tags and from no file, so a checkout gets a copy of the user's.

use std::sync::LazyLock;

use base::git::{Repo, Tree};
use base::{disk, path};
use regex::Regex;

const USUAL_NAMES: [&str; 3] = ["_version.py", "version.py", "__version__.py"];

/// The ignored files that hold the version of a Python project in `tree`.
pub fn version_files(repo: &Repo, tree: &Tree) -> Vec<String> {
    let is_manifest =
        |file: &str| matches!(path::name(file), "pyproject.toml" | "setup.py" | "setup.cfg" | "hatch.toml");
    let mut files = Vec::new();
    for manifest in tree.entries().iter().filter(|entry| is_manifest(&entry.path)) {
        let text = repo.read(manifest).unwrap_or_default();
        for named in named_in(&disk::decode(&text)) {
            // `write_to` starts at the repository's root, and PDM's at the folder of the packages.
            let folder = path::parent(&manifest.path);
            let places = [
                path::join(folder, named),
                path::join(folder, &format!("src/{named}")),
                path::join("", named),
            ];
            files.extend(places.into_iter().flatten().filter(|file| tree.get(file).is_none()));
        }
    }
    // A `setup.py` may write one by itself.
    for init in tree.entries().iter().filter(|entry| path::name(&entry.path) == "__init__.py") {
        let beside = USUAL_NAMES.into_iter().filter_map(|name| path::join(path::parent(&init.path), name));
        files.extend(beside.filter(|file| tree.get(file).is_none() && repo.root().join(file).is_file()));
    }
    // A file that git knows is source, which this version simply does not have.
    if !files.is_empty() {
        let working = repo.working_tree().unwrap_or_default();
        files.retain(|file| working.get(file).is_none());
    }
    files
}

fn named_in(manifest: &str) -> Vec<&str> {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)\b(?:version[_-]file|write[_-]to|file|path)["']?\s*[=:]\s*["']?([\w./-]+)"#)
            .expect("it is valid")
    });
    let named = SETTING.captures_iter(manifest).map(|found| found.extract().1).map(|[file]| file);
    named
        .filter(|file| {
            ["version", "__about__"].iter().any(|word| path::name(file).to_lowercase().contains(word))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_file_in_each_tools_spelling() {
        for manifest in [
            "[tool.setuptools_scm]\nversion_file = \"a/_version.py\"",
            "[tool.hatch]\nbuild.hooks.vcs.version-file = 'a/_version.py'",
            "[tool.versioningit.write]\nfile = \"a/_version.py\"\n[tool.other]\nfile = \"README.md\"",
            "setup(use_scm_version={\"write_to\": \"a/_version.py\"})",
        ] {
            assert_eq!(super::named_in(manifest), ["a/_version.py"], "{manifest}");
        }
    }
}
