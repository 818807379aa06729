//! Gives each file of the working tree its blob id: from the index, from the cache, or else by hashing it.
//! Start at [`identify`].

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::time::SystemTime;

use foldhash::HashSet;
use rayon::prelude::*;

use super::filters::Filters;
use super::walk::Found;
use super::{Survey, if_present, nested};
use crate::disk::Stamp;
use crate::error::{Code, Error, Result};
use crate::git::id::Format;
use crate::git::index::{Index, Record};
use crate::git::memo::{self, Key, Memo, SharedList};
use crate::git::witness::Witness;
use crate::git::{BlobId, Entry, Mode, Repo, Tree, names};

/// Hashing this much takes about as long as opening a file.
const BYTES_PER_UNIT: u64 = 16 << 10;
/// Starting git takes about as long as opening this many files.
const FILTER_UNITS: usize = 500;
const BUFFER_BYTES: usize = 64 << 10;

/// Returns the working tree for the tracked and `found` files, and the hashes of their [`Witness`] values.
pub fn identify(
    repo: &Repo,
    index: &Index,
    found: &Found,
    started: SystemTime,
) -> Result<(Survey, HashSet<Key>)> {
    let identifier = Identifier {
        repo,
        found,
        started,
        filters: Filters::new(repo, index, &found.attribute_files),
        ids: repo.store.memo("files"),
        unfiltered: SharedList::default(),
        resized: SharedList::default(),
        errors: SharedList::default(),
    };
    let tracked = index.0.par_iter().map(|record| (record.entry.path.as_str(), Some(record)));
    let untracked = found.untracked.par_iter().map(|path| (path.as_str(), None));
    let seen: Vec<Option<Seen>> = tracked
        .chain(untracked)
        .map(|(path, record)| {
            identifier.see(path, record).map_err(|error| identifier.errors.add([error])).ok()?
        })
        .collect();
    let Identifier { filters, ids, unfiltered, resized, errors, .. } = identifier;
    if let Some(error) = errors.into_vec().pop() {
        return Err(error);
    }

    let mut witnesses = HashSet::with_capacity_and_hasher(seen.len(), foldhash::fast::RandomState::default());
    let mut entries = Vec::with_capacity(seen.len());
    for Seen { entry, witness } in seen.into_iter().flatten() {
        witnesses.extend(witness);
        entries.push(entry);
    }
    let unfiltered = unfiltered.into_vec();
    if !unfiltered.is_empty() {
        let paths: Vec<_> = unfiltered.iter().map(|(entry, _)| entry.path.as_str()).collect();
        let filtered = filters.apply(repo, index, &paths)?;
        for (before, key) in unfiltered {
            // Git skips names that it would not store, such as `git~1`.
            let id = filtered.get(&before.path).copied().unwrap_or(before.id);
            let entry = Entry { id, ..before };
            key.inspect(|&key| ids.put(key, id, FILTER_UNITS));
            witnesses.insert(Witness::Unfiltered(before.id).of(&entry));
            entries.push(entry);
        }
    }
    ids.save();
    Ok((Survey { tree: Tree::new(entries), resized: resized.into_vec() }, witnesses))
}

struct Seen {
    entry: Entry,
    witness: Option<Key>,
}

impl From<Entry> for Seen {
    fn from(entry: Entry) -> Self {
        Self { entry, witness: None }
    }
}

struct Identifier<'a> {
    repo: &'a Repo,
    found: &'a Found<'a>,
    started: SystemTime,
    filters: Filters<'a>,
    ids: Memo<'a, BlobId>,
    /// Files whose id git still has to compute with its filters, each with the cache key for that id.
    unfiltered: SharedList<(Entry, Option<Key>)>,
    resized: SharedList<String>,
    errors: SharedList<Error>,
}

