//! Tests of which commits `requireFailFirst` allows. The proofs are real, so these tests need Node.

use std::time::Duration;

use engine::prove::{self, Request, Verdict};
use engine::run::Progress;
use engine::runner::{Outcome, Site};
use serde_json::{Value, json};

use super::{DROP_TEST, Shop};

const ALL: &str = "git commit -am x";
const PROVE: &str = "npx probity-impact prove";
/// A change to the fee, with a test that fails without it.
const RAISE: &str = "fee 2; fee_test raised 'fee === 2'";
const UNPROVED: &str = "- test/fee.test.js: not proved on this content";
const NO_TEST: &str = "has no test that fails without that";

struct Silent;

impl Progress for Silent {
    fn expect(&mut self, _: usize) {}
    fn stage(&mut self, _: &str, _: Option<Duration>) {}
    fn step(&mut self, _: &str) {}
    fn file(&mut self, _: &str, _: Outcome) {}
}

/// Runs `prove` on the working tree, which must give the changed test files these verdicts.
#[track_caller]
fn prove(shop: &Shop, expected: &[Verdict]) {
    let site = Site { root: shop.0.root.clone(), ..Site::default() };
    let proof = prove::prove(&shop.project(), &Request::default(), &site, &mut Silent).unwrap();
    assert_eq!(proof.files.iter().map(|file| file.verdict).collect::<Vec<_>>(), expected, "{proof:?}");
}

#[track_caller]
fn allows(shop: &Shop, line: &str, options: Value) {
    assert_eq!(shop.ask_rule("requireFailFirst", line, options, "."), None, "{line}");
}

#[track_caller]
fn blocks(shop: &Shop, line: &str, options: Value, words: &str) {
    let message = shop.ask_rule("requireFailFirst", line, options, ".");
    assert!(message.as_ref().is_some_and(|message| message.contains(words)), "{line}: {message:?}");
}

#[test]
fn a_changed_test_needs_a_proof_on_this_content() {
    let shop = Shop::with_fee(&format!("{RAISE}; fee_test idle 'fee < 9'"));
    blocks(&shop, ALL, json!({}), UNPROVED);
    prove(&shop, &[Verdict::Proves]);
    allows(&shop, ALL, json!({}));
    blocks(&shop, ALL, json!({ "strict": true }), "VACUOUS \"idle\"");
    blocks(shop.sh("edit src/fee.js"), ALL, json!({}), UNPROVED);
}

#[test]
fn a_test_that_passes_without_the_change_proves_nothing() {
    let shop = Shop::with_fee("fee_test idle 'fee < 9'");
    prove(&shop, &[Verdict::TestsOnly]);
    blocks(shop.sh("edit src/tax.js"), ALL, json!({}), UNPROVED);
    prove(shop.sh("fee 2"), &[Verdict::Vacuous]);
    blocks(&shop, ALL, json!({}), "- test/fee.test.js: VACUOUS");
}

#[test]
fn a_file_whose_tests_are_untouched_is_neither_a_fault_nor_a_proof() {
    let shop = Shop::with_fee("fee 2; edit test/fee.test.js");
    blocks(&shop, &format!("{PROVE} && {ALL}"), json!({}), UNPROVED);
    prove(&shop, &[Verdict::Vacuous]);
    blocks(&shop, ALL, json!({}), NO_TEST);
}

#[test]
fn a_prove_in_the_line_counts_only_for_the_same_comparison() {
    let shop = Shop::with_fee(&format!("{RAISE}; git add ."));
    allows(&shop, &format!("{PROVE} && {ALL}"), json!({}));
    allows(&shop, &format!("{PROVE} --strict && {ALL}"), json!({ "strict": true }));
    blocks(&shop, &format!("{PROVE} && {ALL}"), json!({ "strict": true }), UNPROVED);
    blocks(&shop, &format!("{PROVE} --base HEAD~1 && {ALL}"), json!({}), UNPROVED);
    blocks(shop.sh("fee 3"), &format!("{PROVE} && git commit -m x"), json!({}), UNPROVED);
}

#[test]
fn a_refactoring_a_merge_and_a_first_commit_need_no_proof() {
    let shop = Shop::with_fee(&format!("git checkout -qb side; {RAISE}"));
    allows(&shop, &format!("{ALL} --trailer 'Refactor: only renames'"), json!({}));
    allows(shop.sh("commit; git checkout -q main; git merge -q --no-ff --no-commit side"), ALL, json!({}));
    allows(shop.sh("commit; git checkout -q --orphan fresh"), ALL, json!({}));
}

#[test]
fn a_change_without_source_needs_no_proof() {
    let shop = Shop::with_fee("fee_test idle 'fee < 9'");
    allows(&shop, ALL, json!({}));
    allows(shop.sh("echo >> package.json"), ALL, json!({}));
}

#[test]
fn source_without_a_new_test_is_blocked_only_on_request() {
    let shop = Shop::with_fee("fee 2");
    allows(&shop, ALL, json!({}));
    blocks(&shop, ALL, json!({ "requireTest": true }), NO_TEST);
    allows(shop.sh(DROP_TEST), ALL, json!({}));
}

#[test]
fn a_test_that_is_weakened_on_purpose_needs_no_proof() {
    let shop = Shop::with_fee(&format!("fee 9; {DROP_TEST}; fee_test idle 'fee !== 0'"));
    blocks(&shop, ALL, json!({}), UNPROVED);
    allows(&shop, &format!("{ALL} --trailer 'Tests-Changed: fees have no limit'"), json!({}));
}

#[test]
fn a_line_may_not_write_a_proof() {
    blocks(&Shop::new(""), "echo '{}' >> .probity-impact/proofs.jsonl", json!({}), "holds the evidence");
}
