//! Cleans a checkout for the next version. Files that are unchanged since they were written are kept, so that
//! they need not be written again.

use std::io;
use std::path::Path;
use std::time::SystemTime;

use base::disk::Stamp;
use base::git::Entry;
use foldhash::HashMap;
use rayon::prelude::*;

type Written = HashMap<String, (Entry, Stamp)>;

/// Removes everything in `root` except `.git` and the unchanged files of `written`, and returns those files.
pub fn all_but(root: &Path, mut written: Written) -> io::Result<Written> {
    let untouched = sweep(root, "", &written, SystemTime::now())?;
    Ok(untouched.iter().filter_map(|path| written.remove_entry(path)).collect())
}

fn sweep(folder: &Path, prefix: &str, written: &Written, now: SystemTime) -> io::Result<Vec<String>> {
    let entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    let kept = entries.par_iter().map(|entry| {
        let (path, metadata) =
            (format!("{prefix}{}", entry.file_name().to_string_lossy()), entry.metadata()?);
        if path == ".git" {
            return Ok(Vec::new());
        }
        if metadata.is_dir() {
            let kept = sweep(&entry.path(), &format!("{path}/"), written, now)?;
            return if kept.is_empty() { std::fs::remove_dir(entry.path()).map(|()| kept) } else { Ok(kept) };
        }
        if written
            .get(&path)
            .is_some_and(|(_, stamp)| *stamp == Stamp::of(&metadata) && stamp.is_settled_at(now))
        {
            return Ok(vec![path]);
        }
        // On Windows, a link to a folder is removed as a folder.
        std::fs::remove_file(entry.path()).or_else(|_| std::fs::remove_dir(entry.path())).map(|()| Vec::new())
    });
    Ok(kept.collect::<io::Result<Vec<_>>>()?.concat())
}
