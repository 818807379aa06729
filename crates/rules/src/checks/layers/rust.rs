//! Finds the modules of its own crate that a Rust file refers to, and resolves them to files. The scanner's
//! links are too coarse for layers, since it links whole crates as Cargo builds them. Start at [`imports`].

use base::path;
use select::scan;
use select::scan::rust::{attributes, modules};
use tree_sitter::{Node, Parser};

use super::import::Import;
use crate::checks::version::Version;

/// A path as it is written, such as `base::git::Repo`.
struct Named {
    segments: Vec<String>,
    /// The name that a `use` binds the path to.
    name: Option<String>,
    /// How many `mod name { }` blocks enclose the path.
    nesting: usize,
    line: u32,
}

/// Returns the files of the same crate that `path` refers to outside its tests. `None` if it cannot be read.
pub fn imports<'a>(version: &Version<'a>, path: &str) -> Option<Vec<Import<'a>>> {
    let text = version.text(path)?;
    let named = scan::guarded(&text, || {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_rust::LANGUAGE.into()).ok()?;
        let mut reader = Reader { text: &text, named: Vec::new(), nesting: 0 };
        reader.items(parser.parse(&*text, None)?.root_node());
        Some(reader.named)
    })?;
    let resolved = named.into_iter().filter_map(|named| resolve(version, path, named));
    Some(resolved.filter(|import| import.target != path).collect())
}

struct Reader<'t> {
    text: &'t str,
    named: Vec<Named>,
    nesting: usize,
}

impl Reader<'_> {
    fn text(&self, node: Node) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn items(&mut self, parent: Node) {
        let mut is_for_tests = false;
        for node in parent.named_children(&mut parent.walk()) {
            match node.kind() {
                "attribute_item" => is_for_tests |= attributes::is_test_only(self.text(node)),
                _ if node.is_extra() || std::mem::take(&mut is_for_tests) => {}
                "visibility_modifier" => {}
                "use_declaration" => self.tree(node.child_by_field_name("argument"), &[]),
                "scoped_identifier" | "scoped_type_identifier" if !self.text(node).contains('<') => {
                    self.note(node, self.segments(&[], Some(node)), None);
                }
                "token_tree" => self.tokens(node),
                kind => {
                    self.nesting += usize::from(kind == "mod_item");
                    self.items(node);
                    self.nesting -= usize::from(kind == "mod_item");
                }
            }
        }
    }

    /// Expands `a::{b, c::d as e}`.
    fn tree(&mut self, node: Option<Node>, prefix: &[String]) {
        let Some(node) = node.filter(|node| !node.is_extra()) else { return };
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            "use_list" => {
                node.named_children(&mut node.walk()).for_each(|item| self.tree(Some(item), prefix));
            }
            "scoped_use_list" => self.tree(field("list"), &self.segments(prefix, field("path"))),
            "use_as_clause" => {
                let alias = field("alias").map(|alias| self.text(alias).to_owned());
                self.note(node, self.segments(prefix, field("path")), alias);
            }
            _ => {
                let segments = self.segments(prefix, Some(node));
                self.note(node, segments.clone(), segments.last().cloned());
            }
        }
    }

    /// A macro's arguments are bare tokens, in which a path is a run of names between `::`.
    fn tokens(&mut self, tree: Node) {
        let tokens: Vec<_> = tree.children(&mut tree.walk()).collect();
        for run in tokens.chunk_by(|a, b| a.kind() == "::" || b.kind() == "::") {
            if run.len() > 1 {
                let names =
                    run.iter().step_by(2).map(|&name| self.text(name).trim_start_matches('$').to_owned());
                self.note(run[0], names.collect(), None);
            }
            run.iter().filter(|token| token.kind() == "token_tree").for_each(|&inner| self.tokens(inner));
        }
    }

    fn segments(&self, prefix: &[String], path: Option<Node>) -> Vec<String> {
        let own = path.into_iter().flat_map(|path| self.text(path).split("::"));
        let own = own.map(|segment| segment.trim().trim_start_matches("r#").to_owned());
        prefix.iter().cloned().chain(own.filter(|segment| segment != "self")).collect()
    }

    fn note(&mut self, at: Node, segments: Vec<String>, name: Option<String>) {
        let line = u32::try_from(at.start_position().row + 1).unwrap_or(0);
        self.named.push(Named { segments, name, nesting: self.nesting, line });
    }
}

/// Resolves a Rust path to the file of its deepest module. A module is represented by the folder that holds
/// its child modules.
fn resolve<'a>(version: &Version<'a>, from: &str, named: Named) -> Option<Import<'a>> {
    let file_in =
        |folder: &str, names: &[&str]| names.iter().find_map(|name| version.file(&path::join(folder, name)?));
    let file_of = |module: &str| modules::files_of(module).iter().find_map(|file| version.file(file));
    let root_in = |folder: &str| file_in(folder, &["lib.rs", "main.rs"]);

    let mut module = modules::folder_of(from, matches!(path::stem(from), "lib" | "main")).to_owned();
    let supers = named.segments.iter().take_while(|segment| *segment == "super").count();
    let mut rest = &named.segments[supers..];
    if rest.first().is_some_and(|first| first == "crate") {
        path::ancestors(from).find(|folder| root_in(folder).is_some())?.clone_into(&mut module);
        rest = &rest[1..];
    }
    for _ in 0..supers.saturating_sub(named.nesting) {
        module.truncate(path::parent(&module).len());
    }
    while let [first, after @ ..] = rest
        && let Some(inner) = path::join(&module, first).filter(|inner| file_of(inner).is_some())
    {
        (module, rest) = (inner, after);
    }
    let target = version.sources().path(file_of(&module).or_else(|| root_in(&module))?);
    Some(Import {
        target,
        line: named.line,
        is_type_only: false,
        item: rest.first().cloned(),
        name: named.name,
    })
}
