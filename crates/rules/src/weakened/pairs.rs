//! Matches each old test with its successor in the new version, even if it was moved, renamed or edited.
//! Start at [`Pairs::of`], which takes a [`Survey`] and outlines both versions of its test files.

use base::error::Result;
use base::git::Tree;
use foldhash::{HashMap, HashSet};
use test_syntax::{Outline, TestOutline};

use super::Survey;

/// The share of their tokens that two tests with different names must have in common.
const SIMILAR: f64 = 0.6;

/// A test's file, and its place among that file's tests.
type Place = (usize, usize);

/// Both versions of the changed test files, with each old test matched to its successor.
pub struct Pairs {
    /// The path and outline of each file before the change.
    pub old: Vec<(String, Outline)>,
    /// The path and outline of each file after the change, leaving out files that nothing runs or imports.
    pub new: Vec<(String, Outline)>,
    /// The files that cannot be parsed in at least one of the versions.
    pub unread: HashSet<String>,
    /// For each unchanged test file that is included, the changed helper that it uses.
    helpers: HashMap<String, String>,
    successors: HashMap<Place, Place>,
}

/// An old test, and what became of it.
pub struct Pair<'a> {
    /// The file that held the test before the change.
    pub path: &'a str,
    /// The test before the change.
    pub old: &'a TestOutline,
    /// The test's successor, or `None` if it is gone.
    pub new: Option<&'a TestOutline>,
}

impl Pairs {
    /// Outlines and matches the tests in the changed files, and in some unchanged users of changed helpers.
    pub fn of(survey: &Survey) -> Result<Self> {
        // Tests that move to a file which no runner collects and nothing imports count as gone.
        let is_run = |file: &&str| {
            survey.new.tests.contains(*file)
                || !survey.new.users(file).is_empty()
                || survey.source.contains(file)
        };
        let helped = survey.helped();
        let mut others: Vec<_> = helped.keys().copied().collect();
        others.sort_unstable();
        let running: Vec<_> = survey.test_side.iter().copied().filter(is_run).chain(others.clone()).collect();
        let mut unread = HashSet::default();
        let mut old =
            outlines(survey, survey.before, &[&survey.test_side[..], &others].concat(), &mut unread)?;
        let new = outlines(survey, &survey.change.tree, &running, &mut unread)?;
        old.retain(|(path, _)| !unread.contains(path));
        let helpers = helped.into_iter().map(|(test, helper)| (test.into(), helper.into())).collect();
        let mut pairs = Self { old, new, unread, helpers, successors: HashMap::default() };
        pairs.successors = pairs.match_up(survey);
        Ok(pairs)
    }

    /// The changed file to blame for a loss in `path`: its changed helper if `path` is unchanged, or else
    /// `path`.
    pub fn changed_for<'a>(&'a self, path: &'a str) -> &'a str {
        self.helpers.get(path).map_or(path, String::as_str)
    }

    /// The file of the new version that holds `test`.
    pub fn file_of(&self, test: &TestOutline) -> Option<&(String, Outline)> {
        self.new.iter().find(|(_, outline)| outline.tests.as_ptr_range().contains(&std::ptr::from_ref(test)))
    }

    /// Every old test, with its successor.
    pub fn all(&self) -> impl Iterator<Item = Pair<'_>> {
        placed(&self.old).map(|(place, path, old)| {
            let new = self.successors.get(&place).map(|&(file, test)| &self.new[file].1.tests[test]);
            Pair { path, old, new }
        })
    }

    /// Matches tests in rounds, most certain criterion first, so that a weaker one only sees the tests left
    /// over.
    fn match_up(&self, survey: &Survey) -> HashMap<Place, Place> {
        let (mut left, mut free): (Vec<_>, Vec<_>) =
            (placed(&self.old).collect(), placed(&self.new).collect());
        let mut successors = HashMap::default();
        for round in 0..6 {
            left.retain(|&(place, path, old)| {
                let likeness = |&(_, new_path, new): &(Place, &str, &TestOutline)| {
                    let has_name = old.test.name == new.test.name;
                    let has_title = has_name && path == new_path && old.test.suites == new.test.suites;
                    let has_code = || survey.changes.is_same(&old.code.tokens, &new.code.tokens);
                    match round {
                        0 => (has_title && has_code()).then_some(1.0),
                        1 => (has_name && has_code()).then_some(1.0),
                        2 => has_title.then(|| similarity(old, new)),
                        3 => has_code().then_some(1.0),
                        4 => has_name.then(|| similarity(old, new)),
                        _ if survey.changes.is_used_by(&old.code) => None,
                        _ => Some(similarity(old, new)).filter(|&share| share >= SIMILAR),
                    }
                };
                let scores = free.iter().enumerate().rev().filter_map(|(at, new)| Some((at, likeness(new)?)));
                let best = scores.max_by(|a, b| a.1.total_cmp(&b.1));
                best.map(|(at, _)| successors.insert(place, free.remove(at).0)).is_none()
            });
        }
        successors
    }
}

fn placed(files: &[(String, Outline)]) -> impl Iterator<Item = (Place, &str, &TestOutline)> {
    files.iter().enumerate().flat_map(|(file, (path, outline))| {
        outline.tests.iter().enumerate().map(move |(at, test)| ((file, at), path.as_str(), test))
    })
}

fn outlines(
    survey: &Survey,
    tree: &Tree,
    files: &[&str],
    unread: &mut HashSet<String>,
) -> Result<Vec<(String, Outline)>> {
    let mut texts = Vec::new();
    for &file in files.iter().filter(|file| test_syntax::is_supported(file)) {
        texts.extend(survey.text(tree, file)?.map(|text| (file, text)));
    }
    survey.project.with_sources(tree, |sources| {
        let helpers = test_syntax::Project::new(sources);
        let outline = |(file, text): (&str, String)| {
            let outline = test_syntax::outline(file, &text, &helpers);
            unread.extend(outline.is_none().then(|| file.to_owned()));
            Some((file.to_owned(), outline?))
        };
        texts.into_iter().filter_map(outline).collect()
    })
}

/// The share of their words that two tests have in common. Operators and brackets say little.
fn similarity(old: &TestOutline, new: &TestOutline) -> f64 {
    let [old, new] = [old, new].map(|test| {
        let words = test.code.tokens.iter().filter(|token| token.contains(char::is_alphanumeric));
        words.collect::<HashSet<_>>()
    });
    let size = |count: usize| f64::from(u32::try_from(count).unwrap_or(u32::MAX));
    2.0 * size(old.intersection(&new).count()) / size(old.len() + new.len()).max(1.0)
}
