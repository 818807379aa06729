//! Parses Python's TOML and INI config files into one representation, [`Config`], which is queried by key.

use base::path;
use configparser::ini::Ini;
use toml::{Table, Value};

use crate::scan::{Sources, guarded};

/// One config file. A file that is missing or does not parse has no values.
#[derive(Default)]
pub struct Config {
    /// True if the file exists and could be read.
    pub exists: bool,
    /// The file's raw text.
    pub text: String,
    table: Table,
}

impl Config {
    /// Reads the file called `name` in `folder`, and parses it if its extension is that of TOML or INI.
    pub fn read(sources: &Sources, folder: &str, name: &str) -> Self {
        let text = path::join(folder, name).and_then(|path| sources.text(sources.find(&path)?));
        let Some(text) = text else { return Self::default() };
        let table = match path::extension(name) {
            "toml" => guarded(&text, || text.parse().ok()),
            "ini" | "cfg" => ini(&text),
            _ => None,
        };
        Self { exists: true, table: table.unwrap_or_default(), text }
    }

    /// Parses INI text that another config contains as a string.
    pub fn of_ini(text: &str) -> Self {
        Self { exists: true, table: ini(text).unwrap_or_default(), text: text.to_owned() }
    }

    /// Returns the names of an INI file's sections.
    pub fn sections(&self) -> impl Iterator<Item = &str> {
        self.table.keys().map(String::as_str)
    }

    /// Returns the whole text of an INI file's option, if it is set.
    pub fn option(&self, section: &str, name: &str) -> Option<&str> {
        self.table.get(section)?.get(name)?.as_str()
    }

    /// Returns the values at `keys`, a path separated by spaces. It descends into lists, and `*` matches any
    /// key.
    pub fn get(&self, keys: &str) -> Vec<&Value> {
        let mut keys = keys.split(' ');
        let first = keys.next().and_then(|key| self.table.get(key));
        keys.fold(first.into_iter().collect(), |values, key| {
            let entries = values.into_iter().flat_map(items).filter_map(Value::as_table).flatten();
            entries.filter(|(name, _)| key == "*" || *name == key).map(|(_, value)| value).collect()
        })
    }

    /// Returns the strings at `keys`. Each line of an INI value counts as one string.
    pub fn strings(&self, keys: &str) -> Vec<&str> {
        self.get(keys).into_iter().flat_map(lines).collect()
    }

    /// Returns the entries of the tables at `keys`.
    pub fn entries(&self, keys: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.get(keys).into_iter().filter_map(Value::as_table).flatten()
    }
}

fn ini(text: &str) -> Option<Table> {
    let mut parser = Ini::new_cs();
    parser.set_multiline(true);
    parser.set_inline_comment_symbols(Some(&[]));
    let sections = parser.read(text.to_owned()).ok()?.into_iter().map(|(name, options)| {
        let options = options.into_iter().map(|(key, value)| (key, value.unwrap_or_default().into()));
        (name, Value::Table(options.collect()))
    });
    Some(sections.collect())
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Returns the trimmed, non-empty lines of a string, or of each string in a list.
pub fn lines(value: &Value) -> impl Iterator<Item = &str> {
    let strings = items(value).iter().filter_map(Value::as_str);
    strings.flat_map(str::lines).map(str::trim).filter(|line| !line.is_empty())
}

/// Splits a string into words as a shell would, or returns the strings of a list.
pub fn words(value: &Value) -> Vec<String> {
    match value.as_str() {
        Some(text) => {
            shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(String::from).collect())
        }
        None => lines(value).map(String::from).collect(),
    }
}
