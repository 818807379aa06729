//! The things in a line that bear on what it commits.

use std::path::PathBuf;
use std::rc::Rc;

#[derive(Debug, PartialEq)]
pub struct Step {
    /// How its command starts, for messages.
    pub text: Rc<str>,
    pub act: Act,
}

#[derive(Debug, PartialEq)]
pub enum Act {
    /// Could change any file, the index or HEAD.
    MayWrite,
    /// Could change any file, and leaves the index and HEAD alone.
    Edits,
    /// The shell matches a pattern, which may fit a file that an earlier step writes.
    Glob,
    /// Could not be followed.
    Unclear,
    /// Changes one file or folder.
    Write {
        path: PathBuf,
        content: Option<String>,
    },
    /// A whole `probity-impact run` has succeeded.
    Run(Run),
    /// A `probity-impact run` has failed, and the line goes on.
    FailedRun,
    /// A `probity-impact run` that was told to leave tests out.
    NarrowRun,
    /// A `probity-impact prove` has succeeded.
    Prove(Prove),
    Git(Place, Verb),
}

#[derive(Debug, Default, PartialEq)]
pub struct Run {
    pub root: PathBuf,
    pub base: Option<String>,
    pub staged: bool,
    pub all: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Prove {
    pub root: PathBuf,
    pub base: Option<String>,
    pub staged: bool,
    pub strict: bool,
}

/// Where git runs. Paths are absolute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// `None` if it cannot be known.
    pub folder: Option<PathBuf>,
    pub git_dir: Option<PathBuf>,
    pub work_tree: Option<PathBuf>,
}

#[derive(Debug, PartialEq)]
pub enum Verb {
    Stage(Staging),
    /// Switches to a branch, which is at `start` or else at HEAD.
    Branch {
        name: String,
        start: Option<String>,
    },
    Commit(Commit),
    Push(Push),
}

/// A change to the index. `arguments` are as they were typed.
#[derive(Debug, PartialEq)]
pub enum Staging {
    Add {
        arguments: Vec<String>,
        operands: Vec<String>,
        only_tracked: bool,
        /// It also takes ignored files.
        forces: bool,
    },
    Remove {
        arguments: Vec<String>,
        keeps_files: bool,
    },
    Move {
        arguments: Vec<String>,
        operands: Vec<String>,
    },
    Restore {
        source: Option<String>,
        paths: Vec<String>,
    },
    /// `first` stands before any `--`, so it is a revision or a path.
    Reset {
        first: Option<String>,
        paths: Vec<String>,
        is_soft: bool,
    },
}

#[derive(Debug, Default, PartialEq)]
pub struct Commit {
    pub content: Content,
    pub amends: bool,
    /// From `-m`, or from `-F -`.
    pub paragraphs: Vec<String>,
    pub message_file: Option<PathBuf>,
    /// The commit whose message `-C` takes.
    pub message_of: Option<String>,
    pub trailers: Vec<String>,
}

impl Commit {
    /// Its `--trailer` options, as git adds them to the message.
    pub fn trailer_lines(&self) -> String {
        let line = |given: &String| match given.split_once(['=', ':']) {
            Some((key, value)) => format!("{}: {}", key.trim(), value.trim()),
            None => given.clone(),
        };
        self.trailers.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// What a commit takes.
#[derive(Debug, Default, PartialEq)]
pub enum Content {
    #[default]
    Index,
    /// The index, and these tracked paths from the working tree. `-a` names none, which means all.
    Including(Vec<String>),
    /// HEAD, and these paths from the working tree.
    Only(Vec<String>),
}

#[derive(Debug, Default, PartialEq)]
pub struct Push {
    pub remote: Option<String>,
    pub refspecs: Vec<String>,
    pub all_branches: bool,
}
