//! Applies the checks to one write, by comparing the file's findings before and after it. For speed, the
//! project's files are listed only if the file's own text is not enough to decide. Start at [`introduced`].

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use base::disk;
use base::error::{Code, Error, Result};
use base::git::Repo;
use foldhash::HashSet;
use select::conventions::Language;
use select::scan::MAX_FILE_BYTES;

use super::{Judge, errors_since, suspects};
use crate::action::Host;
use crate::action::patch::{self, Outcome};
use crate::checks::novelty::Renames;
use crate::checks::run::run;
use crate::checks::version::{Draft, Version, with_version};
use crate::checks::{Check, Finding, test_markers};

/// Returns the errors that writing `content` to `file` would introduce. `content` may be a section of a Codex
/// patch.
pub fn introduced(judge: &Judge, host: &Host, file: &Path, content: &str) -> Result<Vec<Finding>> {
    let old_text = text_on_disk(file)?;
    let (target, text) = match patch::apply(content, old_text.as_deref().unwrap_or_default()) {
        None => (file.to_owned(), content.to_owned()),
        Some(Outcome::Text { text, moved_to }) => {
            (moved_to.map_or_else(|| file.to_owned(), |to| destination(file, content, to)), text)
        }
        Some(Outcome::Deleted) => return Ok(Vec::new()),
        Some(Outcome::Mismatch(line)) => {
            let problem = format!("the patch does not fit the file, from `{}` on", line.trim());
            let remedy = "Read the file again, and change it in one section of the patch";
            return Err(Error::new(Code::InvalidArgument, file.display(), problem, remedy));
        }
    };
    let root = host.root_at(&target)?;
    // A write follows symlinks, and on some systems reaches a file whose name differs in case.
    let inside = |file: &Path| {
        root.relative(&dunce::canonicalize(file).unwrap_or_else(|_| file.into()).to_string_lossy())
    };
    let Some(path) = inside(&target).filter(|path| Language::of(path).is_some()) else {
        return Ok(Vec::new());
    };
    let old_path = inside(file).filter(|_| old_text.is_some());
    let after =
        Draft { root: root.path(), path: &path, text: Some(text.strip_prefix('\u{feff}').unwrap_or(&text)) };
    let before = Draft {
        root: root.path(),
        path: old_path.as_deref().unwrap_or(&path),
        text: old_path.as_ref().and(old_text.as_deref()),
    };
    compare(judge, before, after)
}

fn compare(judge: &Judge, before: Draft, after: Draft) -> Result<Vec<Finding>> {
    let config = judge.config(after.root)?;
    let (settings, plan) = (&config.settings, judge.plan(&config.settings)?);
    let mut checks = judge.checks.to_vec();
    checks.retain(|&check| plan.severity(check, after.path).is_some() && may_introduce(check, before, after));
    if checks.is_empty() {
        return Ok(Vec::new());
    }
    let (repo, tree) = (OnceLock::new(), OnceLock::new());
    let repo =
        || repo.get_or_init(|| Repo::open(&config.root, &config.cache())).as_ref().map_err(Error::clone);
    let listing = || {
        let tree = tree.get_or_init(|| on_own_thread(|| repo()?.working_paths()));
        Ok((repo()?, tree.as_ref().map_err(Error::clone)?))
    };
    let renames = Renames::of_one(before.path, after.path);
    let earlier = Vec::from_iter(before.text.map(|_| before.path));
    let check_old =
        |check| with_version(settings, &listing, Some(before), |old| run(check, &plan, old, &earlier));
    let new_errors = |check, version: &Version| {
        // The old version only matters if the new one has a suspect, but checking both at once costs little.
        let (now, old) = rayon::join(|| run(check, &plan, version, &[after.path]), || check_old(check));
        if suspects(&now).next().is_none() { Ok(Vec::new()) } else { Ok(errors_since(&old?, &now, &renames)) }
    };
    let mut findings = with_version(settings, &listing, Some(after), |version| {
        checks.iter().map(|&check| new_errors(check, version)).collect::<Result<Vec<_>>>()
    })??
    .concat();
    // Code may not parse in the middle of a series of edits, so that is only checked at the commit.
    findings.retain(|finding| finding.check != Check::Unparsed);
    if !findings.is_empty() && repo()?.ignores(after.path)? {
        findings.clear();
    }
    if let Some(tree) = tree.into_inner() {
        base::drop_aside(tree);
    }
    Ok(findings)
}

/// Waits for `work` without helping. A thread of rayon's would take on the other version's check meanwhile, and
/// then wait for itself.
fn on_own_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|panic| resume_unwind(panic))
}

/// False where the two texts alone show that `check` can find nothing new.
fn may_introduce(check: Check, before: Draft, after: Draft) -> bool {
    let (Some(old), Some(new), true) = (before.text, after.text, before.path == after.path) else {
        return true;
    };
    match check {
        Check::KnownLayer => false,
        Check::SiblingTest => test_markers::has_inline_tests(old) && !test_markers::has_inline_tests(new),
        Check::LayerOrder => {
            let [old, new] = [old, new].map(|text| text.lines().map(str::trim).collect::<HashSet<_>>());
            new.difference(&old).any(|line| may_import(line))
                || old.difference(&new).any(|line| may_hide_code(line))
        }
        _ => true,
    }
}

/// Whether `line` may be an import, or part of a multi-line one: a bare name or string, or a Rust path.
fn may_import(line: &str) -> bool {
    let words = line.split_whitespace().count();
    ["import", "require", "from", "use ", "::", "mock"].iter().any(|word| line.contains(word))
        || (words <= 3 && !line.contains(['(', '=']) && line.contains(char::is_alphabetic))
}

/// Whether `line` may comment out or disable code, so that removing it can activate an import.
fn may_hide_code(line: &str) -> bool {
    ["/*", "\"\"\"", "'''", "TYPE_CHECKING", "cfg(test)"].iter().any(|mark| line.contains(mark))
}

/// Reads the file's current text. `None` if the file does not exist yet.
fn text_on_disk(file: &Path) -> Result<Option<String>> {
    match file.metadata() {
        Ok(metadata) if metadata.len() > MAX_FILE_BYTES => {
            let problem = format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20);
            Err(Error::new(
                Code::LimitExceeded,
                file.display(),
                problem,
                "Split the file, or generate it by a command",
            ))
        }
        Ok(metadata) if metadata.is_file() => {
            let bytes = std::fs::read(file).map_err(|cause| Error::io(file, &cause))?;
            Ok(Some(disk::decode(&bytes).into_owned()))
        }
        _ => Ok(None),
    }
}

/// Resolves `to`, the path that a patch moves `file` to. A patch's paths are relative to the agent's folder,
/// which can only be inferred from how the section's header spells `file`.
fn destination(file: &Path, section: &str, to: &str) -> PathBuf {
    let spelled =
        section.lines().next().and_then(|header| header.split_once(" File: ")).map_or("", |(_, path)| path);
    let named =
        Path::new(spelled.trim()).components().filter(|part| matches!(part, std::path::Component::Normal(_)));
    match file.ancestors().nth(named.count()).filter(|_| Path::new(spelled).is_relative()) {
        // Both paths may start with the same `../` steps out of that folder.
        Some(start) => {
            let climbs = spelled.trim().len() - spelled.trim().trim_start_matches("../").len();
            start.join(to.strip_prefix(&spelled.trim()[..climbs]).unwrap_or(to))
        }
        None => std::path::absolute(to).unwrap_or_else(|_| to.into()),
    }
}
