//! Evaluates what a config module exports, without running it. Start at [`exports_of`].

use base::path;
use oxc_allocator::Allocator;
use oxc_ast::ast::{ExportDefaultDeclarationKind, Expression, Statement};
use oxc_span::GetSpan;

use super::bindings::{Binding, declared_by};
use super::eval::Evaluator;
use super::{Value, parse};
use crate::scan::guarded;

/// The most names and calls that are followed, which is far more than a handwritten config needs.
const FUEL: usize = 2000;

/// Returns the exports of the module at `path`: `module.exports`, or an object of its ESM exports. `load`
/// returns the exports of the modules that it imports.
pub fn exports_of(path: &str, text: &str, load: &(dyn Fn(&str) -> Value + Sync)) -> Value {
    let evaluated = guarded(text, || {
        let allocator = Allocator::default();
        let program = parse(&allocator, text, path::extension(path))?;
        let mut evaluator = Evaluator::new(&program, path, load);
        evaluator.with_fuel(FUEL);
        let (mut exports, mut is_plain) = (Value::Absent, true);
        for statement in &program.body {
            match exported_by(statement, text, &mut evaluator) {
                Some(whole) if exports == Value::Absent => exports = whole,
                Some(Value::Absent) => {}
                Some(more) => exports = exports.spread(more),
                None => is_plain = false,
            }
        }
        Some(match (is_plain, exports.get("default")) {
            (true, _) => exports,
            (false, Value::Absent) => exports.opened(),
            (false, default) => exports.spread(Value::object([("default", default.opened())])),
        })
    });
    evaluated.unwrap_or_default().or(Value::Unknown)
}

/// What `statement` adds to the exports. `None` if it may change them in a way that is not followed.
fn exported_by<'a>(statement: &'a Statement<'a>, text: &str, evaluator: &mut Evaluator<'a>) -> Option<Value> {
    let mut exports = Value::Absent;
    let mut export =
        |name: &str, value| exports = std::mem::take(&mut exports).spread(Value::object([(name, value)]));
    match statement {
        Statement::ExportDefaultDeclaration(default) => {
            let binding = match &default.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(function) => Binding::Function(function),
                other => Binding::Constant(other.as_expression()?),
            };
            export("default", evaluator.bound(binding));
        }
        Statement::ExportDeclaration(_) => {
            declared_by(statement, &mut |name, bound| export(name, evaluator.bound(bound)));
        }
        Statement::ExportNamedDeclaration(list) => {
            for item in &list.specifiers {
                export(&item.exported.name(), evaluator.named(&item.local.name()));
            }
        }
        Statement::ExportFromDeclaration(list) => {
            for item in &list.specifiers {
                let binding = Binding::Import(list.source.value.as_str(), Some(item.local.name().as_str()));
                export(&item.exported.name(), evaluator.bound(binding));
            }
        }
        Statement::ExportAllDeclaration(all) => return Some((evaluator.load)(&all.source.value)),
        Statement::TSExportAssignment(assignment) => return Some(evaluator.value(&assignment.expression)),
        Statement::ExpressionStatement(effect) => {
            let Expression::AssignmentExpression(assignment) = &effect.expression else { return None };
            match assignment.left.span().source_text(text).trim_start_matches("module.") {
                "exports" => return Some(evaluator.value(&assignment.right)),
                target if target.starts_with("process.") => {}
                target => {
                    let name = target.strip_prefix("exports.").filter(|name| !name.contains(['.', '[']))?;
                    export(name, evaluator.value(&assignment.right));
                }
            }
        }
        _ => (statement.is_declaration() || statement.is_module_declaration()).then_some(())?,
    }
    Some(exports)
}
