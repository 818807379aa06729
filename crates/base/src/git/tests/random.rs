//! Tests that make random edits to a few colliding file names, and keep the cache throughout.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::git::sandbox::Sandbox;

const PATHS: &[&str] = &["a", "a/a", "a/b", "a/b/c", "a.b", "a-b/c", "b", "b/a.b"];
const TEXTS: &[&str] = &["one", "two", "three"];
const RULES: &[&str] = &["a", "/b", "b/", "*.b", "*\\n!a", "a/*\\n!a/b", ""];
const EDITS: &[&str] = &[
    "put $one $text",
    "put $one $text; put $other $text",
    "rm -rf $one; put $one $text",
    "rm -rf $one",
    "mkdir -p $one",
    "mv $one $other",
    "touch $one",
    "chmod +x $one",
    "ln -s ../nowhere $one",
    "put .gitignore \"$rule\"",
    "put $one/.gitignore \"$rule\"",
    "git add -f $one",
    "git add -N $one",
    "git rm -qrf --cached $one",
    "git checkout -q -- $one",
    "git reset -q",
    "git stash -qu",
    "git status",
    "commit",
];

fn edit() -> impl Strategy<Value = String> {
    let choices = (select(EDITS), select(PATHS), select(PATHS), select(TEXTS), select(RULES));
    choices.prop_map(|(edit, one, other, text, rule)| {
        // An edit that does not fit the files as they are simply fails.
        format!("one={one} other={other} text={text} rule='{rule}'; ({edit}) || true")
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 4,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_edits_give_what_git_status_gives(edits in prop::collection::vec(edit(), 60)) {
        let sandbox = Sandbox::new("git init -q; put a/a; put a/b/c; put b; commit");
        for pair in edits.chunks(2) {
            sandbox.step(&pair.join("\n"));
        }
    }
}
