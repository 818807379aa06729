//! What a runner's processes used while they ran: the functions that they entered, the modules that they loaded
//! and the files that they read. A [`Recorder`] asks for it, and a [`Recording`] is the answer.
//!
//! Each process appends [`Scope`]s, as lines of JSON, to a `.jsonl` file of its own in the job's
//! [trace folder](Job::trace_folder). `coverage` maps what V8 reports back to the source.

mod coverage;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base::disk::TemporaryFolder;
pub use coverage::Script;
use serde::{Deserialize, Serialize};

use super::{Job, Status};

const FOLDER: &str = "trace";

/// Asks the runners of a [`Site`](super::Site) to record. Its paths are relative to the root.
#[derive(Debug, Default)]
pub struct Recorder {
    /// For each test file, the ids of the cases whose passes are kept. The runner leaves those out.
    pub kept: BTreeMap<String, Vec<String>>,
    /// For each Python file, the first lines of the functions that may remember their work for later tests.
    pub remembering: BTreeMap<String, Vec<u32>>,
}

/// Some of the work of a process. Scopes with the same id add up. All paths are absolute.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scope {
    /// Any text that is unique in the job.
    pub id: String,
    /// Whose work it is. Without an owner, it only counts for the scopes that use it.
    pub owner: Option<Owner>,
    /// The ids of the scopes whose work counts for this one too, such as a fixture's or a child process's. If one
    /// of them was never written, this record has a gap.
    pub uses: Vec<String>,
    /// For each Python file, the first lines of the code objects that ran.
    pub entered: BTreeMap<String, Vec<u32>>,
    /// The scripts in which V8 ran anything.
    pub scripts: Vec<Script>,
    /// The files that were loaded as modules.
    pub loaded: Vec<String>,
    /// The files that were opened to be read as data, even if they did not exist.
    pub read: Vec<String>,
    /// The folders whose entries were listed.
    pub listed: Vec<String>,
    /// The paths of which only the existence was asked.
    pub probed: Vec<String>,
    /// The paths that were written, created or removed. They are no inputs of any test of the job.
    pub written: Vec<String>,
    /// For each installed package that was loaded, its `package.json` or the `METADATA` of its distribution.
    pub packages: Vec<String>,
    /// The same text for all test files of a process in which they share modules, and so what those remember.
    pub process: Option<String>,
    /// Why the record may be incomplete, as the rest of a sentence that starts with "It".
    pub gap: Option<String>,
}

impl Scope {
    /// The files that it loaded or ran code of. One may come more than once.
    pub fn code_files(&self) -> impl Iterator<Item = &String> {
        self.loaded.iter().chain(self.entered.keys()).chain(self.scripts.iter().map(|script| &script.file))
    }
}

/// Who depends on the work of a [`Scope`].
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Owner {
    /// Every test of the job.
    Job,
    /// Every test that loads this module, since the work was done while it loaded.
    Module(String),
    /// Every test that enters or mentions the function on this line, since the work was done under it.
    Remembering(String, u32),
    /// Every case of this test file. It is written once the file has ended.
    File(String),
    /// One case. It is written once the case has been torn down.
    Case(CaseRun),
}

/// A case that a Python runner collected.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct CaseRun {
    /// The test file.
    pub file: String,
    /// What names the case within its file in any run.
    pub id: String,
    /// How it ended, or `None` if it was left out since its pass is kept.
    pub status: Option<Status>,
    /// How long it took, in milliseconds.
    #[serde(default)]
    pub ms: u64,
}

/// All that the processes of one job recorded.
#[derive(Debug)]
pub struct Recording {
    /// The scopes, in the order in which each process wrote them.
    pub scopes: Vec<Scope>,
    /// Holds the texts that the scopes' scripts refer to.
    job_folder: TemporaryFolder,
}

impl Recording {
    /// Reads what the job in `job_folder` recorded. Returns `None` if it recorded nothing, or if any of it is
    /// unreadable: a lost scope might have counted for any test.
    pub(super) fn read(job_folder: TemporaryFolder) -> Option<Self> {
        let mut scopes = Vec::new();
        for entry in job_folder.path().join(FOLDER).read_dir().ok()? {
            let file = entry.ok()?.path();
            if file.extension().is_some_and(|extension| extension == "jsonl") {
                for scope in serde_json::Deserializer::from_slice(&std::fs::read(&file).ok()?).into_iter() {
                    let note =
                        |cause: &_| base::log::note(|| format!("the recording is unreadable: {cause}"));
                    scopes.push(scope.inspect_err(note).ok()?);
                }
            }
        }
        (!scopes.is_empty()).then_some(Self { scopes, job_folder })
    }

    /// The folder in which [`Script`]s keep their texts.
    pub fn folder(&self) -> PathBuf {
        self.job_folder.path().join(FOLDER)
    }
}

/// Two recordings are only equal if they are the same one.
impl PartialEq for Recording {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Recording {}

/// The `order.json` in the trace folder, from which each recorder learns what to record.
#[derive(Serialize)]
struct Order<'o> {
    /// The real paths of the folders whose files are the project's own.
    roots: Vec<PathBuf>,
    kept: BTreeMap<PathBuf, &'o [String]>,
    remembering: BTreeMap<PathBuf, &'o [u32]>,
}

impl Job<'_> {
    /// Creates the folder that the job's processes record into, with its `order.json`. Returns `None` if they are
    /// not to record.
    pub(super) fn trace_folder(&self) -> std::io::Result<Option<PathBuf>> {
        let is_whole = !self.files.is_empty() && self.only.is_none();
        let Some(recorder) = self.site.recorder.as_ref().filter(|_| is_whole) else { return Ok(None) };
        let real = |folder: &Path| super::helpers::real_path(folder);
        let root = super::Site { root: real(&self.site.root), ..super::Site::default() };
        let kept = self.files.iter().filter_map(|file| Some((root.path(file), &**recorder.kept.get(file)?)));
        let order = Order {
            roots: self.site.installed_in.iter().map(|it| real(it)).chain([root.root.clone()]).collect(),
            kept: kept.collect(),
            remembering: recorder
                .remembering
                .iter()
                .map(|(file, lines)| (root.path(file), &**lines))
                .collect(),
        };
        let folder = self.temp_dir.join(FOLDER);
        std::fs::create_dir_all(&folder)?;
        std::fs::write(folder.join("order.json"), serde_json::to_vec(&order)?)?;
        Ok(Some(folder))
    }
}
