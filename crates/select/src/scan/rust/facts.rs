//! What one Rust file says. It is read from the tokens, since macros declare modules and tests too.

use std::collections::BTreeSet;
use std::mem;

use serde::{Deserialize, Serialize};

use crate::scan::grammar::{self, line_of, text_of};
use crate::scan::{Base, PathLiteral};

/// Functions, macros and attributes whose string is a path from the package's folder.
const READERS: &[&str] =
    &["join", "new", "from", "read_dir", "include_dir", "migrate", "embed_migrations", "folder"];
/// The words that may follow a code fence that rustdoc compiles.
const DOCTEST_MARKS: &[&str] = &["", "rust", "should_panic", "no_run", "compile_fail", "test_harness"];

#[derive(Debug, Default, Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "each is a finding of its own")]
pub struct Facts {
    pub(super) modules: Vec<Module>,
    pub(super) paths: Vec<PathLiteral>,
    /// Files that are included as documentation, and so may hold doctests.
    pub(super) docs: Vec<String>,
    /// The lowercase names that stand before `::`, among which are the crates in use.
    pub(super) qualifiers: BTreeSet<String>,
    pub(super) has_tests: bool,
    pub(super) has_doctests: bool,
    /// It has a `main`, or calls a macro where items stand.
    pub(super) may_hide_tests: bool,
    /// It has modules that cannot be named: a macro makes them, or a syntax error may hide them.
    pub(super) may_hide_modules: bool,
}

/// `mod name;`
#[derive(Debug, Serialize, Deserialize)]
pub struct Module {
    /// The inline modules around it, as folders.
    pub folder: String,
    pub name: String,
    /// From `#[path]`, of which `cfg_attr` can give several.
    pub paths: Vec<String>,
    pub is_for_tests: bool,
    pub line: u32,
}

/// The tokens, and what the attributes so far say about the next item.
#[derive(Default)]
struct Reader<'t> {
    facts: Facts,
    tokens: Vec<&'t str>,
    lines: Vec<u32>,
    /// For each open brace, the folder that it adds if it is a module's.
    blocks: Vec<Option<String>>,
    paths: Vec<String>,
    is_for_tests: bool,
}

pub fn extract(name: &str, text: &str) -> Option<Facts> {
    let tree = grammar::parse(tree_sitter_rust::LANGUAGE, text)?;
    let (mut reader, mut docs) = (Reader::default(), String::new());
    grammar::walk(&tree, |node| {
        let token = text_of(node, text);
        if node.kind().ends_with("_comment") {
            docs.extend(
                node.child_by_field_name("doc").into_iter().flat_map(|doc| [text_of(doc, text), "\n"]),
            );
        } else if node.child_count() == 0 || node.kind().ends_with("string_literal") {
            reader.tokens.push(token);
            reader.lines.push(line_of(node));
        } else {
            return true;
        }
        false
    });
    (0..reader.tokens.len()).for_each(|at| reader.read(at, name == "build.rs"));

    let mut facts = reader.facts;
    facts.may_hide_modules |= tree.root_node().has_error();
    facts.has_doctests = has_doctests(&docs);
    if facts.has_doctests {
        let befores =
            docs.split("::").filter_map(|it| it.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next());
        facts
            .qualifiers
            .extend(befores.filter(|name| name.starts_with(char::is_lowercase)).map(String::from));
    }
    Some(facts)
}

