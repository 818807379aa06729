//! Tests of the Rust scanner on small in-memory projects.

use crate::scan::testing::Sample;

const TEST: &str = "#[test]\nfn works() {}";
const CORE: &[&str] = &["app/tests/it.rs", "core/src/fees.rs", "core/tests/api.rs"];

fn workspace() -> Sample {
    Sample::new(&[
        ("Cargo.toml", "[workspace]\nmembers = ['*']"),
        ("core/Cargo.toml", "[package]\nname = 'shop-core'"),
        ("core/src/lib.rs", "pub mod fees;\nmod util;"),
        ("core/src/fees.rs", "#[cfg(test)]\nmod tests {\n#[test]\nfn works() {}\n}"),
        ("core/src/util.rs", ""),
        ("core/tests/api.rs", TEST),
        ("app/Cargo.toml", "[dependencies]\nshop-core = { path = '../core' }"),
        ("app/src/main.rs", "fn main() {}"),
        ("app/tests/it.rs", TEST),
        ("other/Cargo.toml", ""),
        ("other/src/lib.rs", TEST),
    ])
}

#[test]
fn a_crate_reaches_its_tests_and_its_dependents() {
    workspace()
        .assert_selects("core/src/util.rs", CORE)
        .assert_selects("core/Cargo.toml", CORE)
        .assert_selects("core/tests/api.rs", &["core/tests/api.rs"])
        .assert_selects("app/src/main.rs", &["app/tests/it.rs"]);
}

#[test]
fn finds_dependencies_however_they_are_declared() {
    for (root, app) in [
        ("", "[dependencies.base]\npackage = 'shop-core'\npath = '../core/'"),
        ("", "[target.'cfg(unix)'.dependencies]\nshop-core.path = '../core'"),
        ("", "[dev-dependencies]\nshop-core = { path = '../core' }"),
        ("", "[dependencies\nshop-core = "),
        (
            "[workspace.dependencies]\nshop-core = { path = 'core' }",
            "[dependencies]\nshop-core.workspace = true",
        ),
        ("[patch.crates-io]\nshop-core = { path = 'core' }", "[dependencies]\nc = { package = 'shop-core' }"),
    ] {
        let root = format!("[workspace]\nmembers = ['*']\n{root}");
        workspace()
            .with(&[("Cargo.toml", &root), ("app/Cargo.toml", app)])
            .assert_selects("core/src/util.rs", CORE);
    }
    let published = ("app/Cargo.toml", "[dependencies]\nshop-core = '1'");
    workspace().with(&[published]).assert_selects("core/src/util.rs", &CORE[1..]);
}

#[test]
fn a_dev_dependency_is_only_for_the_packages_own_tests() {
    let sample =
        workspace().with(&[("core/Cargo.toml", "[dev-dependencies]\nfake-it = { path = '../other' }")]);
    sample.assert_selects("other/src/lib.rs", &["core/tests/api.rs", "other/src/lib.rs"]);
    sample
        .with(&[("core/src/lib.rs", "#[cfg(test)]\nmod tests;"), ("core/src/fees.rs", "")])
        .with(&[("core/src/tests.rs", "#[test]\nfn works() { fake_it::make() }")])
        .assert_selects("other/src/lib.rs", &["core/src/tests.rs", "core/tests/api.rs", "other/src/lib.rs"]);
}

#[test]
fn a_build_script_brings_its_inputs_and_dependencies() {
    let sample = workspace().with(&[
        ("app/Cargo.toml", "[build-dependencies]\nother = { path = '../other' }"),
        ("app/build.rs", "fn main() { println!(\"cargo::rerun-if-changed=../proto\"); }"),
        ("proto/a.proto", ""),
    ]);
    sample
        .assert_selects("proto/a.proto", &["app/tests/it.rs"])
        .assert_selects("other/src/lib.rs", &["app/tests/it.rs", "other/src/lib.rs"]);
}

#[test]
fn finds_modules_and_included_files() {
    for (code, file) in [
        ("mod deep;", "core/src/util/deep/mod.rs"),
        ("mod a { pub(crate) mod r#type; }", "core/src/util/a/type.rs"),
        ("cfg_if! { if #[cfg(unix)] { mod unix; } }", "core/src/util/unix.rs"),
        ("macro_rules! m { ($n:ident) => { mod $n; } }\nm!(made);", "core/src/util/made.rs"),
        ("#[path = \"../../shared/x.rs\"]\nmod x;", "shared/x.rs"),
        ("#[cfg_attr(unix, path = \"sys/unix.rs\")]\nmod sys;", "core/src/sys/unix.rs"),
        ("fn f( { \"\nmod lost;", "core/src/util/lost.rs"),
        ("const A: &str = include_str!(r\"../../README.md\");", "README.md"),
        ("include!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../gen/a.rs\"));", "gen/a.rs"),
        ("fn f() { root().join(\"conf\").join(name); }", "conf/a.ini"),
        ("fn f() { read(format!(\"{root}/conf/{}.ini\", name)); }", "conf/a.ini"),
    ] {
        workspace().with(&[("core/src/util.rs", code), (file, "")]).assert_selects(file, CORE);
    }
}

