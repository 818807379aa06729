//! Finds the work that a function may have remembered for later tests, and the tests that may have got it.
//!
//! A module or a cache has one memory for all tests. A closure or an instance has one for each call of its maker,
//! so a test that made its own, and shares no other, owes nothing to other tests.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use select::outline::Memory;

use super::code::Code;
use super::works::Works;
use crate::reuse::trace::Module;

/// The remembered work of one recording.
pub struct Memories<'a> {
    works: &'a Works<'a>,
    /// Each function with one memory for all tests, with each part that it may hold.
    pub shared: Vec<(usize, usize)>,
    made: Vec<Made>,
    /// For each function, the entries of `made` that it is or mentions.
    users: HashMap<usize, Vec<usize>>,
}

/// A function whose memory is made by another.
struct Made {
    function: usize,
    /// The parts in which the maker ran, or `None` if it is not known, as with an inherited constructor.
    makers: Option<BTreeSet<usize>>,
    /// The parts that the memory may hold.
    parts: BTreeSet<usize>,
}

impl<'a> Memories<'a> {
    /// `recorded` has each function that remembers with a part that ran under it, where the recorder can tell.
    pub fn new(works: &'a Works<'a>, code: &Code, recorded: &[(usize, usize)]) -> Self {
        let mut under: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &(function, part) in recorded {
            under.entry(function).or_default().push(part);
        }
        // V8 does not tell what ran under a function, so all that ran for the test file stands for it.
        for (index, part) in works.parts.iter().enumerate().filter(|(_, part)| part.shares_a_process) {
            let remembering = part.functions.iter().filter(|&&it| code.function(it).memory != Memory::None);
            remembering.for_each(|&function| under.entry(function).or_default().push(index));
        }

        let mut memories = Self { works, shared: Vec::new(), made: Vec::new(), users: HashMap::default() };
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        for (function, parts) in under {
            let ((module, own), parts) = (Module::place_of(&code.modules, function), works.with_uses(parts));
            if code.function(function).memory == Memory::Shared {
                memories.shared.extend(parts.into_iter().map(|part| (function, part)));
                continue;
            }
            let parts_with = |maker| {
                (0..works.parts.len()).filter(|&part| memories.has(part, function - own + maker)).collect()
            };
            let makers = code.outlines[module].maker_of_memory(own).map(parts_with);
            // A cached property answers without being entered.
            code.outlines[module]
                .names_of(own)
                .for_each(|name| by_name.entry(name).or_default().push(memories.made.len()));
            memories.users.entry(function).or_default().push(memories.made.len());
            memories.made.push(Made { function, makers, parts });
        }
        let functions = code.outlines.iter().flat_map(|outline| &outline.functions).enumerate();
        for (number, function) in functions.filter(|_| !by_name.is_empty()) {
            let mentioned: Vec<_> =
                function.code.mentions.iter().filter_map(|(name, _)| by_name.get(name)).flatten().collect();
            if !mentioned.is_empty() {
                memories.users.entry(number).or_default().extend(mentioned);
            }
        }
        memories
    }

    fn has(&self, part: usize, function: usize) -> bool {
        self.works.parts[part].functions.binary_search(&function).is_ok()
    }

    /// The parts whose work a test may have got from a closure or an instance. It did the parts `own` itself, and
    /// `shared` are those that count for it and for other tests.
    pub fn borrowed(&self, own: &BTreeSet<usize>, shared: &BTreeSet<usize>) -> BTreeSet<usize> {
        let (mut pending, mut borrowed, mut asked) =
            (own.iter().copied().collect::<Vec<_>>(), BTreeSet::new(), BTreeSet::new());
        while let Some(part) = pending.pop().filter(|_| !self.made.is_empty()) {
            let used = self.works.parts[part]
                .functions
                .iter()
                .filter_map(|function| self.users.get(function))
                .flatten();
            for Made { function, makers, parts } in
                used.filter(|&&made| asked.insert(made)).map(|&made| &self.made[made])
            {
                let has_entered = || own.iter().any(|&part| self.has(part, *function));
                if makers
                    .as_ref()
                    .is_none_or(|it| !it.is_disjoint(shared) || (it.is_disjoint(own) && has_entered()))
                {
                    pending.extend(parts.iter().filter(|&&part| borrowed.insert(part)));
                }
            }
        }
        borrowed
    }
}
