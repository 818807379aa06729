//! Hashes Go and Rust by their tree-sitter trees, leaving out what gofmt and rustfmt change.

use tree_sitter::Node;

use super::Meaning;
use crate::graph::digest;
use crate::scan::grammar::{self, text_of};

/// Hashes a Go file.
pub fn of_go(text: &str) -> Option<Meaning> {
    // cgo compiles a comment, and an example is compared with one.
    if text.contains("\"C\"") || text.contains("func Example") {
        return None;
    }
    let is_directive = |comment: Node, text: &str| {
        let rest = text_of(comment, text).get(2..).unwrap_or_default();
        let word = rest.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
        (word.len() < rest.len() && word.starts_with(':'))
            || ["export ", "extern ", "line ", "nolint", " +", " import "]
                .iter()
                .any(|it| rest.starts_with(it))
    };
    Hasher { text, is_read: is_directive, has_optional_semicolons: true }.file(tree_sitter_go::LANGUAGE)
}

/// Hashes a Rust file.
pub fn of_rust(text: &str) -> Option<Meaning> {
    if text.contains("line!(") || text.contains("column!(") {
        return None;
    }
    // A doc comment is an attribute, which macros and doctests read.
    let is_doc = |comment: Node, _: &str| comment.child_by_field_name("doc").is_some();
    Hasher { text, is_read: is_doc, has_optional_semicolons: false }.file(tree_sitter_rust::LANGUAGE)
}

struct Hasher<'t> {
    text: &'t str,
    /// Whether a tool reads a comment.
    is_read: fn(Node, &str) -> bool,
    has_optional_semicolons: bool,
}

impl Hasher<'_> {
    fn file(&self, language: impl Into<tree_sitter::Language>) -> Option<Meaning> {
        let tree = grammar::parse(language, self.text)?;
        (!tree.root_node().has_error()).then(|| self.node(tree.root_node()).into())
    }

    fn node(&self, node: Node) -> u128 {
        if node.child_count() == 0 || is_comment(node) || node.kind().ends_with("string_literal") {
            return digest(&(node.kind_id(), text_of(node, self.text).trim_end()));
        }
        let mut cursor = node.walk();
        let children =
            node.children(&mut cursor).filter(|&it| !is_comment(it) || (self.is_read)(it, self.text));
        let mut children: Vec<_> = children.collect();
        self.drop_separators(node, &mut children);

        let (mut ordered, mut unordered, mut is_annotated) = (Vec::new(), 0_u128, false);
        for child in children {
            let hash = self.node(self.unwrapped(node, child));
            // Formatters sort a run of imports, to no effect. An attribute belongs to the one after it.
            let is_import =
                matches!(child.kind(), "import_spec" | "use_declaration") || node.kind() == "use_list";
            if is_import && !is_annotated {
                unordered = unordered.wrapping_add(hash);
            } else {
                ordered.extend([std::mem::take(&mut unordered), hash]);
            }
            is_annotated = child.kind() == "attribute_item" || is_comment(child);
        }
        digest(&(node.kind_id(), ordered, unordered))
    }

    /// Removes the separators among the `children` of `node`, where the shape of the tree says what they say.
    fn drop_separators(&self, node: Node, children: &mut Vec<Node>) {
        let token = |child: &Node| (!child.is_named()).then(|| text_of(*child, self.text).trim());
        if node.kind().starts_with("token_") {
            // A macro gets its tokens as they are. rustfmt only adds a comma to the end of `vec![]`.
            let name = node.parent().and_then(|call| call.child_by_field_name("macro"));
            if name.is_some_and(|name| text_of(name, self.text) == "vec")
                && let [.., comma, _] = &children[..]
                && token(comma) == Some(",")
            {
                children.remove(children.len() - 2);
            }
            return;
        }
        // Only its comma tells `(a,)` from `(a)`, and only semicolons tell the clauses of a `for` apart.
        let is_lone = matches!(node.kind(), "tuple_pattern" | "tuple_type") && children.len() <= 4;
        let keeps_semicolons = !self.has_optional_semicolons || node.kind() == "for_clause";
        children.retain(|child| match token(child) {
            Some("") => false,
            Some(",") => is_lone,
            Some(";") => keeps_semicolons,
            _ => true,
        });
    }

    /// The expression in `child`, if its parentheses or braces only group what the tree groups anyway.
    fn unwrapped<'n>(&self, parent: Node, child: Node<'n>) -> Node<'n> {
        let is_wrapper = match child.kind() {
            // In Rust, `(a.b)()` calls a field and `a.b()` a method.
            "parenthesized_expression" => parent.kind() != "call_expression",
            "block" => matches!(parent.kind(), "match_arm" | "closure_expression"),
            _ => false,
        };
        let inner = child.named_child(0).filter(|_| is_wrapper && child.child_count() == 3);
        let is_expression = |inner: &Node| !is_comment(*inner) && !text_of(*inner, self.text).ends_with(';');
        inner.filter(is_expression).map_or(child, |inner| self.unwrapped(parent, inner))
    }
}

fn is_comment(node: Node) -> bool {
    node.kind().ends_with("comment")
}
