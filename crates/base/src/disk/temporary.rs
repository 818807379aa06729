//! A temporary folder that is cleaned up even if its process is killed: a later process removes it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Once;

use tempfile::TempDir;

const PREFIX: &str = "probity-impact-";
/// This file is locked while the owning process lives. A folder without it is still being created, or was
/// kept on purpose.
const LOCK: &str = "in-use";

/// A folder in the system's temp folder, which is removed when this value is dropped.
#[derive(Debug)]
pub struct TemporaryFolder {
    // Declared first, since Windows cannot remove a folder while a file in it is open.
    _lock: File,
    temporary: TempDir,
    real: PathBuf,
}

impl TemporaryFolder {
    /// Creates a folder with `purpose` in its name. The first call in a process also removes the folders that
    /// killed processes left behind.
    pub fn new(purpose: &str) -> io::Result<Self> {
        static SWEEP: Once = Once::new();
        SWEEP.call_once(remove_abandoned);
        let temporary = tempfile::Builder::new().prefix(&format!("{PREFIX}{purpose}-")).tempdir()?;
        let real = dunce::canonicalize(temporary.path())?;
        let lock = tempfile::NamedTempFile::new_in(&real)?;
        lock.as_file().lock()?;
        Ok(Self { _lock: lock.persist(real.join(LOCK))?, temporary, real })
    }

    /// The folder's path, with symlinks resolved.
    pub fn path(&self) -> &Path {
        &self.real
    }

    /// Leaves the folder on disk permanently.
    pub fn keep(&mut self) {
        self.temporary.disable_cleanup(true);
        let _ = std::fs::remove_file(self.real.join(LOCK));
    }
}

fn remove_abandoned() {
    let entries = std::env::temp_dir().read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        if File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            // Another user's folder is theirs to remove.
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}
