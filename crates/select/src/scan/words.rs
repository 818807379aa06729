//! Collects the strings in a file that could be a module's bare name, as in `load("upper")`, and finds the
//! modules that have those names.

use serde::{Deserialize, Serialize};

use super::{FileId, Sources};
use crate::conventions::Language;

const MAX_LENGTH: usize = 40;
/// A word is ignored if more modules than this have it as their name, as is common for `utils`.
const MAX_NAMESAKES: usize = 3;

/// A list of words. They are stored in one string, since a file has many and few are ever looked at.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Words(String);

impl Words {
    /// Adds `text` if it is a single word, and otherwise ignores it.
    pub fn add(&mut self, text: &str) {
        let is_word = (2..=MAX_LENGTH).contains(&text.len())
            && text.chars().all(|character| character.is_alphanumeric() || matches!(character, '_' | '-'));
        if is_word {
            self.0.extend([text, " "]);
        }
    }

    /// Returns the words, including duplicates.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator(' ')
    }

    /// Returns the modules in `language` whose name is one of the words.
    pub fn modules(&self, sources: &Sources, language: Language) -> impl Iterator<Item = FileId> {
        let namesakes = self.iter().map(|word| sources.modules_called(word));
        let modules = namesakes.filter(|modules| modules.len() <= MAX_NAMESAKES).flatten().copied();
        modules.filter(move |&module| Language::of(sources.path(module)) == Some(language))
    }
}
