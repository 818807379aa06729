//! Finds the names that a declaration introduces, and the [`Binding`] from which the evaluator can work out
//! each name's value.

use oxc_ast::ast::{
    BindingPattern, Declaration, Expression, Function, ImportDeclarationSpecifier, Statement,
    VariableDeclaration, VariableDeclarationKind,
};

/// What a name is bound to.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Unknown,
    Constant(&'a Expression<'a>),
    /// A variable that starts with this value, and may be reassigned.
    Variable(&'a Expression<'a>),
    /// `const { key } = expression`.
    Property(&'a Expression<'a>, &'a str),
    /// Any one item of this array.
    Item(&'a Expression<'a>),
    Function(&'a Function<'a>),
    /// An import, with the module's specifier and the export's name. The name is `None` for the namespace.
    Import(&'a str, Option<&'a str>),
}

/// Calls `bind` for each name that `statement` declares.
pub fn declared_by<'a>(statement: &'a Statement<'a>, bind: &mut dyn FnMut(&'a str, Binding<'a>)) {
    let declaration = match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        Statement::ImportDeclaration(import) => {
            for specifier in import.specifiers.iter().flatten() {
                let name = match specifier {
                    ImportDeclarationSpecifier::ImportSpecifier(named) => {
                        Some(named.imported.name().as_str())
                    }
                    ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default"),
                    ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
                };
                bind(specifier.local().name.as_str(), Binding::Import(import.source.value.as_str(), name));
            }
            None
        }
        _ => statement.as_declaration(),
    };
    match declaration {
        Some(Declaration::VariableDeclaration(variables)) => variables_of(variables, bind),
        Some(Declaration::FunctionDeclaration(function)) => {
            if let Some(name) = function.name() {
                bind(name.as_str(), Binding::Function(function));
            }
        }
        _ => {}
    }
}

/// Calls `bind` for each name that `variables` declares.
pub fn variables_of<'a>(variables: &'a VariableDeclaration<'a>, bind: &mut dyn FnMut(&'a str, Binding<'a>)) {
    for declarator in &variables.declarations {
        match (&declarator.id, declarator.init.as_ref().map(Expression::get_inner_expression)) {
            (BindingPattern::BindingIdentifier(name), Some(init)) => {
                let is_let = variables.kind == VariableDeclarationKind::Let;
                bind(
                    name.name.as_str(),
                    if is_let { Binding::Variable(init) } else { Binding::Constant(init) },
                );
            }
            (pattern, init) => {
                for name in pattern.get_binding_identifiers() {
                    bind(name.name.as_str(), Binding::Unknown);
                }
                if let (BindingPattern::ObjectPattern(pattern), Some(init)) = (pattern, init) {
                    for entry in &pattern.properties {
                        if let (
                            Some(std::borrow::Cow::Borrowed(key)),
                            BindingPattern::BindingIdentifier(name),
                        ) = (entry.key.static_name(), &entry.value)
                        {
                            bind(name.name.as_str(), Binding::Property(init, key));
                        }
                    }
                }
            }
        }
    }
}
