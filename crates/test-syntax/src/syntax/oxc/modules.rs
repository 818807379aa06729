//! Lowers imports and exports.

use oxc_ast::ast::{
    ExportDefaultDeclarationKind, ExportSpecifier, ImportDeclaration, ImportDeclarationSpecifier,
    ModuleDeclaration, ModuleExportName, TSImportEqualsDeclaration, TSModuleReference,
};
use oxc_span::{GetSpan, Span};

use crate::syntax::Slot::{Alias, Name, Other, Source, Value};
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::{Role, Slot};

impl Lower for ModuleDeclaration<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let is_import = matches!(self, Self::ImportDeclaration(_));
        let kind = if is_import { "import_statement" } else { "export_statement" };
        let mut node = to.node(slot, Role::Import, kind, self.span());
        match self {
            Self::ImportDeclaration(it) => import_clause(&mut node, it),
            Self::ExportDeclaration(it) => it.declaration.lower(&mut node, Other),
            Self::ExportDefaultDeclaration(it) => it.declaration.lower(&mut node, Other),
            Self::ExportNamedDeclaration(it) => export_clause(&mut node, it.span, &it.specifiers),
            Self::ExportFromDeclaration(it) => export_clause(&mut node, it.span, &it.specifiers),
            Self::ExportAllDeclaration(it) => {
                if let Some(name) = &it.exported {
                    let span = node.next("*", it.span.start).start..name.span().end;
                    node.other(Other, "namespace_export", span).add(Other, name);
                }
            }
            Self::TSExportAssignment(it) => it.expression.lower(&mut node, Other),
            Self::TSNamespaceExportDeclaration(it) => it.id.lower(&mut node, Other),
        }
        if let Some(source) = self.source() {
            node.add(Source, source);
        }
    }
}

fn import_clause(to: &mut Builder, import: &ImportDeclaration) {
    let Some(specifiers) = &import.specifiers else { return };
    let is_named = |it: &_| matches!(it, ImportDeclarationSpecifier::ImportSpecifier(_));
    let (whole, named) = specifiers.split_at(specifiers.partition_point(|it| !is_named(it)));
    let braces = (whole.is_empty() || !named.is_empty())
        .then(|| to.next("{", import.span.start).start..to.previous("}", import.source.span.start).end);
    let mut ends = whole.iter().map(|it| it.span().start..it.span().end).chain(braces.clone());
    let Some(first) = ends.next() else { return };
    let mut clause = to.other(Other, "import_clause", first.start..ends.last().unwrap_or(first).end);
    clause.add(Other, whole);
    if let Some(braces) = braces {
        clause.other(Other, "named_imports", braces).add(Other, named);
    }
}

fn export_clause(to: &mut Builder, statement: Span, specifiers: &[ExportSpecifier]) {
    let span = to.next("{", statement.start).start..to.next("}", statement.start).end;
    let mut clause = to.other(Other, "export_clause", span);
    for it in specifiers {
        renaming(&mut clause.other(Other, "export_specifier", it.span), &it.local, &it.exported);
    }
}

/// Adds the parts of `a` or `a as b`.
fn renaming(to: &mut Builder, name: &ModuleExportName, alias: &(impl Lower + GetSpan)) {
    to.add(Name, name);
    if alias.span() != name.span() {
        to.add(Alias, alias);
    }
}

impl Lower for ExportDefaultDeclarationKind<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::FunctionDeclaration(it) => to.add(slot, it),
            Self::ClassDeclaration(it) => to.add(slot, it),
            Self::TSInterfaceDeclaration(it) => to.add(slot, it),
            _ => to.add(Value, self.to_expression()),
        };
    }
}

impl Lower for ImportDeclarationSpecifier<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::ImportDefaultSpecifier(it) => it.local.lower(to, slot),
            Self::ImportNamespaceSpecifier(it) => {
                to.other(slot, "namespace_import", it.span).add(Other, &it.local);
            }
            Self::ImportSpecifier(it) => {
                renaming(&mut to.other(slot, "import_specifier", it.span), &it.imported, &it.local);
            }
        }
    }
}

impl Lower for ModuleExportName<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::StringLiteral(it) => to.add(slot, it),
            _ => to.leaf(slot, Role::Name, "identifier", self.span()),
        };
    }
}

impl Lower for TSImportEqualsDeclaration<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        if let TSModuleReference::ExternalModuleReference(required) = &self.module_reference {
            let mut node = to.node(slot, Role::Import, "import_statement", self.span);
            node.other(Other, "import_clause", self.id.span).add(Other, &self.id);
            node.add(Source, &required.expression);
        } else {
            to.other(slot, "import_alias", self.span).add(Other, &self.id);
        }
    }
}
