//! Converts the positions that JavaScript tools give, in UTF-16 units, to bytes, and finds the innermost of some
//! nested ranges at a position.

use std::ops::Range;

/// Converts offsets in one text from UTF-16 units to bytes.
pub struct Units {
    /// The offset after each character that is not ASCII, in units and in bytes.
    marks: Vec<(u32, u32)>,
}

impl Units {
    /// `text` must be shorter than 4 GiB.
    pub fn new(text: &str) -> Self {
        let (mut marks, mut units, mut bytes) = (vec![(0, 0)], 0, 0);
        for character in text.chars().take(if text.is_ascii() { 0 } else { usize::MAX }) {
            units += offset(character.len_utf16());
            bytes += offset(character.len_utf8());
            if !character.is_ascii() {
                marks.push((units, bytes));
            }
        }
        Self { marks }
    }

    pub fn to_bytes(&self, units: u32) -> u32 {
        let mark = self.marks[self.marks.partition_point(|mark| mark.0 <= units) - 1];
        mark.1.saturating_add(units - mark.0)
    }

    fn to_units(&self, bytes: u32) -> u32 {
        let mark = self.marks[self.marks.partition_point(|mark| mark.1 <= bytes) - 1];
        mark.0 + (bytes - mark.1)
    }
}

/// Converts the lines and columns of a source map to bytes.
pub struct Lines {
    units: Units,
    /// Where each line starts, and then where the text ends, in bytes.
    starts: Vec<u32>,
}

impl Lines {
    /// The first line's columns count from the byte `first`.
    pub fn new(text: &str, first: usize) -> Self {
        let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let starts = [first].into_iter().chain(later).chain([text.len()]).map(offset).collect();
        Self { units: Units::new(text), starts }
    }

    /// `None` if the text has no such place.
    pub fn to_bytes(&self, line: u32, column: u32) -> Option<u32> {
        let &[start, end, ..] = self.starts.get(line as usize..)? else { return None };
        Some(self.units.to_bytes(self.units.to_units(start).checked_add(column)?)).filter(|&at| at < end)
    }
}

/// Ranges of which any two are apart, or one within the other.
pub struct Nesting {
    /// Each place at which the innermost range changes, with the index of the new one.
    changes: Vec<(u32, Option<usize>)>,
}

impl Nesting {
    pub fn new(ranges: &[Range<u32>]) -> Self {
        let mut order: Vec<_> = (0..ranges.len()).collect();
        order.sort_by_key(|&index| (ranges[index].start, std::cmp::Reverse(ranges[index].end)));
        let (mut changes, mut open) = (vec![(0, None)], Vec::<usize>::new());
        for next in order.into_iter().map(Some).chain([None]) {
            let start = next.map_or(u32::MAX, |index| ranges[index].start);
            while let Some(closed) = open.pop_if(|index| ranges[*index].end <= start) {
                changes.push((ranges[closed].end, open.last().copied()));
            }
            changes.push((start, next));
            open.extend(next);
        }
        Self { changes }
    }

    /// The index of the innermost range that holds `at`.
    pub fn innermost(&self, at: u32) -> Option<usize> {
        self.changes[self.changes.partition_point(|change| change.0 <= at) - 1].1
    }
}

/// A length or place in a text, as the parser counts it. The parser refuses texts for which this would be wrong.
pub fn offset(bytes: usize) -> u32 {
    u32::try_from(bytes).unwrap_or(u32::MAX)
}
