//! [`Ids`] is a hash map from node ids to numbers, built for millions of ids.
//!
//! It holds no id, only a [`Fingerprint`] of each, so that a look-up touches one place in memory. That place is
//! seldom in the CPU's cache, and a general map would wait for each miss in turn. This one can be told of a
//! whole batch first, so that the misses overlap.

use memmap2::MmapMut;
use prefetch_index::prefetch_index;
use xxhash_rust::xxh3::xxh3_128;

const MIN_SLOTS: usize = 512;
const MAX_LOAD_PERCENT: usize = 80;
/// About as many loads as a CPU keeps waiting at once.
const PREFETCH_DISTANCE: usize = 16;

/// A fingerprint with a number in its low 32 bits, or 0 if it is vacant.
type Slot = [u8; 16];

/// 95 bits of an id's hash. Among a billion ids, the chance that any two share them is below one in 10^10.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint(u128);

impl Fingerprint {
    const BITS: u128 = u128::MAX << u32::BITS;

    #[inline]
    pub fn of(id: &str) -> Self {
        // The one fixed bit tells it from a vacant slot.
        Self(xxh3_128(id.as_bytes()) & Self::BITS | 1 << u32::BITS)
    }

    /// By the top bits, so that growing fills the new table from front to back.
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "the result is below the number of slots")]
    fn first_slot(self, slots: &[Slot]) -> usize {
        (((self.0 >> u64::BITS) * slots.len() as u128) >> u64::BITS) as usize
    }

    /// The slot that has this fingerprint and its number, or else the vacant one where it belongs.
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "the low bits are the number")]
    fn find(self, slots: &[Slot]) -> (usize, Option<u32>) {
        let mut slot = self.first_slot(slots);
        loop {
            match u128::from_ne_bytes(slots[slot]) {
                found if found & Self::BITS == self.0 => return (slot, Some(found as u32)),
                0 => return (slot, None),
                _ => slot = (slot + 1) & (slots.len() - 1),
            }
        }
    }
}

/// A map from ids to numbers.
pub struct Ids {
    /// Linearly probed, and a power of two long.
    slots: MmapMut,
    count: usize,
}

fn slots_for(ids: usize) -> usize {
    (ids * 100 / MAX_LOAD_PERCENT).max(MIN_SLOTS).next_power_of_two()
}

fn vacant_slots(count: usize) -> MmapMut {
    let slots = MmapMut::map_anon(count * size_of::<Slot>()).expect("there is memory for the graph's ids");
    // Only a hint: with small pages, every probe misses the TLB as well.
    #[cfg(target_os = "linux")]
    let _ = slots.advise(memmap2::Advice::HugePage);
    slots
}

impl Ids {
    /// An empty map that takes `count` ids before it has to grow.
    pub fn with_capacity(count: usize) -> Self {
        Self { slots: vacant_slots(slots_for(count)), count: 0 }
    }

    /// Adds the ids of `batch`. `renumber` gets each entry's number and the id's previous number, if any, and
    /// returns the number to store.
    pub fn extend(
        &mut self,
        batch: &[(Fingerprint, u32)],
        mut renumber: impl FnMut(u32, Option<u32>) -> u32,
    ) {
        self.reserve(batch.len());
        let slots = self.slots.as_chunks_mut().0;
        for (at, &(id, number)) in batch.iter().enumerate() {
            if let Some((later, _)) = batch.get(at + PREFETCH_DISTANCE) {
                prefetch_index(&slots, later.first_slot(slots));
            }
            let (slot, earlier) = id.find(slots);
            slots[slot] = (id.0 | u128::from(renumber(number, earlier))).to_ne_bytes();
            self.count += usize::from(earlier.is_none());
        }
    }

    /// Starts to load the place of `id`, so that it has arrived when [`Self::get`] asks for it.
    #[inline]
    pub fn prefetch(&self, id: Fingerprint) {
        let slots = self.slots.as_chunks().0;
        prefetch_index(slots, id.first_slot(slots));
    }

    /// The number of `id`, or `None` if it is unknown.
    #[inline]
    pub fn get(&self, id: Fingerprint) -> Option<u32> {
        id.find(self.slots.as_chunks().0).1
    }

    fn reserve(&mut self, more: usize) {
        let needed = slots_for(self.count + more);
        if needed * size_of::<Slot>() > self.slots.len() {
            let old = std::mem::replace(&mut self.slots, vacant_slots(needed));
            let slots = self.slots.as_chunks_mut().0;
            for &taken in old.as_chunks().0.iter().filter(|&&slot| slot != Slot::default()) {
                slots[Fingerprint(u128::from_ne_bytes(taken) & Fingerprint::BITS).find(slots).0] = taken;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_id_survives_growth_and_keeps_its_newest_number() {
        let all: Vec<_> = (0..3001).map(|length| Fingerprint::of(&"x".repeat(length))).collect();
        let mut ids = Ids::with_capacity(0);
        for (&id, number) in all[..3000].iter().zip(0..) {
            ids.extend(&[(id, number), (id, number)], |number, earlier| number + earlier.unwrap_or(0));
        }
        assert!(all.iter().map(|&id| ids.get(id)).eq((0..3000).map(|number| Some(2 * number)).chain([None])));
    }
}
