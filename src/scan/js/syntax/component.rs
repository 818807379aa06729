//! Files that wrap scripts and styles in markup: Vue, Svelte, Astro and MDX.

use std::sync::LazyLock;

use regex::Regex;

use super::{Block, Facts, Load, script, style};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// A comment, or the opening tag of a block with its attributes.
static OPENING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)<!--.*?-->|<(script|style)((?-u:\s)(?:"[^"]*"|'[^']*'|[^"'>])*)?>"#));
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?-u:\b)(lang|src|type) *= *["']?([^"' >]+)"#));
static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:(?-u:\b)(?:from|import|require|requireActual|mock)[ \t\r\n(]*["'`]([^"'`\n]+)|["'](\.\.?/[^"'\n]+))"#,
    )
});

/// Adds the facts of a component. `None` if one of its scripts does not parse.
pub fn read(file: Block, extension: &str, facts: &mut Facts) -> Option<()> {
    let text = file.text;
    let mut at = 0;
    if extension == "astro" && text.trim_start().starts_with("---") {
        let start = text.find("---")? + 3;
        at = start + text[start..].find("\n---")?;
        script::read(file.part(start..at), "ts", facts)?;
    }
    while let Some(opening) = OPENING.captures_at(text, at).filter(|_| extension != "mdx") {
        let whole = opening.get(0)?;
        read_loosely(file.part(at..whole.start()), &Load::Guess, facts);
        at = whole.end();
        let Some(tag) = opening.get(1).map(|tag| tag.as_str()) else { continue };
        let attributes = opening.get(2).map_or("", |attributes| attributes.as_str());
        let attribute = |wanted| {
            let mut found = ATTRIBUTE.captures_iter(attributes).map(|found| found.extract().1);
            found.find_map(|[name, value]| (name == wanted).then_some(value))
        };
        if let Some(source) = attribute("src") {
            facts.import(source, Load::Maybe, file.line(whole.start()));
        }
        if attributes.ends_with('/') {
            continue;
        }
        let body = file.part(at..at + text[at..].find(&format!("</{tag}"))?);
        at += body.text.len();
        if tag == "style" {
            style::read(body, attribute("lang").unwrap_or("css"), facts);
        } else if attribute("type").is_none_or(|kind| kind == "module" || kind.ends_with("script")) {
            script::read(body, attribute("lang").unwrap_or("ts"), facts)?;
        }
    }
    read_loosely(file.part(at..text.len()), &Load::Guess, facts);
    Some(())
}

/// Takes whatever looks like a specifier from text that the parser has no grammar for: markup and Flow.
pub fn read_loosely(block: Block, load: &Load, facts: &mut Facts) {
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
