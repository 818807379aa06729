//! Tests of roots below the top of a repository or outside any, and of the variables that hooks inherit.

use crate::error::Code;
use crate::git::Scope;
use crate::git::location::Environment;
use crate::git::sandbox::{Sandbox, paths_of};

#[test]
fn a_root_in_a_subfolder_sees_only_itself_under_the_rules_above() {
    let mut sandbox = Sandbox::new(
        "git init -q; put .gitignore '/apps/web/out'; put apps/.gitignore '/web/*.log'; put .gitattributes '*.js text'
        put apps/web/a.js; put apps/web/b.js; put apps/website/c.js; commit; put apps/website/c.js edited",
    );
    sandbox.root.push("apps/web");
    assert_eq!(sandbox.step("put out/x; put x.log; put new.js 'x\\r'; git rm -q b.js"), ["b.js", "new.js"]);
}

#[test]
fn outside_a_repository_the_folder_is_walked() {
    let sandbox = Sandbox::new(
        "put .gitignore dist; put dist/x; put src/a.js; put src/node_modules/m/x; put env/pyvenv.cfg; put env/lib/x
        put target/CACHEDIR.TAG; git init -q inner; put inner/b.py",
    );
    let [repo, _] = sandbox.repos();
    let tree = repo.working_tree().unwrap();
    assert_eq!(paths_of(&tree), [".gitignore", "inner/b.py", "src/a.js"]);
    assert_eq!(repo.read(tree.get("src/a.js").unwrap()).unwrap(), b"src/a.js\n");
    let errors = [repo.head().err(), repo.index_tree().err(), repo.changes(&Scope::default()).err()];
    assert_eq!(errors.map(|error| error.unwrap().code), [Code::NotARepository; 3]);
}

#[test]
fn a_project_that_an_outer_repository_ignores_is_not_empty() {
    let mut sandbox = Sandbox::new("git init -q; put .gitignore '*'; put code/app/a.js");
    sandbox.root.push("code/app");
    for repo in sandbox.repos() {
        assert_eq!(paths_of(&repo.working_tree().unwrap()), ["a.js"]);
        assert_eq!(repo.changes(&Scope::default()).unwrap_err().code, Code::NotARepository);
    }
}

#[test]
fn a_hook_gets_the_index_of_its_own_repository_only() {
    let sandbox = Sandbox::new(
        "git init -q; put a; commit; put b; (git init -q ../other; cd ../other; put c; commit)
        for file in .git/next-index.lock ../loose; do cp .git/index $file; GIT_INDEX_FILE=$file git add b; done",
    );
    for (current_folder, git_dir, index_file, expected) in [
        (".", None, ".git/next-index.lock", &["a", "b"][..]),
        ("../other", None, ".git/next-index.lock", &["a", "b"]),
        (".", None, "../loose", &["a", "b"]),
        ("../other", None, "../loose", &["a"]),
        (".", Some("../other/.git"), "../loose", &["a"]),
        (".", Some("../other/.git"), "../other/.git/index", &["a"]),
    ] {
        let environment = Environment {
            current_folder: dunce::canonicalize(sandbox.root.join(current_folder)).unwrap(),
            git_dir: git_dir.map(Into::into),
            work_tree: None,
            index_file: Some(index_file.into()),
        };
        for repo in sandbox.repos_in(&environment) {
            assert_eq!(paths_of(&repo.index_tree().unwrap()), expected, "{environment:?}");
        }
    }
}

#[test]
fn variables_can_name_a_repository_that_lies_elsewhere() {
    let sandbox = Sandbox::new("git init -q; put a; put b; commit; mv .git ../store; put a edited");
    let environment = Environment {
        current_folder: sandbox.root.clone(),
        git_dir: Some("../store".into()),
        work_tree: Some(".".into()),
        index_file: None,
    };
    for repo in sandbox.repos_in(&environment) {
        assert_eq!(repo.changes(&Scope::default()).unwrap().paths, ["a"]);
    }
}

#[test]
fn a_damaged_index_is_an_error() {
    let sandbox = Sandbox::new("git init -q; put a; commit; put .git/index junk");
    for repo in sandbox.repos() {
        assert_eq!(repo.changes(&Scope::default()).unwrap_err().code, Code::Git);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn very_deep_folders_are_walked() {
    let deep = "d/".repeat(900) + "f";
    let sandbox = Sandbox::new(&format!("git init -q; put {deep} x"));
    assert_eq!(sandbox.repos()[0].changes(&Scope::default()).unwrap().paths, [deep]);
}
