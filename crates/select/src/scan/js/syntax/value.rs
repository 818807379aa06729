//! What can be known of an expression without running it.

use indexmap::IndexMap;

/// Starts a path that is anchored to a known folder: the file's own, or the root in a config.
pub const ANCHOR: char = '\u{1}';
/// Starts a path from the working directory.
pub const CWD: char = '\u{2}';
/// Stands for text that is computed.
pub const GAP: char = '\u{3}';
/// The key that marks an object which may have more keys.
const MORE: &str = "\u{3}";

/// A JavaScript value, as far as it is known.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Absent,
    Unknown,
    Bool(bool),
    Text(String),
    Regex(String),
    List(Vec<Value>),
    Object(IndexMap<String, Value>),
    /// One of these, depending on a condition.
    Either(Vec<Value>),
}

impl Value {
    /// An object with these keys.
    pub fn object<const N: usize>(entries: [(&str, Self); N]) -> Self {
        Self::Object(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// One of `choices`.
    pub fn either(mut choices: Vec<Self>) -> Self {
        choices.dedup();
        if choices.len() > 1 { Self::Either(choices) } else { choices.pop().unwrap_or_default() }
    }

    /// The property `key`.
    pub fn get(&self, key: &str) -> Self {
        match self {
            Self::Object(entries) => entries.get(key).cloned().unwrap_or_default(),
            Self::Either(choices) => Self::either(choices.iter().map(|choice| choice.get(key)).collect()),
            Self::Unknown => Self::Unknown,
            _ => Self::Absent,
        }
    }

    /// This, or `other` if this is absent.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self == Self::Absent { other } else { self }
    }

    /// Every value that this may be or list.
    pub fn items(&self) -> Vec<&Self> {
        match self {
            Self::List(items) | Self::Either(items) => items.iter().flat_map(Self::items).collect(),
            Self::Absent => Vec::new(),
            _ => vec![self],
        }
    }

    /// Every property that this may have.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let objects = self.items().into_iter().filter_map(|item| match item {
            Self::Object(entries) => Some(entries),
            _ => None,
        });
        objects.flatten().filter(|(key, _)| *key != MORE).map(|(key, value)| (key.as_str(), value))
    }

    /// The text, if all of it is known.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Regex(text) if !text.contains(GAP) => Some(text),
            _ => None,
        }
    }

    /// Every known text that this may be or list.
    pub fn texts(&self) -> Vec<&str> {
        self.items().into_iter().filter_map(Self::text).collect()
    }

    /// The texts that this is or lists under every condition.
    pub fn certain_texts(&self) -> Vec<&str> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::certain_texts).collect(),
            _ => self.text().into_iter().collect(),
        }
    }

    /// Every way that this may read as a string, with gaps.
    pub fn spellings(&self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text.clone()],
            Self::Either(choices) => choices.iter().flat_map(Self::spellings).collect(),
            _ => vec![GAP.into()],
        }
    }

    /// Whether this is sure to be there, with all its items or keys known.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Absent | Self::Unknown => false,
            Self::Text(text) => !text.contains(GAP),
            Self::List(items) => items.iter().flat_map(Self::items).all(Self::is_known),
            Self::Either(choices) => choices.iter().all(Self::is_known),
            Self::Object(entries) => !entries.contains_key(MORE),
            Self::Bool(_) | Self::Regex(_) => true,
        }
    }

    /// Whether some of this could not be read.
    pub fn is_partial(&self) -> bool {
        !self.items().into_iter().all(Self::is_known)
    }

    /// `{ ...self, ...other }`.
    #[must_use]
    pub fn spread(self, other: Self) -> Self {
        self.combine(other, |_, new| new)
    }

    /// Vite's `mergeConfig`: objects merge at any depth, and lists are joined.
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        self.combine(other, |old, new| match (old, new) {
            (old, Self::Absent) => old,
            (Self::Absent, new) | (Self::Text(_) | Self::Bool(_), new @ (Self::Text(_) | Self::Bool(_))) => {
                new
            }
            (old @ Self::Object(_), new @ Self::Object(_)) => old.merge(new),
            (old, new) => Self::List(vec![old, new]),
        })
    }

    fn combine(self, other: Self, both: fn(Self, Self) -> Self) -> Self {
        let mut entries = match self {
            Self::Object(entries) => entries,
            Self::Absent => IndexMap::new(),
            first => return Self::object([]).combine(first, both).combine(other, both),
        };
        if other.is_partial() {
            entries.insert(MORE.to_owned(), Self::Unknown);
        }
        let keys: indexmap::IndexSet<_> = other.entries().map(|(key, _)| key).collect();
        for key in keys {
            let slot = entries.entry(key.to_owned()).or_default();
            let old = std::mem::take(slot);
            *slot = match other.get(key) {
                new @ Self::Either(_) if matches!(other, Self::Either(_)) => Self::either(vec![old, new]),
                new => both(old, new),
            };
        }
        Self::Object(entries)
    }

    /// Marks that code which was not followed may have changed this.
    #[must_use]
    pub fn opened(self) -> Self {
        match self {
            Self::List(items) => Self::List([items, vec![Self::Unknown]].concat()),
            Self::Object(_) | Self::Either(_) => self.spread(Self::Unknown),
            _ => Self::Unknown,
        }
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Absent,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => Self::Text(number.to_string()),
            Json::String(text) => Self::Text(text.clone()),
            Json::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Json::Object(entries) => {
                Self::Object(entries.iter().map(|(key, value)| (key.clone(), value.into())).collect())
            }
        }
    }
}
