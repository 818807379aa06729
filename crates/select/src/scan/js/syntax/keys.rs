//! Finds which keys a script reads of a JSON module, as in `require('../package.json').version`. Start at
//! [`keys_read`].

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    BindingPattern, CallExpression, ExportDeclaration, Expression, IdentifierReference, ImportDeclaration,
    ImportDeclarationSpecifier, StaticMemberExpression, StringLiteral, VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};

/// The top-level keys that the script reads of the module `specifier`. Returns `None` if it may read any, as
/// when it passes the whole object on.
pub fn keys_read(extension: &str, text: &str, specifier: &str) -> Option<Vec<String>> {
    let allocator = Allocator::default();
    let program = super::parse(&allocator, text, extension)?;
    let mut finder =
        Finder { specifier, names: Vec::new(), keys: Vec::new(), escapes: false, is_exported: false };
    // A function may use a name that is bound below it, so the first visit only finds the names.
    finder.visit_program(&program);
    finder.visit_program(&program);
    finder.keys.sort_unstable();
    finder.keys.dedup();
    (!finder.escapes && !finder.keys.is_empty()).then_some(finder.keys)
}

struct Finder<'s> {
    specifier: &'s str,
    /// The variables that hold the whole module.
    names: Vec<String>,
    keys: Vec<String>,
    /// True once the module is used in any other way than to read a key that is spelled out.
    escapes: bool,
    is_exported: bool,
}

impl Finder<'_> {
    fn is_module(&self, expression: &Expression) -> bool {
        match expression {
            Expression::Identifier(it) => self.names.iter().any(|name| it.name == name.as_str()),
            Expression::CallExpression(call) => {
                call.common_js_require().is_some_and(|it| it.value == self.specifier)
            }
            _ => false,
        }
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        for item in import.specifiers.iter().flatten().filter(|_| import.source.value == self.specifier) {
            match item {
                ImportDeclarationSpecifier::ImportSpecifier(it) if it.imported.name() != "default" => {
                    self.keys.push(it.imported.name().to_string());
                }
                _ => self.names.push(item.local().name.to_string()),
            }
        }
    }

    fn visit_export_declaration(&mut self, export: &ExportDeclaration<'a>) {
        self.is_exported = true;
        walk::walk_export_declaration(self, export);
        self.is_exported = false;
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        match &variable.id {
            _ if !variable.init.as_ref().is_some_and(|init| self.is_module(init)) => {
                walk::walk_variable_declarator(self, variable);
            }
            BindingPattern::BindingIdentifier(it)
                if !self.is_exported
                    && variable.init.as_ref().is_some_and(Expression::is_call_expression) =>
            {
                self.names.push(it.name.to_string());
            }
            BindingPattern::ObjectPattern(pattern) if pattern.rest.is_none() => {
                for property in &pattern.properties {
                    let key = property.key.static_name().filter(|key| key != "default");
                    self.escapes |= key.is_none();
                    self.keys.extend(key.map(String::from));
                    self.visit_binding_pattern(&property.value);
                }
            }
            _ => self.escapes = true,
        }
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        if self.is_module(&member.object) && member.property.name != "default" {
            self.keys.push(member.property.name.to_string());
        } else {
            walk::walk_static_member_expression(self, member);
        }
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        // A method such as `hasOwnProperty` sees the whole object.
        self.escapes |=
            call.callee.as_member_expression().is_some_and(|method| self.is_module(method.object()));
        walk::walk_call_expression(self, call);
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.escapes |= self.names.iter().any(|name| it.name == name.as_str());
    }

    fn visit_string_literal(&mut self, it: &StringLiteral<'a>) {
        self.escapes |= it.value == self.specifier;
    }
}
