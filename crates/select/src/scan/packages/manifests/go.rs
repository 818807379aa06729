//! Reads a `go.mod`.

use tree_sitter::Node;

use crate::scan::grammar::{self, text_of};
use crate::scan::guarded;
use crate::scan::packages::{Audience, Outline, Role};

/// Reads a `go.mod`.
pub fn read(text: &str) -> Result<Outline, String> {
    // The grammar ends each directive with a line feed.
    let text = format!("{text}\n");
    guarded(&text, || directives(&text)).ok_or_else(|| "it does not parse".into())
}

fn directives(text: &str) -> Option<Outline> {
    let tree = grammar::parse(tree_sitter_gomod_orchard::LANGUAGE, text)?;
    let mut outline = Outline::default();
    grammar::walk(&tree, |node| {
        let words = || {
            let mut cursor = node.walk();
            let parts = node.named_children(&mut cursor).filter(|part: &Node| !part.is_extra());
            parts.map(|part| text_of(part, text).trim_matches(['"', '`'])).collect::<Vec<_>>()
        };
        let directive = node.kind().split('_').next().unwrap_or_default();
        match node.kind() {
            "require_spec" | "replace_spec" => {
                let words = words();
                outline.declare(words.first().unwrap_or(&""), Role::Library, (directive, &words));
            }
            _ if matches!(directive, "source" | "require" | "replace") => return true,
            // Retractions speak to the module's users.
            _ if !node.is_named() || matches!(directive, "comment" | "retract") => {}
            _ => outline.add_key(directive, Audience::All, words()),
        }
        false
    });
    (!tree.root_node().has_error()).then(|| outline.finished())
}
