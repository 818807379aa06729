//! Test support: [`Sandbox`] sets up a temporary repository from a shell script, and compares our results
//! with those of real git.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::disk::Cache;
use crate::git::backend::GitCommand;
use crate::git::location::Environment;
use crate::git::memo::Store;
use crate::git::repo::Git;
use crate::git::{Mode, Repo, Scope, Tree, names, process};
use crate::path::Root;

/// Gives scripts `put PATH [TEXT]` and `commit`, and git an identity.
const PRELUDE: &str = r#"set -e
    unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
    git() {
        command git -c user.name=Test -c user.email=test@example.com -c commit.gpgSign=false -c tag.gpgSign=false \
            -c init.defaultBranch=main -c protocol.file.allow=always -c maintenance.auto=false "$@"
    }
    put() { mkdir -p -- "$(dirname -- "$1")"; printf "${2-$1}\n" > "$1"; }
    commit() { git add -A; git commit -qm "${1-next}" --allow-empty; }
"#;

/// A temporary project folder for one test, which is deleted on drop. Its methods panic on any failure.
pub struct Sandbox {
    outer: tempfile::TempDir,
    /// Where scripts run, and the project's root.
    pub root: PathBuf,
}

impl Sandbox {
    /// Creates an empty project folder and runs `script` in it. The script may also use the parent folder.
    pub fn new(script: &str) -> Self {
        let outer = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(outer.path()).unwrap().join("my project");
        std::fs::create_dir(&root).unwrap();
        let sandbox = Self { outer, root };
        sandbox.sh(script);
        sandbox
    }

    /// Runs `script` with `sh` in the root and returns its stdout. It can call `put PATH [TEXT]` and
    /// `commit`.
    pub fn sh(&self, script: &str) -> Vec<u8> {
        let script = format!("{PRELUDE}{script}");
        let output = Command::new("sh").arg("-c").arg(&script).current_dir(&self.root).output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// Runs `script` and returns its stdout as text, without trailing whitespace.
    pub fn line(&self, script: &str) -> String {
        names::to_text(self.sh(script).trim_ascii_end())
    }

    /// Runs `script` and returns the NUL-separated paths that it prints, sorted, each without its first
    /// `skip` bytes.
    pub fn paths(&self, script: &str, skip: usize) -> Vec<String> {
        let output = self.sh(script);
        let path = |field: &[u8]| names::to_text(&field[skip..]).trim_end_matches('/').to_owned();
        let mut paths: Vec<_> = process::fields(&output).map(path).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// Opens the project twice: with the backend that users get, and with only the git command. Each has its
    /// own cache, which persists between calls.
    pub fn repos(&self) -> [Repo; 2] {
        self.repos_in(&Environment::default())
    }

    /// Like [`Self::repos`], as if git had set the variables in `environment`.
    pub(in crate::git) fn repos_in(&self, environment: &Environment) -> [Repo; 2] {
        let root = Root::at(&self.root).unwrap();
        let on_command = |git: Git| Git { backend: Box::new(GitCommand::new(&git.location)), ..git };
        let find = || Git::find(&root, environment);
        [("chosen", find()), ("command", find().map(on_command))].map(|(name, git)| {
            Repo::new(&root, git, Store::new(Cache::at(self.outer.path().join(name)))).unwrap()
        })
    }

    /// The path of the file `name` in the cache of the first of [`Self::repos`].
    pub fn cache_file(&self, name: &str) -> PathBuf {
        self.outer.path().join("chosen").join(name)
    }

    /// Sleeps until the files that were just written are old enough to be cached.
    pub fn settle() {
        std::thread::sleep(Duration::from_millis(25));
    }

    /// Runs `script`, then asserts that our results match git's: immediately, once the files have settled,
    /// and again from the cache. Returns the changed paths.
    #[track_caller]
    pub fn step(&self, script: &str) -> Vec<String> {
        self.sh(script);
        let observe = || {
            self.repos().map(|repo| {
                let staged = repo.changes(&Scope { base: None, staged: true }).unwrap();
                let changes = repo.changes(&Scope::default()).unwrap();
                let kinds = |tree: Tree| {
                    let plain = |mode| if mode == Mode::Executable { Mode::File } else { mode };
                    tree.into_entries().into_iter().map(|it| (it.path, plain(it.mode))).collect::<Vec<_>>()
                };
                let listed = kinds(repo.working_paths().unwrap());
                assert_eq!(listed, kinds(Tree::clone(&changes.after)), "paths alone after: {script}");
                (changes, staged.paths)
            })
        };
        let git_dir = self.repos()[0].location().unwrap().common_dir.clone();
        let untouched = contents(&git_dir);
        let fresh = observe();
        Self::settle();
        let answers = [fresh, observe(), observe()];
        assert!(untouched == contents(&git_dir), "wrote to .git after: {script}");

        let prefix = self.line("git rev-parse --show-prefix").len();
        let status =
            self.paths("git --no-optional-locks status --porcelain -z --no-renames -uall .", 3 + prefix);
        let staged = self.paths("git diff --cached --name-only -z --no-renames --relative", 0);
        let added = self.after_adding_everything();
        for (changes, staged_paths) in answers.iter().flatten() {
            assert_eq!(changes.paths, status, "changed paths after: {script}");
            assert_eq!(staged_paths, &staged, "staged paths after: {script}");
            assert_eq!(describe(&changes.after), added, "working tree after: {script}");
            let absent = status.iter().filter(|path| changes.after.get(path).is_none());
            assert!(absent.eq(changes.deleted.iter().map(|entry| &entry.path)), "deleted after: {script}");
        }
        status
    }

    /// Lists what `git add -A` would stage. Submodules are left out, since git has no id for their changes.
    fn after_adding_everything(&self) -> Vec<String> {
        let script = r#"index=$(git rev-parse --git-path index); copy=$(mktemp -d)
            [ ! -e "$index" ] || cp -p "$index" "$copy/index"
            export GIT_ALTERNATE_OBJECT_DIRECTORIES="$(git rev-parse --path-format=absolute --git-path objects)"
            export GIT_INDEX_FILE="$copy/index" GIT_OBJECT_DIRECTORY="$copy"
            git -c core.splitIndex=false -c core.safecrlf=false add -A --sparse --ignore-errors . || true
            git ls-files -sz; rm -rf "$copy""#;
        self.paths(script, 0).into_iter().filter(|line| !line.starts_with("160000")).collect()
    }
}

fn describe(tree: &Tree) -> Vec<String> {
    let files = tree.entries().iter().filter(|entry| entry.mode != Mode::Submodule);
    let mut lines: Vec<_> =
        files.map(|file| format!("{:o} {} 0\t{}", file.mode.bits(), file.id, file.path)).collect();
    lines.sort();
    lines
}

/// Reads every file beneath `folder`, including hidden and ignored files.
pub fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    let read = |path: PathBuf| Some((path.clone(), std::fs::read(path).ok()?));
    files.filter_map(|file| read(file.unwrap().into_path())).collect()
}

/// The paths of the files in `tree`, in order.
pub fn paths_of(tree: &Tree) -> Vec<&str> {
    tree.entries().iter().map(|entry| entry.path.as_str()).collect()
}
