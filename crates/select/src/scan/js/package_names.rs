//! Finds the names of npm packages in text that is not an import, such as a command line or a setting.

use super::resolve::split_name;
use crate::scan::{Links, Mention};

/// The npm packages that the words of `text`, such as a command line or a setting, may name.
pub fn npm_names_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !(letter.is_ascii_alphanumeric() || "@/._-".contains(letter)));
    words.filter_map(|word| {
        let inside = word.rsplit("node_modules/").next()?.trim_start_matches(".bin/");
        let name = split_name(inside).0;
        name.starts_with(|first: char| first.is_ascii_lowercase() || first == '@').then_some(name)
    })
}

/// Records each npm package that a word of `text` may name.
pub fn link_named_in(text: &str, links: &mut Links) {
    npm_names_in(text).for_each(|name| links.to_package(name, Mention::Named, 0));
}
