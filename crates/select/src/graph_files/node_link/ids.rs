//! [`Ids`] is a hash map from node ids to numbers, built for millions of ids.
//!
//! A look-up in a table this large misses the CPU's cache twice, for the slot and for the id, and a general
//! map waits for each miss in turn. This map handles a whole batch in passes, so that the misses overlap.

use std::hash::{BuildHasher, Hasher};
use std::hint::black_box;

use foldhash::fast::FixedState;
use memmap2::MmapMut;

const MIN_SLOTS: usize = 512;
const MAX_LOAD_PERCENT: usize = 70;

/// Two numbers, or eight bytes of an id.
type Word = [u8; 8];

fn join(first: u32, second: u32) -> Word {
    (u64::from(first) << 32 | u64::from(second)).to_ne_bytes()
}

#[expect(clippy::cast_possible_truncation, reason = "the low half is what is wanted")]
fn split(word: Word) -> (u32, u32) {
    let both = u64::from_ne_bytes(word);
    ((both >> 32) as u32, both as u32)
}

/// Hashes an id. The result is never 0, which marks a vacant slot.
#[inline]
fn hash(id: &[u8]) -> u32 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(id);
    ((hasher.finish() >> 32) as u32).max(1)
}

/// Prefetches: forces the memory loads behind `values`, with no branch between them to wait on.
#[inline]
fn touch(values: impl Iterator<Item = u32>) {
    black_box(values.fold(0, u32::wrapping_add));
}

/// A list of ids in one buffer. Each id follows a header word that holds its length and its number.
#[derive(Default)]
pub struct Entries(Vec<Word>);

impl Entries {
    /// Returns an empty list with room for `count` ids of ordinary length.
    pub fn with_capacity(count: usize) -> Self {
        Self(Vec::with_capacity(count * 10))
    }

    /// Appends an entry and returns its offset in words.
    #[inline]
    pub fn push(&mut self, id: &[u8], number: u32) -> u32 {
        let narrow = |count| u32::try_from(count).expect("ids take less room than the file that holds them");
        let place = self.0.len();
        self.0.resize(place + 1 + id.len().div_ceil(size_of::<Word>()), Word::default());
        self.0[place] = join(narrow(id.len()), number);
        self.0[place + 1..].as_flattened_mut()[..id.len()].copy_from_slice(id);
        narrow(place)
    }

    /// Each id with its number, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], u32)> {
        let mut place = 0;
        std::iter::from_fn(move || {
            let (id, number) = (place < self.0.len()).then(|| self.get(place))?;
            place += 1 + id.len().div_ceil(size_of::<Word>());
            Some((id, number))
        })
    }

    #[inline]
    fn get(&self, place: usize) -> (&[u8], u32) {
        let (length, number) = split(self.0[place]);
        (&self.0[place + 1..].as_flattened()[..length as usize], number)
    }
}

/// A map from ids to numbers.
pub struct Ids {
    entries: Entries,
    /// A hash and the place of its entry in each word. Linearly probed, and a power of two long.
    slots: MmapMut,
    count: usize,
}

impl Default for Ids {
    fn default() -> Self {
        Self { entries: Entries::default(), slots: vacant_slots(MIN_SLOTS), count: 0 }
    }
}

fn vacant_slots(count: usize) -> MmapMut {
    let slots = MmapMut::map_anon(count * size_of::<Word>()).expect("there is memory for the graph's ids");
    // Only a hint: with small pages, every probe misses the TLB as well.
    #[cfg(target_os = "linux")]
    let _ = slots.advise(memmap2::Advice::HugePage);
    slots
}

/// The hash's top bits, so that growing fills the new table from front to back.
#[inline]
fn first_slot(slots: &[Word], hash: u32) -> usize {
    ((u64::from(hash) * slots.len() as u64) >> 32) as usize
}

/// Returns the offset of the first entry with this hash that `is_wanted`, or else `Err` with a vacant slot.
#[inline]
fn probe(slots: &[Word], hash: u32, is_wanted: impl Fn(usize) -> bool) -> Result<usize, usize> {
    let mut slot = first_slot(slots, hash);
    loop {
        match split(slots[slot]) {
            (other, place) if other == hash && is_wanted(place as usize) => return Ok(place as usize),
            (0, _) => return Err(slot),
            _ => slot = (slot + 1) & (slots.len() - 1),
        }
    }
}

