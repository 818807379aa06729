//! Lowers imports.

use ruff_python_ast::{Alias, Identifier, StmtImport, StmtImportFrom};

use super::span_of;
use crate::syntax::Slot::{Name, Other, Source};
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::{Role, Slot};

impl Lower for StmtImport {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.node(slot, Role::Import, "import_statement", span_of(self)).add(Name, &self.names);
    }
}

impl Lower for StmtImportFrom {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let span = span_of(self);
        let mut node = to.node(slot, Role::Import, "import_from_statement", span.clone());
        let module = self.module.as_ref().map(Dotted);
        if self.level == 0 {
            node.add(Source, &module);
        } else {
            let start = node.tokens_around(node.next("from", span.start).end).1[0].start;
            let last = self.module.as_ref().map_or_else(|| node.next("import", start), span_of);
            let dots = start..node.tokens_around(last.start).0.last().map_or(start, |dot| dot.end);
            let end = if module.is_some() { last.end } else { dots.end };
            let mut path = node.other(Source, "relative_import", start..end);
            path.leaf(Other, Role::Other, "import_prefix", dots).add(Other, &module);
        }
        node.add(Name, &self.names);
    }
}

impl Lower for Alias {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match &self.asname {
            None if self.name.as_str() == "*" => drop(to.other(Other, "wildcard_import", span_of(self))),
            None => Dotted(&self.name).lower(to, slot),
            Some(alias) => {
                let mut node = to.other(slot, "aliased_import", span_of(self));
                node.add(Name, &Dotted(&self.name)).add(Slot::Alias, alias);
            }
        }
    }
}

/// A name such as `a.b`, which is one identifier to Ruff.
struct Dotted<'a>(&'a Identifier);

impl Lower for Dotted<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let span = span_of(self.0);
        let tokens = to.tokens_around(span.start).1.iter().take_while(|token| token.end <= span.end);
        let names: Vec<_> = tokens.step_by(2).cloned().collect();
        let mut node = to.node(slot, Role::Member, "dotted_name", span);
        for name in names {
            node.leaf(Other, Role::Name, "identifier", name);
        }
    }
}
