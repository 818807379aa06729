//! Decides whether git ignores a path. [`Ignores`] is the stack of ignore files that applies in one folder.

use std::sync::{Arc, OnceLock};

use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch;

use super::read_rules;
use crate::error::Result;
use crate::git::memo::{self, Key};
use crate::git::{Repo, names};

/// The name of git's per-folder ignore file.
pub const IGNORE_FILE: &str = ".gitignore";

/// The default ignore rules for a project that is in no repository.
const OUTSIDE_A_REPOSITORY: &str = "node_modules/\nbower_components/\n.yarn/\n.pnpm-store/\n.venv/\n\
    site-packages/\n__pycache__/\n.tox/\n.nox/\n.hg/\n.svn/\n.jj/\n.DS_Store\n";

/// The rules of one ignore file, linked to those of all the files with lower precedence.
pub struct Ignores {
    weaker: Option<Arc<Ignores>>,
    /// The length of the ignore file's folder path, counted from the top of the work tree.
    folder_length: usize,
    text: Vec<u8>,
    /// Parsed lazily, because a walk with a warm cache only needs the key.
    patterns: OnceLock<Vec<Pattern>>,
    case: Case,
    /// A hash of all these rules, including those with lower precedence.
    pub key: Key,
}

impl Ignores {
    /// Returns the rules from outside the root that apply to it, and whether they ignore the root itself.
    pub fn above_root(repo: &Repo) -> (Arc<Self>, bool) {
        let case = if repo.settings.ignores_case { Case::Fold } else { Case::Sensitive };
        let text = if repo.is_repository() { Vec::new() } else { OUTSIDE_A_REPOSITORY.into() };
        let prefix = repo.location().map_or("", |location| &location.prefix);
        let key = memo::key((&text, case, prefix));
        let mut rules =
            Arc::new(Self { weaker: None, folder_length: 0, text, patterns: OnceLock::new(), case, key });
        for text in repo.settings.ignore_files.iter().filter_map(|file| std::fs::read(file).ok()) {
            rules = rules.with(0, text);
        }
        let mut is_ignored = false;
        for ((start, folder), name) in repo.folders_above().zip(prefix.split('/')) {
            if let Some(text) = read_rules(&folder.join(IGNORE_FILE)) {
                rules = rules.with(start, text);
            }
            is_ignored |= rules.ignores(&prefix[..start + name.len()], true);
        }
        (rules, is_ignored)
    }

    /// Returns these rules plus the ignore file `text`, which takes precedence over them.
    pub fn with(self: &Arc<Self>, folder_length: usize, text: Vec<u8>) -> Arc<Self> {
        let key = memo::key((self.key, folder_length, &text));
        let weaker = Some(Arc::clone(self));
        Arc::new(Self { weaker, folder_length, text, patterns: OnceLock::new(), case: self.case, key })
    }

    /// Whether the last rule that matches `path`, given from the top of the work tree, ignores it.
    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        std::iter::successors(Some(self), |file| file.weaker.as_deref())
            .find_map(|file| file.last_match(&names::to_bytes(&path[file.folder_length..]), is_folder))
            .is_some_and(|pattern| !pattern.is_negative())
    }

    fn last_match(&self, path: &[u8], is_folder: bool) -> Option<&Pattern> {
        let parse = || gix_ignore::parse(&self.text, false).map(|(pattern, ..)| pattern).collect();
        let name = memchr::memrchr(b'/', path).map(|slash| slash + 1);
        self.patterns.get_or_init(parse).iter().rfind(|pattern| {
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            pattern.matches_repo_relative_path(path.into(), name, Some(is_folder), self.case, mode)
        })
    }
}

impl Repo {
    /// Whether git would ignore a file at `path`, which need not exist. A tracked file is never ignored.
    pub fn ignores(&self, path: &str) -> Result<bool> {
        let prefix = self.location().map_or("", |location| &location.prefix);
        let (mut rules, whole) = (Ignores::above_root(self).0, format!("{prefix}{path}"));
        let mut start = 0;
        for name in path.split('/') {
            if let Some(text) = read_rules(&self.on_disk(&path[..start]).join(IGNORE_FILE)) {
                rules = rules.with(prefix.len() + start, text);
            }
            let end = start + name.len();
            if rules.ignores(&whole[..prefix.len() + end], end < path.len()) {
                return Ok(!self.is_repository() || self.index()?.get(path).is_none());
            }
            start = end + 1;
        }
        Ok(false)
    }
}

/// Whether the root is a subfolder that its repository ignores.
pub fn is_root_ignored(repo: &Repo) -> bool {
    repo.folders_above().next().is_some() && Ignores::above_root(repo).1
}
