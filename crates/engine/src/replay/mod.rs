//! The `replay` command: runs past commits in clean checkouts, and compares the results with the working
//! tree's evidence. Start at [`replay`], which takes a [`Request`] and returns a [`Report`].
//!
//! A result is stored under its test's key, so a commit only runs the tests whose keys have none yet. It
//! inherits the other results.
//!
//! `session` replays each commit, using `plan`, `overlay`, `checkout` and `dependencies`. `history` and
//! `record` store the results, and `report`, `stability` and `discrepancy` interpret them.

mod checkout;
mod dependencies;
mod discrepancy;
mod history;
mod overlay;
mod plan;
mod record;
mod report;
mod session;
mod stability;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use overlay::Overlay;
pub use report::{Discrepancy, Report, Run, State, TestRun};
use session::Session;
pub use stability::{CaseStability, Score, Stability};

use base::error::{Code, Error, Result, Warning};
use base::git::{Commit, Repo};
use base::text;
use select::Project;

use crate::run::Progress;
use crate::runner::{Site, interrupt};

/// What to replay, and how.
#[derive(Debug)]
pub struct Request {
    /// The commits to replay.
    pub commits: Commits,
    /// A shell command that installs dependencies in each checkout, in place of linking them.
    pub install: Option<String>,
    /// Ignored paths to symlink into the checkout, besides the usual ones.
    pub links: Vec<String>,
    /// A folder of hidden tests, whose files are added to each commit.
    pub overlay: Option<PathBuf>,
    /// Whether to run every test at every commit, and inherit no result from another.
    pub full: bool,
    /// Run even what earlier replays have stored.
    pub force: bool,
    /// How many results each test needs.
    pub repeat: usize,
}

/// A line of first-parent commits.
#[derive(Debug)]
pub enum Commits {
    /// This many commits, ending at HEAD.
    Last(usize),
    /// `A..B`, or one revision.
    Range(String),
}

/// Replays the commits, oldest first. After Ctrl-C, the report has those that were finished.
pub fn replay(
    project: &Project,
    request: &Request,
    site: &Site,
    progress: &mut dyn Progress,
) -> Result<Report> {
    let (commits, warning) = request.commits.list(project.repo()?)?;
    let overlay = request.overlay.as_deref().map(Overlay::read).transpose()?;
    crate::ask::refresh(project, &project.repo()?.working_tree()?, None, site)?;
    let mut session = Session::new(project, request, overlay.as_ref(), site)?;
    let unsettled: Vec<_> = commits.iter().filter(|commit| !session.is_settled(commit)).collect();
    let (mut worked_on, mut times) = (Vec::new(), Vec::new());
    let mut finished = &commits[..];
    for (number, &commit) in unsettled.iter().enumerate() {
        let Commit { id, subject, .. } = commit;
        let stage = format!("[{}/{}] {} {subject}", number + 1, unsettled.len(), id.short());
        progress.stage(&stage, estimate(&times, unsettled.len() - number));
        let started = Instant::now();
        match interrupt::check().and_then(|()| session.replay(commit, progress)) {
            Ok(is_new) => worked_on.extend(is_new.then_some(*id)),
            Err(error) if error.code == Code::Interrupted => {
                finished = commits.split(|other| other.id == *id).next().unwrap_or_default();
                break;
            }
            Err(error) => return Err(error),
        }
        times.push(started.elapsed());
    }

    let mut report = session.report(finished);
    for run in &mut report.runs {
        run.stored = !worked_on.contains(&run.commit.id);
    }
    let is_flaky = report.runs.last().is_some_and(|run| run.has(State::Flaky));
    report.ok &= finished.len() == commits.len() && !(request.repeat > 1 && is_flaky);
    report.warnings.extend(warning);
    if request.install.is_none() {
        report.warnings.extend(dependencies::lockfile_warning(project.repo()?, finished)?);
    }
    report.warnings.extend(silence_warning(&report, request));
    if finished.len() < commits.len() {
        let left = text::count(commits.len() - finished.len(), "commit");
        let message = format!("Interrupted with {left} to go. The same command resumes.");
        report.warnings.push(Warning::new("INTERRUPTED", message));
    }
    Ok(report)
}

impl Commits {
    fn list(&self, repo: &Repo) -> Result<(Vec<Commit>, Option<Warning>)> {
        match self {
            Self::Range(range) => {
                let commits = repo.commits_in(range)?;
                let message = format!("{range} holds no commit. The older end of a range comes first.");
                let warning = commits.is_empty().then(|| Warning::new("EMPTY_RANGE", message));
                Ok((commits, warning))
            }
            &Self::Last(depth) => {
                let head = repo.head()?.ok_or_else(|| {
                    Error::new(
                        Code::UnknownRevision,
                        "HEAD",
                        "the repository has no commit yet",
                        "Commit first",
                    )
                })?;
                let commits = repo.last_commits(&head, depth)?;
                let found = text::count(commits.len(), "commit");
                let message =
                    format!("This shallow clone has only {found}. `git fetch --unshallow` gets the rest.");
                let is_cut = commits.len() < depth && repo.is_shallow();
                Ok((commits, is_cut.then(|| Warning::new("SHALLOW_CLONE", message))))
            }
        }
    }
}

/// Estimates the time that is left. The first commit inherits no results, so it is left out once another has
/// been timed.
fn estimate(times: &[Duration], commits_left: usize) -> Option<Duration> {
    let typical = if let [_, later @ ..] = times
        && !later.is_empty()
    {
        later
    } else {
        times
    };
    let mean = typical.iter().sum::<Duration>().checked_div(typical.len().try_into().ok()?)?;
    mean.checked_mul(commits_left.try_into().ok()?)
}

/// Warns if the replay found no test, which must not look like a pass.
fn silence_warning(report: &Report, request: &Request) -> Option<Warning> {
    let newest = report.runs.last().filter(|run| run.error.is_none())?;
    let place = match &request.overlay {
        Some(overlay) if newest.hidden.is_empty() => overlay.display().to_string(),
        None if newest.tests.is_empty() => newest.commit.id.short(),
        _ => return None,
    };
    let message = format!("No file in {place} counts as a test. The \"tests\" setting names others.");
    Some(Warning::new("NO_TESTS", message))
}
