//! What the JSON lockfiles of npm and Bun share: types that borrow from the text, and the way in which a
//! package finds those that it needs.

use std::borrow::Cow;

use base::path;
use foldhash::HashMap;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::scan::packages::Outline;

/// A string that borrows from the file, since a lockfile has a hundred thousand of them.
#[derive(Default, Deserialize, PartialEq, Eq, Hash)]
pub struct Text<'t>(#[serde(borrow)] pub Cow<'t, str>);

/// A table of which only the keys matter.
pub type Names<'t> = Entries<'t, IgnoredAny>;

/// The entries of a JSON object, in a list, which is quicker to fill than a map.
pub struct Entries<'t, T>(pub Vec<(Text<'t>, T)>);

impl<T> Default for Entries<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 't, 't, T: Deserialize<'de>> Deserialize<'de> for Entries<'t, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de: 't, 't, T: Deserialize<'de>> Visitor<'de> for Entries<'t, T> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// The installed packages, each under the place that holds it and its name.
#[derive(Default)]
pub struct Installed<'t> {
    at_top: HashMap<&'t str, usize>,
    nested: HashMap<(&'t str, &'t str), usize>,
}

impl<'t> Installed<'t> {
    pub fn insert(&mut self, holder: &'t str, name: &'t str, package: usize) {
        if holder.is_empty() {
            self.at_top.insert(name, package);
        } else {
            self.nested.insert((holder, name), package);
        }
    }

    /// Makes `package`, which is at `place`, need the nearest package for each name in `tables`. One that is not
    /// installed is optional.
    pub fn link<'n>(&self, outline: &mut Outline, package: usize, place: &str, tables: &[&'n Names<'n>]) {
        for (Text(name), _) in tables.iter().flat_map(|table| &table.0) {
            let mut holders =
                std::iter::once(place).chain(path::ancestors(place)).filter(|it| !it.is_empty());
            let nested = holders.find_map(|holder| self.nested.get(&(holder, name)));
            if let Some(&needed) = nested.or_else(|| self.at_top.get(&**name)) {
                outline.add_need(package, needed);
            }
        }
    }
}
