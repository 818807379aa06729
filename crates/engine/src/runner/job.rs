//! A [`Job`] is the set of test files for one runner process. Its methods are the helpers that every runner
//! needs to build its command.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use base::{disk, path};

use super::{Harness, Membership, Site, site};

/// The files for one process.
pub struct Job<'a> {
    pub site: &'a Site,
    pub harness: &'a Harness,
    /// The test files, relative to the root. If there are none, the runner is only asked which tests it has.
    pub files: &'a [String],
    /// The only tests that are wanted. A runner that cannot filter for them runs all.
    pub only: Option<&'a [test_syntax::Test]>,
    /// An empty folder that lasts as long as the job.
    pub temp_dir: &'a Path,
}

/// The error for a job whose process cannot start. The message includes the remedy.
#[derive(Debug)]
pub struct Unstartable(pub String);

impl From<std::io::Error> for Unstartable {
    fn from(cause: std::io::Error) -> Self {
        Self(format!("The runner did not start: {cause}"))
    }
}

impl Job<'_> {
    /// The absolute path of the folder that the process runs in.
    pub fn folder(&self) -> PathBuf {
        self.site.path(&self.harness.folder)
    }

    /// Makes a project path relative to the job's folder, spelled so that no program takes it for a flag.
    pub fn relative(&self, target: &str) -> String {
        let way = path::relative(&self.harness.folder, target);
        if way.starts_with(['-', '+', '@']) { format!("./{way}") } else { way }
    }

    /// The file that is run for `test`: itself, or its compiled form.
    pub fn target(&self, test: &str) -> String {
        let compiled = self.harness.script.as_ref().and_then(|script| script.compiled_form(self.site, test));
        compiled.unwrap_or_else(|| test.to_owned())
    }

    /// The files, folders and globs that the project's own command gives the runner.
    pub fn own_paths(&self) -> &[String] {
        self.harness.script.as_ref().map_or(&[], |script| &script.paths)
    }

    /// Whether the files are to run even where the runner would not find them by itself.
    pub fn is_forced(&self) -> bool {
        self.harness.membership == Membership::Forced || self.harness.script.is_none()
    }

    /// The text of a file of the project, or an empty string if it cannot be read.
    pub fn text(&self, file: &str) -> String {
        disk::decode(&std::fs::read(self.site.path(file)).unwrap_or_default()).into_owned()
    }

    /// Writes a file for the process to read, such as a reporter, and gives its path.
    pub fn write_file(&self, name: &str, text: &str) -> std::io::Result<PathBuf> {
        let file = self.temp_dir.join(name);
        std::fs::write(&file, text).map(|()| file)
    }

    /// Creates a command for `program` in the job's folder and environment. `program` is a path, or a name on
    /// the job's `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Result<Command, Unstartable> {
        let (program, Harness { folder, env, .. }) = (program.as_ref(), self.harness);
        let search = site::variable(&self.site.command(program, folder, env), "PATH");
        // This also finds the `.cmd` shims of Windows, whose arguments `Command` then escapes.
        let found = which::which_in(program, search, self.folder()).map_err(|_| {
            let remedy = "Install it, or say how to run these tests in the \"runners\" setting";
            Unstartable(format!("{} was not found. {remedy}.", program.display()))
        })?;
        let mut command = self.site.command(found, folder, env);
        self.harness.set_variables(&mut command, self.site);
        Ok(command)
    }
}
