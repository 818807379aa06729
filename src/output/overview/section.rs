//! The types that all sections of the overview share. A [`Section`] has a [`Status`] and its data or an
//! error. A [`Tone`] says how good a result is, and a [`Mark`] says how to show one item's state.

use base::error::{Error, Result};
use serde::Serialize;

/// How good the news is, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "&str")]
pub enum Tone {
    /// Something needs fixing.
    Bad,
    /// Something is unknown, or worth a look.
    Notable,
    /// All went well.
    Good,
    /// There is nothing to judge.
    Neutral,
}

impl Tone {
    /// The tone's name in the JSON, and its CSS class on the page.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bad => "bad",
            Self::Notable => "notable",
            Self::Good => "good",
            Self::Neutral => "neutral",
        }
    }

    /// The symbol that shows the tone without colour.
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
    /// The tone, which sets the colour.
    pub tone: Tone,
    /// The name of the state.
    pub word: &'static str,
    /// The symbol that is shown where there is no room for the word.
    pub symbol: char,
}

impl Mark {
    /// Creates a mark with the default symbol of its tone.
    pub fn new(tone: Tone, word: &'static str) -> Self {
        Self { tone, word, symbol: tone.symbol() }
    }

    /// Replaces the mark's symbol.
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

/// The summary of a section.
#[derive(Debug, Serialize)]
pub struct Status {
    /// How good the section's result is.
    pub tone: Tone,
    /// The result in a few words.
    pub headline: String,
    /// What was looked at, or why nothing was.
    pub detail: String,
    /// The command that fills the section, or brings it up to date.
    pub command: Option<String>,
}

/// One part of the overview.
#[derive(Debug, Serialize)]
pub struct Section<T> {
    /// The section's summary.
    #[serde(flatten)]
    pub status: Status,
    /// The section's data. `None` if there is nothing to show yet, or there was an error.
    pub data: Option<T>,
    /// The error that kept the section from being gathered, if any.
    pub error: Option<Error>,
}

impl<T> Section<T> {
    /// Creates a section with a summary and no data.
    pub(super) fn new(tone: Tone, headline: impl Into<String>, detail: impl Into<String>) -> Self {
        let status = Status { tone, headline: headline.into(), detail: detail.into(), command: None };
        Self { status, data: None, error: None }
    }

    /// Attaches the section's data.
    pub(super) fn showing(self, data: T) -> Self {
        Self { data: Some(data), ..self }
    }

    /// Suggests running `probity-impact` with `arguments`. `None` suggests nothing.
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

/// Formats a tally, as in `2 failed, 1 passed`.
pub(super) fn in_words(tally: &[(Mark, usize)]) -> String {
    tally.iter().map(|(mark, count)| format!("{count} {}", mark.word)).collect::<Vec<_>>().join(", ")
}
