//! Visits the project's folders in parallel to find the untracked files. An unchanged folder's listing comes
//! from the cache. Start at [`walk`].

use std::borrow::Cow;
use std::fs::Metadata;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::HashSet;

use super::filters::ATTRIBUTE_FILE;
use super::if_present;
use super::ignores::Ignores;
use super::listing::{Children, Listing, Tracked};
use crate::disk::Stamp;
use crate::error::{Error, Result};
use crate::git::index::{Index, Record};
use crate::git::memo::{self, Memo, SharedList};
use crate::git::{Repo, location};

/// The result of a walk.
pub struct Found<'a> {
    /// Files and nested repositories that are neither tracked nor ignored.
    pub untracked: Vec<String>,
    /// Tracked paths whose folder is gone, although a symlink in its place might still lead to them.
    pub cut_off: HashSet<&'a str>,
    /// Tracked paths that may be gone, or may have become symlinks.
    pub unsure: HashSet<&'a str>,
    /// The paths of the `.gitattributes` files.
    pub attribute_files: Vec<String>,
}

/// What earlier walks found in each folder.
pub type Listings<'a> = Memo<'a, Listing>;

/// Loads the [`Listings`] from the cache.
pub fn listings(repo: &Repo) -> Listings<'_> {
    repo.store.memo("folders")
}

/// Walks the project. Only folders that were settled at `started` are added to its `listings`.
pub fn walk<'a>(
    repo: &'a Repo,
    index: &'a Index,
    listings: Listings<'a>,
    started: SystemTime,
) -> Result<Found<'a>> {
    let walk = Walk {
        repo,
        started,
        listings,
        untracked: SharedList::default(),
        cut_off: SharedList::default(),
        unsure: SharedList::default(),
        attribute_files: SharedList::default(),
        errors: SharedList::default(),
    };
    let (rules, is_ignored) = Ignores::above_root(repo);
    rayon::scope(|scope| {
        walk.spawn(scope, Folder { path: String::new(), records: &index.0, rules, is_ignored });
    });
    if let Some(error) = walk.errors.into_vec().pop() {
        return Err(error);
    }
    walk.listings.save();

    let mut untracked = walk.untracked.into_vec();
    if repo.settings.ignores_case && !untracked.is_empty() {
        drop_other_spellings(repo, index, &mut untracked);
    }
    let cut_off =
        walk.cut_off.into_vec().into_iter().flatten().map(|record| record.entry.path.as_str()).collect();
    let unsure = walk.unsure.into_vec().into_iter().collect();
    Ok(Found { untracked, cut_off, unsure, attribute_files: walk.attribute_files.into_vec() })
}

/// Drops untracked paths that differ from a tracked file only in case. An index can spell one folder in two
/// ways, and then the visit of each spelling finds the other's files.
fn drop_other_spellings(repo: &Repo, index: &Index, untracked: &mut Vec<String>) {
    let tracked: foldhash::HashMap<_, _> =
        index.0.iter().map(|record| (record.entry.path.to_ascii_lowercase(), &record.entry.path)).collect();
    let exists = |path: &&String| repo.on_disk(path).symlink_metadata().is_ok();
    untracked.retain(|path| {
        !tracked.get(&path.to_ascii_lowercase()).is_some_and(|twin| *twin != path && exists(twin))
    });
}

struct Folder<'a> {
    /// The path from the root: empty, or ending with a slash.
    path: String,
    /// The index records of everything tracked beneath the folder.
    records: &'a [Record],
    /// The rules of the folder above.
    rules: Arc<Ignores>,
    is_ignored: bool,
}

struct Walk<'a> {
    repo: &'a Repo,
    started: SystemTime,
    listings: Listings<'a>,
    untracked: SharedList<String>,
    cut_off: SharedList<&'a [Record]>,
    unsure: SharedList<&'a str>,
    attribute_files: SharedList<String>,
    errors: SharedList<Error>,
}

