//! Tests which harness is detected for a JavaScript test.

use select::scan::testing::Sample;
use serde_json::{Value, json};

use crate::runner::{Harness, Harnesses};

fn harness_of(test: &str, files: &[(&str, &str)], settings: Value) -> Option<Harness> {
    let sample = Sample::new(&[(test, "it('works', () => {})")]).with(files).settings(settings);
    sample.with_sources(|sources| Harnesses::new(sources).of(test).map(|harness| (*harness).clone()))
}

fn with_scripts(scripts: &Value) -> Harness {
    let manifest = json!({ "scripts": scripts }).to_string();
    harness_of("test/a.test.js", &[("package.json", &manifest)], json!({})).unwrap()
}

#[test]
fn keeps_how_the_script_starts_its_runner() {
    for (script, launcher, args) in [
        ("vitest run --pool forks test", "vitest", "--pool forks"),
        ("c8 --100 npx mocha -r tsx", "mocha", "-r tsx"),
        ("dotenv -e .env.test -- jest -i", "dotenv -e .env.test -- jest", "-i"),
        (
            "node --expose-gc node_modules/jest/bin/jest.js --ci",
            "node --expose-gc node_modules/jest/bin/jest.js",
            "--ci",
        ),
        ("react-scripts test --env=jsdom", "react-scripts test", "--env=jsdom"),
        ("node --import tsx --test test/*.test.js", "node", "--import tsx"),
        ("node --expose-gc test/a.test.js", "node", "--expose-gc"),
        ("mocha $(find test -name '*.js') --exit", "mocha", "--exit"),
        ("jest --workerIdleMemoryLimit 512MB --ci test", "jest", "--workerIdleMemoryLimit 512MB --ci"),
        ("mocha --novel value --other test/a.test.js", "mocha", "--novel value --other"),
        ("set A=1&& node --test", "node", ""),
        ("node make.js;node --test", "node", ""),
        ("nyc --check-coverage ava", "nyc --check-coverage=false --all=false --silent=true ava", ""),
    ] {
        let harness = with_scripts(&json!({ "test": script }));
        assert_eq!((&*harness.launcher.join(" "), &*harness.args.join(" ")), (launcher, args), "{script}");
    }
}

#[test]
fn builds_as_the_script_would_but_does_not_lint() {
    for (scripts, build) in [
        (json!({ "pretest": "rm -rf out/* > log", "test": "mocha" }), &["rm -rf out/* > log"][..]),
        (
            json!({ "test": "xo && tsc --noEmit && tsc; cp a 'b && c' && mocha && tsd" }),
            &["tsc && cp a 'b && c'"],
        ),
        (
            json!({ "test": "npm run lint && npm run make && mocha", "lint": "eslint .", "make": "tsc" }),
            &["npm run make"],
        ),
        (json!({ "test": "(cd a && make) && pnpm -r build && mocha" }), &["(cd a && make) && pnpm -r build"]),
        (json!({ "test": "if [ -d a ]; then make; fi && mocha" }), &["if [ -d a ]; then make; fi"]),
        (json!({ "test": "export A=1 && mocha" }), &[]),
        (json!({ "test": "npm run unit -- --exit", "preunit": "a", "unit": "b && mocha" }), &["a", "b"]),
        (
            json!({ "test": "run-s lint make unit", "lint": "xo", "make": "a", "postmake": "b", "unit": "mocha" }),
            &["a", "b"],
        ),
        (json!({ "pretest": "a", "test:unit": "mocha" }), &["a"]),
        (json!({ "test": "jest --rootDir other && mocha" }), &[]),
    ] {
        assert_eq!(with_scripts(&scripts).build, build, "{scripts}");
    }
}

