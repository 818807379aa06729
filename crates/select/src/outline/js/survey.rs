//! A first pass over a script, for what must be known before its code is read in order.

use foldhash::{HashMap, HashSet};
use oxc_ast::ast::{
    BindingIdentifier, Decorator, Expression, ImportDeclaration, ImportDeclarationSpecifier, Program,
    VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};

/// The names of one file.
#[derive(Default)]
pub struct Survey<'a> {
    /// The names that it declares, in any scope. Any other is a global.
    pub declared: HashSet<&'a str>,
    /// The names that its imports bind, each with the specifier and its name there.
    pub imported: HashMap<&'a str, (&'a str, &'a str)>,
    pub has_decorators: bool,
}

impl<'a> Survey<'a> {
    pub fn of(program: &Program<'a>) -> Self {
        let mut survey = Self::default();
        survey.visit_program(program);
        survey
    }
}

impl<'a> Visit<'a> for Survey<'a> {
    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'a>) {
        self.declared.insert(it.name.as_str());
    }

    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        for specifier in it.specifiers.iter().flatten() {
            let bound = specifier.local().name.as_str();
            self.declared.insert(bound);
            self.imported.insert(bound, (it.source.value.as_str(), exported_name(specifier)));
        }
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if let Some(specifier) = it.init.as_ref().and_then(required) {
            for bound in it.id.get_binding_identifiers() {
                let original = if it.id.is_binding_identifier() { "*" } else { bound.name.as_str() };
                self.imported.insert(bound.name.as_str(), (specifier, original));
            }
        }
        walk::walk_variable_declarator(self, it);
    }

    fn visit_decorator(&mut self, it: &Decorator<'a>) {
        self.has_decorators = true;
        walk::walk_decorator(self, it);
    }
}

/// The name of what `specifier` imports, which is `*` for all exports.
pub fn exported_name<'a>(specifier: &ImportDeclarationSpecifier<'a>) -> &'a str {
    match specifier {
        ImportDeclarationSpecifier::ImportSpecifier(it) => it.imported.name().as_str(),
        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "default",
        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => "*",
    }
}

/// The `a` of `require('a')`.
pub fn required<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    let Expression::CallExpression(call) = expression.get_inner_expression() else { return None };
    match call.arguments.first()?.as_expression()? {
        Expression::StringLiteral(specifier) if call.callee.is_specific_id("require") => {
            Some(specifier.value.as_str())
        }
        _ => None,
    }
}
