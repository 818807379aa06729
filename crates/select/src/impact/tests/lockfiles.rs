use std::fs;
use std::path::Path;

use super::{Sample, edit};

const NODE: [&str; 6] = [
    "npm.package-lock.json",
    "pnpm8.pnpm-lock.yaml",
    "pnpm12.pnpm-lock.yaml",
    "yarn1.yarn.lock",
    "yarn4.yarn.lock",
    "bun.bun.lock",
];
const DEBUG: &str = "packages/log/debug.test.js";
const STRIP: &str = "packages/log/strip.test.js";
const MS: &str = "packages/view/ms.test.js";
const REACT: &str = "packages/view/react.test.js";
const STORE: &str = "packages/view/store.test.js";

/// A project of `fixtures/lockfiles` with one of its lockfiles, and that file's name in the project.
fn locked<'f>(project: &str, fixture: &'f str) -> (Sample, &'f str) {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/lockfiles");
    let (mut sample, mut pending) = (Sample::default(), vec![String::new()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(fixtures.join(project).join(&folder)).unwrap().map(Result::unwrap) {
            let path = base::path::join(&folder, entry.file_name().to_str().unwrap()).unwrap();
            match fs::read_to_string(entry.path()) {
                Ok(text) => drop(sample.files.insert(path, text)),
                Err(_) => pending.push(path),
            }
        }
    }
    let name = fixture.split_once('.').unwrap().1;
    (sample.with(&[(name, &fs::read_to_string(fixtures.join(fixture)).unwrap())]), name)
}

#[test]
fn a_package_is_followed_up_to_what_the_project_imports() {
    for fixture in NODE {
        let (sample, lock) = locked("node", fixture);
        // Yarn 1 records neither peers nor which workspace asks for a version.
        let is_classic = fixture.starts_with("yarn1");
        edit(&sample, lock, "2.1.2", "2.1.3")
            .selects(if is_classic { &[DEBUG, MS] } else { &[DEBUG] })
            .because_of("the package ms, which debug needs");
        edit(&sample, lock, "5.0.1", "5.0.2").selects(&[STRIP]);
        edit(&sample, lock, "1.4.0", "1.5.0").selects(if is_classic { &[REACT] } else { &[REACT, STORE] });
        edit(&sample, lock, "2.6.2", "2.7.0").selects(&[DEBUG, STRIP, MS, REACT, STORE]);
        edit(&sample, lock, "9.1.7", "9.2.0").selects(&[]);
        edit(&sample, lock, "0.7.34", "0.7.35").selects(&[]);
        edit(&sample, lock, "\n", "\r\n").selects(&[]);
    }
}

#[test]
fn the_projects_own_version_in_a_lockfile_selects_nothing() {
    for (project, fixture) in
        [("node", NODE[0]), ("node", NODE[5]), ("python", "uv.uv.lock"), ("rust", "cargo.Cargo.lock")]
    {
        let (sample, lock) = locked(project, fixture);
        edit(&sample, lock, "\"1.0.0\"", "\"1.0.1\"").selects(&[]);
    }
}

#[test]
fn a_lockfile_that_cannot_be_read_selects_all_and_says_why() {
    for (fixture, old, new, cause) in [
        (NODE[0], "\"lockfileVersion\": 3", "\"lockfileVersion\": 1", "version 1 of its format"),
        (NODE[0], "\"packages\": {", "\"packages\": [", "not the JSON"),
        (NODE[2], "'9.0'", "'5.4'", "version 5.4 of its format"),
        (NODE[2], "      ms: 2.1.2", "      ms: 2.1.9", "needs ms and does not list it"),
        (NODE[2], "\nsnapshots:", "\n<<<<<<< HEAD\n=======\n>>>>>>> other\nsnapshots:", "merge conflict"),
        (NODE[3], "  version \"4.3.4\"\n", "", "\"debug@4.3.4\" has no version"),
        (NODE[5], "\"packages\"", "packages", "not the JSON"),
    ] {
        let (sample, lock) = locked("node", fixture);
        let outcome = edit(&sample, lock, old, new);
        outcome.selects(&[DEBUG, STRIP, MS, REACT, STORE]);
        assert!(outcome.warnings[0].contains(cause), "{:?}", outcome.warnings);
    }
}

#[test]
fn pnpm_may_write_long_keys_and_a_document_for_itself() {
    let (sample, lock) = locked("node", NODE[2]);
    let key = "use-sync-external-store@1.2.0(react@18.2.0)";
    edit(&sample, lock, &format!("  {key}:\n    dependencies:"), &format!("  ? {key}\n  : dependencies:"))
        .selects(&[]);
    edit(&sample, lock, "lockfileVersion:", "---\nlockfileVersion: '9.0'\n\n---\nlockfileVersion:")
        .selects(&[]);
}

#[test]
fn a_locked_package_that_no_manifest_leads_to_selects_all() {
    let (sample, lock) = locked("python", "uv.uv.lock");
    let elsewhere = sample.files["pyproject.toml"].replace("[dependency-groups]", "[tool.novel]");
    edit(&sample.with(&[("pyproject.toml", &elsewhere)]), lock, "3.2.0", "3.3.0")
        .selects(&["test_dates.py", "test_hosts.py", "test_plain.py"])
        .because_of("the package pyflakes");
}

#[test]
fn python_lockfiles_are_read_by_package() {
    for fixture in ["uv.uv.lock", "poetry.poetry.lock"] {
        let (sample, lock) = locked("python", fixture);
        edit(&sample, lock, "six-", "six-new-")
            .selects(&["test_dates.py"])
            .because_of("the package six, which python-dateutil needs");
        edit(&sample, lock, "version = \"3.7\"", "version = \"3.8\"").selects(&["test_hosts.py"]);
        edit(&sample, lock, "3.2.0", "3.3.0").selects(&[]);
        edit(&sample, lock, "pluggy-", "pluggy-new-").selects(&[
            "test_dates.py",
            "test_hosts.py",
            "test_plain.py",
        ]);
    }
    let (sample, lock) = locked("python", "poetry.poetry.lock");
    edit(&sample, lock, "content-hash = \"", "content-hash = \"0").selects(&[]);
}

#[test]
fn cargo_is_read_by_crate() {
    let (sample, lock) = locked("rust", "cargo.Cargo.lock");
    edit(&sample, lock, "\"either\"\nversion = \"", "\"either\"\nversion = \"1")
        .selects(&["lists/src/lib.rs"]);
    edit(&sample, lock, "0.1.13", "0.1.14").selects(&["words/tests/width.rs"]);
    edit(&sample, "Cargo.toml", "0.13.0", "0.14.0").selects(&["lists/src/lib.rs"]);
    edit(&sample, "words/Cargo.toml", "1.0.0", "1.0.1").selects(&[]);
    edit(&sample, "words/Cargo.toml", "2021", "2024")
        .selects(&["words/tests/plain.rs", "words/tests/width.rs"]);
    let versioned = sample.with(&[("words/src/lib.rs", "pub const V: &str = env!(\"CARGO_PKG_VERSION\");")]);
    edit(&versioned, "words/Cargo.toml", "1.0.0", "1.0.1")
        .selects(&["words/tests/plain.rs", "words/tests/width.rs"]);
}
