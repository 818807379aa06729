//! Tests of reading an entry's content.

use rayon::prelude::*;

use crate::error::Code;
use crate::git::sandbox::Sandbox;
use crate::git::{BlobId, Scope};

#[test]
fn each_version_gives_its_own_content() {
    let sandbox = Sandbox::new("git init -q; put a one; commit; put a two; git add a; put a three");
    for repo in sandbox.repos() {
        let trees =
            [repo.commit_tree(&repo.head().unwrap().unwrap()), repo.index_tree(), repo.working_tree()];
        let contents = trees.map(|tree| repo.read(tree.unwrap().get("a").unwrap()).unwrap());
        assert_eq!(contents, ["one\n", "two\n", "three\n"].map(str::as_bytes));
    }
}

#[test]
fn a_later_edit_is_never_taken_for_the_entry() {
    let sandbox = Sandbox::new("git init -q; put tracked; commit; put new");
    Sandbox::settle();
    let seen = sandbox.repos().map(|repo| (repo.working_tree().unwrap(), repo));
    sandbox.sh("put tracked TRACKED; put new NEW");
    for (tree, repo) in seen {
        assert_eq!(repo.read(tree.get("tracked").unwrap()).unwrap(), b"tracked\n");
        assert_eq!(repo.read(tree.get("new").unwrap()).unwrap_err().code, Code::FileChanging);
    }
}

#[test]
fn a_filtered_file_is_read_as_it_is_on_disk() {
    let sandbox = Sandbox::new(
        "git init -q; git config filter.secret.clean 'tr a-z n-za-m'; put .gitattributes '*.js filter=secret'
        put staged.js plain; git add .; put new.js plain",
    );
    // First computed, then from the cache.
    for _ in 0..3 {
        for repo in sandbox.repos() {
            let staged = repo.changes(&Scope { base: None, staged: true }).unwrap().after;
            assert_eq!(repo.read(staged.get("staged.js").unwrap()).unwrap(), b"plain\n");
            assert_eq!(repo.read(repo.working_tree().unwrap().get("new.js").unwrap()).unwrap(), b"plain\n");
        }
        Sandbox::settle();
    }
}

#[test]
fn a_file_past_the_limit_is_refused_and_the_next_is_served() {
    let sandbox =
        Sandbox::new("git init -q; seq 100000 > big; cp big stored; put small; commit; rm stored small");
    for repo in sandbox.repos() {
        let tree = repo.index_tree().unwrap();
        for path in ["big", "stored"] {
            assert_eq!(repo.read_at_most(tree.get(path).unwrap(), 6).unwrap_err().code, Code::LimitExceeded);
        }
        assert_eq!(repo.read_at_most(tree.get("small").unwrap(), 6).unwrap(), b"small\n");
    }
}

#[test]
fn many_threads_read_files_that_a_sparse_checkout_left_out() {
    let sandbox = Sandbox::new(
        "git init -q; mkdir out; for n in $(seq 100); do seq $n > out/$n; done; commit; git sparse-checkout set in",
    );
    for repo in sandbox.repos() {
        let tree = repo.working_tree().unwrap();
        let sound =
            tree.entries().par_iter().filter(|entry| BlobId::of(&repo.read(entry).unwrap()) == entry.id);
        assert_eq!(sound.count(), 100);
    }
}

#[cfg(unix)]
#[test]
fn a_symlink_gives_its_target() {
    let sandbox = Sandbox::new("git init -q; put a; ln -s a link");
    let [repo, _] = sandbox.repos();
    assert_eq!(repo.read(repo.working_tree().unwrap().get("link").unwrap()).unwrap(), b"a");
}

#[test]
fn a_path_that_was_only_listed_reads_as_it_is_now() {
    let sandbox = Sandbox::new("git init -q; echo old > a.js; commit");
    let listed = sandbox.repos().map(|repo| (repo.working_paths().unwrap(), repo));
    sandbox.sh("echo new > a.js");
    for (tree, repo) in &listed {
        assert_eq!(repo.read(tree.get("a.js").unwrap()).unwrap(), b"new\n");
    }
    sandbox.sh("rm a.js");
    for (tree, repo) in &listed {
        assert_eq!(repo.read(tree.get("a.js").unwrap()).unwrap_err().code, Code::FileChanging);
    }
}
