//! Detects that a file is unchanged from its metadata (its [`Stamp`]), without reading it.
//!
//! A file is "settled" once its last change is at least one tick of the file system's clock in the past. Only
//! then is any further write sure to change its stamp.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Kernels stamp files from a clock that ticks every 16 ms at the slowest.
const FINE_TICK: Duration = Duration::from_millis(20);
/// FAT rounds to two seconds, HFS+ and some network drives to one.
const COARSE_TICK: Duration = Duration::from_millis(2020);

/// A file's metadata, reduced to what changes when its content does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    inode: u64,
    modified: Duration,
    /// The status change time (`ctime`) on Unix, which no tool can set back.
    changed: Duration,
}

impl Stamp {
    /// The stamp of the file that `metadata` describes.
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map(since_epoch).unwrap_or_default();
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            let (seconds, nanos) = (metadata.ctime().try_into(), metadata.ctime_nsec().try_into());
            (metadata.ino(), Duration::new(seconds.unwrap_or(0), nanos.unwrap_or(0)))
        };
        // A copy keeps its source's time of modification, but not that of creation.
        #[cfg(windows)]
        let (inode, changed) = (std::os::windows::fs::MetadataExt::creation_time(metadata), modified);
        Self { size: metadata.len(), inode, modified, changed }
    }

    /// Whether every write after `moment` is sure to produce a different stamp.
    ///
    /// Two writes within one tick of the clock get the same times, so only what was read from a settled file
    /// may be cached under its stamp.
    pub fn is_settled_at(&self, moment: SystemTime) -> bool {
        self.settles() <= since_epoch(moment)
    }

    /// Whether the file may have been written or replaced after `moment`, even if its modification time was
    /// set back.
    pub fn has_changed_since(&self, moment: SystemTime) -> bool {
        self.changed >= since_epoch(moment)
    }

    /// Waits for a file that was just written to settle, if that is a matter of milliseconds.
    pub fn wait_to_settle(&self) {
        let left = self.settles().saturating_sub(since_epoch(SystemTime::now()));
        if left <= FINE_TICK {
            std::thread::sleep(left);
        }
    }

    fn settles(&self) -> Duration {
        let is_coarse = self.changed.subsec_nanos().is_multiple_of(10_000_000);
        self.changed + if is_coarse { COARSE_TICK } else { FINE_TICK }
    }
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_of_whole_seconds_takes_longer_to_settle() {
        let stamp = |changed| Stamp { size: 1, inode: 1, modified: changed, changed };
        let later = UNIX_EPOCH + Duration::from_millis(100_500);
        assert!(stamp(Duration::new(100, 1234)).is_settled_at(later));
        assert!(!stamp(Duration::new(100, 499_001_234)).is_settled_at(later));
        assert!(!stamp(Duration::new(100, 0)).is_settled_at(later));
    }
}
