//! Recognises, by their paths, the files around the tests that can change what a test checks.

use base::path;
use select::conventions::{self, Language};

/// Files that may hold the project's test command, beyond its manifests.
const TASK_FILES: [&str; 7] =
    ["Makefile", "makefile", "GNUmakefile", "justfile", "Justfile", "noxfile.py", "tox.toml"];

/// Whether the path of `file` looks like a snapshot, a golden file or other expected output.
pub fn is_snapshot(file: &str) -> bool {
    let is_expected_output = || {
        (conventions::is_in_test_folder(file) || conventions::is_support_name(file))
            && (file.contains("expected")
                || matches!(path::extension(file), "out" | "stdout" | "stderr" | "want"))
    };
    matches!(path::extension(file), "snap" | "snapshot" | "golden" | "ambr")
        || [".approved.", ".verified.", ".golden.", ".snap."]
            .iter()
            .any(|mark| path::name(file).contains(mark))
        || path::is_in(file, &["__snapshots__", "__image_snapshots__", "tap-snapshots"])
        || Language::of(file).is_none()
            && (path::is_in(file, &["snapshots", "golden"]) || is_expected_output())
}

/// Whether `file` belongs to a task runner, such as a Makefile, and so may hold the test command.
pub fn is_task_file(file: &str) -> bool {
    TASK_FILES.contains(&path::name(file))
}
