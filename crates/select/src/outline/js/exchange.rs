//! Makes statements of a script's imports and exports, in both module systems. Each name gets one of its own, so
//! that a new name leaves the others as they are.

use nodejs_built_in_modules::is_nodejs_builtin_module;
use oxc_ast::ast::{
    BindingPattern, ExportDefaultDeclarationKind, Expression, ImportDeclarationSpecifier, ObjectPropertyKind,
    Statement, VariableDeclarator,
};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::ScopeFlags;

use super::survey::{exported_name, required};
use super::{Place, Reader, known};
use crate::graph::digest;
use crate::outline::builder::short;
use crate::outline::model::{Name, Role, Use};

impl<'a> Reader<'a> {
    /// Reads `statement` if it is an import or an export, and returns whether it is.
    pub(super) fn exchange(&mut self, statement: &'a Statement<'a>, place: Place) -> bool {
        let span = statement.span();
        match statement {
            Statement::ImportDeclaration(it) if it.import_kind.is_type() => {
                _ = self.place(&it.source.value, span);
            }
            Statement::ImportDeclaration(it) => {
                let is_value = |it: &&ImportDeclarationSpecifier| !matches!(it, ImportDeclarationSpecifier::ImportSpecifier(it) if it.import_kind.is_type());
                let attributes = it
                    .with_clause
                    .as_ref()
                    .map(|it| self.shapes.hash(it.span, |shape| shape.visit_with_clause(it)));
                self.builder.begin_statement(
                    "",
                    span.start,
                    [short(digest(&(it.source.value.as_str(), attributes))); 2],
                    None,
                );
                let index = self.place(&it.source.value, span);
                self.builder.set_role(if attributes.is_some() || it.phase.is_some() {
                    Role::Effect
                } else {
                    Role::Import(index)
                });
                for specifier in it.specifiers.iter().flatten().filter(is_value) {
                    let bound = specifier.local().name.as_str();
                    self.take(
                        &it.source.value,
                        exported_name(specifier),
                        span,
                        bound,
                        vec![Name::local(bound)],
                    );
                }
            }
            Statement::ExportFromDeclaration(it) if it.export_kind.is_type() => {
                _ = self.place(&it.source.value, span);
            }
            Statement::ExportFromDeclaration(it) => {
                for specifier in &it.specifiers {
                    let (label, binds) = self.export_as(specifier.exported.name().as_str());
                    self.take(&it.source.value, &specifier.local.name(), span, label, binds);
                }
            }
            Statement::ExportAllDeclaration(it) => {
                let named = it.exported.as_ref().map(|name| self.export_as(name.name().as_str()));
                let (label, binds) = named.unwrap_or_else(|| (it.source.value.as_str(), vec![Name::EXPORTS]));
                self.take(&it.source.value, "*", span, label, binds);
                if it.exported.is_none() {
                    // The names that come or go with it are the other file's.
                    self.builder.begin_statement("", span.start, [short(digest(&label)); 2], None);
                    self.builder.set_role(Role::Setting);
                }
            }
            Statement::ExportNamedDeclaration(it) => {
                for specifier in it.specifiers.iter().filter(|_| it.export_kind.is_value()) {
                    let (label, binds) = self.export_as(specifier.exported.name().as_str());
                    self.begin(label, specifier.span, place, |shape| shape.visit_export_specifier(specifier));
                    self.alias(Name::local(&specifier.local.name()), binds, Role::Alias);
                }
            }
            Statement::ExportDeclaration(it) => {
                self.declaration(&it.declaration, Place { is_exported: true, ..place });
            }
            Statement::ExportDefaultDeclaration(it) => self.export_default(&it.declaration),
            Statement::TSExportAssignment(it) => {
                self.export_value("module.exports", &it.expression, vec![Name::EXPORTS]);
            }
            Statement::ExpressionStatement(it) => {
                return place.holder.is_none() && self.export_by_assignment(&it.expression);
            }
            _ => return false,
        }
        true
    }

    /// Notes that the code at `span` imports `specifier`, and returns the index of that import.
    pub(super) fn place(&mut self, specifier: &str, span: Span) -> usize {
        self.builder.import(specifier, span.start..span.end, is_nodejs_builtin_module(specifier))
    }

    /// Makes the open statement give the names `binds` to `name`.
    pub(super) fn alias(&mut self, name: Name, binds: impl IntoIterator<Item = Name>, role: Role) {
        self.builder.statement().binds.extend(binds);
        self.builder.mention(name, Use::Whole);
        self.builder.set_role(role);
    }