impl<'a> Walk<'a> {
    /// Visits each folder in its own task, so that deep nesting cannot overflow the stack.
    fn spawn<'s>(&'s self, scope: &rayon::Scope<'s>, folder: Folder<'a>) {
        scope.spawn(move |scope| self.errors.add(self.visit(scope, &folder).err()));
    }

    fn visit<'s>(&'s self, scope: &rayon::Scope<'s>, folder: &Folder<'a>) -> Result<()> {
        // With the slash, the system would follow a symlink.
        let name = folder.path.trim_end_matches('/');
        let place = self.repo.on_disk(name);
        let Some(metadata) = if_present(place.symlink_metadata(), &place)?.filter(Metadata::is_dir) else {
            self.cut_off.add([folder.records]);
            return Ok(());
        };
        let tracked = Tracked::among(folder.records, folder.path.len());
        let (listing, rules) = self.list(folder, &place, &metadata, &tracked)?;

        let may_be_nested = self.repo.is_repository() && !name.is_empty() && folder.records.is_empty();
        if may_be_nested && listing.has_git && location::git_dir_at(&place).is_some() {
            self.untracked.add([name.to_owned()]);
            return Ok(());
        }
        let child = |name: &str| [&folder.path, name].concat();
        let descend = |name: &str, records, is_ignored| {
            let path = [&folder.path, name, "/"].concat();
            self.spawn(scope, Folder { path, records, rules: Arc::clone(&rules), is_ignored });
        };
        self.attribute_files.add(listing.has_attribute_file.then(|| child(ATTRIBUTE_FILE)));
        if !listing.is_as_tracked {
            self.unsure.add(tracked.files.iter().map(|(_, record)| record.entry.path.as_str()));
        }
        for (name, records) in tracked.folders {
            descend(
                name,
                records,
                folder.is_ignored || listing.ignored_folders.iter().any(|ignored| ignored == name),
            );
        }
        if !folder.is_ignored {
            self.untracked.add(listing.untracked_files.iter().map(|name| child(name)));
            listing.untracked_folders.iter().for_each(|name| descend(name, &[], false));
        }
        Ok(())
    }

    /// The folder's listing and its rules.
    fn list(
        &self,
        folder: &Folder,
        place: &Path,
        metadata: &Metadata,
        tracked: &Tracked,
    ) -> Result<(Cow<'_, Listing>, Arc<Ignores>)> {
        let rules = |has_ignore_file: bool| {
            let prefix = self.repo.location().map_or(0, |location| location.prefix.len());
            let text = has_ignore_file.then(|| tracked.read_ignore_file(self.repo, place)).flatten();
            text.map_or_else(
                || Arc::clone(&folder.rules),
                |text| folder.rules.with(prefix + folder.path.len(), text),
            )
        };
        let stamp = Stamp::of(metadata);
        let key = memo::key((&folder.path, stamp, tracked));
        if let Some(listing) = self.listings.get(key) {
            let rules = rules(listing.has_ignore_file);
            if rules.key == listing.rules {
                return Ok((Cow::Borrowed(listing), rules));
            }
        }
        let Some(children) = Children::read(self.repo, place)? else {
            return Ok((Cow::default(), rules(true)));
        };
        let rules = rules(children.has_ignore_file(tracked));
        let listing = children.list(self.repo, &folder.path, tracked, &rules);
        // The cache's own folder is not cached, because saving its listing would change it.
        if stamp.is_settled_at(self.started) && reflects_children(metadata) && !self.repo.store.is_in(place) {
            self.listings.put(key, listing.clone(), 1 + tracked.files.len() / 64);
        }
        Ok((Cow::Owned(listing), rules))
    }
}

/// Whether adding, removing or renaming a child is sure to change this folder's stamp.
///
/// FAT and some network drives, known by their coarse clocks, do not promise that.
#[cfg(unix)]
fn reflects_children(folder: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::ctime_nsec(folder) % 10_000_000 != 0
}

/// On other platforms a folder only has a modification time, which copying tools set back.
#[cfg(not(unix))]
fn reflects_children(_: &Metadata) -> bool {
    false
}