impl Reader<'_> {
    fn read(&mut self, at: usize, is_build_script: bool) {
        let (before, rest) = self.tokens.split_at(at);
        let facts = &mut self.facts;
        match rest {
            ["#", "[", attribute @ ..] => {
                let name = attribute.iter().take_while(|it| !matches!(**it, "(" | "]" | "=")).last();
                facts.has_tests |= name.is_some_and(|name| is_test_attribute(name));
                self.is_for_tests |= attribute.starts_with(&["cfg", "(", "test", ")"]);
            }
            // The end of `#[cfg_attr(condition, test)]`.
            [",", name, ")", "]", "fn" | "async" | "#", ..] if is_test_attribute(name) => {
                facts.has_tests |=
                    before.iter().rev().take_while(|it| **it != "#").any(|it| *it == "cfg_attr");
            }
            ["path", "=", path, "]" | ")", ..] => self.paths.extend(unquote(path).map(String::from)),
            ["mod", name, ";", ..] if !name.starts_with('$') => facts.modules.push(Module {
                folder: self.blocks.iter().flatten().map(String::as_str).collect::<Vec<_>>().join("/"),
                name: name.trim_start_matches("r#").to_owned(),
                paths: mem::take(&mut self.paths),
                is_for_tests: self.is_for_tests,
                line: self.lines[at],
            }),
            ["mod", _, ";", ..] | ["mod", "$", _, ";", ..] | ["automod", "::", ..] => {
                facts.may_hide_modules = true;
            }
            ["{", ..] => {
                let name =
                    if let [.., "mod", name] = before { Some(name.trim_start_matches("r#")) } else { None };
                self.blocks.push(name.map(|name| self.paths.pop().unwrap_or_else(|| name.to_owned())));
            }
            ["}", ..] => drop(self.blocks.pop()),
            ["fn", "main", ..] => facts.may_hide_tests = true,
            [name, "!", "(" | "{" | "[", ..] if name.starts_with(char::is_alphabetic) => {
                facts.may_hide_tests |= self.blocks.iter().all(Option::is_some);
            }
            [name, "::", ..] | ["use" | "crate", name, ";" | "as", ..]
                if name.starts_with(char::is_lowercase) =>
            {
                if !facts.qualifiers.contains(*name) {
                    facts.qualifiers.insert((*name).to_owned());
                }
            }
            [token, after @ ..] => {
                if let Some(string) = unquote(token) {
                    facts.note_string(string, before, after, is_build_script, self.lines[at]);
                }
            }
            [] => {}
        }
        if matches!(rest[0], ";" | "{" | "}") {
            self.paths.clear();
            self.is_for_tests = false;
        }
    }
}

impl Facts {
    fn note_string(
        &mut self,
        string: &str,
        before: &[&str],
        after: &[&str],
        is_build_script: bool,
        line: u32,
    ) {
        let from = |base, pattern: &str| Some(PathLiteral { pattern: pattern.to_owned(), base, line });
        let string = string.rsplit("rerun-if-changed=").next().unwrap_or(string);
        let pattern = with_wildcards(string.trim_start_matches("$CARGO_MANIFEST_DIR"));
        let inside = pattern.trim_start_matches("*/").trim_start_matches('/');
        let is_plain = !inside.contains([' ', '\n', ':']) && inside.contains(char::is_alphanumeric);
        self.paths.extend(match before {
            [start @ .., "include" | "include_str" | "include_bytes", "!", "("] => {
                self.docs.extend(start.ends_with(&["doc", "="]).then(|| string.to_owned()));
                from(Base::Here, string)
            }
            _ if !is_plain => None,
            // The first of a chain of joins has noted them all.
            [.., "join", "(", first, ")", ".", "join", "("] if unquote(first).is_some() => None,
            [.., reader, "(" | "="] | [.., reader, "!", "("] if READERS.contains(reader) => {
                let joins = after.chunks(5).map_while(|chunk| match chunk {
                    [")", ".", "join", "(", part] => Some(unquote(part).unwrap_or("*")),
                    _ => None,
                });
                from(Base::Somewhere, &std::iter::once(inside).chain(joins).collect::<Vec<_>>().join("/"))
            }
            [.., "\"CARGO_MANIFEST_DIR\"", ")", ","] => from(Base::Somewhere, inside),
            _ if is_build_script => from(Base::Somewhere, inside),
            _ => PathLiteral::guess(inside, line),
        });
    }
}

/// `test`, `tokio::test`, `rstest`, `test_case`, `wasm_bindgen_test`, `quickcheck` and their like.
fn is_test_attribute(name: &str) -> bool {
    name.ends_with("test") || name.starts_with("test_") || name == "quickcheck"
}

fn unquote(token: &str) -> Option<&str> {
    token.trim_start_matches(['b', 'r']).trim_matches('#').strip_prefix('"')?.strip_suffix('"')
}

/// A format string as a pattern.
fn with_wildcards(string: &str) -> String {
    let mut pieces = string.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| text + "*" + piece.split_once('}').map_or(piece, |(_, rest)| rest))
}

/// Whether Markdown has a fenced block that rustdoc compiles.
pub fn has_doctests(docs: &str) -> bool {
    let lines = docs.lines().map(|line| line.trim_start_matches([' ', '*', '>']));
    let fences = lines.filter(|line| line.starts_with("```") || line.starts_with("~~~"));
    fences.step_by(2).any(|fence| {
        let mut marks = fence.trim_start_matches(['`', '~']).split([',', ' ']).map(str::trim);
        marks.all(|mark| {
            DOCTEST_MARKS.contains(&mark) || mark.starts_with("edition") || mark.starts_with("E0")
        })
    })
}
