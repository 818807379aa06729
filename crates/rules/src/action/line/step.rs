//! The types that describe a line's steps: the actions that can affect what it commits or pushes. The walker
//! produces them, and `pending` replays them. Start at [`Act`].

use std::path::PathBuf;
use std::rc::Rc;

/// One action in a shell line.
#[derive(Debug, PartialEq)]
pub struct Step {
    /// The start of the command's text, for messages.
    pub text: Rc<str>,
    /// What the command does.
    pub act: Act,
}

/// The kinds of action that a step can take.
#[derive(Debug, PartialEq)]
pub enum Act {
    /// Could change any file, the index or HEAD.
    MayWrite,
    /// Could change any file, and leaves the index and HEAD alone.
    Edits,
    /// The shell expands a glob, which may match a file that an earlier step writes.
    Glob,
    /// The command could not be analysed.
    Unclear,
    /// Changes one file or folder. `content` is the file's new text, if that is known.
    Write { path: PathBuf, content: Option<String> },
    /// A `probity-impact run` that leaves out no impacted test has succeeded.
    Run(Run),
    /// A `probity-impact run` has failed, and the line goes on.
    FailedRun,
    /// A `probity-impact run` that was told to leave tests out.
    NarrowRun,
    /// A `probity-impact prove` has succeeded.
    Prove(Prove),
    /// A git command that stages, switches branch, commits or pushes.
    Git(Place, Verb),
}

/// The arguments of a `probity-impact run` in the line.
#[derive(Debug, Default, PartialEq)]
pub struct Run {
    /// The root of the project that it tests.
    pub root: PathBuf,
    /// The value of `--base`.
    pub base: Option<String>,
    /// Whether `--staged` is given.
    pub staged: bool,
    /// Whether `--all` is given.
    pub all: bool,
}

/// The arguments of a `probity-impact prove` in the line.
#[derive(Debug, Default, PartialEq)]
pub struct Prove {
    /// The root of the project that it tests.
    pub root: PathBuf,
    /// The value of `--base`.
    pub base: Option<String>,
    /// Whether `--staged` is given.
    pub staged: bool,
    /// Whether `--strict` is given.
    pub strict: bool,
}

/// Where git runs. Paths are absolute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// Git's working directory, after any `-C`. `None` if the place cannot be known.
    pub folder: Option<PathBuf>,
    /// The value of `--git-dir` or `GIT_DIR`, if given.
    pub git_dir: Option<PathBuf>,
    /// The value of `--work-tree` or `GIT_WORK_TREE`, if given.
    pub work_tree: Option<PathBuf>,
}

/// A git subcommand whose effect can be predicted.
#[derive(Debug, PartialEq)]
pub enum Verb {
    /// Changes the index.
    Stage(Staging),
    /// Switches to a branch, which is at `start` or else at HEAD.
    Branch { name: String, start: Option<String> },
    /// Makes a commit.
    Commit(Commit),
    /// Pushes to a remote.
    Push(Push),
}

/// A change to the index. `arguments` are as they were typed.
#[derive(Debug, PartialEq)]
pub enum Staging {
    /// `git add`. `only_tracked` is set by `--update`.
    Add {
        arguments: Vec<String>,
        operands: Vec<String>,
        only_tracked: bool,
        /// True with `--force`, which also adds ignored files.
        forces: bool,
    },
    /// `git rm`. `keeps_files` is set by `--cached`.
    Remove { arguments: Vec<String>, keeps_files: bool },
    /// `git mv`.
    Move { arguments: Vec<String>, operands: Vec<String> },
    /// `git restore --staged`.
    Restore { source: Option<String>, paths: Vec<String> },
    /// `git reset`. `first` is the first operand before any `--`, so it may be a revision or a path.
    Reset { first: Option<String>, paths: Vec<String>, is_soft: bool },
}

/// The arguments of a `git commit`.
#[derive(Debug, Default, PartialEq)]
pub struct Commit {
    /// Which files the commit takes.
    pub content: Content,
    /// Whether `--amend` is given.
    pub amends: bool,
    /// The paragraphs of the message, from `-m` or from `-F -`.
    pub paragraphs: Vec<String>,
    /// The file that `-F` reads the message from.
    pub message_file: Option<PathBuf>,
    /// The commit whose message `-C` takes.
    pub message_of: Option<String>,
    /// The values of `--trailer`.
    pub trailers: Vec<String>,
}

impl Commit {
    /// Formats the `--trailer` options as the lines that git adds to the message.
    pub fn trailer_lines(&self) -> String {
        let line = |given: &String| match given.split_once(['=', ':']) {
            Some((key, value)) => format!("{}: {}", key.trim(), value.trim()),
            None => given.clone(),
        };
        self.trailers.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// Where a commit takes its files from.
#[derive(Debug, Default, PartialEq)]
pub enum Content {
    /// The index as it is.
    #[default]
    Index,
    /// The index, and these tracked paths from the working tree. `-a` names none, which means all.
    Including(Vec<String>),
    /// HEAD, and these paths from the working tree.
    Only(Vec<String>),
}

/// The arguments of a `git push`.
#[derive(Debug, Default, PartialEq)]
pub struct Push {
    /// The remote, if the command names one.
    pub remote: Option<String>,
    /// The refspecs, as they were typed.
    pub refspecs: Vec<String>,
    /// True with `--all`, `--branches` or `--mirror`.
    pub all_branches: bool,
}
