//! Checks which files count as tests, and what their runner loads for them.

use base::config::RunnerName;

use super::{Sample, TEST, shop};
use crate::scan::python::Projects;

#[test]
fn the_runner_decides_which_files_are_tests() {
    let sample = Sample::new(&[
        ("app/check_a.py", "'''\n>>> 1\n'''"),
        ("app/testing.py", "class Base(TestCase): pass"),
        ("app/testb.py", "class B(TestCase):\n  def test_b(self): pass"),
        ("app/tests.py", ""),
        ("build/test_c.py", ""),
        ("tests/d_test.py", ""),
        ("tests/slow/test_e.py", ""),
    ]);
    for (config, text, tests) in [
        ("README.md", "", "app/testb.py app/tests.py build/test_c.py tests/d_test.py tests/slow/test_e.py"),
        ("pytest.ini", "", "tests/d_test.py tests/slow/test_e.py"),
        ("pytest.ini", "[pytest]\npython_files = check_*.py tests.py", "app/check_a.py app/tests.py"),
        ("setup.cfg", "[tool:pytest]\npython_files = slow/*.py", "tests/slow/test_e.py"),
        ("tox.ini", "[pytest]\nnorecursedirs = slow", "build/test_c.py tests/d_test.py"),
        ("tox.ini", "[pytest]\ntestpaths = build tests/s*", "build/test_c.py tests/slow/test_e.py"),
        ("tox.ini", "[pytest]\ntestpaths = gone", "tests/d_test.py tests/slow/test_e.py"),
        ("pyproject.toml", "[tool.pytest]\naddopts = ['--ignore', 'tests/slow']", "tests/d_test.py"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '--ignore-glob=*_e.py'", "tests/d_test.py"),
        ("pytest.ini", "[pytest]\naddopts = --doctest-modules --ignore=tests", "app/check_a.py"),
        (
            "tests/conftest.py",
            "collect_ignore = ['slow']\nif OLD:\n  collect_ignore.append('d_test.py')",
            "app/testb.py app/tests.py build/test_c.py tests/d_test.py",
        ),
    ] {
        assert_eq!(sample.clone().with(&[(config, text)]).tests().join(" "), tests, "{config}: {text}");
    }
}

#[test]
fn test_paths_leave_nested_projects_their_tests() {
    let files = [
        ("pytest.ini", "[pytest]\ntestpaths = tests"),
        (TEST, ""),
        ("lib/setup.py", ""),
        ("lib/test_a.py", ""),
    ];
    assert_eq!(Sample::new(&files).tests(), ["lib/test_a.py", TEST]);
}

#[test]
fn a_conftest_sets_up_the_tests_beneath_it() {
    Sample::new(&[
        ("db.py", ""),
        ("tests/api/conftest.py", "import db"),
        ("tests/api/v2/test_a.py", ""),
        (TEST, ""),
    ])
    .assert_selects("db.py", &["tests/api/v2/test_a.py"]);
}

#[test]
fn plugins_are_loaded_for_every_test() {
    for config in [
        ("conftest.py", "pytest_plugins = 'plugin'"),
        ("conftest.py", "pytest_plugins = []\npytest_plugins += ['plugin']"),
        ("pytest.ini", "[pytest]\naddopts = -q -p plugin"),
        ("pyproject.toml", "[project.entry-points.pytest11]\nown = 'plugin'"),
    ] {
        Sample::new(&[config, ("plugin.py", ""), (TEST, "")]).assert_selects("plugin.py", &[TEST]);
    }
}

#[test]
fn snapshots_belong_to_their_test() {
    for snapshot in
        ["tests/__snapshots__/test_it.ambr", "tests/__snapshots__/test_it/one.json", "tests/test_it/a.csv"]
    {
        shop().with(&[(TEST, ""), (snapshot, "")]).assert_selects(snapshot, &[TEST]);
    }
}

#[test]
fn django_loads_the_settings_and_their_apps() {
    let site = Sample::new(&[
        ("settings.py", "INSTALLED_APPS = ['shop'] + ['blog.apps.Blog']\nROOT_URLCONF = 'urls'"),
        ("urls.py", ""),
        ("blog/apps.py", ""),
        ("blog/models/__init__.py", ""),
        ("shop/admin.py", ""),
        ("shop/migrations/0001_initial.py", ""),
        ("shop/templatetags/money.py", ""),
        ("shop/management/commands/seed.py", ""),
        ("shop/test_seed.py", "call_command('seed')"),
        (TEST, ""),
    ]);
    for config in [
        ("manage.py", "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')"),
        ("conftest.py", "os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'"),
        ("pytest.ini", "[pytest]\nDJANGO_SETTINGS_MODULE = settings"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '--ds=settings'"),
    ] {
        let site = site.clone().with(&[config]);
        let loaded = "urls.py blog/models/__init__.py shop/admin.py shop/migrations/0001_initial.py \
            shop/templatetags/money.py";
        for changed in loaded.split(' ') {
            site.assert_selects(changed, &["shop/test_seed.py", TEST]);
        }
        site.assert_selects("shop/management/commands/seed.py", &["shop/test_seed.py"]);
    }
}

#[test]
fn knows_each_projects_runner_and_root() {
    for (file, text, runner, root) in [
        ("api/setup.py", "", RunnerName::Unittest, "api"),
        ("api/pyproject.toml", "[dependency-groups]\ndev = ['pytest>=8']", RunnerName::Pytest, "api"),
        ("api/tests/conftest.py", "", RunnerName::Pytest, ""),
        ("requirements/dev.txt", "pytest==8.4.2", RunnerName::Pytest, ""),
        ("api/tox.ini", "[pytest]", RunnerName::Pytest, "api"),
        ("api/manage.py", "", RunnerName::Unittest, "api"),
    ] {
        let run =
            Sample::new(&[(file, text)]).with_sources(|it| Projects::new(it).call_of("api/tests/test_a.py"));
        assert_eq!((run.runner, &*run.folder), (runner, root), "{file}");
    }
}

#[test]
fn a_text_file_with_doctests_is_a_test_where_pytest_is_told_so() {
    let sample = Sample::new(&[
        ("shop.py", ""),
        ("test_shop.py", "import shop"),
        ("README.md", "Try it:\n\n    >>> import shop\n    >>> shop.fee()\n    5"),
        ("NOTES.md", "No examples."),
    ]);
    sample.assert_selects("shop.py", &["test_shop.py"]);
    for config in [
        ("pytest.ini", "[pytest]\naddopts = --doctest-glob=*.md"),
        ("tox.ini", "[testenv]\ncommands = pytest --doctest-glob '*.md'"),
    ] {
        sample.clone().with(&[config]).assert_selects("shop.py", &["README.md", "test_shop.py"]);
    }
}

#[test]
fn paths_in_addopts_count_beside_testpaths() {
    Sample::new(&[
        ("pytest.ini", "[pytest]\ntestpaths = tests\naddopts = tests extra"),
        ("tests/test_a.py", ""),
    ])
    .with(&[("extra/test_b.py", "")])
    .assert_selects("extra/test_b.py", &["extra/test_b.py"]);
}
