//! Tests of the states that files, the index and submodules can be in.

use crate::disk::{Cache, Stamp};
use crate::git::sandbox::{Sandbox, paths_of};
use crate::git::{BlobId, Mode, Repo, Scope};
use crate::path::Root;

const START: &str = "git init -q; put a; put b; put dir/c; commit\n";
const SUBMODULE: &str = "(git init -q ../lib; cd ../lib; put lib.js; put .gitignore out; commit)
    git submodule -q add ../lib vendor/lib; commit";

fn start(more: &str) -> Sandbox {
    let sandbox = Sandbox::new(&format!("{START}{more}"));
    sandbox.step("");
    sandbox
}

macro_rules! changes {
    ($($(#[$only:meta])* $name:ident: $setup:expr, $edit:expr => $expected:expr;)*) => {$(
        $(#[$only])*
        #[test]
        fn $name() {
            let expected: &[&str] = &$expected;
            assert_eq!(start($setup).step($edit), expected);
        }
    )*};
}

changes! {
    touching_changes_nothing: "", "touch a dir/c" => [];
    an_edit_that_keeps_size_and_time: "", "cp -p a ../a; put a A; touch -r ../a a; touch -t 200101010000 .git/index" => ["a"];
    a_staged_edit_undone_on_disk: "", "put a edited; git add a; put a" => ["a"];
    a_staged_file_removed_from_disk: "", "put new; git add new; rm new" => ["new"];
    an_unstaged_file_left_on_disk: "", "git rm -q --cached a" => ["a"];
    intent_to_add: "", "put new; : > empty; put gone; git add -N .; rm gone" => ["empty", "gone", "new"];
    a_file_becomes_a_folder: "", "rm a; put a/inner" => ["a", "a/inner"];
    a_folder_becomes_a_file: "", "rm -r dir; put dir" => ["dir", "dir/c"];
    an_empty_folder_is_nothing: "", "mkdir -p x/y" => [];
    a_file_in_a_folder_that_was_empty: "mkdir -p x/y", "put x/y/z" => ["x/y/z"];
    skip_worktree_hides_a_deletion: "git update-index --skip-worktree a b", "rm b" => [];
    a_file_put_back_outside_the_cone: "git sparse-checkout set other", "put dir/c edited" => ["dir/c"];
    crlf_that_was_committed_stays: "put w 'x\\r'; commit; git config core.autocrlf true", "touch w; put v 'y\\r'" => ["v"];
    crlf_that_was_committed_is_edited: "put w 'x\\r'; commit; put .gitattributes '* text=auto'; commit", "put w 'xy\\r'" => ["w"];
    new_line_endings_alone: "git config core.autocrlf true", "put a 'a\\r'" => ["a"];
    a_new_attribute_changes_ids: "put w 'x\\r'", "put .git/info/attributes 'w text'" => ["w"];
    a_new_setting_changes_ids: "put w 'x\\r'", "git config core.autocrlf input; git config core.safecrlf true" => ["w"];
    attributes_only_in_the_index: "put .gitattributes '* text'; commit; git sparse-checkout set --no-cone /dir/",
        "put dir/w 'x\\r'" => ["dir/w"];
    utf16_on_disk: "put .gitattributes 'u working-tree-encoding=UTF-16LE'; printf 'h\\0i\\0' > u; commit", "touch u" => [];
    a_clean_filter: "git config filter.up.clean 'tr a-z A-Z'; put .gitattributes 'dir/* filter=up'; touch dir/c; commit",
        "put dir/c DIR/c; put dir/new" => ["dir/new"];
    a_nested_repository_is_one_path: "", "git init -q inner; put inner/x" => ["inner"];
    a_stray_git_folder_is_no_repository: "", "mkdir -p inner/.git; put inner/x" => ["inner/x"];
    a_repository_in_a_tracked_folder: "", "git init -q dir; put dir/x" => ["dir/x"];
    a_clean_submodule: SUBMODULE, "put vendor/lib/out" => [];
    an_edit_in_a_submodule: SUBMODULE, "put vendor/lib/lib.js edited" => ["vendor/lib"];
    a_new_file_in_a_submodule: SUBMODULE, "put vendor/lib/new.js" => ["vendor/lib"];
    a_commit_in_a_submodule: SUBMODULE, "cd vendor/lib; commit" => ["vendor/lib"];
    a_submodule_not_checked_out: SUBMODULE, "git submodule -q deinit vendor/lib" => [];
    a_deleted_submodule: SUBMODULE, "rm -rf vendor" => ["vendor/lib"];
    #[cfg(target_os = "linux")] a_namesake_in_another_case: "", "rm a; mkdir a; put A; put DIR/c" => ["A", "DIR/c", "a"];
    #[cfg(unix)] a_mode_change: "", "chmod +x a" => ["a"];
    #[cfg(unix)] a_file_becomes_a_symlink: "", "rm a; ln -s b a; ln -s nowhere broken" => ["a", "broken"];
    #[cfg(unix)] a_folder_becomes_a_symlink: "", "mv dir ../moved; ln -s ../moved dir" => ["dir", "dir/c"];
    #[cfg(unix)] symlinks_checked_out_as_files: "ln -s a link; commit; git config core.symlinks false",
        "rm link; printf a > link" => [];
    #[cfg(unix)] a_pipe_is_nothing: "", "mkfifo pipe" => [];
    #[cfg(unix)] awkward_names: "git config core.autocrlf input",
        "for name in 'a\nb' '\"q\"' -x 'b\\s' '*' ' é'; do put \"./$name\" 'x\\r'; done" => [" é", "\"q\"", "*", "-x", "a\nb", "b\\s"];
    #[cfg(target_os = "linux")] names_that_are_not_utf8: "put \"$(printf 'd\\377/caf\\351')\" x; commit",
        "put \"$(printf 'd\\377/caf\\351')\" y; put \"$(printf 'd\\377/caf\\350')\" z"
        => ["d\u{fffd}ff/caf\u{fffd}e8", "d\u{fffd}ff/caf\u{fffd}e9"];
}

#[test]
fn everything_is_new_before_the_first_commit() {
    for options in ["", "--ref-format=reftable"] {
        let sandbox = Sandbox::new(&format!("git init -q {options}"));
        assert_eq!(sandbox.step("put a; put b"), ["a", "b"]);
        assert_eq!(sandbox.step("git add a"), ["a", "b"]);
        assert!(sandbox.repos().iter().all(|repo| repo.head().unwrap().is_none()));
    }
}

#[test]
fn a_conflict_is_a_change_even_when_our_side_is_restored() {
    let sandbox = start(
        "git checkout -qb side; put a theirs; put b theirs; commit
        git checkout -q main; put a ours; rm b; commit",
    );
    assert_eq!(sandbox.step("git merge side || true; put a ours"), ["a", "b"]);
    for repo in sandbox.repos() {
        assert_eq!(repo.read(repo.index_tree().unwrap().get("a").unwrap()).unwrap(), b"ours\n");
    }
}

#[test]
fn a_file_only_intended_to_be_added_is_not_staged() {
    let sandbox = start("put new; git add -N new");
    for repo in sandbox.repos() {
        assert_eq!(paths_of(&repo.index_tree().unwrap()), ["a", "b", "dir/c"]);
    }
}

#[test]
fn each_state_of_a_submodule_has_its_own_id() {
    let sandbox = start(SUBMODULE);
    let id_after = |edit: &str| {
        sandbox.sh(&format!("cd vendor/lib; {edit}"));
        let [one, other] =
            sandbox.repos().map(|repo| repo.working_tree().unwrap().get("vendor/lib").cloned().unwrap());
        assert_eq!((&one, one.mode), (&other, Mode::Submodule));
        one.id
    };
    let ids = ["", "put lib.js one", "put lib.js two", "rm lib.js", "commit"].map(id_after);
    assert_eq!(ids.iter().collect::<std::collections::HashSet<_>>().len(), ids.len());
    assert_eq!(id_after("git checkout -q HEAD~1"), ids[0]);
}

#[test]
fn a_broken_untracked_repository_stops_nothing() {
    assert_eq!(
        start("").step("git init -q inner; (cd inner; put x; commit; put .git/index junk)"),
        ["inner"]
    );
}

#[test]
fn edits_within_one_tick_of_the_clock_are_all_seen() {
    let sandbox = start("");
    let [repo, _] = sandbox.repos();
    for round in 100..300 {
        let (text, new) = (round.to_string(), format!("dir/{round}"));
        std::fs::write(sandbox.root.join("a"), &text).unwrap();
        std::fs::write(sandbox.root.join(&new), "").unwrap();
        let changes = repo.changes(&Scope::default()).unwrap();
        assert_eq!(changes.paths, ["a", &new]);
        assert_eq!(changes.after.get("a").unwrap().id, BlobId::of(text.as_bytes()));
        std::fs::remove_file(sandbox.root.join(new)).unwrap();
    }
}

#[test]
fn one_edit_among_many_files_rewrites_no_cache_file() {
    let sandbox = start("mkdir $(seq 600); for n in $(seq 600); do echo $n > $n/f; done; commit; touch */f");
    let stamps = || {
        let files = ["git-head", "git-index", "git-files"].map(|name| sandbox.cache_file(name));
        files.map(|file| Stamp::of(&file.metadata().unwrap()))
    };
    let before = stamps();
    assert_eq!(sandbox.step("put 7/f edited"), ["7/f"]);
    assert_eq!(stamps(), before);
}

#[test]
fn a_cache_inside_the_project_comes_to_rest() {
    let sandbox = start("put a edited");
    let folder = sandbox.root.join(".probity-impact");
    let repo = Repo::open(&Root::at(&sandbox.root).unwrap(), &Cache::at(folder.clone())).unwrap();
    let stamps = [(); 4].map(|()| {
        Sandbox::settle();
        assert_eq!(repo.changes(&Scope::default()).unwrap().paths, ["a"]);
        Stamp::of(&folder.metadata().unwrap())
    });
    assert_eq!(stamps[2], stamps[3]);
}

#[test]
fn a_name_that_git_would_not_store_is_still_a_change() {
    let sandbox = start("put .gitattributes '* ident'; commit");
    sandbox.sh("put git~1");
    for repo in sandbox.repos() {
        assert_eq!(repo.changes(&Scope::default()).unwrap().paths, ["git~1"]);
    }
}

#[test]
fn an_edit_that_git_is_told_to_overlook_is_no_change_but_has_its_own_id() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let sandbox = start(&format!("git update-index {flag} a"));
        sandbox.sh("printf edited > a");
        for repo in sandbox.repos() {
            let changes = repo.changes(&Scope::default()).unwrap();
            assert!(changes.paths.is_empty());
            assert_eq!(changes.after.get("a").unwrap().id, BlobId::of(b"edited"));
        }
    }
}
