//! What every section of the overview has: a tone, a few words, and its data or the reason for none.

use base::error::{Error, Result};
use serde::Serialize;

/// How good the news is, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "&str")]
pub enum Tone {
    /// It needs fixing.
    Bad,
    /// It is unknown, or worth a look.
    Notable,
    /// It went well.
    Good,
    /// There is nothing to judge.
    Neutral,
}

impl Tone {
    /// Its name in the JSON, and its class on the page.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bad => "bad",
            Self::Notable => "notable",
            Self::Good => "good",
            Self::Neutral => "neutral",
        }
    }

    /// What shows it without colour.
    pub fn symbol(self) -> char {
        match self {
            Self::Bad => '✕',
            Self::Notable => '!',
            Self::Good => '✓',
            Self::Neutral => '–',
        }
    }
}

impl From<Tone> for &str {
    fn from(tone: Tone) -> Self {
        tone.name()
    }
}

/// A state as colour, symbol and word, so that no reader depends on just one. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Mark {
    /// Its colour.
    pub tone: Tone,
    /// Its name.
    pub word: &'static str,
    /// What stands for it where there is no room for the word.
    pub symbol: char,
}

impl Mark {
    /// With the symbol of its tone.
    pub fn new(tone: Tone, word: &'static str) -> Self {
        Self { tone, word, symbol: tone.symbol() }
    }

    /// With a symbol of its own.
    #[must_use]
    pub fn drawn_as(self, symbol: char) -> Self {
        Self { symbol, ..self }
    }

    /// Each distinct mark and how often it occurs, worst first.
    pub fn tally(marks: impl IntoIterator<Item = Self>) -> Vec<(Self, usize)> {
        let mut counts = std::collections::BTreeMap::new();
        for mark in marks {
            *counts.entry(mark).or_default() += 1;
        }
        counts.into_iter().collect()
    }
}

/// How a section stands.
#[derive(Debug, Serialize)]
pub struct Status {
    /// How good that is.
    pub tone: Tone,
    /// In a few words.
    pub headline: String,
    /// What was looked at, or why nothing was.
    pub detail: String,
    /// The command that fills the section, or brings it up to date.
    pub command: Option<String>,
}

/// One part of the overview.
#[derive(Debug, Serialize)]
pub struct Section<T> {
    /// How it stands.
    #[serde(flatten)]
    pub status: Status,
    /// Missing if there is nothing yet, or an error.
    pub data: Option<T>,
    /// Why it could not be gathered.
    pub error: Option<Error>,
}

impl<T> Section<T> {
    pub(super) fn new(tone: Tone, headline: impl Into<String>, detail: impl Into<String>) -> Self {
        let status = Status { tone, headline: headline.into(), detail: detail.into(), command: None };
        Self { status, data: None, error: None }
    }

    pub(super) fn showing(self, data: T) -> Self {
        Self { data: Some(data), ..self }
    }

    /// `arguments` are those of `probity-impact`.
    pub(super) fn suggesting(mut self, arguments: Option<&str>) -> Self {
        self.status.command = arguments.map(|arguments| format!("probity-impact {arguments}"));
        self
    }
}

impl<T> From<Result<Self>> for Section<T> {
    fn from(gathered: Result<Self>) -> Self {
        gathered.unwrap_or_else(|error| {
            let section = Self::new(Tone::Notable, "Could not be read", error.to_string());
            Self { error: Some(error), ..section }
        })
    }
}

/// `2 failed, 1 passed`.
pub(super) fn in_words(tally: &[(Mark, usize)]) -> String {
    tally.iter().map(|(mark, count)| format!("{count} {}", mark.word)).collect::<Vec<_>>().join(", ")
}
