//! The names that a change takes out of the source, or replaces. Tests may follow both without a trailer.

use foldhash::{HashMap, HashSet};

use crate::suite::{Code, SourceOutline};

/// A new name replaces an old one if it stands before the same tokens, and this many of them.
const CONTEXT: usize = 8;

#[derive(Default)]
pub struct Removed {
    names: HashSet<String>,
    /// Parameters and properties. Their names are common words, so they only count where a test passes them.
    options: HashSet<String>,
    /// Strings that picked a branch, such as the name of a mode.
    cases: HashSet<String>,
    renamed: HashMap<String, String>,
    /// The functions and classes that the changed source still has.
    kept: HashSet<String>,
}

impl Removed {
    /// From the old and the new version of each changed source file.
    pub fn between(versions: &[(SourceOutline, SourceOutline)]) -> Self {
        let (old, new): (Vec<_>, Vec<_>) = versions.iter().map(|(old, new)| (old, new)).unzip();
        let (had, has): (HashSet<_>, HashSet<_>) = (
            old.iter().flat_map(|file| &file.tokens).collect(),
            new.iter().flat_map(|file| &file.tokens).collect(),
        );
        let mut surplus = HashMap::<&String, isize>::default();
        for (files, step) in [(&old, 1), (&new, -1)] {
            files
                .iter()
                .flat_map(|file| &file.routines)
                .for_each(|name| *surplus.entry(name).or_default() += step);
        }
        let is_gone = |name: &&String| !has.contains(name);
        let routines = surplus.into_iter().filter(|&(_, surplus)| surplus > 0).map(|(name, _)| name);
        let others = old.iter().flat_map(|file| &file.names).filter(is_gone);
        let mut removed = Self {
            names: routines.chain(others).cloned().collect(),
            options: old.iter().flat_map(|file| &file.options).filter(is_gone).cloned().collect(),
            cases: lost_cases(&old, &new),
            renamed: HashMap::default(),
            kept: new.iter().flat_map(|file| &file.routines).cloned().collect(),
        };

        let is_name = |token: &String| token.starts_with(|c: char| c.is_alphabetic() || "_$/-".contains(c));
        // A call that now goes to a library replaces nothing that tests could follow.
        let defined: HashSet<_> =
            new.iter().flat_map(|file| [&file.routines, &file.names, &file.options]).flatten().collect();
        let newcomers: HashMap<_, _> = stretches(&new)
            .filter(|(name, _)| is_name(name) && defined.contains(name) && !had.contains(name))
            .map(|(name, after)| (after, name))
            .collect();
        for (name, after) in stretches(&old) {
            if let Some(&successor) = newcomers.get(after)
                && (removed.names.remove(name) | removed.options.remove(name))
            {
                removed.renamed.insert(name.clone(), successor.clone());
            }
        }
        removed
    }

    /// Whether `code` uses something that the source no longer has.
    pub fn is_used_by(&self, code: &Code) -> bool {
        code.foreign.iter().any(|name| self.names.contains(name))
            || code.keys.iter().any(|key| self.options.contains(key))
            || code.values.iter().any(|value| self.cases.contains(value))
    }

    /// The same for data, whose words are all that is known.
    pub fn is_named_in(&self, text: &str) -> bool {
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| self.names.contains(word) || self.options.contains(word))
    }

    /// A function of the source that `old` used, and for which `new` has a namesake of its own.
    pub fn stand_in<'c>(&self, old: &'c Code, new: &'c Code) -> Option<&'c String> {
        old.foreign
            .difference(&new.foreign)
            .find(|&name| self.kept.contains(name) && new.helpers.contains(name))
    }

    /// Old `tokens` as they read after the renames.
    pub fn respelled<'a>(&'a self, tokens: &'a [String]) -> Vec<&'a str> {
        tokens.iter().map(|token| self.renamed.get(token).unwrap_or(token).as_str()).collect()
    }

    /// Whether `new` is `old`, apart from the renames.
    pub fn is_same(&self, old: &[String], new: &[String]) -> bool {
        old.len() == new.len()
            && old.iter().zip(new).all(|(old, new)| old == new || self.renamed.get(old) == Some(new))
    }
}

/// The strings whose branches are gone. If a new one has come, it may be an old one misspelled.
fn lost_cases(old: &[&SourceOutline], new: &[&SourceOutline]) -> HashSet<String> {
    let [had, has] =
        [old, new].map(|files| files.iter().flat_map(|file| &file.cases).collect::<HashSet<_>>());
    let is_gone = |case: &&String| {
        new.iter().flat_map(|file| &file.tokens).all(|token| token.trim_matches(['"', '\'', '`']) != *case)
    };
    had.iter()
        .copied()
        .filter(|case| has.is_subset(&had) && !has.contains(case))
        .filter(is_gone)
        .cloned()
        .collect()
}

/// Each token, with those that follow it.
fn stretches<'a>(files: &[&'a SourceOutline]) -> impl Iterator<Item = (&'a String, &'a [String])> {
    files.iter().flat_map(|file| {
        let tokens = &file.tokens[..];
        tokens
            .iter()
            .enumerate()
            .map(move |(at, token)| (token, &tokens[at + 1..tokens.len().min(at + 1 + CONTEXT)]))
    })
}
