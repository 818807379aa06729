//! Tests which runner is detected for a Python, Go, Rust or Ruby test, and in which folder.

use select::scan::testing::Sample;

use super::Harnesses;

const UNITTEST: &str = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";
const BARE: &str = "def test_a(): pass\n";

/// The last file is the test. Gives the runner, its folder and its launcher.
fn detected(files: &[(&str, &str)]) -> String {
    let harness =
        Sample::new(files).with_sources(|sources| Harnesses::new(sources).of(files[files.len() - 1].0));
    harness.map_or("none".into(), |it| {
        format!("{} /{} {}", it.label(), it.folder, it.launcher.join(" ")).trim().into()
    })
}

#[test]
fn finds_the_runner_of_each_package() {
    let cases: &[(&str, &[(&str, &str)])] = &[
        ("unittest /", &[("tests/test_a.py", UNITTEST)]),
        ("pytest /", &[("tests/test_a.py", BARE)]),
        ("pytest /", &[("tests/conftest.py", ""), ("tests/test_a.py", UNITTEST)]),
        (
            "pytest /api",
            &[("requirements-dev.txt", "pytest"), ("api/setup.py", ""), ("api/test_a.py", UNITTEST)],
        ),
        ("unittest /", &[("pyproject.toml", "# dev = ['pytest']"), ("test_a.py", UNITTEST)]),
        ("unittest /b", &[("a/pytest.ini", ""), ("b/pyproject.toml", ""), ("b/test_a.py", UNITTEST)]),
        ("unittest /web manage.py test", &[("web/manage.py", ""), ("web/shop/tests.py", UNITTEST)]),
        (
            "unittest /web manage.py test",
            &[
                ("pytest.ini", ""),
                ("web/setup.py", ""),
                ("web/manage.py", ""),
                ("web/shop/tests.py", UNITTEST),
            ],
        ),
        (
            "pytest /web",
            &[
                ("pytest.ini", ""),
                ("web/setup.py", ""),
                ("web/manage.py", ""),
                ("web/test_a.py", "def test_a(): ..."),
            ],
        ),
        (
            "unittest /tests runtests.py",
            &[
                ("tests/runtests.py", "from django.test.utils import get_runner"),
                ("tests/a/tests.py", UNITTEST),
            ],
        ),
        ("go /a", &[("go.mod", ""), ("a/go.mod", ""), ("a/b/c_test.go", "")]),
        ("go /", &[("go.mod", ""), ("a/go.mod", ""), ("ab/c_test.go", "")]),
        ("cargo /a", &[("Cargo.toml", ""), ("a/Cargo.toml", ""), ("a/src/lib.rs", "")]),
        ("none", &[("tests/a.rs", "")]),
        ("rspec /", &[("spec/a_spec.rb", "")]),
        ("rspec /gems/a bundle exec", &[("Gemfile", ""), ("gems/a/spec/b/a_spec.rb", "")]),
        ("minitest / bundle exec", &[("Gemfile", "gem 'minitest'"), ("spec/a_spec.rb", "")]),
        (
            "rspec / bundle exec",
            &[("Gemfile", ""), ("Gemfile.lock", "minitest rspec"), ("spec/a_spec.rb", "")],
        ),
        ("minitest /", &[("test/a_test.rb", "")]),
        ("none", &[("test/test_helper.rb", "require 'test/unit'"), ("test/a_test.rb", "")]),
    ];
    for (expected, files) in cases {
        assert_eq!(detected(files), *expected, "{files:?}");
    }
}
