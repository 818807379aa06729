//! Recognises tests and their support files (helpers, fixtures, mocks) by each ecosystem's naming
//! conventions. Start at [`is_test_name`].

use base::path::{self, is_in};

use super::Language;

const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "__test__", "spec", "specs", "e2e"];
/// Whatever lies in these is data, even a file that is named like a test.
const DATA_FOLDERS: &[&str] = &[
    "__fixtures__",
    "__testfixtures__",
    "__mocks__",
    "__snapshots__",
    "testdata",
    "node_modules",
    "site-packages",
];
/// Inside a test folder, these folders hold support files. They may also hold tests that are named as tests.
const SUPPORT_FOLDERS: &[&str] =
    &["fixture", "fixtures", "helper", "helpers", "support", "mocks", "utils", "common"];
const SUPPORT_STEMS: &[&str] =
    &["helper", "helpers", "util", "utils", "setup", "teardown", "fixture", "fixtures", "mock", "mocks"];

/// Whether `path` is a test by its ecosystem's conventions.
pub fn is_test_name(path: &str) -> bool {
    let Some(language) = Language::of(path) else { return false };
    let stem = path::stem(path);
    let ends_with = |suffixes: &[&str]| suffixes.iter().any(|suffix| stem.ends_with(suffix));
    let is_named = match language {
        Language::JavaScript => is_javascript_test(path, stem),
        Language::Python => {
            (stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests")
                && path::extension(path) != "pyi"
        }
        Language::Go | Language::Dart | Language::Zig => stem.ends_with("_test"),
        Language::Rust => is_cargo_test(path),
        Language::Ruby | Language::Lua => {
            (ends_with(&["_spec", "_test"]) || stem.starts_with("test_")) && !is_support_name(path)
        }
        Language::Php => ends_with(&["Test", "Cest", "Spec"]),
        Language::Jvm | Language::DotNet | Language::Swift | Language::Haskell => {
            !path.contains("src/main/") && (is_test_class(stem) || stem.ends_with("_test"))
        }
        Language::Native => {
            !path::extension(path).starts_with('h')
                && (ends_with(&["_test", "_tests", "_unittest", "Test", "Tests"])
                    || stem.starts_with("test_"))
        }
        Language::Beam => ends_with(&["_test", "_tests", "_SUITE"]),
        Language::Shell => false,
        Language::Perl => path::extension(path) == "t",
        Language::R | Language::Julia => {
            stem.starts_with("test-") || stem.starts_with("test_") || stem == "runtests"
        }
    };
    is_named && !is_in(path, DATA_FOLDERS)
}

fn is_javascript_test(path: &str, stem: &str) -> bool {
    let (base, marker) = stem.rsplit_once(['.', '_']).unwrap_or(("", stem));
    let is_marked = !base.is_empty() && matches!(marker, "test" | "spec" | "e2e-spec" | "cy");
    let is_declaration = marker == "d";
    is_marked || (is_in(path, &["__tests__"]) && !is_declaration && !is_support_name(path))
}

/// Cargo builds `tests/name.rs` and `tests/name/main.rs`; other files there are their modules.
fn is_cargo_test(path: &str) -> bool {
    let folder = path::parent(path);
    match path::stem(path) {
        "mod" => false,
        "tests" => true,
        "main" if path::name(path::parent(folder)) == "tests" => true,
        stem => path::name(folder) == "tests" || stem.ends_with("_test") || stem.ends_with("_tests"),
    }
}

fn is_test_class(name: &str) -> bool {
    let is_integration = name.strip_suffix("IT").is_some_and(|rest| rest.ends_with(char::is_lowercase));
    let is_prefixed = name.strip_prefix("Test").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let is_suffixed =
        ["Test", "Tests", "TestCase", "Spec", "Suite"].iter().any(|suffix| name.ends_with(suffix));
    is_suffixed || is_integration || (is_prefixed && !SUPPORT_STEMS.contains(&&*name[4..].to_lowercase()))
}

/// Whether `path` is named as a helper, fixture, mock or snapshot.
pub fn is_support_name(path: &str) -> bool {
    let stem = path::stem(path);
    let word =
        ["test_", "test-", "test", "spec_", "rails_"].iter().find_map(|prefix| stem.strip_prefix(prefix));
    let is_support_stem =
        SUPPORT_STEMS.iter().any(|support| support.eq_ignore_ascii_case(word.unwrap_or(stem)));
    let is_in_support_folder = || {
        let mut folders = path::folders(path);
        folders.any(is_test_folder) && folders.any(|folder| SUPPORT_FOLDERS.contains(&folder))
    };
    stem == "conftest"
        || (is_support_stem && (word.is_some() || is_in_test_folder(path)))
        || is_in_support_folder()
        || is_in(path, DATA_FOLDERS)
        || is_in(path, &["fixtures"]) && Language::of(path).is_none()
}

/// Whether `path` is named as a test of types, which a compiler checks and nothing runs.
pub fn is_type_test_name(path: &str) -> bool {
    matches!(path::extension(path::stem(path)), "test-d" | "spec-d")
}

/// Whether `path` is named as a script that prepares a test run, as `vitest.setup.ts` and `setupTests.js` are.
pub fn is_setup_name(path: &str) -> bool {
    const SUBJECTS: &[&str] = &["test", "tests", "global", "vitest", "jest", "mocha", "playwright"];
    let letters = path::stem(path).replace(['.', '-', '_'], "").to_ascii_lowercase();
    let subject = |step| letters.strip_prefix(step).or_else(|| letters.strip_suffix(step));
    ["setup", "teardown"].into_iter().filter_map(subject).any(|it| SUBJECTS.contains(&it))
}

/// Whether any folder above `path` is one for tests.
pub fn is_in_test_folder(path: &str) -> bool {
    path::folders(path).any(is_test_folder)
}

/// Whether `folder` is or lies in a folder such as `examples`. Projects there are meant to be read, and their
/// dependencies are rarely installed.
pub fn is_example_folder(folder: &str) -> bool {
    const NAMES: [&str; 11] = [
        "example",
        "examples",
        "sample",
        "samples",
        "demo",
        "demos",
        "doc",
        "docs",
        "templates",
        "benchmarks",
        "fixtures",
    ];
    folder.split('/').any(|name| NAMES.contains(&name))
}

fn is_test_folder(name: &str) -> bool {
    TEST_FOLDERS.iter().any(|folder| folder.eq_ignore_ascii_case(name))
        || name.ends_with("Tests") && name.contains('.')
}

#[cfg(test)]
mod tests {
    use base::config::TestSettings;

    use crate::conventions::kind_of;
    use crate::graph::Kind;

    fn assert_all(kind: Kind, paths: &str) {
        for path in paths.split_whitespace() {
            assert_eq!(kind_of(path, None, &TestSettings::default()), kind, "{path}");
        }
    }

    #[test]
    fn knows_tests() {
        assert_all(
            Kind::Test,
            "a.test.ts src/a.spec.JSX a_test.js app.e2e-spec.ts src/__tests__/a.js test/helpers/a.test.js
             test_a.py a_test.py shop/tests.py tests/test_utils.py a_test.go spec/a_spec.rb test/test_a.rb
             tests/a.rs tests/it/main.rs src/test/java/ATest.java TestA.kt ShopIT.java A.Tests/ATests.cs
             tests/ATest.php a_test.exs t/a.t a_test.cc",
        );
    }

    #[test]
    fn knows_support() {
        assert_all(
            Kind::Support,
            "test/helper.js __tests__/helpers/db.js __tests__/setup.ts __tests__/a.d.ts src/__mocks__/a.js
             __snapshots__/a.test.js.snap __fixtures__/a.test.js conftest.py tests/__init__.py
             pkg/testdata/a_test.go venv/site-packages/a/test_a.py
             spec/spec_helper.rb test/test_helper.rb tests/common/mod.rs
             src/test/java/TestUtils.java fixtures/a.json src/test-utils.ts",
        );
    }

    #[test]
    fn knows_source() {
        assert_all(
            Kind::Source,
            "src/latest.ts src/test.ts contest.py src/utils.js setup.py src/main/java/OpenApiSpec.java
             Testament.java EXIT.java src/helpers/a.js a.test.md",
        );
    }
}
