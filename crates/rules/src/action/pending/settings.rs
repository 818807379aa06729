//! Reads the settings file that a change contains. A change is judged by those settings and not by the ones
//! on disk, so that the history shows which settings allowed it.

use base::config::{Config, SETTINGS_FILE};
use base::error::Result;
use base::git::{Mode, Tree};
use select::Project;
use serde_json::Value;

/// Returns the bytes of the settings file in `tree`, or `{}` if there is none.
pub fn settings_in(project: &Project, tree: &Tree) -> Result<Vec<u8>> {
    let (repo, mut entry) = (project.repo()?, tree.get(SETTINGS_FILE));
    if let Some(link) = entry.filter(|entry| entry.mode == Mode::Symlink) {
        let target = base::path::join("", &String::from_utf8_lossy(&repo.read(link)?));
        entry = target.and_then(|target| tree.get(&target));
    }
    entry.map_or_else(|| Ok(b"{}".into()), |entry| repo.read(entry))
}

/// Opens the project with the settings in `tree`. `None` if they equal the settings on disk.
pub fn project_with_settings_of(project: &Project, tree: &Tree) -> Result<Option<Project>> {
    let config = project.config.with_file(&settings_in(project, tree)?)?;
    let values = |config: &Config| serde_json::from_str::<Value>(&config.fingerprint).ok();
    if values(&config) == values(&project.config) {
        return Ok(None);
    }
    let held = Project::open(config)?;
    // Content that is not staged yet is read from disk, which requires listing the working tree first.
    held.repo()?.working_tree()?;
    Ok(Some(held))
}
