//! The strings of a file that could be a module's bare name, as in `load("upper")`.

use serde::{Deserialize, Serialize};

use super::{FileId, Sources};
use crate::conventions::Language;

const MAX_LENGTH: usize = 40;
/// A word that more modules than this go by, such as `utils`, names none of them.
const MAX_NAMESAKES: usize = 3;

/// Kept in one string, since a file has many and few are ever looked at.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Words(String);

impl Words {
    /// Keeps `text` if it is one word.
    pub fn add(&mut self, text: &str) {
        let is_word = (2..=MAX_LENGTH).contains(&text.len())
            && text.chars().all(|character| character.is_alphanumeric() || matches!(character, '_' | '-'));
        if is_word {
            self.0.extend([text, " "]);
        }
    }

    /// The words, with repeats.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator(' ')
    }

    /// The modules in `language` that one of the words is the name of.
    pub fn modules(&self, sources: &Sources, language: Language) -> impl Iterator<Item = FileId> {
        let namesakes = self.iter().map(|word| sources.modules_called(word));
        let modules = namesakes.filter(|modules| modules.len() <= MAX_NAMESAKES).flatten().copied();
        modules.filter(move |&module| Language::of(sources.path(module)) == Some(language))
    }
}
