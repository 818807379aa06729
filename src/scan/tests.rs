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
