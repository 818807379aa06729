//! The terms of a comparison: the [`Version`] that a trace is compared with, and the [`Changes`] that are found.

use std::rc::Rc;

use base::git::Tree;
use foldhash::{HashMap, HashSet};
use select::Footprints;
use select::outline::{Code, Name, Use};

use crate::reuse::outlines::Outlines;
use crate::reuse::used::Fingerprints;

/// The version of the project that traces are compared with.
pub struct Version<'a> {
    pub tree: &'a Tree,
    pub footprints: &'a Footprints<'a>,
    pub outlines: Outlines<'a>,
    pub fingerprints: Fingerprints<'a>,
}

/// The change that makes a pass stale.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// The changed file, if one can be named.
    pub file: Option<String>,
    /// What changed, in a few words that name the file.
    pub text: String,
}

impl Cause {
    pub(super) fn new(file: Option<&str>, text: String) -> Rc<Self> {
        Rc::new(Self { file: file.map(String::from), text })
    }

    /// The same cause, with one more step on the way to the test.
    pub(super) fn with(&self, step: &str) -> Rc<Self> {
        Self::new(self.file.as_deref(), format!("{}, {step}", self.text))
    }
}

/// How much of what a name stands for has changed. Each includes the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// A member or a type, which only code that reflects can see without naming it.
    Detail,
    /// One of a module's exports.
    Contents,
    Value,
    /// The name is gone, so a statement that needs it fails.
    Removed,
}

impl Level {
    /// How much code changes that makes this `usage` of a name which has changed this much.
    pub fn for_user(self, usage: Use) -> Option<Self> {
        match (self, usage) {
            (Self::Value | Self::Removed, Use::Type) | (Self::Detail, Use::Part | Use::Whole) => {
                Some(Self::Detail)
            }
            (Self::Value | Self::Removed, _) | (Self::Contents, Use::Whole) => Some(Self::Value),
            _ => None,
        }
    }
}

/// Where a changed name means what has changed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Realm {
    Module(usize),
    /// Anywhere, and it is defined by the product.
    Product,
    /// Anywhere, and it is defined by tests or their helpers.
    Tests,
}

/// What has changed in the code of one trace. Modules and functions go by their numbers in it.
#[derive(Default)]
pub struct Changes {
    /// The functions that run differently.
    pub functions: HashMap<usize, Rc<Cause>>,
    names: HashMap<(Realm, Name), (Level, Rc<Cause>)>,
    /// Whether each module is part of the product, and not of its tests.
    is_product: Vec<bool>,
    /// The modules whose change counts for every test that loads them.
    pub effects: HashMap<usize, Rc<Cause>>,
    /// The modules with a statement whose value has changed in a detail.
    pub details: HashMap<usize, Rc<Cause>>,
    /// The modules that may no longer load.
    pub touched: HashSet<usize>,
    /// The modules in which any statement may mean something else.
    pub altered: HashSet<usize>,
}

impl Changes {
    pub fn new(is_product: Vec<bool>) -> Self {
        Self { is_product, ..Self::default() }
    }

    /// The cause of any changed name.
    pub fn any_name(&self) -> Option<&Rc<Cause>> {
        self.names.values().map(|(_, cause)| cause).min_by_key(|cause| &cause.text)
    }

    /// Whether the value of any member or export called `word` has changed.
    pub fn has_member(&self, word: &str) -> bool {
        let in_realm = |realm| self.names.get(&(realm, Name::member(word)));
        [Realm::Product, Realm::Tests]
            .into_iter()
            .filter_map(in_realm)
            .any(|(level, _)| *level >= Level::Value)
    }

    /// Why code that looks into modules whose names we do not know may find something else.
    pub fn any_module(&self) -> Option<&Rc<Cause>> {
        [Realm::Product, Realm::Tests]
            .iter()
            .find_map(|&realm| Some(&self.names.get(&(realm, Name::ANY_MODULE))?.1))
    }

    /// The widest level that `passed` makes of any changed name which `code` mentions.
    ///
    /// Tests hand their own things to the product's functions. Its statements run before that, so they only see
    /// those that they import.
    pub fn widest_in(
        &self,
        code: &Code,
        is_statement: bool,
        module: usize,
        passed: impl Fn(Level, Name, Use) -> Option<Level>,
    ) -> Option<(Level, Rc<Cause>)> {
        let mut widest = None;
        for &(name, usage) in &code.mentions {
            let sees_tests = !is_statement || !self.is_product[module] || usage == Use::Whole;
            let realms = if name.is_local() {
                [Some(Realm::Module(module)), None]
            } else {
                [Some(Realm::Product), sees_tests.then_some(Realm::Tests)]
            };
            for (level, cause) in realms.into_iter().filter_map(|realm| self.names.get(&(realm?, name))) {
                let level = passed(*level, name, usage)
                    .filter(|&level| widest.is_none_or(|(known, _)| known < level));
                widest = level.map(|level| (level, cause)).or(widest);
            }
        }
        widest.map(|(level, cause)| (level, Rc::clone(cause)))
    }

    /// Notes that `name` has changed in `module`, and returns whether that is news.
    pub fn raise(&mut self, module: usize, name: Name, level: Level, cause: &Rc<Cause>) -> bool {
        let realm = match self.is_product[module] {
            _ if name.is_local() => Realm::Module(module),
            true => Realm::Product,
            false => Realm::Tests,
        };
        let is_news = self.names.get(&(realm, name)).is_none_or(|(known, _)| *known < level);
        if is_news {
            self.names.insert((realm, name), (level, Rc::clone(cause)));
        }
        is_news
    }

    pub fn add_functions(&mut self, functions: impl IntoIterator<Item = usize>, cause: &Rc<Cause>) {
        functions
            .into_iter()
            .for_each(|function| _ = self.functions.entry(function).or_insert_with(|| Rc::clone(cause)));
    }

    pub fn add_effect(&mut self, module: usize, cause: &Rc<Cause>) {
        self.effects.entry(module).or_insert_with(|| Rc::clone(cause));
    }
}
