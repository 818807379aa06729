//! Tests of ignore rules, each applied to the same files while the cache is warm.

use crate::git::sandbox::Sandbox;

const FILES: &str = "git init -q; put build/kept; put build/deep/kept; put src/kept; commit
    for file in a.log A.LOG b.txt '#c' '!d' 'e ' '{f,g}' f 1 '$h' build/new build/deep/new src/build src/a.log \
        src/x/y/z.js out/a.log out/keep/b; do put \"$file\" x; done";

#[test]
fn patterns_mean_what_they_do_to_git() {
    let sandbox = Sandbox::new(FILES);
    let all = sandbox.step("put .gitignore ''").len();
    for rules in [
        "*.log",
        "/*.log",
        "*.log\n!src/a.log",
        "build",
        "build/",
        "out/\n!out/keep/b",
        "out/*\n!out/keep",
        "*\n!*/\n!*.js",
        "src/**/z.js\n**/keep",
        "src/**",
        "\\#c\n\\!d\n#f\n$h",
        "e\\ \nf  ",
        "{f,g}",
        "[[:digit:]]\n[!a].txt\n[",
        "\u{feff}*.log\r\nb.txt\r\n",
    ] {
        std::fs::write(sandbox.root.join(".gitignore"), rules).unwrap();
        assert!(sandbox.step("").len() < all, "{rules}");
    }
}

#[test]
fn nearer_files_override_farther_ones() {
    let sandbox = Sandbox::new(FILES);
    for (edit, is_listed) in [
        ("put ../global '*.log'; git config core.excludesFile ../global", false),
        ("put .git/info/exclude '!a.log'", true),
        ("put .gitignore a.log", false),
        ("put src/.gitignore '!/a.log'", true),
        ("put src/.gitignore '!/b.log'", false),
        ("rm .gitignore", true),
        ("put .git/info/exclude ''", false),
        ("put ../global ''", true),
    ] {
        assert_eq!(sandbox.step(edit).contains(&"src/a.log".into()), is_listed, "{edit}");
    }
}

#[test]
fn tracked_files_count_in_an_ignored_folder() {
    let sandbox = Sandbox::new("git init -q; put build/deep/kept; commit; put .gitignore build; commit");
    assert_eq!(sandbox.step("put build/deep/kept edited; put build/deep/new"), ["build/deep/kept"]);
}

#[test]
fn letter_case_follows_the_setting() {
    let sandbox = Sandbox::new("git init -q; put .gitignore '*.log'; commit; put A.LOG");
    assert_eq!(sandbox.step("git config core.ignoreCase false"), ["A.LOG"]);
    assert_eq!(sandbox.step("git config core.ignoreCase true"), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_symlink_is_no_ignore_file_and_no_folder() {
    let sandbox = Sandbox::new("git init -q; put .gitignore 'link/'; put rules x; commit");
    assert_eq!(
        sandbox.step("put d/x; ln -s ../rules d/.gitignore; ln -s d link"),
        ["d/.gitignore", "d/x", "link"]
    );
}
