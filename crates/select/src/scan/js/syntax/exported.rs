//! Lists the names that a module exports, for tools that import them into other files automatically.

use base::path;
use oxc_allocator::Allocator;
use oxc_ast::ast::{Declaration, Statement};

use super::bindings::declared_by;
use super::parse;
use crate::scan::guarded;

/// What a module exports by name.
#[derive(Default)]
pub struct Exported {
    /// The names, with `default` for a default export.
    pub names: Vec<String>,
    /// The specifiers of the modules that it exports everything from.
    pub passed_on: Vec<String>,
}

/// Reads the exports of the module at `path`. Returns `None` if it does not parse.
pub fn exported(path: &str, text: &str) -> Option<Exported> {
    guarded(text, || {
        let (allocator, mut all) = (Allocator::default(), Exported::default());
        let program = parse(&allocator, text, path::extension(path))?;
        for statement in &program.body {
            match statement {
                Statement::ExportDeclaration(export) => match &export.declaration {
                    Declaration::VariableDeclaration(_) => {
                        declared_by(statement, &mut |name, _| all.names.push(name.to_owned()));
                    }
                    other => all.names.extend(other.id().map(|id| id.name.to_string())),
                },
                Statement::ExportNamedDeclaration(list) => {
                    all.names.extend(list.specifiers.iter().map(|item| item.exported.name().to_string()));
                }
                Statement::ExportFromDeclaration(list) => {
                    all.names.extend(list.specifiers.iter().map(|item| item.exported.name().to_string()));
                }
                Statement::ExportAllDeclaration(export) => match &export.exported {
                    Some(namespace) => all.names.push(namespace.name().to_string()),
                    None => all.passed_on.push(export.source.value.to_string()),
                },
                Statement::ExportDefaultDeclaration(_) => all.names.push("default".to_owned()),
                _ => {}
            }
        }
        Some(all)
    })
}