impl Identifier<'_> {
    /// Identifies one path. Returns `None` if nothing is there, or if the file was queued for git's filters.
    fn see(&self, path: &str, record: Option<&Record>) -> Result<Option<Seen>> {
        let (settings, staged) = (&self.repo.settings, record.map(|record| &record.entry));
        let as_staged = || Ok(staged.cloned().map(Seen::from));
        let is_sparse = record.is_some_and(Record::skips_worktree);
        // Tests run on what is on disk, so a file is read even where git has been told not to look.
        let place = self.repo.on_disk(path);
        let is_cut_off = record.is_some() && self.found.cut_off.contains(path);
        let metadata = if is_cut_off { None } else { if_present(place.symlink_metadata(), &place)? };
        let Some(metadata) = metadata else { return if is_sparse { as_staged() } else { Ok(None) } };

        let entry = |id, mode| Seen::from(Entry { path: path.to_owned(), id, mode });
        if metadata.is_file() {
            self.see_file(path, &place, record, &metadata)
        } else if metadata.is_symlink() {
            let target = if_present(place.read_link(), &place)?;
            Ok(target.map(|target| entry(settings.format.hash(&names::slashed(&target)), Mode::Symlink)))
        } else if metadata.is_dir() && staged.is_none_or(|staged| staged.mode == Mode::Submodule) {
            let id = match nested::identify(self.repo, path) {
                // Git never looks inside an untracked repository, so a broken one stops nothing.
                Err(error) if error.code == Code::Git && staged.is_none() => {
                    Some(settings.format.hash(b"unreadable"))
                }
                // A submodule that was never checked out is unchanged.
                found => found?.or(staged.map(|staged| staged.id)),
            };
            Ok(id.map(|id| entry(id, Mode::Submodule)))
        } else {
            Ok(None)
        }
    }

    fn see_file(
        &self,
        path: &str,
        place: &Path,
        record: Option<&Record>,
        metadata: &Metadata,
    ) -> Result<Option<Seen>> {
        let (stamp, format) = (Stamp::of(metadata), self.repo.settings.format);
        let is_settled = stamp.is_settled_at(self.started);
        let mode = self.mode(metadata, record.map(|record| record.entry.mode));
        let entry = |id| Entry { path: path.to_owned(), id, mode };
        let seen = |id| {
            let entry = entry(id);
            Ok(Some(Seen { witness: is_settled.then(|| Witness::Stamp(stamp).of(&entry)), entry }))
        };
        // A filtered file can only be read from disk with a witness, and an unsettled stamp cannot be one.
        let needs_hash = !is_settled && self.repo.settings.has_filter_drivers;
        if let Some(record) = record.filter(|record| !needs_hash && record.matches_metadata(metadata)) {
            return seen(record.entry.id);
        }
        if record.is_some_and(|record| record.is_resized(metadata)) {
            self.resized.add([path.to_owned()]);
        }
        // Whether git converts line endings depends on what is staged, too.
        let key = is_settled
            .then(|| memo::key((path, stamp, record.map(|record| record.entry.id), self.filters.key)));
        if let Some(&id) = key.and_then(|key| self.ids.get(key)) {
            return seen(id);
        }
        match hash_file(place, metadata.len(), format) {
            Ok((id, has_carriage_return)) if self.filters.may_convert(has_carriage_return) => {
                self.unfiltered.add([(entry(id), key)]);
                Ok(None)
            }
            Ok((id, _)) => {
                let work = usize::try_from(metadata.len() / BYTES_PER_UNIT).unwrap_or(FILTER_UNITS);
                key.inspect(|&key| self.ids.put(key, id, 1 + work));
                seen(id)
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            // A file that is locked, unreadable or being rewritten counts as changed.
            Err(_) => Ok(Some(entry(format.hash(format!("unreadable {stamp:?}").as_bytes())).into())),
        }
    }

    fn mode(&self, metadata: &Metadata, staged: Option<Mode>) -> Mode {
        let settings = &self.repo.settings;
        match staged {
            Some(Mode::Symlink) if !settings.has_symlinks => Mode::Symlink,
            Some(Mode::Executable) if !settings.trusts_executable_bit => Mode::Executable,
            _ if settings.trusts_executable_bit && is_executable(metadata) => Mode::Executable,
            _ => Mode::File,
        }
    }
}

/// The id of the first `size` bytes, and whether a carriage return is among them.
fn hash_file(place: &Path, size: u64, format: Format) -> io::Result<(BlobId, bool)> {
    let capacity = usize::try_from(size).map_or(BUFFER_BYTES, |size| size.min(BUFFER_BYTES));
    let mut file = BufReader::with_capacity(capacity, File::open(place)?).take(size);
    let (mut hasher, mut has_carriage_return) = (format.hasher(size), false);
    while file.limit() > 0 {
        let piece = file.fill_buf()?;
        if piece.is_empty() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        has_carriage_return |= memchr::memchr(b'\r', piece).is_some();
        hasher.update(piece);
        let length = piece.len();
        file.consume(length);
    }
    Ok((hasher.finish(), has_carriage_return))
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
