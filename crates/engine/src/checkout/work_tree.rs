//! Keeps tests in a linked git work tree from loading the main work tree's code.
//!
//! A linked work tree often has no dependencies of its own, and those of the main one lead to the main one's
//! code. [`uses_main_tree_packages`] detects that for Node, and [`repoint_python`] fixes it for Python.

use std::path::Path;

use base::disk::node_modules;
use base::error::{Error, Result};
use base::git::{Location, Repo};
use foldhash::HashSet;
use tempfile::TempDir;

use super::{DEFAULT_LINKS, dependencies, environment};
use crate::runner::Site;

/// Whether Node would take a workspace's package from the main work tree. Only a checkout can fix that.
pub fn uses_main_tree_packages(repo: &Repo) -> bool {
    let Some((location, main)) = linked(repo) else { return false };
    let mut seen = HashSet::default();
    let installs = node_modules::searched_from(repo.root().path());
    let mut nearest =
        installs.flat_map(|install| packages_in(&install, "")).filter(|(name, _)| seen.insert(name.clone()));
    nearest.any(|(_, real)| {
        !real.starts_with(&location.top)
            && real.strip_prefix(main).is_ok_and(|inside| !dependencies::is_installed(inside))
    })
}

/// A copy of `site` in which the main work tree's editable Python installs point at this work tree. It only
/// works while the returned temporary folder is kept. Outside a linked work tree, `site` is unchanged.
pub fn repoint_python(repo: &Repo, site: &Site) -> Result<(Site, Option<TempDir>)> {
    let Some((location, main)) = linked(repo) else { return Ok((site.clone(), None)) };
    let io = |cause| Error::io(&std::env::temp_dir(), &cause);
    let own = tempfile::tempdir().map_err(io)?;
    let links = DEFAULT_LINKS.map(String::from);
    let env = environment::python(&[main], &location.top, &[], own.path(), &links).map_err(io)?;
    Ok((Site { env: [site.env.clone(), env].concat(), ..site.clone() }, Some(own)))
}

fn linked(repo: &Repo) -> Option<(&Location, &Path)> {
    let location = repo.location().ok()?;
    Some((location, location.main_top()?))
}

/// The name and real path of each package in `folder`, including scoped ones.
fn packages_in(folder: &Path, scope: &str) -> Vec<(String, std::path::PathBuf)> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let packages = entries.flat_map(|entry| {
        let name = format!("{scope}{}", entry.file_name().to_string_lossy());
        if scope.is_empty() && name.starts_with('@') {
            packages_in(&entry.path(), &format!("{name}/"))
        } else {
            Vec::from_iter(dunce::canonicalize(entry.path()).ok().map(|real| (name, real)))
        }
    });
    packages.collect()
}
