//! Finds the stale files: those that have changed since a graph file was built, so that its links for them
//! may be wrong. Start at [`find`].

use std::collections::BTreeSet;

use base::config::Config;
use base::disk::modified;
use base::error::Warning;
use base::git::{BlobId, Entry, Repo, Tree};
use base::{disk, path, text};
use foldhash::HashMap;
use md5::{Digest, Md5};
use rayon::prelude::*;
use serde::Deserialize;

use super::merged_graph::Origin;

const DIGESTS: &str = "md5.digests";

/// A file's entry in the `manifest.json` that Graphify writes beside its graph.
#[derive(Deserialize)]
struct Indexed {
    /// The MD5 of the file as it was indexed.
    ast_hash: String,
}

/// What a graph was built from, as far as that can be told.
struct Baseline {
    digests: HashMap<String, String>,
    commit: Option<Tree>,
    written: Option<std::time::SystemTime>,
}

/// Returns the paths of the `files` that are newer than every graph file, in order, and a warning if there
/// are any.
pub fn find(
    files: &[&Entry],
    origins: &[Origin],
    config: &Config,
    repo: &Repo,
) -> (Vec<String>, Option<Warning>) {
    let origins: Vec<_> = origins.iter().filter(|origin| origin.producer.reads_any_language()).collect();
    if files.is_empty() || origins.is_empty() {
        return (Vec::new(), None);
    }
    let baselines: Vec<_> = origins.iter().map(|origin| Baseline::of(origin, config, repo)).collect();
    let is_indexed =
        |entry: &&&Entry| baselines.iter().any(|baseline| baseline.digests.contains_key(&entry.path));
    let digests = digests(&files.iter().filter(is_indexed).copied().collect::<Vec<_>>(), config, repo);
    let is_stale = |entry: &&&Entry| {
        baselines.iter().all(|baseline| baseline.predates(entry, digests.get(&entry.id), config))
    };
    let stale: Vec<_> = files.iter().filter(is_stale).map(|entry| entry.path.clone()).collect();

    let commands: BTreeSet<_> =
        origins.iter().map(|origin| format!("`{}`", origin.producer.refresh_command(&origin.file))).collect();
    let message = format!(
        "Changed since the graph was built, and so counted as changed: {}. Refresh it with {}.",
        text::some_of(&stale),
        Vec::from_iter(commands).join(" and "),
    );
    let warning = (!stale.is_empty()).then(|| Warning::new("GRAPH_STALE", message));
    (stale, warning)
}

impl Baseline {
    fn of(origin: &Origin, config: &Config, repo: &Repo) -> Self {
        let file = config.root.join(&origin.file);
        let manifest = std::fs::read(file.with_file_name("manifest.json")).unwrap_or_default();
        let indexed: HashMap<String, Indexed> =
            serde_json::from_str(&disk::decode(&manifest)).unwrap_or_default();
        let locate = |spelled: &str| {
            if path::is_absolute(spelled) {
                config.root.relative(spelled)
            } else {
                path::join(&origin.prefix, spelled)
            }
        };
        Self {
            digests: indexed
                .into_iter()
                .filter_map(|(path, indexed)| Some((locate(&path)?, indexed.ast_hash)))
                .collect(),
            commit: origin
                .built_at_commit
                .as_ref()
                .and_then(|commit| repo.commit_tree(&repo.resolve(commit).ok()?).ok()),
            written: modified(&file),
        }
    }

    /// Whether `entry` changed after the graph was built. This is judged by Graphify's manifest, or else by
    /// the commit, or else by modification times.
    fn predates(&self, entry: &Entry, digest: Option<&String>, config: &Config) -> bool {
        match (self.digests.get(&entry.path), &self.commit) {
            (Some(indexed), _) => Some(indexed) != digest,
            (None, Some(commit)) => commit.get(&entry.path).is_none_or(|then| then.id != entry.id),
            (None, None) => modified(&config.root.join(&entry.path)) > self.written,
        }
    }
}

fn digests(files: &[&Entry], config: &Config, repo: &Repo) -> HashMap<BlobId, String> {
    let cache = config.cache();
    let known: HashMap<BlobId, String> = cache.load(DIGESTS).unwrap_or_default();
    let digest = |entry: &Entry| {
        known.get(&entry.id).cloned().or_else(|| Some(hex::encode(Md5::digest(repo.read(entry).ok()?))))
    };
    let digests: HashMap<_, _> =
        files.par_iter().filter_map(|entry| Some((entry.id, digest(entry)?))).collect();
    if digests != known {
        cache.store(DIGESTS, &digests);
    }
    digests
}
