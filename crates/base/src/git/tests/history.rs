//! Tests of resolving revisions and finding merge bases.

use crate::error::Code;
use crate::git::Scope;
use crate::git::backend::{Backend, Library};
use crate::git::sandbox::{Sandbox, contents};

const BRANCHES: &str = "git init -q; put a; put b; commit first; git tag -am note v1
    git checkout -qb side; put a edited; git mv b c; commit second
    git checkout -q main; put only-on-main; commit third; git checkout -q side";

fn clone_of_branches(options: &str) -> Sandbox {
    Sandbox::new(&format!(
        "(mkdir ../origin; cd ../origin; {BRANCHES}; git config uploadpack.allowFilter true)
        git clone -q {options} \"file://$(dirname \"$PWD\")/origin\" ."
    ))
}

fn since(base: &str) -> Scope {
    Scope { base: Some(base.into()), staged: false }
}

#[test]
fn a_base_means_the_merge_base() {
    let sandbox = Sandbox::new(&format!("{BRANCHES}; put new"));
    for repo in sandbox.repos() {
        let changes = repo.changes(&since("main")).unwrap();
        assert_eq!(changes.paths, ["a", "b", "c", "new"]);
        assert_eq!(repo.read(&changes.deleted[0]).unwrap(), b"b\n");
        assert_eq!(repo.changes(&Scope { staged: true, ..since("main") }).unwrap().paths, ["a", "b", "c"]);
        let first = repo.commit_tree(&repo.merge_base("main").unwrap()).unwrap();
        assert_eq!(first.diff(&repo.commit_tree(&repo.resolve("main").unwrap()).unwrap()), ["only-on-main"]);
    }
}

#[test]
fn revisions_resolve_as_in_git() {
    let sandbox = Sandbox::new(BRANCHES);
    let first = sandbox.line("git rev-parse HEAD~1");
    for repo in sandbox.repos() {
        for revision in ["v1", "HEAD^", "main~1", "@~", ":/first", &first, &first[..8]] {
            assert_eq!(repo.resolve(revision).unwrap().to_string(), first, "{revision}");
        }
        let absent = "1".repeat(40);
        for revision in
            ["", "nope", "--all", "-h", "HEAD:a", "HEAD~9", "main..side", "^HEAD", "a\0b", &absent]
        {
            assert_eq!(repo.resolve(revision).unwrap_err().code, Code::UnknownRevision, "{revision}");
        }
    }
}

#[test]
fn replaced_commits_are_followed() {
    let sandbox = Sandbox::new(&format!("{BRANCHES}; git replace --graft side main"));
    for repo in sandbox.repos() {
        assert_eq!(repo.merge_base("main").unwrap().to_string(), sandbox.line("git rev-parse main"));
    }
}

#[test]
fn unrelated_histories_have_no_base() {
    let sandbox = Sandbox::new(&format!("{BRANCHES}; git checkout -q --orphan alone; commit"));
    for repo in sandbox.repos() {
        assert_eq!(repo.merge_base("main").unwrap_err().code, Code::NoMergeBase);
    }
}

#[test]
fn a_shallow_clone_is_told_a_command_that_fetches_the_base() {
    for (options, code) in
        [("--depth 1", Code::UnknownRevision), ("--depth 1 --no-single-branch", Code::NoMergeBase)]
    {
        let sandbox = clone_of_branches(options);
        let errors = sandbox.repos().map(|repo| repo.changes(&since("origin/main")).unwrap_err());
        assert_eq!([errors[0].code, errors[1].code], [code; 2]);
        sandbox.sh(errors[0].remedy.split('`').nth(1).unwrap());
        for repo in sandbox.repos() {
            assert_eq!(repo.changes(&since("origin/main")).unwrap().paths, ["a", "b", "c"]);
        }
    }
}

#[test]
fn a_partial_clone_gives_old_listings_and_stays_as_it_was() {
    for filter in ["--filter=tree:0", "--filter=blob:none"] {
        let sandbox = clone_of_branches(filter);
        let untouched = contents(&sandbox.root);
        for repo in sandbox.repos() {
            assert_eq!(repo.changes(&since("origin/main")).unwrap().paths, ["a", "b", "c"]);
            let first = repo.commit_tree(&repo.resolve("v1").unwrap()).unwrap();
            assert_eq!(repo.read(first.get("a").unwrap()).unwrap_err().code, Code::ContentMissing);
            assert_eq!(repo.read(first.get("b").unwrap()).unwrap(), b"b\n");
        }
        assert!(untouched == contents(&sandbox.root), "{filter}");
    }
}

#[test]
fn the_library_alone_reads_an_ordinary_repository() {
    let sandbox = Sandbox::new(BRANCHES);
    let [_, repo] = sandbox.repos();
    let location = repo.location().unwrap();
    let library = Library::open(location).unwrap();
    let [head, main] = ["HEAD", "main"].map(|revision| library.resolve(revision).unwrap().unwrap());
    assert_eq!(library.merge_base(&head, &main).unwrap(), repo.merge_base("main").ok());
    assert_eq!(library.files(&head).unwrap(), repo.commit_tree(&head).unwrap().entries());
    assert!(library.config().unwrap().contains_key("core.bare"));
    let stats = |backend: &dyn Backend| backend.index(&location.index_file).unwrap().pop().unwrap().stat;
    assert_eq!(stats(&library), stats(&*repo.git().unwrap().backend));
}
