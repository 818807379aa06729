//! Computes the links of every file, reusing as much as possible from the cache. Start at [`link_all`].
//!
//! A file's links depend on its own content, on which files exist, and on the configs that the scanners read.
//! While the last two are unchanged, only edited files are linked again. Otherwise all files are, from their
//! cached facts, because a new file can change what an existing import resolves to.

use std::collections::BTreeSet;
use std::hash::Hash;

use base::disk::Cache;
use base::git::{BlobId, Mode};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::facts::{self, Facts, Known};
use super::{AnyScanner, FileId, Links, Sources, Unknown, Via, guard, packages};
use crate::conventions::{self, Language};

const LINKS: &str = "scan.links";
const FACTS: &str = "scan.facts";

#[derive(Serialize, Deserialize)]
struct Linked {
    shape: u128,
    consulted: BTreeSet<FileId>,
    contents: Vec<BlobId>,
    links: Vec<Links>,
}

/// Returns the links of each file in `sources`, indexed by [`FileId`], and updates the cache.
pub fn link_all(sources: &Sources, cache: &Cache) -> Vec<Links> {
    let (scanners, shape) = (super::scanners(sources), shape(sources));
    let contents: Vec<_> = sources.files().map(|file| sources.entry(file).id).collect();
    debug_assert!(!contents.contains(&BlobId::UNKNOWN), "links are cached by content");
    let is_edited =
        |earlier: &Linked, file: FileId| earlier.contents[file as usize] != contents[file as usize];
    let is_still_valid = |earlier: &Linked| {
        earlier.shape == shape && !earlier.consulted.iter().any(|&file| is_edited(earlier, file))
    };

    let (links, mut consulted) = guard::on_deep_stacks(|| match cache.load(LINKS).filter(is_still_valid) {
        Some(mut earlier) => {
            let edited = sources.files().into_par_iter().filter(|&file| is_edited(&earlier, file));
            let read =
                |file| facts::key(sources, &scanners, file).map(|_| facts::extract(sources, &scanners, file));
            let relinked: Vec<_> =
                edited.map(|file| (file, link(sources, &scanners, file, read(file).as_ref()))).collect();
            for (file, links) in relinked {
                earlier.links[file as usize] = links;
            }
            (earlier.links, earlier.consulted)
        }
        None => (link_afresh(sources, &scanners, cache), BTreeSet::new()),
    });
    consulted.extend(sources.consulted());
    let linked = Linked { shape, consulted, contents, links };
    if !sources.has_failed_read() {
        cache.store(LINKS, &linked);
    }
    linked.links
}

/// Hashes the paths and modes of all files, the one setting that scanners read, and the runners' answers.
fn shape(sources: &Sources) -> u128 {
    let mut hasher = Xxh3::new();
    (sources.settings.type_imports, sources.answers().key()).hash(&mut hasher);
    for entry in sources.files().map(|file| sources.entry(file)) {
        (&entry.path, entry.mode as u8).hash(&mut hasher);
    }
    hasher.digest128()
}

fn link_afresh(sources: &Sources, scanners: &[Box<dyn AnyScanner + '_>], cache: &Cache) -> Vec<Links> {
    let known: Known = cache.load(FACTS).unwrap_or_default();
    let (links, read): (Vec<_>, Vec<_>) = (sources.files().into_par_iter().with_max_len(16))
        .map(|file| {
            let read = facts::key(sources, scanners, file).map(|key| {
                let facts =
                    known.get(&key).cloned().unwrap_or_else(|| facts::extract(sources, scanners, file));
                (key, facts)
            });
            (link(sources, scanners, file, read.as_ref().map(|(_, facts)| facts)), read)
        })
        .unzip();
    if !sources.has_failed_read() && read.iter().flatten().any(|(key, _)| !known.contains_key(key)) {
        cache.store(FACTS, &read.into_iter().flatten().collect::<Known>());
    }
    links
}

fn link(
    sources: &Sources,
    scanners: &[Box<dyn AnyScanner + '_>],
    file: FileId,
    facts: Option<&Facts>,
) -> Links {
    let mut links = link_in_full(sources, scanners, file, facts);
    links.compact();
    links
}

/// Returns the links of one file without removing duplicates, so every line that causes a link is kept.
pub fn link_in_full(
    sources: &Sources,
    scanners: &[Box<dyn AnyScanner + '_>],
    file: FileId,
    facts: Option<&Facts>,
) -> Links {
    let path = sources.path(file);
    let mut links = Links {
        language: facts.map_or_else(|| Language::of(path), |facts| facts.language),
        ..Links::default()
    };
    if let Some(Facts { scanner: Some(scanner), bytes, language, interests }) = facts {
        links.interests.clone_from(interests);
        scanners[*scanner].link(file, bytes.as_deref(), &mut links);
        if bytes.is_none() && language.is_some() {
            links.to_unknown(Unknown::Unparsed, 0);
        }
    } else if sources.entry(file).mode == Mode::Symlink
        && let Some(real) = sources.real_path(path)
    {
        links.to_all(sources.find(&real).into_iter().chain(sources.beneath(&real)), Via::Symlink, 0);
    }
    if links.language.is_none() {
        for scanner in scanners {
            scanner.adopt(file, &mut links);
        }
    }
    link_as_listed(sources, file, &mut links);
    packages::link_as_setting(sources, file, &mut links);
    links
}

/// If a runner listed `file`, marks it as a test and adds the links that follow from the listing.
fn link_as_listed(sources: &Sources, file: FileId, links: &mut Links) {
    let path = sources.path(file);
    for listing in sources.answers().listings() {
        let Some(&setup) = listing.tests.get(path) else { continue };
        for loaded in listing.setups[setup].iter().filter_map(|loaded| sources.find(loaded)) {
            links.to(loaded, Via::Setup, 0);
        }
        if links.language != Some(listing.language) {
            // A plugin makes tests of this file, and only the plugin knows which code they use.
            let is_code = |&file: &FileId| {
                let path = sources.path(file);
                Language::of(path) == Some(listing.language) && !conventions::is_test_name(path)
            };
            links.to_all(sources.beneath(&listing.folder).filter(is_code), Via::Package, 0);
        }
        links.set_is_test(true);
    }
}
