//! What the user's tree has that a checkout lacks, to explain a test that only passes there.

use base::error::Result;
use base::git::Repo;
use base::path;
use select::conventions;

use super::DEFAULT_LINKS;

/// The ignored files and folders, likeliest first: those that `clues` mention, and then the nearest
/// to `test`. Linked dependencies and the caches of tools are left out.
pub fn suspects(repo: &Repo, test: &str, clues: &str) -> Result<Vec<String>> {
    let mut ignored = repo.ignored()?;
    // Git lists a folder that ignores itself, and all that is in it too.
    ignored.sort_unstable();
    ignored.dedup_by(|inner, outer| outer.ends_with('/') && inner.starts_with(outer.as_str()));
    ignored.retain(|found| {
        !DEFAULT_LINKS.contains(&path::name(found.trim_end_matches('/')))
            && !conventions::is_tool_output(found)
    });
    rank_suspects(&mut ignored, test, clues);
    Ok(ignored)
}

/// Puts `files` in the order of [`suspects`]. Those that are equally likely keep theirs.
pub fn rank_suspects(files: &mut [String], test: &str, clues: &str) {
    files.sort_by_cached_key(|found| {
        let found = found.trim_end_matches('/');
        let shared = found.split('/').zip(test.split('/')).take_while(|(a, b)| a == b).count();
        (!clues.contains(path::name(found)), !clues.contains(path::stem(found)), std::cmp::Reverse(shared))
    });
}