    /// Adds a statement that takes the export `name` from `specifier`.
    fn take(&mut self, specifier: &str, name: &str, span: Span, label: &str, binds: Vec<Name>) {
        self.builder.begin_statement(label, span.start, [short(digest(&(specifier, name, &binds))); 2], None);
        let index = self.place(specifier, span);
        let import = &self.builder.outline.imports[index];
        let exports = import.exports();
        let name = match name {
            "*" => exports,
            "default" => import.default(),
            _ => Name::member(name),
        };
        self.alias(name, binds, Role::Import(index));
        // A CommonJS module may export one value, of which this takes a part.
        self.builder.mention(exports, Use::Part);
    }

    /// The label and the names of a statement that exports something as `name`.
    fn export_as(&mut self, name: &'a str) -> (&'a str, Vec<Name>) {
        self.has_default_export |= name == "default";
        (name, [Name::export(name)].into_iter().chain((name == "default").then_some(Name::DEFAULT)).collect())
    }

    fn export_default(&mut self, declaration: &'a ExportDefaultDeclarationKind<'a>) {
        let ((label, binds), place) =
            (self.export_as("default"), Place { is_default: true, ..Place::default() });
        match declaration {
            ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class(class, place),
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                let name = function.name().map(|name| name.as_str());
                self.begin(name.unwrap_or(label), function.span, place, |it| {
                    it.visit_function(function, ScopeFlags::Function);
                });
                self.bind(name.as_slice(), place);
                self.visit_function(function, ScopeFlags::Function);
            }
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(_) => {}
            _ => self.export_value(label, declaration.to_expression(), binds),
        }
    }

    fn export_value(&mut self, label: &str, value: &'a Expression<'a>, binds: Vec<Name>) {
        if let Some(specifier) = required(value) {
            self.take(specifier, "*", value.span(), label, binds);
            return;
        }
        self.begin(label, value.span(), Place::default(), |shape| {
            shape.add(&binds);
            shape.visit_expression(value);
        });
        self.builder.statement().binds = binds;
        self.visit_expression(value);
        if value.get_inner_expression().is_identifier_reference() {
            self.builder.set_role(Role::Alias);
        }
    }

    /// Reads `expression` if it assigns to `module.exports` or to one of its members, and returns whether it does.
    fn export_by_assignment(&mut self, expression: &'a Expression<'a>) -> bool {
        let Expression::AssignmentExpression(assignment) = expression else { return false };
        let target = assignment.left.as_member_expression().filter(|_| assignment.operator.is_assign());
        let Some((holder, name)) = target.and_then(|it| Some((it.object(), it.static_property_name()?)))
        else {
            return false;
        };
        if known::is_exports(holder) && name != "__esModule" {
            let default = (name == "default").then_some(Name::DEFAULT);
            self.export_value(
                name,
                &assignment.right,
                default.into_iter().chain([Name::export(name)]).collect(),
            );
        } else if holder.is_specific_id("module") && name == "exports" {
            self.export_all(&assignment.right);
        } else {
            return false;
        }
        true
    }

    fn export_all(&mut self, value: &'a Expression<'a>) {
        let member = |it: &'a ObjectPropertyKind<'a>| {
            let property = it.as_property().filter(|it| !it.computed && !it.kind.is_accessor())?;
            Some((property.key.static_name().filter(|name| name != "default")?, &property.value))
        };
        let members = match value {
            Expression::ObjectExpression(object) => object.properties.iter().map(member).collect(),
            _ => None,
        };
        let Some::<Vec<_>>(members) = members else {
            return self.export_value("module.exports", value, vec![Name::EXPORTS]);
        };
        // It replaces whatever was exported before it.
        self.builder.begin_statement("module.exports", value.span().start, [1; 2], None);
        self.builder.set_role(Role::Setting);
        for (name, value) in members {
            self.export_value(&name, value, vec![Name::member(&name)]);
        }
    }

    /// Reads `variable` if it only names a required module or some of its exports, and returns whether it does.
    pub(super) fn require(&mut self, variable: &'a VariableDeclarator<'a>, place: Place) -> bool {
        let Some(specifier) = variable.init.as_ref().and_then(required).filter(|_| place.holder.is_none())
        else {
            return false;
        };
        let names: Option<Vec<_>> = match &variable.id {
            BindingPattern::BindingIdentifier(bound) => Some(vec![("*".into(), bound.name)]),
            BindingPattern::ObjectPattern(pattern)
                if pattern.rest.is_none() && !pattern.properties.is_empty() =>
            {
                let plain = pattern.properties.iter().map(|it| match &it.value {
                    BindingPattern::BindingIdentifier(bound) => Some((it.key.static_name()?, bound.name)),
                    _ => None,
                });
                plain.collect()
            }
            _ => None,
        };
        for (name, bound) in names.iter().flatten() {
            self.take(specifier, name, variable.span, bound, vec![Name::local(bound)]);
        }
        names.is_some()
    }
}
