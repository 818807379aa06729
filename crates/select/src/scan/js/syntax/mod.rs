//! Parses one file into [`Facts`]: its unresolved imports, paths and commands. Start at [`extract`].
//!
//! `script`, `component` and `style` each read one kind of file, and `loose` searches text that is not
//! parsed. `eval`, `calls` and `bindings` evaluate expressions to a [`Value`], and `module` uses them to work
//! out what a config exports. `listing` and `loops` help `script`, and `exported` lists a module's names.
//! `facts` and `value` define the results. `meaning` hashes a script's syntax tree, and `keys` finds what
//! it reads of a manifest.

mod bindings;
mod calls;
mod component;
mod eval;
mod exported;
mod facts;
mod keys;
mod listing;
mod loops;
mod loose;
mod meaning;
mod module;
mod script;
mod style;
mod value;

use std::sync::LazyLock;

use regex::Regex;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

pub use exported::{Exported, exported};
pub use facts::{Command, Facts, Import, Load};
pub use keys::keys_read;
pub use meaning::{Shape, Shapes, is_read_by_tools, meaning};
pub use module::exports_of;
pub use value::{ANCHOR, CWD, GAP, Value};

use base::path;

use crate::scan::Lines;

/// The extensions of scripts.
pub const SCRIPTS: [&str; 8] = ["js", "ts", "tsx", "jsx", "mjs", "cjs", "mts", "cts"];
const COMPONENTS: [&str; 4] = ["vue", "svelte", "astro", "mdx"];
/// The extensions of style sheets.
pub const STYLES: [&str; 6] = ["css", "scss", "sass", "less", "styl", "pcss"];

/// Whether [`extract`] reads a file of this name.
pub fn reads(name: &str) -> bool {
    let extension = path::extension(name);
    SCRIPTS.iter().chain(&COMPONENTS).chain(&STYLES).any(|known| known.eq_ignore_ascii_case(extension))
}

static TEST_WORDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?-u)\b(test|it|describe|suite|specify)[.(]|['"](node:test|ava|tape?)['"]"#));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Parses the file called `name` into its facts. Returns `None` if it does not parse.
pub fn extract(name: &str, text: &str) -> Option<Facts> {
    let extension = path::extension(name).to_ascii_lowercase();
    let lines = Lines::of(text);
    let whole = Block { name, text, start: 0, lines: &lines };
    let mut facts = Facts { may_declare_tests: TEST_WORDS.is_match(text), ..Facts::default() };
    if STYLES.contains(&&*extension) {
        style::read(whole, &extension, &mut facts);
    } else if COMPONENTS.contains(&&*extension) {
        component::read(whole, &extension, &mut facts)?;
    } else {
        script::read(whole, &extension, &mut facts)?;
    }
    Some(facts)
}

/// A stretch of a file that is in one language.
#[derive(Clone, Copy)]
struct Block<'t> {
    name: &'t str,
    text: &'t str,
    start: usize,
    lines: &'t Lines,
}

impl Block<'_> {
    fn line(&self, offset: usize) -> u32 {
        self.lines.at(self.start + offset)
    }

    fn part(self, range: std::ops::Range<usize>) -> Self {
        Self { start: self.start + range.start, text: &self.text[range], ..self }
    }
}

/// Parses as leniently as any runner would. Errors that the parser recovers from are overlooked.
fn parse<'a>(allocator: &'a Allocator, text: &'a str, extension: &str) -> Option<Program<'a>> {
    attempts(allocator, text, extension).find(|parsed| !parsed.panicked).map(|parsed| parsed.program)
}

/// Parses `text`, unless it has any syntax error.
pub fn parse_strictly<'a>(allocator: &'a Allocator, text: &'a str, extension: &str) -> Option<Program<'a>> {
    let parsed = attempts(allocator, text, extension).find(|parsed| !parsed.panicked)?;
    parsed.diagnostics.is_empty().then_some(parsed.program)
}

/// Parses `text` in each dialect that a file with `extension` may be in, the likeliest first.
fn attempts<'a>(
    allocator: &'a Allocator,
    text: &'a str,
    extension: &str,
) -> impl Iterator<Item = ParserReturn<'a>> {
    // TypeScript's grammar also covers the annotations that Babel allows in `.js`.
    let dialects = match extension {
        "ts" | "mts" | "cts" => [SourceType::ts(), SourceType::tsx()],
        "tsx" => [SourceType::tsx(), SourceType::ts()],
        _ => [SourceType::jsx(), SourceType::tsx()],
    };
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    let goals = dialects.map(|dialect| dialect.with_unambiguous(true)).into_iter();
    let dialects = goals.chain([dialects[0].with_module(true)]);
    dialects.map(move |dialect| Parser::new(allocator, text, dialect).with_options(options).parse())
}
