use serde_json::{Value, json};

use crate::runner::{Harness, Harnesses};
use crate::scan::testing::Sample;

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
fn a_test_that_no_known_runner_takes_has_no_harness() {
    for manifest in
        ["{}", r#"{ "scripts": { "test": "jasmine" } }"#, r#"{ "scripts": { "test": "mocha src" } }"#]
    {
        let files = [("package.json", manifest), ("src/a.js", "")];
        assert_eq!(harness_of("spec/a.spec.js", &files, json!({})), None, "{manifest}");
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