fn prefetch(slots: &[Word], hashes: &[u32]) {
    touch(hashes.iter().map(|&hash| split(slots[first_slot(slots, hash)]).0));
}

impl Ids {
    /// Adds the ids of `batch`. `renumber` gets each entry's number and the id's previous number, if any, and
    /// returns the number to store.
    pub fn extend(&mut self, batch: &Entries, mut renumber: impl FnMut(u32, Option<u32>) -> u32) {
        let hashes: Vec<u32> = batch.iter().map(|(id, _)| hash(id)).collect();
        self.reserve(hashes.len());
        let (slots, entries) = (self.slots.as_chunks_mut().0, &mut self.entries);
        prefetch(slots, &hashes);
        for ((id, number), hash) in batch.iter().zip(hashes) {
            match probe(slots, hash, |place| entries.get(place).0 == id) {
                Ok(place) => {
                    let (length, earlier) = split(entries.0[place]);
                    entries.0[place] = join(length, renumber(number, Some(earlier)));
                }
                Err(vacant) => {
                    slots[vacant] = join(hash, entries.push(id, renumber(number, None)));
                    self.count += 1;
                }
            }
        }
    }

    /// Looks up the number of each of `ids`, with `None` for an unknown id.
    pub fn find_all<T: AsRef<str>>(&self, ids: impl Iterator<Item = T> + Clone) -> Vec<Option<u32>> {
        let (slots, entries) = (self.slots.as_chunks().0, &self.entries);
        let hashes: Vec<u32> = ids.clone().map(|id| hash(id.as_ref().as_bytes())).collect();
        prefetch(slots, &hashes);
        let likely: Vec<_> = hashes.iter().map(|&hash| probe(slots, hash, |_| true).ok()).collect();
        // An entry of ordinary length lies across two cache lines.
        let word = |place| entries.0.get(place).map_or(0, |&word| split(word).0);
        touch(likely.iter().flatten().map(|&place| word(place) ^ word(place + 7)));
        let confirm = |((id, hash), likely): ((T, u32), Option<usize>)| {
            let is_wanted = |place| entries.get(place).0 == id.as_ref().as_bytes();
            let place = Some(likely?).filter(|&place| is_wanted(place));
            Some(split(entries.0[place.or_else(|| probe(slots, hash, is_wanted).ok())?]).1)
        };
        ids.zip(hashes).zip(likely).map(confirm).collect()
    }

    /// The distinct ids, in order of arrival.
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.entries.iter().map(|(id, _)| id)
    }

    fn reserve(&mut self, more: usize) {
        let needed = (self.count + more) * 100 / MAX_LOAD_PERCENT;
        if needed * size_of::<Word>() > self.slots.len() {
            let old = std::mem::replace(&mut self.slots, vacant_slots(needed.next_power_of_two()));
            let slots = self.slots.as_chunks_mut().0;
            for &word in old.as_chunks().0.iter().filter(|&&word| word != Word::default()) {
                if let Err(vacant) = probe(slots, split(word).0, |_| false) {
                    slots[vacant] = word;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(ids: &mut Ids, id: &str, number: u32) {
        let mut batch = Entries::default();
        batch.push(id.as_bytes(), number);
        ids.extend(&batch, |number, earlier| number + earlier.unwrap_or(0));
    }

    #[test]
    fn ids_with_one_hash_stay_apart() {
        let mut by_hash = std::collections::HashMap::new();
        let twin = |id: String| Some([by_hash.insert(hash(id.as_bytes()), id.clone())?, id]);
        let twins = (0..u32::MAX).map(|number| format!("symbol_{number}")).find_map(twin).unwrap();
        let mut ids = Ids::default();
        assert_eq!(ids.find_all(twins.iter()), [None, None]);
        add(&mut ids, &twins[0], 1);
        assert_eq!(ids.find_all(twins.iter()), [Some(1), None]);
        add(&mut ids, &twins[1], 20);
        add(&mut ids, &twins[1], 300);
        assert_eq!(ids.find_all(twins.iter()), [Some(1), Some(320)]);
    }

    #[test]
    fn every_id_survives_growth() {
        let names: Vec<String> = (0..3000).map(|length| "x".repeat(length)).collect();
        let mut ids = Ids::default();
        for (name, number) in names.iter().zip(0..) {
            add(&mut ids, name, number);
        }
        assert!(ids.find_all(names.iter()).into_iter().eq((0..3000).map(Some)));
        assert!(ids.iter().eq(names.iter().map(String::as_bytes)));
    }
}