#[test]
fn follows_custom_target_paths() {
    Sample::new(&[
        ("Cargo.toml", "[lib]\npath = 'code/top.rs'\n[[test]]\nname = 'a'\npath = 'checks/a.rs'"),
        ("code/top.rs", "mod fees;"),
        ("code/fees.rs", ""),
        ("checks/a.rs", "fn main() {}"),
    ])
    .assert_selects("code/fees.rs", &["checks/a.rs"]);
}

#[test]
fn a_program_is_no_part_of_the_library_beside_it() {
    let sample = workspace().with(&[("core/src/main.rs", "mod cli;"), ("core/src/cli.rs", TEST)]);
    sample.assert_selects("core/src/main.rs", &["core/src/cli.rs", "core/tests/api.rs"]);
    assert!(sample.impacted("core/src/util.rs").contains(&"core/src/cli.rs".into()));
}

#[test]
fn integration_tests_depend_on_their_own_modules() {
    workspace()
        .with(&[
            ("core/tests/db.rs", "mod common;\n#[tokio::test]\nasync fn a() {}"),
            ("core/tests/common/mod.rs", ""),
        ])
        .with(&[("core/tests/snapshots/db__a.snap", "")])
        .assert_selects("core/tests/common/mod.rs", &["core/tests/db.rs"])
        .assert_selects("core/tests/snapshots/db__a.snap", &["core/tests/db.rs"]);
}

#[test]
fn a_module_of_tests_is_no_part_of_the_crate() {
    let sample = workspace().with(&[
        ("core/src/util.rs", "#[cfg(test)]\nmod tests;"),
        ("core/src/util/tests/mod.rs", "mod a;"),
        ("core/src/util/tests/a.rs", TEST),
    ]);
    sample.assert_selects("core/src/util/tests/mod.rs", &["core/src/util/tests/a.rs"]);
    let borrower = ("core/src/fees.rs", "#[test]\nfn a() { crate::util::tests::helper() }");
    assert!(sample.with(&[borrower]).impacted("core/src/util/tests/mod.rs").contains(&borrower.0.into()));
}

#[test]
fn a_file_is_a_test_if_cargo_runs_something_in_it() {
    for (path, code, is_test) in [
        ("src/a.rs", "#[rstest]\n#[case(1)]\nfn a() {}", true),
        ("src/a.rs", "proptest! { #[test] fn a(x in 0..1) {} }", true),
        ("src/a.rs", "#[cfg_attr(unix, test)]\nfn a() {}", true),
        ("src/a.rs", "/// ```\n/// a();\n/// ```\nfn a() {}", true),
        ("src/a.rs", "/// ```text\n/// a\n/// ```\n/// ```rust,ignore\n/// ```\nfn a() {}", false),
        ("src/a.rs", "// #[test]\n#[cfg(any(unix, test))]\nfn a() { \"#[test]\"; }", false),
        ("src/lib.rs", "#![doc = include_str!(\"../README.md\")]", true),
        ("src/main.rs", "/// ```\n/// ```\nfn main() {}", false),
        ("tests/a.rs", "cases!(one, two);", true),
        ("tests/common.rs", "pub fn helper() { assert!(true) }", false),
        ("tests/ui/bad.rs", TEST, false),
        ("examples/a.rs", TEST, false),
    ] {
        let sample =
            Sample::new(&[("Cargo.toml", ""), ("src/lib.rs", "mod a;"), ("README.md", "```rust\n```")]);
        assert_eq!(sample.with(&[(path, code)]).tests() == [path], is_test, "{path}: {code}");
    }
}

#[test]
fn an_integration_test_that_is_too_large_to_parse_is_still_a_test() {
    let large = format!(
        "#[test] fn a() {{}}\n//{}",
        "x".repeat(usize::try_from(crate::scan::MAX_FILE_BYTES).unwrap())
    );
    let files = [("Cargo.toml", "[package]\nname = \"a\""), ("src/lib.rs", ""), ("tests/large.rs", &*large)];
    assert_eq!(Sample::new(&files).impacted("src/lib.rs"), ["tests/large.rs"]);
}
