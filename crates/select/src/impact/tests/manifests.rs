use super::{Sample, edit};

const MANIFEST: &str = r#"{
  "name": "shop", "version": "1.0.0", "description": "Old", "type": "module", "prettier": { "semi": true },
  "scripts": { "test": "npm run setup && mocha -r hooks", "setup": "echo a", "lint": "eslint src", "serve": "sirv",
    "build": "tsup src" },
  "dependencies": { "dayjs": "1.0.1", "knex": "1.0.2", "pg": "1.0.3", "react": "1.0.4" },
  "devDependencies": { "mocha": "1.0.5", "hooks": "1.0.6", "eslint": "1.0.7", "sirv": "1.0.8", "tsup": "1.0.9",
    "@babel/preset-env": "1.1.0", "named-in-config": "1.1.1", "@types/node": "1.1.2", "only-types": "1.1.3" }
}"#;
const ALL: &[&str] = &["test/date.js", "test/db.js", "test/plain.js"];

fn shop() -> Sample {
    Sample::new(&[
        ("package.json", MANIFEST),
        (".mocharc.json", r#"{ "require": "named-in-config/register" }"#),
        ("src/date.ts", "import dayjs from 'dayjs/esm'; import type { T } from 'only-types'"),
        ("src/page.jsx", "export default <p/>"),
        ("test/date.js", "import '../src/date.ts'; it()"),
        ("test/db.js", "import knex from 'knex'; it()"),
        ("test/plain.js", "it()"),
    ])
}

#[test]
fn keys_that_no_test_reads_select_nothing() {
    for (old, new) in [
        ("1.0.0", "2.0.0"),
        ("Old", "New"),
        ("true", "false"),
        ("eslint src", "eslint ."),
        ("tsup src", "tsup lib"),
        (r#""serve""#, r#""deps:latest""#),
        (r#""lint""#, r#""test:lint""#),
        ("npm run setup &&", "eslint . && npm run setup &&"),
        (r#""serve""#, r#""start""#),
        ("\n", "\r\n"),
    ] {
        edit(&shop(), "package.json", old, new).selects(&[]);
    }
}

#[test]
fn keys_that_may_affect_any_test_select_all() {
    edit(&shop(), "package.json", "module", "commonjs").selects(ALL).because_of("the key type");
    edit(&shop(), "package.json", "description", "novel").selects(ALL).because_of("the key novel");
    edit(&shop(), "package.json", "echo a", "echo b").selects(ALL).because_of("the key scripts.test");
    let passing_it_on =
        shop().with(&[("package.json", &MANIFEST.replace("mocha -r", "V=$npm_package_version mocha -r"))]);
    edit(&passing_it_on, "package.json", "1.0.0", "2.0.0").selects(ALL).because_of("the key version");
}

#[test]
fn the_version_selects_the_tests_that_read_it() {
    for reader in
        ["require('../package.json')", "process.env.npm_package_version", "read(`${root}/package.json`)"]
    {
        let sample = shop().with(&[("test/version.js", &format!("it(); {reader}"))]);
        edit(&sample, "package.json", "1.0.0", "2.0.0").selects(&["test/version.js"]);
    }
}

#[test]
fn an_import_of_the_manifest_depends_on_the_keys_that_it_reads() {
    let selects = |reader: &str, old, tests: &[&str]| {
        let sample = shop().with(&[("test/reader.js", &format!("{reader}; it()"))]);
        edit(&sample, "package.json", old, "2").selects(tests);
    };
    for reader in [
        "require('../package.json').version",
        "const { version: v } = require('../package.json')",
        "function f() { return pkg.version }; const pkg = require('../package.json')",
        "import { version } from '../package.json'",
        "import pkg from '../package.json' with { type: 'json' }; const { version } = pkg",
        "process.env.npm_package_version",
    ] {
        selects(reader, "1.0.0", &["test/reader.js"]);
        selects(reader, "Old", &[]);
    }
    for whole in
        ["f(pkg)", "pkg[key]", "const { ...rest } = pkg", "export { pkg }", "const a = pkg", "pkg.valueOf()"]
    {
        selects(
            &format!("import pkg from '../package.json'; pkg.version; {whole}"),
            "Old",
            &["test/reader.js"],
        );
    }
    selects("export const pkg = require('../package.json'); pkg.version", "Old", &["test/reader.js"]);
    selects(
        "import * as all from '../package.json'; all.version; all.default.description",
        "Old",
        &["test/reader.js"],
    );
}

#[test]
fn a_script_selects_the_tests_that_start_it_or_load_its_output() {
    let sample = shop().with(&[
        ("test/lint.js", "it(); execSync('npm run lint')"),
        ("test/built.js", "it(); require('../dist/date.js')"),
    ]);
    edit(&sample, "package.json", "eslint src", "eslint .").selects(&["test/lint.js"]);
    edit(&sample, "package.json", "1.0.9", "2").selects(&["test/built.js", "test/lint.js"]);
    let by_setting = shop().settings(serde_json::json!({ "runners": [{ "command": "npm run serve" }] }));
    edit(&by_setting, "package.json", r#": "sirv""#, r#": "sirv ." "#).selects(ALL);
}

#[test]
fn a_dependency_selects_the_tests_that_reach_an_import_of_it() {
    edit(&shop(), "package.json", "1.0.1", "2").selects(&["test/date.js"]).because_of("the package dayjs");
    edit(&shop(), "package.json", r#""knex": "1.0.2", "#, "").selects(&["test/db.js"]);
    for unused in ["1.0.4", "1.0.7", "1.0.8", "1.0.9", "1.1.2", "1.1.3"] {
        edit(&shop(), "package.json", unused, "2").selects(&[]);
    }
    let with_jsx = shop().with(&[("test/page.js", "it(); require('../src/page.jsx')")]);
    edit(&with_jsx, "package.json", "1.0.4", "2").selects(&["test/page.js"]);
}

#[test]
fn the_runner_and_what_it_loads_select_all() {
    for version in ["1.0.5", "1.0.6", "1.1.0", "1.1.1"] {
        edit(&shop(), "package.json", version, "2").selects(ALL);
    }
}

#[test]
fn a_dependency_that_nothing_names_may_be_loaded_by_another() {
    let plain = shop().with(&[("package.json", &MANIFEST.replace("-r hooks", "")), (".mocharc.json", "{}")]);
    edit(&plain, "package.json", "1.0.3", "2").selects(&["test/date.js", "test/db.js"]);
    let removal = edit(&shop(), "package.json", r#""hooks": "1.0.6", "#, "");
    removal.selects(ALL).because_of("the removed package hooks");
}

#[test]
fn with_a_lockfile_only_a_loader_gets_a_package_that_nothing_names() {
    let manifest = MANIFEST.replace(r#""pg""#, r#""unused""#);
    let lock = r#"{ "lockfileVersion": 3 }"#;
    let sample = shop().with(&[("package.json", &manifest), ("package-lock.json", lock)]);
    edit(&sample, "package.json", "1.0.3", "2").selects(&["test/db.js"]);
}

#[test]
fn an_importer_does_not_take_a_package_from_code_that_loads_it_otherwise() {
    let sample = shop().with(&[
        ("test/by-name.js", "it(); start({ target: 'dayjs' })"),
        ("test/script.js", "it(); spawn('./dates.sh')"),
        ("dates.sh", "npx dayjs"),
        ("scripts/seed.js", "require('pg')"),
    ]);
    edit(&sample, "package.json", "1.0.1", "2").selects(&[
        "test/by-name.js",
        "test/date.js",
        "test/script.js",
    ]);
    edit(&shop().with(&[("scripts/seed.js", "require('pg')")]), "package.json", "1.0.3", "2")
        .selects(&["test/db.js"]);
}

#[test]
fn a_test_that_uses_a_tool_depends_on_its_plugins_and_settings() {
    let manifest = r#"{ "prettier": { "semi": true }, "devDependencies": { "prettier-plugin-a": "1.1", "prettier": "1" } }"#;
    let sample = Sample::new(&[
        ("package.json", manifest),
        ("format.test.js", "import 'prettier'"),
        ("plain.test.js", ""),
    ]);
    edit(&sample, "package.json", "true", "false").selects(&["format.test.js"]);
    edit(&sample, "package.json", "1.1", "1.2").selects(&["format.test.js"]);
    let removal = edit(&sample, "package.json", r#""prettier-plugin-a": "1.1", "#, "");
    assert_eq!((&*removal.selected[0].0, &*removal.stale[0]), ("format.test.js", "format.test.js"));

    let pyproject = "[tool.ruff]\nline-length = 80\n[tool.mypy]\nstrict = false\n[dependency-groups]\ndev = ['pytest-mypy']";
    let python = Sample::new(&[
        ("pyproject.toml", pyproject),
        ("test_plain.py", "def test_it(): ..."),
        ("test_style.py", "import subprocess\ndef test_it(): subprocess.run(['ruff', 'check'])"),
    ]);
    edit(&python, "pyproject.toml", "80", "99").selects(&["test_style.py"]);
    edit(&python, "pyproject.toml", "false", "true").selects(&["test_plain.py", "test_style.py"]);
}

#[test]
fn python_loads_optional_packages_and_asks_for_versions_by_name() {
    let sample = Sample::new(&[
        ("pyproject.toml", "[project]\nname = 'app'\ndependencies = ['fastapi', 'httpx==1']"),
        ("lib/pyproject.toml", "[project]\nname = 'lib'\nversion = '1'"),
        ("lib/lib.py", ""),
        ("test_app.py", "import fastapi\ndef test_it(): ..."),
        ("test_client.py", "import httpx\ndef test_it(): ..."),
        ("test_version.py", "from importlib import util, metadata\ndef test_it(): metadata.version('lib')"),
    ]);
    edit(&sample, "pyproject.toml", "==1", "==2").selects(&["test_app.py", "test_client.py"]);
    edit(&sample, "lib/pyproject.toml", "'1'", "'2'").selects(&["test_version.py"]);
}

#[test]
fn a_computed_or_undeclared_import_may_be_any_package_but_a_tool() {
    for loader in ["require(name)", "require('plugin-' + name)", "require('hoisted')"] {
        let sample = shop().with(&[("test/any.js", &format!("it(); {loader}"))]);
        edit(&sample, "package.json", "1.0.2", "2").selects(&["test/any.js", "test/db.js"]);
        edit(&sample, "package.json", "1.0.7", "2").selects(&[]);
    }
}

#[test]
fn a_catalog_entry_selects_the_packages_that_ask_for_it() {
    let sample = Sample::new(&[
        ("package.json", "{}"),
        ("pnpm-workspace.yaml", "packages: [a, b]\ncatalog:\n  dayjs: 1.0.0"),
        ("a/package.json", r#"{ "dependencies": { "dayjs": "catalog:" } }"#),
        ("a/a.test.js", "import 'dayjs'"),
        ("b/package.json", "{}"),
        ("b/b.test.js", ""),
    ]);
    edit(&sample, "pnpm-workspace.yaml", "1.0.0", "2.0.0").selects(&["a/a.test.js"]);
    edit(&sample, "pnpm-workspace.yaml", "catalog:", "overrides:").selects(&["a/a.test.js", "b/b.test.js"]);
}

#[test]
fn a_fixtures_manifest_counts_whole() {
    let sample = shop().with(&[
        ("test/fixtures/app/package.json", r#"{ "version": "1.0.0" }"#),
        ("test/fixtures/app/index.js", ""),
        ("test/app.js", "it(); require('./fixtures/app/index.js')"),
    ]);
    edit(&sample, "test/fixtures/app/package.json", "1.0.0", "2.0.0").selects(&["test/app.js"]);
}

#[test]
fn pyproject_is_read_by_key() {
    let pyproject = "[project]\nname = 'shop'\nversion = '1.0'\ndependencies = ['PyYAML>=1', 'Jinja2>=2']\n\
        [dependency-groups]\ntest = ['pytest>=3', 'some-plugin>=4']\ndocs = ['some-theme>=5']\n\
        [tool.ruff]\nline-length = 80\n[tool.pytest.ini_options]\naddopts = '-q'";
    let sample = Sample::new(&[
        ("pyproject.toml", pyproject),
        ("test_page.py", "import jinja2\ndef test_it(): ..."),
        ("test_version.py", "from importlib.metadata import version\ndef test_it(): ..."),
        ("test_yaml.py", "from yaml import load\ndef test_it(): ..."),
    ]);
    let all = &["test_page.py", "test_version.py", "test_yaml.py"];
    for (old, new, tests) in [
        ("80", "99", &[][..]),
        (">=5", ">=9", &[]),
        ("'1.0'", "'1.1'", &["test_version.py"]),
        (">=1", ">=9", &["test_yaml.py"]),
        (">=2", ">=9", &["test_page.py"]),
        (">=3", ">=9", all),
        (">=4", ">=9", all),
        ("-q", "-x", all),
        ("tool.ruff", "tool.novel", all),
    ] {
        edit(&sample, "pyproject.toml", old, new).selects(tests);
    }
}

#[test]
fn a_python_application_decides_what_its_local_library_gets() {
    let sample = Sample::new(&[
        ("app/pyproject.toml", "[project]\nname = 'app'\ndependencies = ['lib', 'idna==1']"),
        ("app/test_direct.py", "import idna\ndef test_it(): ..."),
        ("app/test_through.py", "import lib\ndef test_it(): ..."),
        ("lib/pyproject.toml", "[project]\nname = 'lib'\ndependencies = ['idna']"),
        ("lib/lib/__init__.py", "import idna"),
    ]);
    edit(&sample, "app/pyproject.toml", "==1", "==2").selects(&["app/test_direct.py", "app/test_through.py"]);
}

#[test]
fn go_mod_and_go_sum_are_read_by_module() {
    let go_mod = "module x.test/shop\n\ngo 1.22\n\nrequire (\n\tx.test/a v1.0.1\n\tx.test/b/v2 v2.0.2\n\t\
        x.test/c v1.0.3 // indirect\n)\n\nretract v0.1.0\n";
    let go_sum = "x.test/a v1.0.1 h1:a=\nx.test/a v1.0.1/go.mod h1:am=\nx.test/b/v2 v2.0.0/go.mod h1:old=\n\
        x.test/b/v2 v2.0.2 h1:b=\nx.test/c v1.0.3 h1:c=\nx.test/d v1.0.4/go.mod h1:d=\n";
    let test = |import: &str| format!("package p\nimport \"{import}\"\nfunc TestIt() {{}}\n");
    let sample = Sample::new(&[
        ("go.mod", go_mod),
        ("go.sum", go_sum),
        ("a/a_test.go", &test("x.test/a/inner")),
        ("b/b_test.go", &test("x.test/b/v2")),
        ("plain/plain_test.go", &test("fmt")),
    ]);
    let importers = &["a/a_test.go", "b/b_test.go"];
    edit(&sample, "go.mod", "v1.0.1", "v1.1.0").selects(&["a/a_test.go"]).because_of("the package x.test/a");
    edit(&sample, "go.mod", "v1.0.3", "v1.1.0").selects(importers);
    edit(&sample, "go.mod", "v0.1.0", "v0.2.0 // Broken.").selects(&[]);
    edit(&sample, "go.mod", "1.22", "1.23").selects(&["a/a_test.go", "b/b_test.go", "plain/plain_test.go"]);
    edit(&sample, "go.sum", "h1:a=", "h1:new=").selects(&["a/a_test.go"]);
    edit(&sample, "go.sum", "v1.0.4", "v1.0.5").selects(&[]);
    // Another module asks for an older b, and so gets this one.
    edit(&sample, "go.sum", "h1:b=", "h1:new=").selects(importers);
}
