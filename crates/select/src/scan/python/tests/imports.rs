//! Tests of import statements, and of the folders that they are resolved from.

use serde_json::json;

use super::{Sample, TEST, assert_uses, shop};

#[test]
fn follows_imports_wherever_they_stand() {
    assert_uses(
        "src/shop/till/sums.py",
        "src/shop/fees.py",
        "src/shop/cli.py",
        &[
            "import shop.fees",
            "import os, shop.fees as fees",
            "from shop import (other, fees as f)",
            "from shop.fees import *",
            "from .. import fees",
            "from ..fees import FEE",
            "class A:\n  def f(self):\n    def g():\n      from shop import fees",
            "try:\n  import fast\nexcept ImportError:\n  import shop.fees",
            "match x:\n  case 1:\n    with a:\n      import shop.fees",
            "\u{feff}import os\r\nimport shop.fees\r\n",
            "import shop.fees\n# import shop.cli\ndef f():\n  'import shop.cli'",
            "import shop.fees\ndef f(a: 'shop.cli.App'):\n  '''\n  >>> import shop.cli\n  '''",
            "import shop.fees\nlogging.getLogger('shop.cli')",
            "if TYPE_CHECKING:\n  import shop.cli\nelse:\n  import shop.fees",
            "if not t.TYPE_CHECKING:\n  import shop.fees\nelse:\n  import shop.cli",
            "if TYPE_CHECKING or x:\n  import shop.fees\nif x and TYPE_CHECKING:\n  import shop.cli",
        ],
    );
}

#[test]
fn type_imports_and_stubs_count_when_the_settings_ask() {
    let sample = shop().with(&[(TEST, "if TYPE_CHECKING:\n  import shop.fees"), ("src/shop/fees.pyi", "")]);
    sample
        .settings(json!({ "typeImports": true }))
        .assert_selects("src/shop/fees.pyi", &["tests/test_all.py", TEST]);
}

#[test]
fn every_package_on_the_way_runs() {
    let imports =
        ["import shop.plugins.card", "from shop.plugins.card import pay", "from shop import plugins"];
    assert_uses(TEST, "src/shop/__init__.py", "src/shop/fees.py", &imports);
    assert_uses(TEST, "src/shop/plugins/__init__.py", "src/shop/fees.py", &imports);
    Sample::new(&[("app/__init__.py", ""), ("app/tests/test_a.py", ""), ("test_b.py", "")])
        .assert_selects("app/__init__.py", &["app/tests/test_a.py"]);
}

#[test]
fn a_star_imports_the_modules_in_all() {
    let with = |init| shop().with(&[(TEST, "from shop import *"), ("src/shop/__init__.py", init)]);
    for init in
        ["__all__ = ['fees']", "__all__ = []\n__all__ += ('fees',)", "__all__ = []\n__all__.append('fees')"]
    {
        with(init)
            .assert_selects("src/shop/fees.py", &["tests/test_all.py", TEST])
            .assert_selects("src/shop/cli.py", &["tests/test_all.py"]);
    }
    with("__all__ = [name for name in found]")
        .assert_selects("src/shop/cli.py", &["tests/test_all.py", TEST]);
}

#[test]
fn declared_roots_come_before_guesses() {
    for config in [
        ("pytest.ini", "[pytest]\npythonpath =\n  other\n  lib"),
        ("pytest.toml", "[pytest]\npythonpath = ['lib']"),
        ("tox.ini", "[pytest]\npythonpath = ./lib/"),
        ("setup.cfg", "[options]\npackage_dir =\n  =lib"),
        ("setup.cfg", "[options.packages.find]\nwhere = lib"),
        ("setup.py", "setup(package_dir={'': 'lib'})"),
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = 'lib'"),
        ("pyproject.toml", "[tool.setuptools]\npackage-dir = { '' = 'lib' }"),
        ("pyproject.toml", "[tool.setuptools.packages.find]\nwhere = ['lib']"),
        ("pyproject.toml", "[tool.poetry]\npackages = [{ include = 'app', from = 'lib' }]"),
        ("pyproject.toml", "[tool.hatch.build.targets.wheel]\npackages = ['lib/app']"),
        ("conftest.py", "sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))"),
        ("tests/conftest.py", "LIB = Path(__file__).parents[1] / 'lib'\nsys.path.append(str(LIB))"),
        (TEST, "sys.path[:0] = ['lib']\nimport app.a"),
    ] {
        Sample::new(&[
            ("lib/app/a.py", ""),
            ("lib/app/b.py", ""),
            ("old/app/a.py", ""),
            (TEST, "import app.a"),
        ])
        .with(&[config])
        .assert_selects("lib/app/a.py", &[TEST])
        .assert_selects("lib/app/b.py", &[])
        .assert_selects("old/app/a.py", &[]);
    }
}

