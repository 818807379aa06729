//! Tells which functions of a source file ran, from V8's coverage of the script that was made of it. Start at
//! [`Script::entered`].
//!
//! V8 counts in the generated text, which a runner has often transformed and wrapped. `generated` finds the
//! functions of that text, and `matching` ties each function of the source to those that hold its code. A function
//! only counts as not entered if it has such ties, and none of them ran.

mod generated;
mod matching;
mod positions;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::Path;

use foldhash::HashMap;
use generated::Generated;
use matching::Ties;
use serde::Deserialize;

/// What V8 ran of one script.
#[derive(Clone, Debug, Deserialize)]
pub struct Script {
    /// The source file that the script was made of.
    pub file: String,
    /// The name of the file that holds the script's text, in the folder of the recording.
    text: String,
    /// Where each function that ran starts and ends in that text, in UTF-16 units. An empty range stands for code
    /// that is no function in the text, such as that of a class's fields.
    ran: Vec<(u32, u32)>,
}

impl Script {
    /// For each of `scripts`, which were all made of the source `text`, whether each of the `bodies` may have run.
    /// A body is the range of bytes of a function's block, with its braces, or of an arrow's expression. `folder`
    /// is that of the recording. An answer is `None` if the script cannot be matched with the source.
    pub fn entered(
        scripts: &[&Self],
        folder: &Path,
        text: &str,
        bodies: &[Range<u32>],
    ) -> Vec<Option<Vec<bool>>> {
        let mut matched: HashMap<&str, Option<(Generated, Ties)>> = HashMap::default();
        let answers = scripts.iter().map(|script| {
            let (generated, ties) = matched
                .entry(&script.text)
                .or_insert_with(|| {
                    let code = std::fs::read_to_string(folder.join(&script.text)).ok()?;
                    let generated = Generated::parse(&code)?;
                    let ties = Ties::find(&code, &generated, text, bodies)?;
                    Some((generated, ties))
                })
                .as_ref()?;
            Some(ties.entered(&generated.ran(&script.ran)?))
        });
        let answers: Vec<_> = answers.collect();
        if let Some((script, _)) = scripts.iter().zip(&answers).find(|(_, answer)| answer.is_none()) {
            base::log::note(|| format!("the coverage of {} does not match its source", script.file));
        }
        answers
    }
}
