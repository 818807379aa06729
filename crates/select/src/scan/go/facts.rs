//! Parses one Go file into [`Facts`]: its unresolved imports, embedded files and paths. Start at [`extract`].

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use crate::scan::grammar::{self, line_of, text_of};
use crate::scan::{Base, PathLiteral};

const TEST_PREFIXES: &[&str] = &["Test", "Example", "Fuzz", "Benchmark"];
/// Functions whose first argument is a path.
const READERS: &[&str] = &["Open", "ReadFile", "ReadDir", "DirFS", "Glob", "ParseGlob", "Walk", "WalkDir"];

/// What parsing one Go file finds. Each number is a line.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The import paths.
    pub(super) imports: Vec<(String, u32)>,
    /// Strings that may be packages, in a file that runs the `go` command.
    pub(super) built: Vec<(String, u32)>,
    /// The patterns of `//go:embed`.
    pub(super) embedded: Vec<(String, u32)>,
    /// The strings that may be file paths.
    pub(super) paths: Vec<PathLiteral>,
    /// True if the file has no test function. It is negated so that a file that does not parse, and gets the
    /// default, still counts as a test.
    pub(super) declares_no_tests: bool,
}

/// Parses a file. Returns `None` if a syntax error may hide an import, which an error after them cannot.
pub fn extract(text: &str) -> Option<Facts> {
    let tree = grammar::parse(tree_sitter_go::LANGUAGE, text)?;
    let mut facts = Facts { declares_no_tests: !tree.root_node().has_error(), ..Facts::default() };
    let (mut runs_go, mut is_past_imports, mut is_broken) = (false, false, false);
    grammar::walk(&tree, |node| {
        let field = |name| node.child_by_field_name(name).map_or("", |child| text_of(child, text));
        is_broken |= !is_past_imports && (node.is_error() || node.is_missing());
        match node.kind() {
            "import_spec" => {
                is_broken |= node.has_error();
                facts.imports.push((unquote(field("path")).to_owned(), line_of(node)));
                return false;
            }
            "function_declaration" => {
                is_past_imports = true;
                let name = field("name");
                let is_test = name != "TestMain" && TEST_PREFIXES.iter().any(|it| name.starts_with(it));
                facts.declares_no_tests &= !is_test;
            }
            "func" | "type" | "var" | "const" => is_past_imports = true,
            "comment" => {
                let patterns = text_of(node, text).strip_prefix("//go:embed ").unwrap_or_default();
                let patterns = shlex::split(patterns.replace('`', "\"").trim_end()).unwrap_or_default();
                facts.embedded.extend(patterns.into_iter().map(|pattern| (pattern, line_of(node))));
            }
            "call_expression" => facts.paths.extend(path_in_call(node, field("function"), text)),
            "interpreted_string_literal" | "raw_string_literal" => {
                let string = unquote(text_of(node, text));
                runs_go |= string == "go" || string.starts_with("go ");
                facts.paths.extend(PathLiteral::guess(&with_wildcards(string), line_of(node)));
                if let Some(pattern) = string.strip_prefix("file://") {
                    let line = line_of(node);
                    facts.paths.push(PathLiteral {
                        pattern: with_wildcards(pattern),
                        base: Base::Somewhere,
                        line,
                    });
                }
                let words =
                    string.split(' ').take(8).filter(|word| word.starts_with('.') || word.contains('/'));
                facts.built.extend(words.map(|word| (word.to_owned(), line_of(node))));
                return false;
            }
            _ => {}
        }
        true
    });
    if !runs_go && !facts.imports.iter().any(|(path, _)| path.ends_with("/gexec")) {
        facts.built.clear();
    }
    (!is_broken).then_some(facts)
}

/// Removes the quotes around a Go string literal.
pub fn unquote(literal: &str) -> &str {
    literal.trim_matches(['"', '`'])
}

/// Turns a format string for `Sprintf` into a pattern, with `*` for each verb.
fn with_wildcards(string: &str) -> String {
    ["%s", "%d", "%v"].iter().fold(string.to_owned(), |string, verb| string.replace(verb, "*"))
}

fn path_in_call(call: Node, function: &str, text: &str) -> Option<PathLiteral> {
    let count = match function.rsplit_once('.')? {
        ("filepath" | "path", "Join") => usize::MAX,
        (_, name) if READERS.contains(&name) => 1,
        _ => return None,
    };
    let arguments = call.child_by_field_name("arguments")?;
    let part =
        |node: Node| if node.kind().ends_with("string_literal") { unquote(text_of(node, text)) } else { "*" };
    let mut cursor = arguments.walk();
    let given = arguments.named_children(&mut cursor).filter(|node| !node.is_extra());
    let parts: Vec<_> = given.take(count).map(part).skip_while(|part| *part == "*").collect();
    (!parts.is_empty()).then(|| PathLiteral {
        pattern: parts.join("/"),
        base: Base::Somewhere,
        line: line_of(call),
    })
}
