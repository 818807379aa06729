//! Millions of short strings without an allocation for each.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// Strings, end to end in one buffer.
#[derive(Default)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    /// Room for `count` strings of ordinary length.
    pub fn with_capacity(count: usize) -> Self {
        Self { text: String::with_capacity(count * 64), ends: Vec::with_capacity(count) }
    }

    /// Appends `string` and gives its number.
    #[inline]
    pub fn push(&mut self, string: &str) -> u32 {
        let number = u32::try_from(self.len()).expect("the limit on a file's size bounds its strings");
        self.text.push_str(string);
        self.ends.push(self.text.len());
        number
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The string with this number.
    #[inline]
    pub fn get(&self, number: u32) -> &str {
        &self.text[self.span(number as usize)]
    }

    /// All of them, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| &self.text[self.span(index)])
    }

    #[inline]
    fn span(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
    }
}

/// Distinct strings, numbered in order of arrival and told apart by content.
#[derive(Default)]
pub struct Names {
    strings: Strings,
    slots: HashTable<(u32, u32)>,
}

fn hash(name: &str) -> u32 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(name.as_bytes());
    (hasher.finish() >> 32) as u32
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Names {
    /// The number of `name`, which is added if it is new.
    pub fn intern(&mut self, name: &str) -> u32 {
        let hash = hash(name);
        let is_it = |&(other, number): &(u32, u32)| other == hash && self.strings.get(number) == name;
        match self.slots.entry(widen(hash), is_it, |&(hash, _)| widen(hash)) {
            Entry::Occupied(slot) => slot.get().1,
            Entry::Vacant(slot) => slot.insert((hash, self.strings.push(name))).get().1,
        }
    }

    /// The number of `name`, if it is known.
    pub fn find(&self, name: &str) -> Option<u32> {
        let hash = hash(name);
        let is_it = |&(other, number): &(u32, u32)| other == hash && self.strings.get(number) == name;
        self.slots.find(widen(hash), is_it).map(|slot| slot.1)
    }
}

impl std::ops::Deref for Names {
    type Target = Strings;

    fn deref(&self) -> &Strings {
        &self.strings
    }
}
