//! Compares the findings of two versions to tell which ones a change introduces. Line numbers are ignored,
//! and a renamed file's old faults do not count as new. Start at [`introduced`].

use base::git::{Entry, Tree};
use base::path;
use foldhash::{HashMap, HashSet};

use super::found::Found;
use super::result::Subject;
use super::version::Version;
use super::{Check, Finding};

/// Git's own limit on the files that it compares with each other to find renames.
const MAX_COMPARED: usize = 1000;

/// The earlier path of each file that was renamed.
#[derive(Default)]
pub struct Renames(HashMap<String, String>);

impl Renames {
    /// Records a single rename.
    pub fn of_one(from: &str, to: &str) -> Self {
        Self([(to.to_owned(), from.to_owned())].into_iter().collect())
    }

    /// Detects renames: pairs each new file with a deleted one that has the same content, or else shares at
    /// least half of its lines.
    pub fn between((old_tree, before): (&Tree, &Version), (new_tree, after): (&Tree, &Version)) -> Self {
        let (mut gone, added) = (only_in(old_tree, new_tree), only_in(new_tree, old_tree));
        let (mut renames, mut edited) = (Self::default(), Vec::new());
        let mut by_content: HashMap<_, Vec<&Entry>> = HashMap::default();
        for &entry in &gone {
            by_content.entry(entry.id).or_default().push(entry);
        }
        for new in added {
            match by_content.get_mut(&new.id).filter(|twins| !twins.is_empty()) {
                Some(twins) => {
                    let namesake =
                        twins.iter().position(|old| path::name(&old.path) == path::name(&new.path));
                    renames.0.insert(new.path.clone(), twins.remove(namesake.unwrap_or(0)).path.clone());
                }
                None => edited.push(new),
            }
        }
        gone.retain(|entry| by_content[&entry.id].contains(entry));
        if !edited.is_empty() && !gone.is_empty() {
            renames.pair_alike(&line_sets(before, &gone), &line_sets(after, &edited));
        }
        renames
    }

    fn pair_alike(&mut self, gone: &[(&str, HashSet<u64>)], added: &[(&str, HashSet<u64>)]) {
        let compares_all = gone.len().max(added.len()) <= MAX_COMPARED;
        let mut pairs = Vec::new();
        for (new, new_lines) in added {
            for (old, old_lines) in
                gone.iter().filter(|(old, _)| compares_all || path::name(old) == path::name(new))
            {
                let most = new_lines.len().max(old_lines.len()).max(1);
                let percent = new_lines.intersection(old_lines).count() * 100 / most;
                pairs.extend((percent >= 50).then_some((percent, *new, *old)));
            }
        }
        pairs.sort_unstable();
        let mut taken = HashSet::default();
        for (_, new, old) in pairs.into_iter().rev() {
            if !self.0.contains_key(new) && taken.insert(old) {
                self.0.insert(new.into(), old.into());
            }
        }
    }

    /// Returns the path that the file had before, which is `path` itself if it was not renamed.
    pub fn earlier<'a>(&'a self, path: &'a str) -> &'a str {
        self.0.get(path).map_or(path, String::as_str)
    }

    /// Returns the earlier path of each of `paths`, sorted.
    pub fn all_earlier<'a>(&'a self, paths: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let earlier: std::collections::BTreeSet<_> = paths.map(|path| self.earlier(path)).collect();
        earlier.into_iter().collect()
    }

    /// The earlier names of an import's target, which in Go is the folder of its files.
    fn earlier_target<'a>(&'a self, target: &'a str) -> impl Iterator<Item = &'a str> {
        let moved_out = self.0.iter().filter(move |(new, _)| path::parent(new) == target);
        std::iter::once(self.earlier(target)).chain(moved_out.map(|(_, old)| path::parent(old)))
    }
}

fn only_in<'a>(tree: &'a Tree, other: &Tree) -> Vec<&'a Entry> {
    let is_code = |entry: &&Entry| select::conventions::Language::of(&entry.path).is_some();
    tree.entries().iter().filter(|entry| other.get(&entry.path).is_none()).filter(is_code).collect()
}

fn line_sets<'a>(version: &Version, files: &[&'a Entry]) -> Vec<(&'a str, HashSet<u64>)> {
    let lines = |text: &str| {
        let lines = text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric));
        lines.map(|line| xxhash_rust::xxh3::xxh3_64(line.as_bytes())).collect()
    };
    files.iter().filter_map(|entry| Some((entry.path.as_str(), lines(&version.text(&entry.path)?)))).collect()
}

/// The findings of `now` that `before` lacks.
pub fn introduced(now: &Found, before: &Found, renames: &Renames) -> Vec<Finding> {
    let mut old: HashMap<(Check, &str), Vec<&Finding>> = HashMap::default();
    for finding in &before.findings {
        old.entry((finding.check, &finding.path)).or_default().push(finding);
    }
    let has_same_subject = |old: &Finding, new: &Finding| match (&old.subject, &new.subject) {
        (Subject::Target(old), Subject::Target(new)) => renames.earlier_target(new).any(|new| new == old),
        (Subject::Test(old), Subject::Test(new)) => old.title == new.title,
        (old, new) => old == new,
    };
    let is_renamed_test = |old: &Finding, new: &Finding| match (&old.subject, &new.subject) {
        (Subject::Test(earlier), Subject::Test(test)) => {
            earlier.body == test.body
                && now.test_file(&new.path).is_some_and(|file| !file.has(&earlier.title))
        }
        _ => false,
    };
    // Each old finding cancels one new finding, unless the old one was a notice and the new one is an error.
    let mut findings: Vec<_> = now.findings.iter().collect();
    for is_same in [&has_same_subject as &dyn Fn(&Finding, &Finding) -> bool, &is_renamed_test] {
        findings.retain(|&new| {
            let candidates = old.entry((new.check, renames.earlier(&new.path))).or_default();
            let same = candidates.iter().position(|old| old.severity <= new.severity && is_same(old, new));
            same.map(|at| candidates.swap_remove(at)).is_none()
        });
    }
    findings.into_iter().cloned().collect()
}
