//! Runs `verify` on a remote repository. It fetches the commit into the user's cache folder, and uses only
//! those of the repository's settings that are safe to take from an untrusted source.

use base::config::{self, Config, Preset, SETTINGS_FILE};
use base::error::{Code, Error, Result};
use base::git::{CommitId, Mode, Remote};
use select::Project;
use serde_json::{Map, Value, json};

use super::{Request, Verification, verify};

/// The settings that an untrusted repository may set. None names a file to read or write, or a command.
const HARMLESS_SETTINGS: [&str; 15] = [
    "tests",
    "typeImports",
    "edges",
    "runAll",
    "inert",
    "assertions",
    "preset",
    "placeholder",
    "layers",
    "layerExceptions",
    "knownLayer",
    "siblingTest",
    "untested",
    "maxLines",
    "verifyExclude",
];

/// Verifies `revision`, or else the default branch, of the repository at `url`. The clone has no history, so
/// `base` is compared directly and not through a merge base.
pub fn verify_url(
    url: &str,
    revision: Option<&str>,
    base: Option<&str>,
    preset: Option<Preset>,
) -> Result<Verification> {
    let caches = dirs::cache_dir().ok_or_else(|| {
        Error::new(Code::Io, url, "there is no cache folder to clone it into", "Set the HOME variable")
    })?;
    let remote = Remote::new(url, &caches.join("probity-impact/clones"))?;
    let commit = remote.fetch(revision.unwrap_or("HEAD"))?;
    let base = base.map(|base| remote.fetch(base)).transpose()?;
    let open = |mut options: Map<String, Value>| {
        options.insert("root".into(), json!(remote.folder().to_string_lossy()));
        options.insert("graph".into(), false.into());
        Project::open(Config::load(options.into())?)
    };
    let project = open(committed_settings(&open(Map::new())?, &commit)?)?;
    verify(&project, &Request { commit: Some(commit), base, preset, ..Request::default() })
}

fn committed_settings(project: &Project, commit: &CommitId) -> Result<Map<String, Value>> {
    let repo = project.repo()?;
    let tree = repo.commit_tree(commit)?;
    let Some(file) =
        tree.get(SETTINGS_FILE).filter(|file| matches!(file.mode, Mode::File | Mode::Executable))
    else {
        return Ok(Map::new());
    };
    let mut settings = config::parse_settings(&repo.read(file)?)?;
    settings.retain(|key, _| HARMLESS_SETTINGS.contains(&key.as_str()));
    Ok(settings)
}
