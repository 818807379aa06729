//! Tests that a push is judged by how it differs from what the remote already has.

use serde_json::json;

use super::{RUN, Shop};

fn published(script: &str) -> Shop {
    Shop::new(&format!(
        "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main; {script}"
    ))
}

#[test]
fn a_commit_that_git_made_itself_is_caught_at_the_push() {
    let shop =
        published("git checkout -qb side; edit src/fee.js; commit; git checkout -q main; git merge -q side");
    assert_eq!(shop.ask_with("git push", json!({})), None);
    shop.allows("git push --dry-run").allows("git push origin :old").allows("git push origin HEAD~1:main");
    shop.blocks("git push -f origin HEAD", "The push is blocked")
        .blocks(&format!("{RUN} && git push"), "never run");
    shop.allows(&format!("{RUN} --base origin/main && git push")).needs("git push", "--base origin/main");
}

#[test]
fn a_new_branch_starts_where_it_leaves_the_remote_ones() {
    let shop = published("git checkout -qb side");
    let start = shop.0.line("git rev-parse --short=12 HEAD");
    shop.allows("git push -u origin side").sh("edit src/fee.js; commit");
    shop.needs("git push -u origin side", &format!("--base {start}"));
    Shop::new("").needs("git push origin main", "--all");
}

#[test]
fn one_run_serves_a_commit_and_its_push() {
    let shop = published("edit src/tax.js; commit; edit src/fee.js");
    shop.needs("git commit -am x && git push", "--base origin/main");
    shop.allows("git checkout -b new && git commit -am x && git push -u origin new");
}

#[test]
fn what_is_pushed_must_be_what_ran() {
    let shop = published("git checkout -qb side; edit src/fee.js; commit; git checkout -q main");
    shop.allows("git push")
        .blocks("git push origin side", "Check out side first")
        .blocks("git push --all", "Check out side");
    shop.sh("git checkout -q side; edit src/fee.js")
        .pass()
        .blocks("git push origin side", "src/fee.js (changed)");
}
