//! Deletes outdated builds that Cargo would reuse. Cargo rebuilds what is older than its sources, so it
//! misses a source that was replaced by an older file, as `mv cart.rs.bak cart.rs` does, and a change to what
//! a procedural macro has read.

use std::fs;
use std::path::{Path, PathBuf};

use base::disk::Stamp;

use super::embedded::Embedded;

/// Creates the target `folder` so that git ignores it. If it exists already, removes the outdated builds in
/// it.
pub fn prepare(folder: &Path, workspace: &Path) {
    if !folder.exists() {
        _ = fs::create_dir_all(folder).and_then(|()| fs::write(folder.join(".gitignore"), "*\n"));
    }
    // A profile's folder lies beneath that of the platform, if one was named.
    let profiles = entries(folder).flat_map(|outer| entries(&outer).chain([outer]));
    let lists = profiles.flat_map(|profile| ["deps", "examples"].map(|name| profile.join(name)));
    let mut embedded = Embedded::default();
    for list in
        lists.flat_map(|built| entries(&built)).filter(|file| file.extension().is_some_and(|it| it == "d"))
    {
        remove_if_outdated(&list, workspace, &mut embedded);
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Removes the outputs of one build if they are outdated. `list` is the compiler's `.d` file for the build: a
/// line `output: sources` for each output, then `source:` for each source.
fn remove_if_outdated(list: &Path, workspace: &Path, embedded: &mut Embedded) -> Option<()> {
    let (text, built) = (fs::read_to_string(list).ok()?, list.metadata().ok()?.modified().ok()?);
    let rules = || text.lines().filter(|line| !line.starts_with('#'));
    let sources = rules().filter_map(|rule| rule.strip_suffix(':')).map(|source| source.replace("\\ ", " "));
    // Only the workspace's own sources are named relative to it.
    let mut own =
        sources.filter(|source| Path::new(source).is_relative()).map(|source| workspace.join(source));
    let is_backdated = |source: fs::Metadata| {
        Stamp::of(&source).has_changed_since(built) && source.modified().is_ok_and(|it| it <= built)
    };
    if own
        .any(|source| source.metadata().is_ok_and(is_backdated) || embedded.has_changed_since(&source, built))
    {
        for (output, _) in rules().filter_map(|rule| rule.split_once(": ")) {
            _ = fs::remove_file(list.with_file_name(Path::new(output).file_name()?));
        }
    }
    Some(())
}
