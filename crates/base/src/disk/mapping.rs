//! [`Mapping`]: a memory-mapped file that another program can truncate without killing this process.
#![expect(unsafe_code, reason = "mapping a file that others may change is unsafe by nature")]

use std::fs::File;
use std::io;
use std::ops::{Deref, Range};

use memmap2::Mmap;

/// A read-only mapping. Its bytes may change at any time, so a reader must treat them as untrusted and check
/// [`Self::is_intact`] before using what it read.
#[derive(Debug)]
pub struct Mapping {
    // Declared first so that it drops first: the SIGBUS handler must forget the addresses before the unmap.
    #[cfg(unix)]
    guard: super::sigbus::Guard,
    map: Mmap,
}

impl Mapping {
    /// Maps the whole of `file`.
    pub fn open(file: &File) -> io::Result<Self> {
        // SAFETY: a truncation is absorbed by the guard on Unix and refused by Windows. A write in
        // place only changes bytes, which every reader checks against a stamp or a checksum.
        let map = unsafe { Mmap::map(file)? };
        Ok(Self {
            #[cfg(unix)]
            guard: super::sigbus::Guard::over(&map)?,
            map,
        })
    }

    /// False once the file was truncated and a read past its new end returned zeros.
    pub fn is_intact(&self) -> bool {
        #[cfg(unix)]
        return !self.guard.has_faulted();
        #[cfg(not(unix))]
        true
    }

    /// Releases the memory pages of `range`. They are paged in again if they are read later.
    pub fn release(&self, range: Range<usize>) {
        let length = range.end.min(self.len()).saturating_sub(range.start);
        #[cfg(unix)]
        if length > 0 {
            // SAFETY: the mapping is never written, so dropping its pages loses nothing.
            let _ = unsafe {
                self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, length)
            };
        }
        #[cfg(not(unix))]
        let _ = length;
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.map
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Write;

    use super::*;

    fn file_of_ones() -> File {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&vec![1; 1 << 20]).unwrap();
        file
    }

    #[test]
    fn a_truncated_file_reads_as_zeros_and_says_so() {
        let (truncated, whole) = (file_of_ones(), file_of_ones());
        let (hit, spared) = (Mapping::open(&truncated).unwrap(), Mapping::open(&whole).unwrap());
        truncated.set_len(0).unwrap();
        assert!(hit.iter().rev().all(|&byte| byte == 0));
        assert!(spared.iter().all(|&byte| byte == 1));
        assert_eq!((hit.is_intact(), spared.is_intact()), (false, true));
    }

    #[test]
    fn released_pages_can_be_read_again() {
        let mapping = Mapping::open(&file_of_ones()).unwrap();
        mapping.release(5000..usize::MAX);
        assert!(mapping.iter().all(|&byte| byte == 1));
    }

    #[test]
    fn a_dropped_mapping_frees_its_guard() {
        let file = file_of_ones();
        assert!((0..2000).all(|_| Mapping::open(&file).is_ok()));
    }
}
