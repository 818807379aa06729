//! Works out which names a change removes from the source or renames, by comparing source outlines. Tests may
//! follow such changes without a trailer. Start at [`SourceChanges::between`].

use foldhash::{HashMap, HashSet};
use test_syntax::{Code, Routine, SourceOutline};

/// A new name counts as a rename of an old one if both are followed by this many identical tokens.
const CONTEXT: usize = 8;

/// What a change removed, renamed, edited and added in the source.
#[derive(Default)]
pub struct SourceChanges {
    names: HashSet<String>,
    /// Parameters and properties. Their names are common words, so they only count where a test passes them.
    options: HashSet<String>,
    /// Strings that picked a branch, such as the name of a mode.
    cases: HashSet<String>,
    renamed: HashMap<String, String>,
    /// The functions and classes that the changed source still has.
    kept: HashSet<String>,
    /// The kept functions that need more arguments than they did.
    widened: HashSet<String>,
    /// The kept functions and classes whose own code changed.
    edited: HashSet<String>,
    /// The functions and classes that are new.
    added: HashSet<String>,
    /// For each name in `kept`, the names in `kept` that its code mentions.
    callees: HashMap<String, HashSet<String>>,
}

impl SourceChanges {
    /// Compares the old and the new outline of each changed source file.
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
                .for_each(|routine| *surplus.entry(&routine.name).or_default() += step);
        }
        let is_gone = |name: &&String| !has.contains(name);
        let routines = surplus.into_iter().filter(|&(_, surplus)| surplus > 0).map(|(name, _)| name);
        let others = old.iter().flat_map(|file| &file.names).filter(is_gone);
        let mut changes = Self {
            names: routines.chain(others).cloned().collect(),
            options: old.iter().flat_map(|file| &file.options).filter(is_gone).cloned().collect(),
            cases: lost_cases(&old, &new),
            kept: routines_in(&new).map(|(routine, _)| routine.name.clone()).collect(),
            ..Self::default()
        };
        changes.compare_routines(&old, &new);

        let is_name = |token: &String| token.starts_with(|c: char| c.is_alphabetic() || "_$/-".contains(c));
        // Only a name that the new source defines can be a rename, so a switch to a library call is none.
        let others = new.iter().flat_map(|file| [&file.names, &file.options]).flatten();
        let defined: HashSet<_> = routines_in(&new).map(|(routine, _)| &routine.name).chain(others).collect();
        let newcomers: HashMap<_, _> = stretches(&new)
            .filter(|(name, _)| is_name(name) && defined.contains(name) && !had.contains(name))
            .map(|(name, after)| (after, name))
            .collect();
        for (name, after) in stretches(&old) {
            if let Some(&successor) = newcomers.get(after)
                && (changes.names.remove(name) | changes.options.remove(name))
            {
                changes.renamed.insert(name.clone(), successor.clone());
            }
        }
        changes
    }

    fn compare_routines(&mut self, old: &[&SourceOutline], new: &[&SourceOutline]) {
        let mut before = HashMap::<_, Vec<_>>::default();
        routines_in(old).for_each(|old| before.entry(&old.0.name).or_default().push(old));
        for (Routine { name, required, .. }, tokens) in routines_in(new) {
            let callees = tokens.iter().filter(|token| self.kept.contains(*token)).cloned();
            self.callees.entry(name.clone()).or_default().extend(callees);
            match before.get(name) {
                None => drop(self.added.insert(name.clone())),
                Some(namesakes) if namesakes.iter().all(|(_, old)| *old != tokens) => {
                    self.edited.insert(name.clone());
                    let needs_more = namesakes.iter().all(|(old, _)| old.required < *required);
                    self.widened.extend(needs_more.then(|| name.clone()));
                }
                Some(_) => {}
            }
        }
    }

    /// Whether the changed source has a function or class of this name.
    pub fn still_has(&self, name: &str) -> bool {
        self.kept.contains(name)
    }

    /// Whether a call of `name` has to give more arguments than it did.
    pub fn needs_more_arguments(&self, name: &str) -> bool {
        self.widened.contains(name)
    }

    /// An edited function that `old` used and `new` no longer reaches, directly or through other functions.
    /// `None` if there is none, or if `new` uses a function that the change added.
    pub fn avoided<'c>(&self, old: &'c Code, new: &Code) -> Option<&'c String> {
        let (mut pending, mut reached): (Vec<_>, HashSet<_>) =
            (new.foreign.iter().collect(), HashSet::default());
        while let Some(name) = pending.pop() {
            if reached.insert(name) {
                pending.extend(self.callees.get(name).into_iter().flatten());
            }
        }
        let has_moved_on = new.foreign.iter().any(|name| self.added.contains(name));
        let mut used = old.foreign.difference(&old.keys);
        used.find(|name| !has_moved_on && self.edited.contains(*name) && !reached.contains(name))
    }

    /// Whether `code` uses something that the source no longer has.
    pub fn is_used_by(&self, code: &Code) -> bool {
        code.foreign.iter().any(|name| self.names.contains(name))
            || code.keys.iter().any(|key| self.options.contains(key))
            || code.values.iter().any(|value| self.cases.contains(value))
    }

    /// Whether `text`, which is data and not code, has a word that names something the source no longer has.
    pub fn is_named_in(&self, text: &str) -> bool {
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| self.names.contains(word) || self.options.contains(word))
    }

    /// A function of the source that `old` used, and that `new` replaces with a local function of the same
    /// name.
    pub fn stand_in<'c>(&self, old: &'c Code, new: &'c Code) -> Option<&'c String> {
        old.foreign
            .difference(&new.foreign)
            .find(|&name| self.kept.contains(name) && new.helpers.contains(name))
    }

    /// The old `tokens` with the source's renames applied.
    pub fn respelled<'a>(&'a self, tokens: &'a [String]) -> Vec<&'a str> {
        tokens.iter().map(|token| self.renamed.get(token).unwrap_or(token).as_str()).collect()
    }

    /// Whether `new` is `old`, apart from the renames.
    pub fn is_same(&self, old: &[String], new: &[String]) -> bool {
        old.len() == new.len()
            && old.iter().zip(new).all(|(old, new)| old == new || self.renamed.get(old) == Some(new))
    }
}

/// Each function and class, with its tokens.
fn routines_in<'a>(files: &[&'a SourceOutline]) -> impl Iterator<Item = (&'a Routine, &'a [String])> {
    files.iter().flat_map(|file| {
        file.routines
            .iter()
            .map(|routine| (routine, file.tokens.get(routine.tokens.clone()).unwrap_or_default()))
    })
}

/// The strings whose branches are gone. Empty if a new string was added, as that may be an old one
/// misspelled.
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

/// Each token, with the [`CONTEXT`] tokens that follow it.
fn stretches<'a>(files: &[&'a SourceOutline]) -> impl Iterator<Item = (&'a String, &'a [String])> {
    files.iter().flat_map(|file| {
        let tokens = &file.tokens[..];
        tokens
            .iter()
            .enumerate()
            .map(move |(at, token)| (token, &tokens[at + 1..tokens.len().min(at + 1 + CONTEXT)]))
    })
}
