//! Tests of detecting how a package calls its runner.

use base::config::RunnerName;
use serde_json::json;

use crate::scan::js::detect::detect;

#[test]
fn scripts_are_followed_to_the_runner() {
    for (script, runner, flags, paths) in [
        ("pnpm vitest run -c a.ts src", RunnerName::Vitest, "-c a.ts", "src"),
        ("npx --no-install jest --ci", RunnerName::Jest, "--ci", ""),
        ("npm run lint&&npm run -s unit -- --bail", RunnerName::Mocha, "-R dot --bail", "spec"),
        ("run-s lint un*", RunnerName::Mocha, "-R dot", "spec"),
        ("nyc --reporter text yarn unit", RunnerName::Mocha, "-R dot", "spec"),
        ("istanbul cover node_modules/mocha/bin/_mocha -- -u tdd", RunnerName::Mocha, "-u tdd", ""),
        ("node --import tsx --test 'a b/*.ts' > log", RunnerName::Node, "--import tsx", "a b/*.ts"),
        ("bun test --preload ./a.ts", RunnerName::Bun, "--preload ./a.ts", ""),
        ("sh -c 'ava --serial'", RunnerName::Ava, "--serial", ""),
    ] {
        let manifest =
            json!({ "scripts": { "test": script, "lint": "eslint .", "unit": "mocha -R dot spec" } });
        let call = detect(&manifest, &|_| false).remove(0);
        let found = (call.runner, call.script.as_deref(), &*call.flags.join(" "), &*call.paths.join(" "));
        assert_eq!(found, (runner, Some("test"), flags, paths), "{script}");
    }
}

#[test]
fn a_call_keeps_its_environment_and_what_runs_before_it() {
    let script = "cd app && cross-env TZ=UTC node --expose-gc node_modules/jest/bin/jest.js";
    let call = detect(&json!({ "scripts": { "pretest": "tsc -b", "test": script } }), &|_| false).remove(0);
    assert_eq!((call.runner, &*call.step.folder), (RunnerName::Jest, "app/"));
    assert_eq!(call.step.env, [("TZ".to_owned(), "UTC".to_owned())]);
    assert_eq!(call.node_flags, ["--expose-gc"]);
    assert_eq!(call.before[0].words, ["tsc", "-b"]);
}

#[test]
fn without_a_script_a_config_or_dependency_tells() {
    let runners = |manifest, file| -> Vec<_> {
        detect(&manifest, &|name| name == file).iter().map(|call| call.runner).collect()
    };
    assert_eq!(runners(json!({}), ".mocharc.yml"), [RunnerName::Mocha]);
    assert_eq!(runners(json!({ "devDependencies": { "ava": "6" } }), "vite.config.ts"), [RunnerName::Ava]);
    assert_eq!(runners(json!({ "scripts": { "test": "npm test && pnpm -r test" } }), ""), []);
}
