//! Parses one Rust file into [`Facts`]: its modules, paths and tests. Start at [`extract`].
//!
//! It reads tokens instead of the syntax tree, since macros declare modules and tests too.

use std::collections::BTreeSet;
use std::mem;

use serde::{Deserialize, Serialize};

use super::attributes::{declares_test, is_test_only};
use crate::scan::grammar::{self, line_of, text_of};
use crate::scan::{Base, PathLiteral};

/// Functions, macros and attributes whose string is a path from the package's folder.
const READERS: &[&str] =
    &["join", "new", "from", "read_dir", "include_dir", "migrate", "embed_migrations", "folder"];
/// The words that may follow a code fence that rustdoc compiles.
const DOCTEST_MARKS: &[&str] = &["", "rust", "should_panic", "no_run", "compile_fail", "test_harness"];

/// What parsing one Rust file finds.
#[derive(Debug, Default, Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "each is a finding of its own")]
pub struct Facts {
    /// False for a file that is too large or too slow to parse, whose other facts are then empty.
    pub(super) is_parsed: bool,
    /// The modules that the file declares with `mod name;`.
    pub(super) modules: Vec<Module>,
    /// The strings that may be file paths.
    pub(super) paths: Vec<PathLiteral>,
    /// Files that are included as documentation, and so may hold doctests.
    pub(super) docs: Vec<String>,
    /// The lowercase names that appear before `::`, which include the crates that the file uses.
    pub(super) qualifiers: BTreeSet<String>,
    /// The crates that an attribute may name in a string, as `#[serde(with = "hex")]` does.
    pub(super) strings: BTreeSet<String>,
    /// True if the file has a test attribute.
    pub(super) has_tests: bool,
    /// True if the file's doc comments have code that rustdoc compiles.
    pub(super) has_doctests: bool,
    /// True if the file has a `main` or calls a macro at item level, either of which may define tests.
    pub(super) may_hide_tests: bool,
    /// True if the file may have modules of unknown names, made by a macro or hidden by a syntax error.
    pub(super) may_hide_modules: bool,
}

/// A `mod name;` declaration.
#[derive(Debug, Serialize, Deserialize)]
pub struct Module {
    /// The inline modules around the declaration, as a relative folder.
    pub folder: String,
    /// The module's name, without any `r#`.
    pub name: String,
    /// True if the name is written with `r#`, which the names of the module's tests then have too.
    pub is_raw: bool,
    /// The values of `#[path]`, of which `cfg_attr` can give several.
    pub paths: Vec<String>,
    /// True if the module is only compiled for tests.
    pub is_for_tests: bool,
    /// The line of the declaration.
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

/// Parses the file called `name`. Returns `None` if parsing takes too long.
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

    let values =
        reader.tokens.windows(2).filter(|pair| pair[0] == "=").filter_map(|pair| pair[1].strip_prefix('"'));
    let names = values.filter_map(|value| value.split(['"', ':']).next());
    let is_name =
        |name: &&str| !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    let strings = names.filter(is_name).map(String::from).collect();
    let mut facts = Facts { is_parsed: true, strings, ..reader.facts };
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
                facts.has_tests |= name.is_some_and(|name| declares_test(name));
                self.is_for_tests |= name == Some(&"cfg")
                    && is_test_only(
                        &attribute.iter().copied().take_while(|it| *it != "]").collect::<String>(),
                    );
            }
            // The end of `#[cfg_attr(condition, test)]`.
            [",", name, ")", "]", "fn" | "async" | "#", ..] if declares_test(name) => {
                facts.has_tests |=
                    before.iter().rev().take_while(|it| **it != "#").any(|it| *it == "cfg_attr");
            }
            ["path", "=", path, "]" | ")", ..] => self.paths.extend(unquote(path).map(String::from)),
            ["mod", name, ";", ..] if !name.starts_with('$') => facts.modules.push(Module {
                folder: self.blocks.iter().flatten().map(String::as_str).collect::<Vec<_>>().join("/"),
                name: name.trim_start_matches("r#").to_owned(),
                is_raw: name.starts_with("r#"),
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
            // The whole chain of joins was already recorded at its first call.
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

fn unquote(token: &str) -> Option<&str> {
    token.trim_start_matches(['b', 'r']).trim_matches('#').strip_prefix('"')?.strip_suffix('"')
}

/// Turns a format string into a pattern, with `*` for each placeholder.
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
