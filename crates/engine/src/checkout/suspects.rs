//! Lists the ignored files that the user's tree has and a checkout lacks, to explain a test that only passes
//! in the user's tree. Start at [`suspects`].

use base::error::Result;
use base::git::Repo;
use base::path;
use select::conventions;

use super::DEFAULT_LINKS;

/// The ignored files and folders, likeliest first: those that `clues` mention, and then the nearest
/// to `test`. Linked dependencies and the caches of tools are left out.
pub fn suspects(repo: &Repo, test: &str, clues: &str) -> Result<Vec<String>> {
    let mut ignored = repo.ignored()?;
    // Git lists a folder that ignores itself, and also everything in it. Only the folder is kept.
    ignored.sort_unstable();
    ignored.dedup_by(|inner, outer| outer.ends_with('/') && inner.starts_with(outer.as_str()));
    ignored.retain(|found| {
        !DEFAULT_LINKS.contains(&path::name(found.trim_end_matches('/')))
            && !conventions::is_tool_output(found)
    });
    rank_suspects(&mut ignored, test, clues);
    Ok(ignored)
}

/// Sorts `files` in the order of [`suspects`]. Files that are equally likely keep their order.
pub fn rank_suspects(files: &mut [String], test: &str, clues: &str) {
    files.sort_by_cached_key(|found| {
        let found = found.trim_end_matches('/');
        let shared = found.split('/').zip(test.split('/')).take_while(|(a, b)| a == b).count();
        (!clues.contains(path::name(found)), !clues.contains(path::stem(found)), std::cmp::Reverse(shared))
    });
}
