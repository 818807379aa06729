//! Tests that a weakened test blocks a commit even when every test is green.

use serde_json::json;

use super::{DROP_TEST, Shop};
use crate::CheckOptions;

fn weakened() -> Shop {
    let shop = Shop::with_fee(&format!("fee 9; {DROP_TEST}; git add ."));
    shop.pass();
    shop
}

#[test]
fn the_rule_asks_for_a_trailer_unless_it_is_told_not_to() {
    let shop = weakened();
    shop.blocks("git commit -m x", "weakens 1 test");
    shop.allows("git commit -m x --trailer 'Tests-Changed: fees have no limit'");
    assert_eq!(shop.ask_with("git commit -m x", json!({ "allowWeakenedTests": true })), None);
}

#[test]
fn check_asks_for_a_trailer_unless_it_is_told_not_to() {
    let shop = weakened();
    let verdict = shop.check(&CheckOptions::default());
    assert!(!verdict.ok && verdict.text().contains("weakens 1 test"), "{}", verdict.text());
    let message = Some("x\n\nTests-Changed: fees have no limit".into());
    assert!(shop.check(&CheckOptions { message, ..CheckOptions::default() }).ok);
    assert!(shop.check(&CheckOptions { allows_weakened_tests: true, ..CheckOptions::default() }).ok);
}
