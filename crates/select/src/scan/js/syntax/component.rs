//! Extracts facts from files that wrap scripts and styles in markup: Vue, Svelte, Astro and MDX. Each
//! embedded block is passed to the reader for its language.

use std::sync::LazyLock;

use regex::Regex;

use super::{Block, Facts, Load, loose, pattern, script, style};

/// A comment, or the opening tag of a block with its attributes.
static OPENING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)<!--.*?-->|<(script|style)((?-u:\s)(?:"[^"]*"|'[^']*'|[^"'>])*)?>"#));
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?-u:\b)(lang|src|type) *= *["']?([^"' >]+)"#));
static COMPONENT_TAG: LazyLock<Regex> = LazyLock::new(|| pattern("<(?:[A-Z]|[a-z]+-)[A-Za-z0-9-]*"));

/// Adds the facts of a component. Returns `None` if a block is not closed or a script does not parse.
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
        read_markup(file.part(at..whole.start()), facts);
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
    read_markup(file.part(at..text.len()), facts);
    Some(())
}

fn read_markup(block: Block, facts: &mut Facts) {
    loose::read(block, &Load::Guess, facts);
    for tag in COMPONENT_TAG.find_iter(block.text) {
        facts.auto_imports.add(&tag.as_str()[1..]);
    }
}
