//! Tracks the files that a line writes before it commits. Such a write makes the commit unpredictable only if
//! git then reads that file, which [`Writes::check`] tests.

use std::path::Path;
use std::rc::Rc;

use base::error::{Error, Result};
use base::git::{Repo, Tree};
use base::path::{self, Root};

use super::writes_first;

/// The writes of a line so far that git could pick up.
#[derive(Default)]
pub struct Writes {
    /// Each step, with the file or folder that it writes. An empty path is the whole project.
    seen: Vec<(Rc<str>, String)>,
    /// A step that writes a file which git ignores.
    ignored: Option<Rc<str>>,
}

impl Writes {
    /// True if the line has written nothing in the project, apart from ignored files.
    pub fn is_empty(&self) -> bool {
        self.seen.is_empty()
    }

    /// Records that `step` writes to `path`. Fails if the write could change the index or HEAD.
    pub fn add(&mut self, repo: &Repo, path: &Path, step: &Rc<str>) -> Result<()> {
        // Writing to a symlink changes its target, but removing one does not, so both paths are recorded.
        for path in [Some(path.to_owned()), dunce::canonicalize(path).ok()].into_iter().flatten() {
            let location = repo.location()?;
            let within = |folder: &Path| Ok::<_, Error>(Root::at(folder)?.relative(&path.to_string_lossy()));
            // Agents keep drafts of a message in `.git`.
            let is_draft = |name: &str| {
                !name.contains('/') && ["msg", "message"].iter().any(|it| name.to_lowercase().contains(it))
            };
            match (within(&location.common_dir)?, within(repo.root().path())?) {
                (Some(name), _) if is_draft(&name) => {}
                (Some(_), _) => return Err(writes_first(step)),
                _ if repo.root().path().starts_with(&path) => return Err(writes_first(step)),
                // These files affect how git stages any other file.
                _ if path.ends_with(".gitignore") || path.ends_with(".gitattributes") => {
                    self.seen.extend(within(&location.top)?.map(|_| (step.clone(), String::new())));
                }
                (None, Some(file)) if is_ignored(repo, &file)? => {
                    self.ignored = Some(step.clone());
                }
                (None, Some(file)) => self.seen.push((step.clone(), file)),
                (None, None) => {}
            }
        }
        Ok(())
    }

    /// Records a step that may write any file, but leaves the index and HEAD unchanged.
    pub fn add_unknown(&mut self, step: &Rc<str>) {
        self.seen.push((step.clone(), String::new()));
    }

    /// Records that the shell expands a glob after the writes so far. It may match files that do not exist
    /// yet, so each of those writes now counts as a write to any file.
    pub fn add_glob(&mut self) {
        self.seen.iter_mut().for_each(|(_, path)| path.clear());
    }

    /// Fails if git, run in `folder`, would read a written file that `pathspecs` match. Empty `pathspecs`
    /// match all files. If `tracked` is given, git reads only the files in that tree.
    pub fn check(
        &self,
        repo: &Repo,
        folder: &Path,
        pathspecs: &[String],
        tracked: Option<&Tree>,
    ) -> Result<()> {
        let named = |pathspec: &String| {
            let is_plain = !pathspec.contains(['*', '?', '[', ':']);
            is_plain.then(|| repo.root().relative(&folder.join(pathspec).to_string_lossy()))?
        };
        let is_read = |written: &str| {
            let overlaps = |other: &str| {
                let (written, other) = (path::fold(written), path::fold(other));
                written == other
                    || path::beneath(&written, &other).is_some()
                    || path::beneath(&other, &written).is_some()
            };
            (pathspecs.is_empty() || pathspecs.iter().any(|it| named(it).is_none_or(|it| overlaps(&it))))
                && tracked.is_none_or(|tree| tree.entries().iter().any(|entry| overlaps(&entry.path)))
        };
        self.seen
            .iter()
            .find(|(_, written)| is_read(written))
            .map_or(Ok(()), |(step, _)| Err(writes_first(step)))
    }

    /// Fails if the line has written an ignored file, which `git add --force` would stage.
    pub fn check_ignored(&self) -> Result<()> {
        self.ignored.as_ref().map_or(Ok(()), |step| Err(writes_first(step)))
    }
}

/// Whether git ignores `path`, as a file or as a folder with nothing tracked in it.
fn is_ignored(repo: &Repo, path: &str) -> Result<bool> {
    let may_be_folder = !repo.root().join(path).is_file();
    let index = repo.index_tree()?;
    Ok(index.beneath(path).is_empty()
        && (repo.ignores(path)?
            || may_be_folder && index.get(path).is_none() && repo.ignores(&format!("{path}/_"))?))
}
