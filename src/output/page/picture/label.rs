//! Writes the text of a box in the picture from the files that it holds, shortened to fit.

use base::path;
use base::text::{count, printable};

use super::fold::{self, File};
use crate::output::overview::Mark;

/// The text and the mark of a box.
pub struct Label {
    /// The mark that the box's files share, if any.
    pub mark: Option<Mark>,
    /// The first line: a file's name or a count of files, shortened to fit.
    pub name: String,
    /// The second line, with the state and the folder.
    pub note: String,
    /// The full, unshortened description.
    pub title: String,
}

impl Label {
    /// The distance from the box's left edge to its text, in pixels.
    pub fn indent(&self) -> usize {
        if self.mark.is_some() { 34 } else { 12 }
    }

    /// Creates the label for `files`, which must not be empty. `room` is the number of characters that fit on
    /// a line.
    pub fn new(files: &[File], room: usize) -> Self {
        let ((first, mark), folder) = (files[0], fold::common_folder(files));
        let word = mark.map(|mark| mark.word);
        let folder = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let (name, word_below, title) = match files.len() {
            1 => (path::name(first).to_owned(), word, first.to_owned()),
            many => {
                let name = word.map_or_else(|| count(many, "file"), |word| format!("{many} {word}"));
                let place = if folder.is_empty() { "several places" } else { &folder };
                (name, None, format!("{} in {place}", count(many, "file")))
            }
        };
        let folder = shorten(&folder, room.saturating_sub(word_below.map_or(0, |word| word.len() + 3)));
        let note = [word_below, Some(&*folder).filter(|folder| !folder.is_empty())];
        Self {
            mark,
            name: shorten(&name, room),
            note: note.into_iter().flatten().collect::<Vec<_>>().join(" · "),
            title: [Some(&*title), word].into_iter().flatten().collect::<Vec<_>>().join(", "),
        }
    }
}

/// `text` in at most `room` characters, without its middle if need be.
fn shorten(text: &str, room: usize) -> String {
    let characters: Vec<_> = printable(text).chars().collect();
    if characters.len() <= room {
        return characters.into_iter().collect();
    }
    // The end of a path tells it from its neighbours.
    let start = room / 4;
    let end = room.saturating_sub(start + 1);
    characters[..start].iter().chain(&['…']).chain(&characters[characters.len() - end..]).collect()
}
