//! Checks which files count as tests, and what their runner loads for them.

use super::{Files, Sample};

const CANDIDATES: &str = "e2e/a.spec.ts src/__tests__/a.js src/a.check.js src/a.js src/a.test.js test/_a.js test/a.js \
    test/deep/a.js test/helpers/a.js";

fn project(script: &str, files: Files) -> Sample {
    let manifest = serde_json::json!({ "scripts": { "test": script } }).to_string();
    Sample::new(&[("package.json", &manifest)]).with(files)
}

#[test]
fn the_runner_says_which_files_are_tests() {
    let named = "e2e/a.spec.ts src/__tests__/a.js src/a.test.js";
    let none = ("empty.txt", "");
    let vitest = |text| ("vitest.config.ts", text);
    let jest = |text| ("jest.config.js", text);
    for (script, config, tests) in [
        ("make check", none, named),
        ("vitest", none, "e2e/a.spec.ts src/a.test.js"),
        ("vitest", vitest("export default { test: { include: ['**/*.check.js'] } }"), "src/a.check.js"),
        (
            "vitest",
            vitest("export default { test: { exclude: [...configDefaults.exclude, 'e2e'] } }"),
            "src/a.test.js",
        ),
        (
            "vitest",
            vitest("export default { test: { exclude: ci ? ['e2e/**'] : [] } }"),
            "e2e/a.spec.ts src/a.test.js",
        ),
        ("vitest", vitest("export default { test: { dir: 'test', include: ['deep/*'] } }"), "test/deep/a.js"),
        ("vitest", vitest("export default { test: { include: globs() } }"), named),
        ("vitest", vitest("export default {"), named),
        ("vitest --root e2e", none, "e2e/a.spec.ts"),
        (
            "vitest -c unit.mjs",
            ("unit.mjs", "export default { test: { include: ['test/a.js'] } }"),
            "test/a.js",
        ),
        (
            "vitest",
            vitest(
                "export default { test: { projects: ['e2e', { test: { include: ['**/*.check.js'] } }] } }",
            ),
            "e2e/a.spec.ts src/a.check.js",
        ),
        ("vitest", ("vitest.workspace.json", r#"["sr*"]"#), "src/a.test.js"),
        ("jest", none, named),
        (
            "jest",
            jest("module.exports = { testMatch: ['<rootDir>/test/**/*.js', '!**/helpers/**'] }"),
            "test/_a.js test/a.js test/deep/a.js",
        ),
        ("jest", jest(r"module.exports = { testRegex: '\\.check\\.js$' }"), "src/a.check.js"),
        ("jest", jest("module.exports = { roots: ['<rootDir>/e2e'] }"), "e2e/a.spec.ts"),
        (
            "jest",
            jest("module.exports = async () => ({ testPathIgnorePatterns: ['<rootDir>/src/'] })"),
            "e2e/a.spec.ts",
        ),
        (
            "jest",
            jest(
                "module.exports = { projects: [{ rootDir: 'src', testMatch: ['**/*.check.js'] }, '<rootDir>/e2e'] }",
            ),
            "e2e/a.spec.ts src/a.check.js",
        ),
        (
            "jest",
            jest("const c = { testMatch: ['**/*.check.js'] }; c.testMatch.push(x); module.exports = c"),
            "e2e/a.spec.ts src/__tests__/a.js src/a.check.js src/a.test.js",
        ),
        ("eslint . && c8 --all mocha", none, &format!("{named} test/_a.js test/a.js")),
        ("mocha --timeout 500 test/deep", none, "test/deep/a.js"),
        ("mocha 'src/**/*.check.js'", none, "src/a.check.js"),
        ("tsc && mocha dist/test/deep", none, "test/deep/a.js"),
        ("tsc && mocha dist/built-from-elsewhere", none, named),
        ("ng test", jest("module.exports = { roots: ['e2e'] }"), named),
        ("mocha -r test/_a.js test", none, "test/a.js"),
        (
            "mocha",
            (".mocharc.yml", "spec: test\nrecursive: true\nignore: ['**/helpers/**']"),
            "test/_a.js test/a.js test/deep/a.js",
        ),
        ("mocha", ("test/mocha.opts", "--reporter dot\ntest/deep"), "test/deep/a.js"),
        ("xo && ava", none, &format!("{named} test/a.js test/deep/a.js")),
        ("ava", ("ava.config.js", "export default { files: ['test/*'] }"), "test/a.js"),
        ("node --test", none, &format!("{named} test/_a.js test/a.js test/deep/a.js")),
        ("tsx --test --test-reporter spec \"src/*.check.js\"", none, "src/a.check.js"),
        ("bun test", ("bunfig.toml", "[test]\nroot = 'src'"), "src/__tests__/a.js src/a.test.js"),
        ("tape test/deep/*.js", none, &format!("{named} test/deep/a.js")),
        ("node test/a.js", none, &format!("{named} test/a.js")),
    ] {
        let files: Vec<_> = CANDIDATES.split_whitespace().map(|path| (path, "")).chain([config]).collect();
        assert_eq!(project(script, &files).tests().join(" "), tests, "{script} with {config:?}");
    }
}

#[test]
fn source_with_inline_tests_is_a_test() {
    let config = ("vite.config.ts", "export default { test: { includeSource: ['src/**/*.ts'] } }");
    let files = [config, ("src/a.ts", "if (import.meta.vitest) {}"), ("src/b.ts", "")];
    assert_eq!(project("vitest", &files).tests(), ["src/a.ts"]);
}

#[test]
fn a_runner_leaves_the_packages_beneath_it_to_their_own() {
    let files = [
        ("a/package.json", r#"{"scripts":{"test":"mocha"}}"#),
        ("a/test/one.js", ""),
        ("b/package.json", r#"{"name":"b"}"#),
        ("b/one.test.js", ""),
        ("one.test.js", ""),
        ("spec/one.js", ""),
    ];
    assert_eq!(project("mocha spec", &files).tests(), ["a/test/one.js", "b/one.test.js", "spec/one.js"]);
}

#[test]
fn every_test_depends_on_what_its_runner_loads() {
    let none = ("empty.txt", "");
    for (script, config) in [
        ("vitest", ("vitest.config.ts", "export default { test: { setupFiles: 'support/boot' } }")),
        (
            "vitest",
            (
                "vitest.config.ts",
                "export default { test: { globalSetup: [resolve(__dirname, 'support/boot.js')], projects: [{ test: {} }] } }",
            ),
        ),
        (
            "vitest",
            (
                "vitest.config.ts",
                "export default { test: { setupFiles: ['./support/boot.js'].map(absolute) } }",
            ),
        ),
        (
            "vitest",
            (
                "vitest.config.ts",
                "const c = {}; c.test = { setupFiles: ['./support/boot.js'] }; export default c",
            ),
        ),
        ("vitest --config tools/unit.ts", ("tools/unit.ts", "import '../support/boot'; export default {}")),
        (
            "jest",
            (
                "jest.config.js",
                "module.exports = wrap({ setupFilesAfterEnv: ['<rootDir>/support/boot.js'] })",
            ),
        ),
        ("jest", ("jest.config.json", r#"{"transform":{"x":["./support/boot.js",{}]}}"#)),
        ("jest", ("package.json", r#"{"jest":{"testEnvironment":"./support/boot"}}"#)),
        ("node --experimental-vm-modules node_modules/.bin/jest --setupFiles ./support/boot.js", none),
        ("mocha --require support/boot", none),
        ("mocha", (".mocharc.jsonc", r#"{ /* first */ "file": ["support/boot.js"] }"#)),
        ("jest", ("babel.config.js", "module.exports = { plugins: ['./support/boot'] }")),
        (
            "jest",
            ("jest.config.js", "module.exports = { setupFiles: all(require.resolve('./support/boot')) }"),
        ),
        ("ava", ("package.json", r#"{"ava":{"require":["./support/boot.js"]}}"#)),
        ("node --import=./support/boot.js --test", none),
        ("cross-env NODE_OPTIONS='-r ./support/boot.js' c8 node --test", none),
        ("node support/boot.js && node --test", none),
        ("bun test", ("bunfig.toml", "[test]\npreload = ['./support/boot.js']")),
    ] {
        let files =
            [("support/boot.js", "import './region'"), ("support/region.js", ""), ("a.test.js", ""), config];
        project(script, &files).assert_selects("support/region.js", &["a.test.js"]);
    }
}

#[test]
fn a_project_s_setup_is_for_its_own_tests() {
    let inline = "export default { test: { projects: ['b', { test: { include: ['a/*.test.js'], setupFiles: ['./a/boot.js'] } }] } }";
    let files = [
        ("vitest.config.js", inline),
        ("b/vitest.config.js", "export default { test: { setupFiles: ['./boot.js'] } }"),
        ("a/boot.js", ""),
        ("b/boot.js", ""),
        ("a/a.test.js", ""),
        ("b/b.test.js", ""),
    ];
    project("vitest", &files)
        .assert_selects("a/boot.js", &["a/a.test.js"])
        .assert_selects("b/boot.js", &["b/b.test.js"]);
}

#[test]
fn what_a_config_measures_or_maps_is_not_loaded() {
    let config = "module.exports = next({ collectCoverageFrom: ['./src/**', 'src/a.js'], roots: ['./src', '.'],
        moduleNameMapper: { a: path.join(__dirname, 'src/a.js') }, globals: { source: path.resolve('./src') } })";
    let files =
        [("jest.config.js", config), ("src/a.js", ""), ("src/index.js", "import './a'"), ("b.test.js", "")];
    project("jest", &files).assert_selects("src/a.js", &[]);
}

#[test]
fn a_helper_is_only_a_test_if_it_declares_one() {
    let files = &[("test/helpers/db.js", "export const db = {}"), ("test/utils.js", "it('pads', () => {})")];
    assert_eq!(project("node --test", files).tests(), ["test/utils.js"]);
}

#[test]
fn mocha_loads_a_helper_for_every_test() {
    let files =
        [("test/setup.js", "global.db = require('../db')"), ("db.js", ""), ("test/a.js", "it('a', f)")];
    Sample::new(&files)
        .with(&[("package.json", r#"{"scripts":{"test":"mocha"}}"#)])
        .assert_selects("db.js", &["test/a.js"]);
}

#[test]
fn a_broken_manifest_loses_no_tests() {
    Sample::new(&[("package.json", "<<<<<<< HEAD"), ("test/a.js", "it('a', f)")])
        .assert_selects("package.json", &["test/a.js"]);
}

#[test]
fn finds_the_tests_that_a_script_or_a_version_adds() {
    let manifest = |script, vitest| {
        serde_json::json!({ "scripts": { "test": script }, "devDependencies": { "vitest": vitest } })
            .to_string()
    };
    let projects =
        "export default { test: { include: ['checks/*.js'], projects: [{ test: { name: 'a' } }] } }";
    let negated = r#"{ "testMatch": ["**/*.test.js", "!**/slow/**", "**/slow/a.test.js"] }"#;
    for (script, vitest, config, test, is_run) in [
        ("vitest", "^3.2.0", ("", ""), "src/cypress/a.test.js", false),
        ("vitest", "^4.0.0", ("", ""), "src/cypress/a.test.js", true),
        ("vitest", "catalog:", ("", ""), "src/cypress/a.test.js", true),
        ("vitest", "^4.0.0", ("vitest.config.js", projects), "checks/a.js", false),
        ("vitest", "^5.0.0", ("vitest.config.js", projects), "checks/a.js", true),
        ("vitest", "^5.0.0", ("", ""), "src/a.test-d.ts", false),
        ("vitest --typecheck", "^5.0.0", ("", ""), "src/a.test-d.ts", true),
        ("jest", "", ("jest.config.json", negated), "slow/a.test.js", true),
        ("bun test ./checks/a.ts", "", ("", ""), "checks/a.ts", true),
        ("node make.js;node --test", "", ("", ""), "test/a.js", true),
        ("node --test 'unclosed", "", ("", ""), "test/a.js", true),
    ] {
        let sample = Sample::new(&[("package.json", &manifest(script, vitest)), (test, "test('a', f)")]);
        let sample = if config.0.is_empty() { sample } else { sample.with(&[config]) };
        sample.assert_selects(test, if is_run { std::slice::from_ref(&test) } else { &[] });
    }
}

#[test]
fn a_flag_for_node_in_a_config_loads_its_file() {
    for (script, name, text) in [
        ("mocha", ".mocharc.json", r#"{ "node-option": ["import=./tools/a.js"] }"#),
        ("ava", "ava.config.js", "export default { nodeArguments: ['--import=./tools/a.js'] }"),
        ("vitest", "vitest.config.js", "export default { test: { execArgv: ['--import', './tools/a.js'] } }"),
        ("node --test", "node.config.json", r#"{ "nodeOptions": { "import": ["./tools/a.js"] } }"#),
        ("node --test", ".npmrc", "node-options = --import=./tools/a.js\r\n"),
    ] {
        let manifest = serde_json::json!({ "scripts": { "test": script } }).to_string();
        Sample::new(&[("package.json", &manifest), (name, text), ("tools/a.js", ""), ("test/a.test.js", "")])
            .with(&[("other/package.json", "{}"), ("other/b.js", "require('../tools/a.js')")])
            .assert_selects("tools/a.js", &["test/a.test.js"]);
    }
}
