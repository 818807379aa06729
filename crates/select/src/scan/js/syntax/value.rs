//! [`Value`] represents what can be known about a JavaScript expression without running it. Its strings may
//! contain three marker characters: [`ANCHOR`], [`CWD`] and [`GAP`].

use indexmap::IndexMap;

/// Marks a path as relative to a known folder: the file's own, or the project's root in a config.
pub const ANCHOR: char = '\u{1}';
/// Marks a path as relative to the working directory.
pub const CWD: char = '\u{2}';
/// Replaces a part of a string that is computed at run time.
pub const GAP: char = '\u{3}';
/// The key that marks an object which may have more keys.
const MORE: &str = "\u{3}";

/// A JavaScript value, as far as it is known.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// The value is `undefined` or `null`, or the property does not exist.
    #[default]
    Absent,
    /// The value could not be worked out.
    Unknown,
    Bool(bool),
    Text(String),
    Regex(String),
    List(Vec<Value>),
    Object(IndexMap<String, Value>),
    /// The value is one of these, depending on a condition.
    Either(Vec<Value>),
}

impl Value {
    /// Creates an object with these properties.
    pub fn object<const N: usize>(entries: [(&str, Self); N]) -> Self {
        Self::Object(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// Creates a value that may be any of `choices`.
    pub fn either(mut choices: Vec<Self>) -> Self {
        choices.dedup();
        if choices.len() > 1 { Self::Either(choices) } else { choices.pop().unwrap_or_default() }
    }

    /// Returns the property `key`, which is [`Self::Absent`] if the value has no such property.
    pub fn get(&self, key: &str) -> Self {
        match self {
            Self::Object(entries) => entries.get(key).cloned().unwrap_or_default(),
            Self::Either(choices) => Self::either(choices.iter().map(|choice| choice.get(key)).collect()),
            Self::Unknown => Self::Unknown,
            _ => Self::Absent,
        }
    }

    /// Returns this value, or `other` if this value is absent.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self == Self::Absent { other } else { self }
    }

    /// Returns every item or alternative, flattening nested lists and choices.
    pub fn items(&self) -> Vec<&Self> {
        match self {
            Self::List(items) | Self::Either(items) => items.iter().flat_map(Self::items).collect(),
            Self::Absent => Vec::new(),
            _ => vec![self],
        }
    }

    /// Returns every property that this value may have.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let objects = self.items().into_iter().filter_map(|item| match item {
            Self::Object(entries) => Some(entries),
            _ => None,
        });
        objects.flatten().filter(|(key, _)| *key != MORE).map(|(key, value)| (key.as_str(), value))
    }

    /// Returns the string or the source of the regular expression, or `None` unless all of it is known.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Regex(text) if !text.contains(GAP) => Some(text),
            _ => None,
        }
    }

    /// Returns every fully known string among the items and alternatives.
    pub fn texts(&self) -> Vec<&str> {
        self.items().into_iter().filter_map(Self::text).collect()
    }

    /// Returns the fully known strings that do not depend on a condition.
    pub fn certain_texts(&self) -> Vec<&str> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::certain_texts).collect(),
            _ => self.text().into_iter().collect(),
        }
    }

    /// Returns every string that this value may be, with a [`GAP`] for each unknown part.
    pub fn spellings(&self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text.clone()],
            Self::Either(choices) => choices.iter().flat_map(Self::spellings).collect(),
            _ => vec![GAP.into()],
        }
    }

    /// Whether the value is certainly present, with all its items or keys known.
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

    /// Whether part of the value could not be worked out. An absent value is not partial.
    pub fn is_partial(&self) -> bool {
        !self.items().into_iter().all(Self::is_known)
    }

    /// Combines two objects like `{ ...self, ...other }`.
    #[must_use]
    pub fn spread(self, other: Self) -> Self {
        self.combine(other, |_, new| new)
    }

    /// Combines two values like Vite's `mergeConfig`: objects merge at any depth, and lists are concatenated.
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

    /// Marks the value as partial, because code that was not evaluated may have changed it.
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
