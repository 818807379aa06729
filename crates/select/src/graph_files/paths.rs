//! Converts the paths in a graph file to project paths, even if they are absolute paths from another machine.
//! Start at [`Locator`].

use std::cmp::Reverse;
use std::collections::BTreeMap;

use base::path::{self, Root};

use super::names::Names;

/// How many paths are looked up on disk to find another machine's root.
const SAMPLE: usize = 64;

/// Converts the paths of one graph file to project paths.
pub struct Locator<'a> {
    root: &'a Root,
    prefix: &'a str,
    /// The root on the machine that wrote the graph, with `/` and ending in one.
    foreign_root: Option<String>,
}

impl<'a> Locator<'a> {
    /// Prepares to convert `paths`. Relative paths start from the folder `prefix`.
    pub fn new(root: &'a Root, prefix: &'a str, paths: &Names) -> Self {
        Self { root, prefix, foreign_root: foreign_root(root, paths) }
    }

    /// Returns the project path, or `None` if the file is outside the root or in an installed package.
    pub fn locate(&self, spelled: &str) -> Option<String> {
        let located = if path::is_absolute(spelled) {
            let foreign = |root| path::join("", spelled.replace('\\', "/").strip_prefix(root)?);
            self.foreign_root.as_deref().and_then(foreign).or_else(|| self.root.relative(spelled))
        } else if self.prefix.is_empty() {
            self.root.relative(spelled)
        } else {
            self.root.relative(&format!("{}/{spelled}", self.prefix))
        };
        located.filter(|path| !is_installed(path))
    }
}

/// Guesses the root on the machine that wrote the graph: the prefix whose removal turns at least half of a
/// sample of outside paths into files that exist here.
fn foreign_root(root: &Root, paths: &Names) -> Option<String> {
    let absolute: Vec<&str> =
        paths.iter().filter(|spelled| path::is_absolute(spelled) && !is_installed(spelled)).collect();
    if absolute.is_empty() {
        return None;
    }
    let relative = paths.iter().filter(|spelled| !path::is_absolute(spelled)).count();
    let sample = absolute.iter().step_by(absolute.len().div_ceil(SAMPLE));
    let sampled = sample.len();
    let outside: Vec<String> = sample
        .filter(|spelled| root.relative(spelled).is_none())
        .map(|spelled| spelled.replace('\\', "/"))
        .collect();
    if absolute.len() <= relative || outside.len() * 2 <= sampled {
        return None;
    }
    let mut votes = BTreeMap::<&str, usize>::new();
    for spelled in &outside {
        for (base, rest) in spelled.match_indices('/').map(|(slash, _)| spelled.split_at(slash + 1)) {
            if path::join("", rest).is_some_and(|rest| root.join(rest).exists()) {
                *votes.entry(base).or_default() += 1;
            }
        }
    }
    let (base, count) = votes.into_iter().max_by_key(|&(base, count)| (count, Reverse(base.len())))?;
    (count * 2 >= outside.len()).then(|| base.to_owned())
}

/// Whether the path runs through a folder of installed packages.
pub fn is_installed(spelled: &str) -> bool {
    spelled.contains("node_modules") && spelled.split(['/', '\\']).any(|segment| segment == "node_modules")
}

/// Whether most of `names` look like file names, and not like settings, globs, versions or people.
pub fn mostly_files<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    let is_file = |name: &str| {
        let extension = path::extension(name).as_bytes();
        matches!(extension, [b'a'..=b'z', rest @ ..] if rest.len() < 8 && rest.iter().all(u8::is_ascii_alphanumeric))
            && !name.contains('*')
            && !name.contains("://")
    };
    names.map(|name| if is_file(name) { 1 } else { -1 }).sum::<i64>() > 0
}