#[test]
fn a_test_goes_to_the_call_that_takes_it() {
    let scripts =
        json!({ "test": "mocha test/unit", "slow": "mocha -t 9000 test/slow", "new": "node --test" });
    let manifest = json!({ "scripts": scripts }).to_string();
    let files = [
        ("package.json", &*manifest),
        ("test/unit/a.js", "it('works', () => {})"),
        ("test/unit/b.js", "const test = require('node:test')"),
        ("packages/c/package.json", r#"{ "scripts": { "test": "jest" } }"#),
    ];
    for (test, expected) in [
        ("test/unit/a.js", "mocha in  with "),
        ("test/slow/a.js", "mocha in  with -t 9000"),
        ("test/unit/b.js", "node in  with "),
        ("packages/c/a.test.js", "jest in packages/c with "),
    ] {
        let harness = harness_of(test, &files, json!({})).unwrap();
        assert_eq!(
            format!("{} in {} with {}", harness.label(), harness.folder, harness.args.join(" ")),
            expected
        );
    }
}

#[test]
fn an_unknown_runner_is_run_by_the_projects_own_command() {
    for (scripts, expected) in [
        (json!({ "test": "jasmine" }), Some("jasmine")),
        (json!({ "test": "xo && c8 tape 'spec/*.js' | tap-dot" }), Some(r#"tape "spec/*.js""#)),
        (json!({ "test": "npm run unit", "unit": "uvu spec" }), Some("uvu spec")),
        (json!({ "test:e2e": "playwright test" }), Some("playwright test")),
        (json!({ "test": "make check" }), Some("make check")),
        (json!({ "test": "node spec/all.js" }), Some("node spec/all.js")),
        (json!({}), None),
        (json!({ "test": "mocha src" }), None),
        (json!({ "test": "xo && tsc" }), None),
        (json!({ "test": "turbo run test" }), None),
        (json!({ "test": "echo none && exit 1" }), None),
    ] {
        let manifest = json!({ "scripts": scripts }).to_string();
        let files = [("package.json", &*manifest), ("src/a.js", ""), ("spec/all.js", "")];
        let label = harness_of("spec/a.spec.js", &files, json!({})).map(|harness| harness.label());
        assert_eq!(label.as_deref(), expected, "{scripts}");
    }
}

#[test]
fn a_test_goes_to_the_script_whose_filters_let_it_through() {
    let jest = json!({ "projects": [
        { "displayName": "unit", "testMatch": ["<rootDir>/unit/*.js"] },
        { "displayName": "db", "testMatch": ["<rootDir>/db/*.js"] },
    ] });
    let vitest = "export default { test: { projects: [{ test: { name: 'unit', include: ['unit/*.js'] } },
        { test: { name: 'db', include: ['db/*.js'] } }] } }";
    for (first, second) in [
        ("jest unit", "jest db"),
        ("jest --selectProjects unit", "jest --selectProjects other db"),
        ("jest --ignoreProjects db", "jest"),
        ("vitest run unit", "vitest run ./db"),
        ("vitest --project unit", "vitest --project=d*"),
        ("vitest --exclude 'db/**'", "vitest"),
    ] {
        let scripts = json!({ "test": first, "slow": format!("SLOW=1 {second}") });
        let manifest = json!({ "scripts": scripts, "jest": jest }).to_string();
        let files = [("package.json", &*manifest), ("vitest.config.js", vitest)];
        let script = harness_of("db/a.test.js", &files, json!({})).unwrap().script.unwrap();
        assert_eq!(script.env, [("SLOW".to_owned(), "1".to_owned())], "{first}");
    }
}

#[test]
fn jest_keeps_its_cache_only_with_a_compiler_that_reads_one_file() {
    for (name, text, args) in [
        ("babel.config.js", "module.exports = { presets: ['@babel/preset-env'] }", ""),
        ("jest.config.json", r#"{ "transform": { "ts$": ["ts-jest", {}] } }"#, ""),
        (".babelrc", r#"{ "plugins": ["inline-import"] }"#, "--no-cache"),
        ("jest.config.json", r#"{ "transform": { "sql$": "./inline.js" } }"#, "--no-cache"),
    ] {
        let files = [("package.json", r#"{ "scripts": { "test": "jest" } }"#), (name, text)];
        assert_eq!(harness_of("a.test.js", &files, json!({})).unwrap().args.concat(), args, "{text}");
    }
}

#[test]
fn the_first_matching_setting_overrides_what_is_detected() {
    let files = [("package.json", r#"{ "scripts": { "pretest": "a", "test": "mocha --exit" } }"#)];
    for (rules, label, args, build) in [
        (
            json!([{ "files": "other", "command": "x" }, { "args": ["-b"] }, { "command": "y" }]),
            "mocha",
            "--exit -b",
            "a",
        ),
        (json!([{ "runner": "mocha", "args": [], "build": "b" }]), "mocha", "", "b"),
        (json!([{ "runner": "jest", "build": false }]), "jest", "", ""),
        (json!([{ "files": "test", "command": "x {file}" }]), "x {file}", "", ""),
    ] {
        let harness = harness_of("test/a.test.js", &files, json!({ "runners": rules })).unwrap();
        assert_eq!(
            (&*harness.label(), &*harness.args.join(" "), &*harness.build.concat()),
            (label, args, build)
        );
    }
}

#[test]
fn batches_keep_the_order_and_fit_a_command_line() {
    let files: Vec<_> = (0..5000).map(|number| format!("test/{}/{number}.test.js", number % 2)).collect();
    let batches = with_scripts(&json!({ "test": "jest" })).batches(&files);
    assert!(batches.len() > 1 && batches.concat() == files);
    for (command, count) in [("x {file}", 5000), ("x {dir}", 2), ("x", 1)] {
        assert_eq!(Harness::custom(command).batches(&files).len(), count, "{command}");
    }
}
