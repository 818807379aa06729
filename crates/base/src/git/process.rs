//! Runs the git command without side effects on the repository, and turns its failures into errors.
//! [`Location::git`] builds a command, and [`run`] returns its output.

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use super::{Entry, Location, location, names};
use crate::error::{Code, Error, Result};

/// Variables to remove: a git command that started this process may have set them for another repository.
const INHERITED: [&str; 8] = [
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
];

/// Switches off the features that would write into `.git` or leave a process behind.
const PASSIVE: [&str; 4] = ["core.fsmonitor=", "index.sparse=false", "maintenance.auto=false", "gc.auto=0"];

impl Location {
    /// Builds a git command that runs at the top of this work tree, takes no optional locks and never
    /// prompts.
    pub fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.top).env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        for name in INHERITED {
            git.env_remove(name);
        }
        // Git checks who owns a repository only when it finds that repository by itself.
        if location::git_dir_at(&self.top).as_ref() != Some(&self.git_dir) {
            git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.top);
        }
        configure(&mut git, &PASSIVE);
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut git, CREATE_NO_WINDOW);
        }
        git
    }

    /// Where git looks for hooks, which `core.hooksPath` may move.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        let answer = ask(self.git().args(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]))?;
        Ok(names::path_from_bytes(answer.unwrap_or_default()))
    }

    /// Like [`Self::git`], but a partial clone will not fetch what it lacks.
    pub(super) fn offline_git(&self) -> Command {
        let mut git = self.git();
        // Git before version 2.45 only knows the second variable.
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        git
    }

    /// One line of input for `git update-index -z --index-info`. A `mode` of 0 removes the entry.
    pub(super) fn index_info(&self, mode: u32, entry: &Entry) -> Vec<u8> {
        [format!("{mode:o} {}\t", entry.id).into_bytes(), self.outside(&entry.path), vec![0]].concat()
    }

    /// Creates a folder for `GIT_OBJECT_DIRECTORY`. Git then still reads the repository's objects, but writes
    /// new ones to the folder, which is deleted on drop.
    pub(super) fn temporary_objects(&self) -> Result<TempDir> {
        let create = || {
            let folder = tempfile::tempdir()?;
            let info = folder.path().join("info");
            std::fs::create_dir(&info)?;
            std::fs::write(info.join("alternates"), names::slashed(&self.common_dir.join("objects")))?;
            Ok(folder)
        };
        create().map_err(|cause| Error::io(&std::env::temp_dir(), &cause))
    }
}

/// The output of `git --version`, such as `git version 2.47.3`.
pub fn version() -> Result<String> {
    Ok(crate::disk::decode(&run(Command::new("git").arg("--version"), b"")?).trim().to_owned())
}

/// Adds a `-c` option for each setting. Call this before adding the subcommand.
pub(super) fn configure<'a>(git: &'a mut Command, settings: &[&str]) -> &'a mut Command {
    git.args(settings.iter().flat_map(|setting| ["-c", setting]))
}

/// Runs the command with `input` on stdin and returns its stdout. A nonzero exit code is an error.
pub(super) fn run(git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let output = output(git, input)?;
    printed(git, output)
}

/// Runs the command and returns the line that it prints, or `None` for exit code 1, which is git's "no".
pub(super) fn ask(git: &mut Command) -> Result<Option<Vec<u8>>> {
    let output = output(git, b"")?;
    if output.status.code() == Some(1) {
        return Ok(None);
    }
    Ok(Some(printed(git, output)?.trim_ascii_end().to_vec()))
}

/// Splits the output of a command run with `-z` into its non-empty fields.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

/// Splits `bytes` at the first `separator`, like `str::split_once`.
pub(super) fn cut(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    memchr::memchr(separator, bytes).map(|at| (&bytes[..at], &bytes[at + 1..]))
}

/// The error for a git command that could not be started.
pub(super) fn cannot_start(cause: impl Display) -> Error {
    let problem = format!("this repository needs the command, which did not run ({cause})");
    Error::new(Code::Git, "git", problem, "Install git and put it on the PATH")
}

/// The error for output of git that could not be parsed.
pub(super) fn unexpected_output(output: &[u8]) -> Error {
    const SHOWN_BYTES: usize = 200;
    let shown = output[..output.len().min(SHOWN_BYTES)].escape_ascii();
    let problem = format!("its output has an unknown form ({shown})");
    Error::new(Code::Git, "git", problem, "Report this with the output of `git --version`")
}

fn output(git: &mut Command, input: &[u8]) -> Result<Output> {
    let _timer = crate::log::timed(|| crate::log::started(git));
    git.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
    let mut child = git.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_start)?;
    std::thread::scope(|scope| {
        if let Some(mut stdin) = child.stdin.take() {
            // If git stops reading, its exit code says why.
            scope.spawn(move || stdin.write_all(input));
        }
        child.wait_with_output().map_err(cannot_start)
    })
}

fn printed(git: &Command, output: Output) -> Result<Vec<u8>> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = crate::disk::decode(&output.stderr);
    let problem = format!("git failed ({}): {}", output.status, complaint.trim().trim_end_matches('.'));
    let top = git.get_current_dir().unwrap_or(".".as_ref()).display();
    Err(Error::new(Code::Git, top, problem, "Check that `git status` works there"))
}
