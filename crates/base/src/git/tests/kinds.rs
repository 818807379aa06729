//! Tests that make the same edits in every kind of repository.

use crate::git::Scope;
use crate::git::sandbox::Sandbox;

const HISTORY: &str = "put src/a.js; put src/b.js; put src/deep/c.js; put docs/d.md; put .gitignore '*.log'
    commit first; put src/a.js second; put docs/d.md second; commit second";

fn behaves_like_git(setup: &str) {
    let script = format!("history() {{ {HISTORY}; }}
        origin() {{ (mkdir ../origin; cd ../origin; git init -q; git config uploadpack.allowFilter true; history); }}
        clone() {{ origin; git clone -q \"$@\" \"file://$(dirname \"$PWD\")/origin\" .; }}
        {setup}");
    let sandbox = Sandbox::new(&script);
    assert_eq!(sandbox.step(""), [""; 0]);
    let edits = "put src/a.js edited; rm src/b.js; put src/new/e.js; put src/x.log";
    assert_eq!(sandbox.step(edits), ["src/a.js", "src/b.js", "src/new/e.js"]);
    assert_eq!(sandbox.step("git add src/a.js; put src/a.js again; git mv src/deep src/moved").len(), 5);
    for repo in sandbox.repos() {
        let staged = repo.changes(&Scope { base: None, staged: true }).unwrap();
        assert_eq!(repo.read(staged.after.get("src/a.js").unwrap()).unwrap(), b"edited\n");
    }
    assert_eq!(sandbox.step("commit"), [""; 0]);
    for repo in sandbox.repos() {
        let since = repo.changes(&Scope { base: Some("HEAD~1".into()), staged: false }).unwrap();
        assert_eq!(since.paths, sandbox.paths("git diff --name-only -z --no-renames HEAD~1", 0));
    }
}

macro_rules! kinds {
    ($($name:ident: $setup:literal,)*) => {$(
        #[test]
        fn $name() {
            behaves_like_git($setup);
        }
    )*};
}

kinds! {
    plain: "git init -q; history",
    packed: "git init -q; history; git gc -q",
    detached_head: "git init -q; history; git checkout -q --detach",
    reftable: "git init -q --ref-format=reftable; history",
    sha256: "git init -q --object-format=sha256; history",
    many_files: "git init -q; git config feature.manyFiles true; history",
    split_index: "git init -q; git config core.splitIndex true; history",
    sparse_checkout: "git init -q; history; git sparse-checkout set --no-sparse-index src",
    sparse_index: "git init -q; history; git sparse-checkout set --sparse-index src",
    sparse_without_the_ignore_file: "git init -q; history; git sparse-checkout set --no-cone /src/",
    separate_git_dir: "git init -q --separate-git-dir ../elsewhere; history",
    linked_worktree: "origin; git -C ../origin worktree add -q -b side \"$PWD\"",
    worktree_of_a_bare_clone: "origin; git clone -q --bare ../origin ../bare; git -C ../bare worktree add -qd \"$PWD\"",
    shallow_clone: "clone --depth 1",
    blobless_clone: "clone --filter=blob:none",
    treeless_clone: "clone --filter=tree:0",
    sparse_partial_clone: "clone --filter=blob:none --sparse; git sparse-checkout set src",
    shared_objects: "origin; git clone -q --shared ../origin .",
    autocrlf: "clone -c core.autocrlf=true",
    eol_attribute: "git init -q; put .gitattributes '*.js text eol=crlf'; history; rm -r src; git checkout -q .",
    ident_attribute: "git init -q; put .gitattributes '* ident'; put id '$Id$'; history; rm id; git checkout -q .",
    without_file_modes: "git init -q; history; git config core.fileMode false; chmod +x src/a.js",
}
