//! Reads files in parts: code by its [`Meaning`], and manifests and lockfiles by their [`Outline`]. Both are
//! cached by content, and only read for a diff or a key, so `impacted` never pays for them.

use base::disk::{self, Cache};
use base::git::{Entry, Mode};
use base::path;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::conventions::{self, Language};
use crate::graph::{NodeId, digest};
use crate::scan::packages::{Audience, Format, Outline, Part, Piece};
use crate::scan::{self, Meaning, Read};

/// Each cache, with the number of entries that it keeps beyond those that one call needs. A call for a diff
/// needs few, and must not drop those that the next call for a key needs.
const MEANINGS: (&str, usize) = ("scan.meanings", 100_000);
const MANIFESTS: (&str, usize) = ("scan.manifests", 2000);
/// The outline of a lockfile is large, so each has a cache of its own, whose name starts with this.
const LOCKFILE: &str = "scan.lockfile-";
const MAX_LOCKFILES: usize = 32;

/// What has been read of some files.
pub struct Contents {
    meanings: HashMap<u128, Option<Meaning>>,
    outlines: HashMap<u128, Result<Outline, String>>,
}

impl Contents {
    /// Reads those of `entries` that have parts.
    pub fn of<'e>(entries: impl IntoIterator<Item = &'e Entry>, read: Read, cache: &Cache) -> Self {
        let (mut code, mut manifests, mut lockfiles) = (Vec::new(), Vec::new(), Vec::new());
        for entry in entries.into_iter().filter(|entry| matches!(entry.mode, Mode::File | Mode::Executable)) {
            match Format::of(&entry.path) {
                Some(format) if format.is_lockfile => lockfiles.push(entry),
                Some(_) => manifests.push(entry),
                None if has_meaning(&entry.path) => code.push(entry),
                None => {}
            }
        }
        let meaning = |path: &str, text: Option<&str>| Meaning::of(path, text?);
        let outline = |path: &str, text: Option<&str>| {
            let text = text.ok_or_else(|| format!("it is over {} MB", scan::MAX_FILE_BYTES >> 20))?;
            Format::of(path).ok_or("its format is unknown")?.read(text)
        };
        let mut outlines = cached(MANIFESTS, &manifests, read, cache, outline);
        outlines.extend(cached_apart(&lockfiles, read, cache, outline));
        Self { meanings: cached(MEANINGS, &code, read, cache, meaning), outlines }
    }

    /// The meaning of `entry`, or `None` if its every byte counts.
    pub fn meaning(&self, entry: &Entry) -> Option<Meaning> {
        self.meanings.get(&key_of(entry)).copied().flatten().filter(|_| has_meaning(&entry.path))
    }

    /// The outline of `entry` or the reason why it has none. `None` if it is no manifest or lockfile.
    pub fn outline(&self, entry: &Entry) -> Option<Result<&Outline, &str>> {
        Format::of(&entry.path)?;
        Some(self.outlines.get(&key_of(entry))?.as_ref().map_err(String::as_str))
    }
}

/// Other JSON than a config or a module is only ever read as text, and can be large.
fn has_meaning(path: &str) -> bool {
    let is_data = Language::of(path).is_none() && conventions::is_in_test_folder(path);
    Meaning::is_known_for(path) && !is_data && !is_fixture(path)
}

/// Whether the file is a test's input, which the test may read in any way.
fn is_fixture(path: &str) -> bool {
    path::parent(path).contains("fixture")
        || path::is_in(path, &["testdata", "node_modules", "site-packages"])
}

fn key_of(entry: &Entry) -> u128 {
    digest(&(entry.id, path::name(&entry.path)))
}