#[test]
fn a_package_may_live_in_a_folder_of_another_name() {
    for config in [
        ("core/pyproject.toml", "[tool.setuptools.package-dir]\napp = 'lib'"),
        ("core/setup.py", "setup(package_dir={'app': 'lib'})"),
    ] {
        Sample::new(&[config, ("core/lib/__init__.py", ""), ("core/lib/a.py", "")])
            .with(&[("core/test_a.py", "from app import a"), (TEST, "import app.a")])
            .assert_selects("core/lib/a.py", &["core/test_a.py", TEST]);
    }
}

#[test]
fn projects_of_a_monorepo_see_each_other_but_prefer_their_own() {
    Sample::new(&[
        ("libs/core/pyproject.toml", ""),
        ("libs/core/src/core/__init__.py", ""),
        ("libs/core/src/acme/money.py", ""),
        ("libs/a/pyproject.toml", ""),
        ("libs/a/app.py", "import core\nfrom acme import money, own"),
        ("libs/a/acme/own.py", ""),
        ("libs/a/tests/test_a.py", "import app"),
        ("libs/b/pyproject.toml", ""),
        ("libs/b/app.py", ""),
        ("libs/b/tests/test_b.py", "import app"),
    ])
    .assert_selects("libs/core/src/core/__init__.py", &["libs/a/tests/test_a.py"])
    .assert_selects("libs/core/src/acme/money.py", &["libs/a/tests/test_a.py"])
    .assert_selects("libs/a/acme/own.py", &["libs/a/tests/test_a.py"])
    .assert_selects("libs/b/app.py", &["libs/b/tests/test_b.py"]);
}

#[test]
fn a_name_that_several_roots_give_links_them_all() {
    Sample::new(&[("util.py", ""), ("tests/util.py", ""), (TEST, "import util")])
        .assert_selects("util.py", &[TEST])
        .assert_selects("tests/util.py", &[TEST]);
}

#[test]
fn a_namesake_does_not_capture_the_standard_library_or_a_dependency() {
    Sample::new(&[
        ("pyproject.toml", "[project]\ndependencies = ['redis>=5']"),
        ("tools/json.py", ""),
        ("app/__init__.py", "import json, redis, helper"),
        ("app/redis.py", ""),
        ("app/helper.py", ""),
        (TEST, "import app"),
    ])
    .assert_selects("tools/json.py", &[])
    .assert_selects("app/redis.py", &[])
    .assert_selects("app/helper.py", &[TEST]);
}

#[test]
fn finds_packages_through_symlinks_and_at_the_root() {
    Sample::new(&[("shared/code/a.py", ""), ("app", "-> shared/code"), (TEST, "import app.a")])
        .assert_selects("shared/code/a.py", &[TEST]);
    Sample::new(&[("__init__.py", ""), ("a.py", ""), (TEST, "from checkout.a import A")])
        .assert_selects("a.py", &[TEST]);
}

#[test]
fn a_compiled_module_is_built_from_the_native_sources() {
    for code in ["from . import _fast", "from ._fast import add", "import speed"] {
        Sample::new(&[("app/__init__.py", code), ("ext/speed.c", ""), ("ext/add.h", "")])
            .with(&[(TEST, "import app"), ("tests/test_other.py", "")])
            .assert_selects("ext/add.h", &[TEST]);
    }
}

#[test]
fn half_written_and_deeply_nested_code_loses_no_test() {
    let nested = format!("x = {}1", "-".repeat(50_000));
    for code in ["def f(:\n  import shop.fees", &format!("import shop.fees\n{nested}")] {
        shop().with(&[(TEST, code)]).assert_selects("src/shop/fees.py", &["tests/test_all.py", TEST]);
    }
}
