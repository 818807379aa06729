//! From a path as a producer spelled it to a path from the root.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use base::path::{self, Root};

use super::names::Names;

/// How many paths are looked up on disk to find another machine's root.
const SAMPLE: usize = 64;

/// Places the paths of one graph file.
pub struct Locator<'a> {
    root: &'a Root,
    prefix: &'a str,
    /// The root on the machine that wrote the graph, with `/` and ending in one.
    foreign_root: Option<String>,
}

impl<'a> Locator<'a> {
    /// `prefix` is the folder that the relative ones among `paths` start from.
    pub fn new(root: &'a Root, prefix: &'a str, paths: &Names) -> Self {
        Self { root, prefix, foreign_root: foreign_root(root, paths) }
    }

    /// `None` for what lies outside the root or in an installed package.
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

/// The folder beneath which most of a sample of outside paths mirror this project's files.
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
