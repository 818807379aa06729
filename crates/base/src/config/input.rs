//! Deserializes the JSON that users write, with errors that name the offending key. Start at [`parse`].

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::error::{Code, Error, Result};

/// Deserializes `value`. An error has the given `code` and names `source`, the file or argument that the
/// value came from.
pub fn parse<T: DeserializeOwned>(value: Value, source: &str, code: Code) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let problem = error.inner().to_string();
        let key = error.path().to_string();
        match problem.strip_prefix("unknown field ") {
            Some(names) => Error::new(code, source, format!("unknown key \"{key}\""), suggest(names)),
            None if key == "." => Error::new(code, source, problem, "Correct it"),
            None => Error::new(code, source, format!("{problem} for \"{key}\""), "Correct the value"),
        }
    })
}

/// Suggests a remedy for an unknown key. `names` is the rest of serde's message: the unknown key and then the
/// known keys, each in backticks.
fn suggest(names: &str) -> String {
    let mut names = names.split('`').skip(1).step_by(2);
    let typed = names.next().unwrap_or_default().to_lowercase();
    let known: Vec<&str> = names.filter(|name| !name.starts_with('$')).collect();
    let likeness = |name: &str| strsim::jaro_winkler(&typed, &name.to_lowercase());
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) > 0.75 => format!("Rename it to \"{nearest}\""),
        _ => format!("Use one of: {}", known.join(", ")),
    }
}

/// A list, which may be written without its brackets when it has one item.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "types", derive(schemars::JsonSchema, ts_rs::TS), schemars(inline))]
#[serde(untagged)]
pub enum OneOrMany<T> {
    /// The only item.
    One(T),
    /// Any number of items.
    Many(Vec<T>),
}

impl<T> OneOrMany<T> {
    /// The items.
    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }
}

// A derived untagged enum would replace the item's own error with "did not match any variant".
impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ByShape<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for ByShape<T> {
            type Value = OneOrMany<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string or a list")
            }

            fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Self::Value, E> {
                T::deserialize(StrDeserializer::new(text)).map(OneOrMany::One)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(OneOrMany::One)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items)).map(OneOrMany::Many)
            }
        }

        deserializer.deserialize_any(ByShape(PhantomData))
    }
}
