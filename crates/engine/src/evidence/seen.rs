//! Checks a result against what its test was seen to use, which its key may not cover.

use std::cell::RefCell;
use std::rc::Rc;

use base::git::Tree;
use foldhash::HashMap;
use select::Project;

use super::Observation;
use crate::reuse::{Cause, Fingerprints, Store, Stored, Used};

/// Compares the inputs of results with one version of the project.
pub struct SeenInputs<'a> {
    store: Store,
    fingerprints: Fingerprints<'a>,
    lists: RefCell<HashMap<Stored, Option<Rc<Used>>>>,
    /// For each group of inputs in a list, the first that has changed.
    changed: RefCell<HashMap<(Stored, usize), Option<Cause>>>,
}

impl<'a> SeenInputs<'a> {
    /// For the version `tree`.
    pub fn new(project: &'a Project, tree: &'a Tree) -> Self {
        let (root, (lists, changed)) = (&project.config.root, Default::default());
        Self { store: Store::at(root), fingerprints: Fingerprints::new(root, tree), lists, changed }
    }

    /// The list of inputs that `result` refers to.
    pub fn list_of(&self, result: &Observation) -> Option<Rc<Used>> {
        let id = result.used?;
        self.lists.borrow_mut().entry(id).or_insert_with(|| self.store.used(id).map(Rc::new)).clone()
    }

    /// The first input of `result` that a test would find otherwise now.
    pub fn change_since(&self, result: &Observation) -> Option<Cause> {
        let id = result.used?;
        let Some(list) = self.list_of(result) else {
            return Some(Cause { file: None, text: "the list of what it used is lost".into() });
        };
        let mut known = self.changed.borrow_mut();
        list.groups_of(&result.test).find_map(|(group, inputs)| {
            let first = || inputs.iter().find(|input| self.fingerprints.has_changed(input));
            let cause =
                || first().map(|input| Cause { file: Some(input.path.clone()), text: input.describe() });
            known.entry((id, group)).or_insert_with(cause).clone()
        })
    }

    /// A path that git does not have, that `result` took data from, and that has changed since.
    pub fn changed_ignored_file(&self, result: &Observation) -> Option<String> {
        let list = self.list_of(result)?;
        let mut read =
            list.of(&result.test).filter(|it| it.access.is_data() && !self.fingerprints.is_tracked(&it.path));
        read.find(|input| self.fingerprints.has_changed(input)).map(|input| input.path.clone())
    }

    /// Takes fingerprints in this version.
    pub fn fingerprints(&self) -> &Fingerprints<'a> {
        &self.fingerprints
    }
}
