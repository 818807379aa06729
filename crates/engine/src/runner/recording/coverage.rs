//! Tells which functions of a source file ran, from V8's coverage of the script that was made of it.

use std::ops::Range;
use std::path::Path;

use serde::Deserialize;

/// What V8 ran of one script.
#[derive(Debug, Deserialize)]
pub struct Script {
    /// The source file that the script was made of.
    pub file: String,
}

impl Script {
    /// For each of `scripts`, which were all made of the source `text`, whether each of the `bodies` may have run.
    /// A body is the range of bytes of a function's block, with its braces, or of an arrow's expression. `folder`
    /// is that of the recording. An answer is `None` if the script cannot be matched with the source.
    pub fn entered(
        scripts: &[&Self],
        _folder: &Path,
        _text: &str,
        _bodies: &[Range<u32>],
    ) -> Vec<Option<Vec<bool>>> {
        vec![None; scripts.len()]
    }
}
