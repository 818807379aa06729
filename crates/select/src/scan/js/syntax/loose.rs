//! Finds imports with regular expressions in text that is not parsed: markup, Flow, and code in strings.

use std::sync::LazyLock;

use regex::Regex;

use super::{Block, Facts, Load, pattern};

static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:(?-u:\b)(?:from|import|require|requireActual|mock)[ \t\r\n(]*["'`]([^"'`\n]+)|["'](\.\.?/[^"'\n]+))"#,
    )
});
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:require\(|import[ (]|from )["']([^"'\n]+)["']"#));

/// Records everything in `block` that looks like a specifier as an import.
pub fn read(block: Block, load: &Load, facts: &mut Facts) {
    for found in SPECIFIER.captures_iter(block.text).filter_map(|found| found.get(1).or_else(|| found.get(2)))
    {
        let specifier = match found.as_str().split_once("${") {
            Some((start, _)) => format!("{start}{}", super::GAP),
            None => found.as_str().to_owned(),
        };
        let is_mocked = block.text[..found.start()].trim_end_matches(['"', '\'', '(']).ends_with("mock");
        facts.import(specifier, if is_mocked { Load::Mock } else { load.clone() }, block.line(found.start()));
    }
}

/// Returns the specifiers of the imports that are written in `code`.
pub fn imports_in(code: &str) -> impl Iterator<Item = &str> {
    let has_quotes = code.contains(['"', '\'']);
    has_quotes
        .then(|| IMPORT.captures_iter(code))
        .into_iter()
        .flatten()
        .map(|found| found.extract::<1>().1[0])
}
