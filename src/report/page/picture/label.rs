//! The words in a box.

use super::fold::{self, File};
use crate::path;
use crate::report::overview::Mark;
use crate::text::{count, printable};

/// What a box says.
pub struct Label {
    pub mark: Option<Mark>,
    /// Its two lines, shortened to fit.
    pub name: String,
    pub note: String,
    /// In full.
    pub title: String,
}

impl Label {
    /// Where its lines start.
    pub fn indent(&self) -> usize {
        if self.mark.is_some() { 34 } else { 12 }
    }

    /// `room` is the number of characters that fit on a line.
    pub fn new(files: &[File], room: usize) -> Self {
        let ((first, mark), folder) = (files[0], fold::common_folder(files));
        let (name, title) = match files.len() {
            1 => (path::name(first).to_owned(), first.to_owned()),
            many if folder.is_empty() => (count(many, "file"), count(many, "file")),
            many => (count(many, "file"), format!("{} in {folder}", count(many, "file"))),
        };
        let word = mark.map(|mark| mark.word);
        let room_for_folder = room.saturating_sub(word.map_or(0, |word| word.len() + 3));
        let folder = (!folder.is_empty()).then(|| shorten(&format!("{folder}/"), room_for_folder));
        Self {
            mark,
            name: shorten(&name, room),
            note: word.into_iter().chain(folder.as_deref()).collect::<Vec<_>>().join(" · "),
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
    let (start, end) = (room.saturating_sub(1) / 2, room / 2);
    characters[..start].iter().chain(&['…']).chain(&characters[characters.len() - end..]).collect()
}
