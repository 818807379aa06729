//! Groups the events of one process by test file, for the judge. Events go into [`Record::add`], which fills
//! a [`FileRecord`] for each file.

use std::path::PathBuf;
use std::time::Instant;

use base::path;
use foldhash::HashMap;

use crate::runner::events::Event;
use crate::runner::helpers::real_path;
use crate::runner::{Case, Failure, Job, Membership, Status, name_filter};

/// All that was reported about one file.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is reported by itself, in any combination")]
pub struct FileRecord {
    pub started: Option<Instant>,
    pub cases: Vec<Case>,
    pub kept_cases: usize,
    pub error: Option<Failure>,
    /// Why tests of the file were filtered out, if any were.
    pub filter: Option<String>,
    /// True if the runner left the file out on purpose, or accepts that it has no test.
    pub is_passed_over: bool,
    pub has_exited: bool,
    pub is_script: bool,
    pub has_ended: bool,
    pub ms: Option<u64>,
}

impl FileRecord {
    pub fn is_running(&self) -> bool {
        self.started.is_some() && !self.has_ended
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some() || self.cases.iter().any(|case| case.status == Status::Failed)
    }
}

/// All that one process reported.
#[expect(clippy::struct_excessive_bools, reason = "each is reported by itself, in any combination")]
pub struct Record<'j> {
    pub job: &'j Job<'j>,
    /// In the order of the job's files.
    pub files: Vec<FileRecord>,
    /// The first failure that belongs to none of the job's files.
    pub stray: Option<Failure>,
    /// If the process tested other code than the project's, the explanation. No file then has a valid result.
    pub unfit: Option<String>,
    /// The test files that the runner listed, each set with the setup files that are loaded for it.
    pub listed: Vec<(Vec<String>, Vec<String>)>,
    /// True if the project's config leaves out tests, and the runner does not say which.
    pub is_narrowed: bool,
    pub has_begun: bool,
    pub has_unrelated_failure: bool,
    pub is_done: bool,
    by_real_path: HashMap<PathBuf, usize>,
    by_spelling: HashMap<String, Option<usize>>,
}

impl<'j> Record<'j> {
    pub fn new(job: &'j Job<'j>) -> Self {
        Self {
            job,
            files: job.files.iter().map(|_| FileRecord::default()).collect(),
            stray: None,
            unfit: None,
            listed: Vec::new(),
            is_narrowed: false,
            has_begun: false,
            has_unrelated_failure: false,
            is_done: false,
            by_real_path: job
                .files
                .iter()
                .map(|file| real_path(&job.site.path(&job.target(file))))
                .zip(0..)
                .collect(),
            by_spelling: job.files.iter().map(|file| job.relative(file)).zip((0..).map(Some)).collect(),
        }
    }

    /// Records `event`. If it ends a file, returns that file's index in the job.
    pub fn add(&mut self, event: Event) -> Option<usize> {
        self.has_begun = true;
        match event {
            Event::Begin => {}
            Event::Start { file } => {
                let file = self.file(file)?;
                file.started.get_or_insert_with(Instant::now);
                file.has_ended = false;
            }
            Event::Wait { file } => self.file(file)?.started = None,
            Event::Case { file, stack, case } => self.add_case(file, case, stack.as_deref()),
            Event::Error { file, failure, stack } => match file.and_then(|file| self.place(file)) {
                Some(place) => {
                    let failure = located(&failure, stack.as_deref(), &self.job.files[place]);
                    self.files[place].error.get_or_insert(failure);
                }
                None => _ = self.stray.get_or_insert_with(|| Failure::new(failure.kind, &failure.message)),
            },
            Event::Filtered { file: Some(file), reason } => self.file(file)?.filter = Some(reason),
            Event::Filtered { file: None, reason } => {
                self.files.iter_mut().for_each(|file| file.filter = Some(reason.clone()));
            }
            Event::NameFilter { file, pattern, inverted } => {
                if !name_filter::is_projects_own(self.job, &pattern, inverted) {
                    let reason = format!(
                        "The name filter {pattern} leaves tests out. Remove it from the script or the environment."
                    );
                    self.file(file)?.filter = Some(reason);
                }
            }
            // The file was forced or listed, so leaving it out is a fault and not a skip.
            Event::LeftOut { .. }
                if self.job.is_forced() || self.job.harness.membership == Membership::Listed => {}
            Event::LeftOut { file } | Event::NoTests { file } => {
                self.file(file.clone())?.is_passed_over = true;
                return self.add(Event::End { file, ms: Some(0) });
            }
            Event::Kept { file, count } => self.file(file)?.kept_cases = count,
            Event::Narrowed => self.is_narrowed = true,
            Event::Listed { files, setup } => self.listed.push((files, setup)),
            Event::Exited { file } => self.file(file)?.has_exited = true,
            Event::Script { file } => self.file(file)?.is_script = true,
            Event::End { file, ms } => {
                let place = self.place(file)?;
                let file = &mut self.files[place];
                file.has_ended = true;
                file.ms = ms.or_else(|| file.started?.elapsed().as_millis().try_into().ok());
                return Some(place);
            }
            Event::Unfit { reason } => self.unfit = Some(reason),
            Event::Unrelated => self.has_unrelated_failure = true,
            Event::Done => self.is_done = true,
        }
        None
    }

    fn add_case(&mut self, file: String, case: Case, stack: Option<&str>) {
        if let Some(place) = self.place(file) {
            let failure =
                case.failure.as_ref().map(|failure| located(failure, stack, &self.job.files[place]));
            self.files[place].cases.push(Case { failure, ..case });
        } else if case.status == Status::Failed {
            let message = case.failure.map(|failure| failure.message).unwrap_or_default();
            let message = format!("\"{}\" failed in another file.\n{message}", case.name);
            self.stray.get_or_insert(Failure::new(crate::runner::FailureKind::Error, &message));
        }
    }

    fn file(&mut self, spelled: String) -> Option<&mut FileRecord> {
        self.place(spelled).map(|place| &mut self.files[place])
    }

    fn place(&mut self, spelled: String) -> Option<usize> {
        let find =
            |spelled: &String| self.by_real_path.get(&real_path(&self.job.folder().join(spelled))).copied();
        *self.by_spelling.entry(spelled).or_insert_with_key(find)
    }
}

/// Cleans up `failure` for display, and adds the first line of `file` that its stack or message names.
fn located(failure: &Failure, stack: Option<&str>, file: &str) -> Failure {
    let line = || stack.into_iter().chain([failure.message.as_str()]).find_map(|trace| line_in(trace, file));
    Failure { line: failure.line.or_else(line), ..Failure::new(failure.kind, &failure.message) }
}

/// The line of `file` that a stack trace names. A frame may spell any number of the path's last segments, so
/// the longest spelling wins.
pub fn line_in(trace: &str, file: &str) -> Option<u32> {
    let trace = trace.replace('\\', "/");
    let shorter = file.match_indices('/').map(|(slash, _)| &file[slash + 1..]);
    std::iter::once(file).chain(shorter).find_map(|spelling| {
        trace.match_indices(spelling).find_map(|(at, _)| {
            let is_whole =
                !trace[..at].ends_with(|before: char| before.is_alphanumeric() || "._-".contains(before));
            // `index.js` alone must not be taken for `src/index.js`.
            let is_elsewhere = spelling != file && spelling == path::name(file) && trace[..at].ends_with('/');
            let after =
                trace[at + spelling.len()..].strip_prefix(':').filter(|_| is_whole && !is_elsewhere)?;
            after.split(|digit: char| !digit.is_ascii_digit()).next()?.parse().ok()
        })
    })
}
