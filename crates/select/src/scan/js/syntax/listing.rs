//! Records the calls that list a folder, or that pass one to a function which may. Start at [`note_call`].

use std::sync::LazyLock;

use oxc_ast::ast::CallExpression;
use regex::Regex;

use super::calls::Callee;
use super::eval::Evaluator;
use super::facts::path_literal;
use super::{ANCHOR, CWD, Facts, GAP, Value, pattern};
use crate::scan::PathLiteral;

/// How many names and calls are followed for one folder.
const FUEL: usize = 16;
const SHALLOW_LISTERS: &[&str] = &["readdir", "opendir", "readDir"];
const DEEP_LISTERS: &[&str] = &["glob", "globby", "expandGlob", "cp", "copy", "static", "serveStatic"];
/// These take any value, and are called too often to look at each.
const NOT_LISTERS: &[&str] =
    &["expect", "assert", "describe", "it", "test", "suite", "specify", "String", "chdir"];

static SIGNS: LazyLock<Regex> = LazyLock::new(|| pattern(r"read[dD]ir|opendir|[gG]lob(?:[^a]|$)|klaw|fdir"));

/// Whether `text` has a word that code which lists folders nearly always has.
pub fn may_list(text: &str) -> bool {
    SIGNS.is_match(text)
}

/// Records what `call` does with a folder in its first argument. Calls of unknown functions are only looked at
/// if `is_thorough`.
pub fn note_call<'a>(
    call: &'a CallExpression<'a>,
    evaluator: &mut Evaluator<'a>,
    is_thorough: bool,
    line: u32,
    facts: &mut Facts,
) {
    let callee = Callee::of(&call.callee);
    let name = callee.name.trim_end_matches("Sync").trim_end_matches("Async");
    let is_possible =
        || is_thorough && (callee.object.is_empty() || name == "sync") && !NOT_LISTERS.contains(&name);
    let is_shallow = SHALLOW_LISTERS.contains(&name);
    // Buffers and many other things have a `copy`.
    let is_deep = DEEP_LISTERS.contains(&name) && (name != "copy" || matches!(callee.object, "fs" | "fse"));
    if !(is_shallow || is_deep || is_possible()) {
        return;
    }
    let first =
        call.arguments.first().map(|first| evaluator.with_fuel(FUEL).argument(first)).unwrap_or_default();
    let texts: Vec<_> = first.items().into_iter().flat_map(Value::spellings).collect();
    if !is_shallow && !is_deep && !texts.iter().any(|text| text.starts_with([ANCHOR, CWD, '.', '*'])) {
        return;
    }
    let options = call.arguments.get(1).map(|options| evaluator.with_fuel(FUEL).argument(options));
    let options = options.filter(|options| options.entries().next().is_some()).unwrap_or_default();
    let starts = match options.get("cwd") {
        Value::Absent => vec![String::new()],
        start => start.spellings().into_iter().map(|start| start + "/").collect(),
    };
    for text in starts.iter().flat_map(|start| texts.iter().map(move |text| format!("{start}{text}"))) {
        let literal = folder_literal(&text, line);
        if text.starts_with('/') {
            continue;
        }
        if is_shallow || is_deep {
            facts.folders.lists(literal, is_deep || options.get("recursive") == Value::Bool(true));
        } else if let Some(literal) = literal {
            facts.folders.passes(literal);
        }
    }
}

/// Returns the path in `text`, or `None` if it is not known where that starts.
pub fn folder_literal(text: &str, line: u32) -> Option<PathLiteral> {
    path_literal(text, true, line).filter(|_| !text.is_empty() && !text.starts_with(GAP))
}