/// Returns what `parse` makes of each entry's text, which is `None` for a file that is too large. An entry that
/// cannot be read is left out.
fn cached<T: Send + Serialize + DeserializeOwned>(
    (name, spare): (&str, usize),
    entries: &[&Entry],
    read: Read,
    cache: &Cache,
    parse: impl Fn(&str, Option<&str>) -> T + Sync,
) -> HashMap<u128, T> {
    if entries.is_empty() {
        return HashMap::default();
    }
    // Oldest first.
    let mut known: Vec<(u128, T)> = cache.load(name).unwrap_or_default();
    let mut missing: HashMap<_, _> = entries.iter().map(|&entry| (key_of(entry), entry)).collect();
    let mut excess = known.len().saturating_sub(spare + missing.len());
    known.retain(|(key, _)| {
        let is_dropped = missing.remove(key).is_none() && excess > 0;
        excess -= usize::from(is_dropped);
        !is_dropped
    });
    if !missing.is_empty() {
        let _timer = base::log::timed(|| format!("read {} files for {name}", missing.len()));
        let read_one = |(&key, entry): (&u128, &&Entry)| Some((key, parsed(entry, read, &parse)?));
        known.extend(scan::on_deep_stacks(|| missing.par_iter().filter_map(read_one).collect::<Vec<_>>()));
        cache.store(name, &known);
    }
    known.into_iter().collect()
}

/// Like [`cached`], with one cache for each entry.
fn cached_apart<T: Send + Serialize + DeserializeOwned>(
    entries: &[&Entry],
    read: Read,
    cache: &Cache,
    parse: impl Fn(&str, Option<&str>) -> T + Sync,
) -> Vec<(u128, T)> {
    let of_entry = |entry: &&Entry| {
        let (key, name) = (key_of(entry), format!("{LOCKFILE}{:x}", key_of(entry)));
        let afresh = || {
            let value = parsed(entry, read, &parse)?;
            cache.store(&name, &value);
            // A diff needs few of them, and the next call for a key all that the project has.
            cache.keep_newest(LOCKFILE, MAX_LOCKFILES.max(2 * entries.len()));
            Some(value)
        };
        Some((key, cache.load(&name).or_else(afresh)?))
    };
    entries.par_iter().filter_map(of_entry).collect()
}

fn parsed<T>(entry: &Entry, read: Read, parse: impl Fn(&str, Option<&str>) -> T) -> Option<T> {
    Some(parse(&entry.path, read(entry).ok()?.as_deref().map(disk::decode).as_deref()))
}

/// A manifest or lockfile, with the parts of the graph that it has a say in.
pub struct List<'p> {
    format: &'static Format,
    /// Each part with its node, and its folder relative to the file's.
    parts: Vec<(NodeId, &'p str, &'p Piece)>,
    /// False if the file's own hash must cover its every byte, since a test may read it as a fixture.
    pub is_narrowed: bool,
}

impl<'p> List<'p> {
    /// Finds the file's share of `parts`. `None` if the file at `path` is no manifest or lockfile.
    pub fn at(path: &str, parts: &'p [(NodeId, Part)]) -> Option<Self> {
        let (format, home) = (Format::of(path)?, path::parent(path));
        let share =
            parts.iter().filter(|(_, part)| part.language == format.language).filter_map(|(node, part)| {
                let inside = if part.folder == home { "" } else { path::beneath(&part.folder, home)? };
                (inside.is_empty() || !matches!(part.piece, Piece::Key(_))).then_some((
                    *node,
                    inside,
                    &part.piece,
                ))
            });
        let is_for_tests = conventions::is_in_test_folder(path) || is_fixture(path);
        Some(Self { format, parts: share.collect(), is_narrowed: !is_for_tests })
    }

    /// Each part's node, folder and piece.
    pub fn parts(&self) -> impl Iterator<Item = (NodeId, &'p str, &'p Piece)> {
        self.parts.iter().copied()
    }

    /// The locked packages that no part leads to, with who is assumed to use them. A `go.sum` also lists what
    /// the dependencies need for their own tests. Any other lockfile has them for a reason that we missed.
    pub fn strays<'o>(&self, outline: &'o Outline) -> (Audience, Vec<(&'o str, u128)>) {
        let wanted = self.parts().filter_map(|(_, folder, piece)| match piece {
            Piece::Package(name) => Some((folder, &**name)),
            Piece::Key(_) | Piece::Keys(_) => None,
        });
        let has_users = self.parts().any(|(.., piece)| *piece == Piece::Keys(Audience::OtherPackages));
        let audience = if self.format.language == Language::Go && has_users {
            Audience::OtherPackages
        } else {
            Audience::All
        };
        (audience, if self.format.is_lockfile { outline.strays(wanted) } else { Vec::new() })
    }
}
