//! Reads the output of `madge --json`, which is `{ file: [dependency, ...] }`, into a [`Draft`].

use super::draft::Draft;
use super::json::{Fault, Outline, Reader};
use super::{Producer, ReadOptions, paths};

/// Returns `None` if the JSON is not in this format. Many settings files also map keys to lists of strings,
/// so most of the names must look like files.
pub fn read(reader: &mut Reader, outline: &Outline, _: &ReadOptions) -> Result<Option<Draft>, Fault> {
    if !paths::mostly_files(outline.keys().map(String::as_str)) {
        return Ok(None);
    }
    let mut draft = Draft::new(Producer::Madge);
    for (file, &at) in outline {
        let from = draft.files.intern(file);
        let listed = reader.value(at, |dependencies| {
            for dependency in dependencies.items()? {
                draft.link(from, dependency.as_str()?, "imports");
            }
            Some(())
        })?;
        if listed.is_none() {
            return Ok(None);
        }
    }
    Ok(paths::mostly_files(draft.files.iter()).then_some(draft))
}
