//! Tests of the parts of the scan that all languages share.

use base::disk::Cache;
use serde_json::json;

use super::testing::Sample;

fn two_packages() -> Sample {
    Sample::new(&[
        ("package.json", "{}"),
        ("a/package.json", "{}"),
        ("a/a.test.js", ""),
        ("b/package.json", "{}"),
        ("b/b.test.js", ""),
        ("py/pyproject.toml", ""),
        ("py/test_c.py", ""),
    ])
}

const ALL: &[&str] = &["a/a.test.js", "b/b.test.js", "py/test_c.py"];

#[test]
fn a_config_selects_the_tests_of_its_language_beneath_it() {
    two_packages()
        .with(&[("pnpm-lock.yaml", ""), ("a/jest.config.json", "{}"), ("uv.lock", "")])
        .assert_selects("pnpm-lock.yaml", &["a/a.test.js", "b/b.test.js"])
        .assert_selects("a/jest.config.json", &["a/a.test.js"])
        .assert_selects("b/package.json", &["b/b.test.js"])
        .assert_selects("uv.lock", &["py/test_c.py"]);
}

#[test]
fn data_that_nothing_names_selects_its_package() {
    two_packages()
        .with(&[("a/rates.csv", ""), (".env", ""), ("a/README.md", ""), ("py/fast.c", "")])
        .with(&[("b/test/fixtures/app/package.json", "{}"), ("b/test/fixtures/app/index.js", "")])
        .assert_selects("a/rates.csv", &["a/a.test.js"])
        .assert_selects(".env", ALL)
        .assert_selects("a/README.md", &[])
        .assert_selects("py/fast.c", &["py/test_c.py"])
        .assert_selects("b/test/fixtures/app/index.js", &["b/b.test.js"]);
}

#[test]
fn settings_add_edges_and_mark_files() {
    two_packages()
        .with(&[("db/schema.sql", ""), ("a/notes.txt", ""), ("a/SPEC.md", ""), ("yarn.lock", "")])
        .settings(json!({"edges": [{"from": "b/*.js", "to": "db"}], "inert": ["**/*.txt", "yarn.lock"], "runAll": "a/SPEC.md"}))
        .assert_selects("db/schema.sql", &["b/b.test.js"])
        .assert_selects("a/notes.txt", &[])
        .assert_selects("yarn.lock", &[])
        .assert_selects("a/SPEC.md", ALL);
}

#[test]
fn data_and_shell_scripts_pass_a_change_on() {
    two_packages()
        .with(&[("views/page.html", "{% extends 'layout/base.html' %}"), ("shared/layout/base.html", "")])
        .with(&[("bin/run", "#!/usr/bin/env bash\nnode \"$(dirname \"$0\")/../tool.js\""), ("tool.js", "")])
        .with(&[("link.csv", "-> b/real.csv"), ("b/real.csv", "")])
        .settings(json!({"edges": [{"from": "a/a.test.js", "to": ["views", "bin", "link.csv"]}]}))
        .assert_selects("shared/layout/base.html", &["a/a.test.js"])
        .assert_selects("tool.js", &["a/a.test.js"])
        .assert_selects("b/real.csv", &["a/a.test.js"]);
}

#[test]
fn a_language_without_a_scanner_selects_its_project_and_those_that_name_it() {
    Sample::new(&[
        ("pom.xml", "<module>core</module><module>web</module><module>cli</module>"),
        ("core/pom.xml", ""),
        ("core/src/main/java/Fee.java", ""),
        ("core/src/test/java/FeeTest.java", ""),
        ("web/pom.xml", "<dependency><artifactId>core</artifactId></dependency>"),
        ("web/src/main/java/Page.java", ""),
        ("web/src/test/java/PageTest.java", ""),
        ("cli/pom.xml", ""),
        ("cli/src/test/java/MainTest.java", ""),
        ("core/ui.test.js", ""),
    ])
    .assert_selects(
        "core/src/main/java/Fee.java",
        &["core/src/test/java/FeeTest.java", "web/src/test/java/PageTest.java"],
    )
    .assert_selects("web/src/main/java/Page.java", &["web/src/test/java/PageTest.java"]);
}

/// Per path, contents that capture imports, redirect them or break.
const VERSIONS: &[(&str, &[&str])] = &[
    ("package.json", &["{}", r##"{"name":"me","exports":"./src/a.js","imports":{"#b":"./src/b.ts"}}"##, "{"]),
    ("tsconfig.json", &[r#"{"extends":"./base.json"}"#, r#"{"compilerOptions":{"baseUrl":"src"}}"#]),
    ("base.json", &[r#"{"compilerOptions":{"paths":{"b":["./src/a.js"]}}}"#, "{}"]),
    (
        "jest.config.js",
        &[
            "module.exports = { moduleNameMapper: { '^b$': '<rootDir>/src/b.ts' } }",
            "module.exports = { testMatch: ['**/a.js'] }",
        ],
    ),
    ("src/a.js", &["", "import 'b'", "require(name)", "import {"]),
    ("src/a/index.js", &["", "import '../b'", "read('./data.json')"]),
    ("src/b.ts", &["", "\nimport './a'", "import.meta.glob('./a/*.js')"]),
    ("src/data.json", &["{}", r#"{"$ref":"base.json"}"#]),
    ("src/link.js", &["-> a.js", "-> b.ts", ""]),
    ("a.test.js", &["import './src/a'", "import 'me'; import '#b'", "import 'b'; import './src/link.js'"]),
    ("pyproject.toml", &["", "[tool.pytest.ini_options]\npythonpath = ['lib']\npython_files = ['c.py']"]),
    ("conftest.py", &["", "import c", "import sys\nsys.path.insert(0, 'lib')"]),
    ("lib/c.py", &["", "import d", "def ("]),
    ("lib/d/__init__.py", &["", "from . import e"]),
    ("lib/d/e.py", &["", "__import__(name)"]),
    ("test_c.py", &["import c", "import d.e", "open('src/data.json')"]),
];

proptest::proptest! {
    #![proptest_config(base::testing::seeded(30))]

    #[test]
    fn any_sequence_of_edits_gives_the_graph_of_a_fresh_scan(
        edits in proptest::collection::vec((0..VERSIONS.len(), proptest::option::weighted(0.85, 0..12_usize)), 1..25),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().to_owned());
        let mut sample = Sample::new(&VERSIONS.iter().map(|&(path, versions)| (path, versions[0])).collect::<Vec<_>>());
        for (file, version) in edits {
            let (path, versions) = VERSIONS[file];
            match version {
                Some(version) => sample.files.insert(path.into(), versions[version % versions.len()].into()),
                None => sample.files.remove(path),
            };
            proptest::prop_assert!(sample.scan(&cache) == sample.scan(&Cache::default()), "after {path} in {sample:#?}");
        }
    }
}
