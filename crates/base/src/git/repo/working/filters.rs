//! Decides whether git would convert a file's content on `git add` (line endings, LFS and other filters), and
//! has git compute the ids of such files. Start at [`Filters`].

use foldhash::HashMap;
use memchr::memmem;

use super::read_rules;
use crate::error::{Error, Result};
use crate::git::index::{Index, Record};
use crate::git::memo::{self, Key};
use crate::git::{BlobId, Repo, process};

/// The name of git's per-folder attribute file.
pub const ATTRIBUTE_FILE: &str = ".gitattributes";

/// Attributes that can change any file, and those that only change one with a carriage return.
const REWRITING: [&str; 3] = ["filter", "ident", "working-tree-encoding"];
const LINE_ENDING: [&str; 3] = ["text", "eol", "crlf"];

/// Switches off the settings that would make git refuse a file, skip reading it, or write beside the real
/// index.
const SCRATCH_INDEX: [&str; 5] = [
    "core.safecrlf=false",
    "core.ignoreStat=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
];

/// The conversions that a repository may apply. It may report one that does not apply, which only costs time.
pub struct Filters<'a> {
    rewrites: bool,
    converts_line_endings: bool,
    /// Tracked attribute files that are not on disk, which git then takes from the index.
    only_in_index: Vec<&'a Record>,
    /// A hash of everything that could give the same bytes another id.
    pub key: Key,
}

impl<'a> Filters<'a> {
    /// Reads every attribute file that applies. `on_disk` lists those that the walk found in the project.
    pub fn new(repo: &Repo, index: &'a Index, on_disk: &[String]) -> Self {
        let mut on_disk: Vec<_> = on_disk.iter().filter(|_| repo.is_repository()).collect();
        on_disk.sort();
        let is_absent = |path: &String| {
            crate::path::name(path) == ATTRIBUTE_FILE && on_disk.binary_search(&path).is_err()
        };
        let only_in_index: Vec<_> = index.0.iter().filter(|record| is_absent(&record.entry.path)).collect();

        let outside = repo.settings.attribute_files.iter().map(|file| std::fs::read(file).ok());
        let above = repo.folders_above().map(|(_, folder)| read_rules(&folder.join(ATTRIBUTE_FILE)));
        let inside = on_disk.iter().map(|path| read_rules(&repo.on_disk(path)));
        let staged = only_in_index.iter().map(|record| repo.read(&record.entry).ok());
        let texts: Vec<_> = outside.chain(above).chain(inside).chain(staged).collect();
        let mentions = |words: [&str; 3]| {
            texts
                .iter()
                .flatten()
                .any(|text| words.iter().any(|word| memmem::find(text, word.as_bytes()).is_some()))
        };
        Self {
            rewrites: mentions(REWRITING),
            converts_line_endings: repo.settings.converts_line_endings || mentions(LINE_ENDING),
            only_in_index,
            key: memo::key((&texts, &on_disk, repo.settings.conversions, repo.settings.format)),
        }
    }

    /// Whether git might convert a file, given whether that file contains a carriage return.
    pub fn may_convert(&self, has_carriage_return: bool) -> bool {
        self.rewrites || (self.converts_line_endings && has_carriage_return)
    }

    /// Returns the ids that `git add` would give the files at `paths`.
    ///
    /// The files are added to a temporary index, without storing objects. `git hash-object` is not enough: it
    /// converts a file that was committed with CRLF, which `git add` leaves alone.
    pub fn apply(&self, repo: &Repo, index: &Index, paths: &[&str]) -> Result<HashMap<String, BlobId>> {
        let git = repo.git()?;
        let scratch = tempfile::tempdir().map_err(|cause| Error::io(&std::env::temp_dir(), &cause))?;
        let file = scratch.path().join("index");
        // No hook runs, and what LFS stores is thrown away.
        let diverted =
            ["core.hooksPath", "lfs.storage"].map(|key| format!("{key}={}", scratch.path().display()));
        let update = |arguments: &[&str], input: Vec<u8>| {
            let mut command = git.location.offline_git();
            process::configure(&mut command, &SCRATCH_INDEX);
            process::configure(&mut command, &diverted.each_ref().map(String::as_str));
            command
                .env("GIT_INDEX_FILE", &file)
                .args(["update-index", "-z", "--add", "--replace"])
                .args(arguments);
            process::run(&mut command, &input)
        };
        let terminated = |path: &str| git.location.outside(path).into_iter().chain([0]);

        let known = paths.iter().filter_map(|path| index.get(path)).chain(self.only_in_index.iter().copied());
        let lines: Vec<u8> = known
            .flat_map(|record| git.location.index_info(record.entry.mode.bits(), &record.entry))
            .collect();
        if !lines.is_empty() {
            update(&["--index-info"], lines)?;
        }
        update(
            &["--info-only", "--remove", "--stdin"],
            paths.iter().flat_map(|path| terminated(path)).collect(),
        )?;
        Ok(git.backend.index(&file)?.into_iter().map(|record| (record.entry.path, record.entry.id)).collect())
    }
}
