//! Follows Django's `INSTALLED_APPS` back through the variables that it is put together from, whatever those
//! are called. Start at [`note`].

use foldhash::{HashMap, HashSet};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Operator, Stmt};
use ruff_text_size::Ranged;

use super::last_name;
use super::notes::Notes;
use crate::scan::python::facts::Kind;

/// The name of the setting.
pub const SETTING: &str = "INSTALLED_APPS";
/// The name of an app that is not known, and may be any.
pub const ANY_APP: &str = "*";

/// Records each app that the code in `suite` installs, and [`ANY_APP`] if a part cannot be followed.
pub fn note(suite: &[Stmt], notes: &mut Notes) {
    let mut parts = Parts::default();
    parts.visit_body(suite);
    let mut pending = parts.0.remove(SETTING).unwrap_or_default();
    let mut followed = HashSet::from_iter([SETTING]);
    while let Some(part) = pending.pop() {
        match part {
            Expr::StringLiteral(app) => notes.refer(app.value.to_str(), Kind::DjangoApp, app.start()),
            Expr::List(list) => pending.extend(&list.elts),
            Expr::Tuple(tuple) => pending.extend(&tuple.elts),
            Expr::Starred(spread) => pending.push(&spread.value),
            Expr::If(choice) => pending.extend([&*choice.body, &choice.orelse]),
            Expr::BinOp(sum) if sum.op == Operator::Add => pending.extend([&*sum.left, &sum.right]),
            Expr::Call(call)
                if call.func.is_name_expr() && matches!(last_name(&call.func), "list" | "tuple") =>
            {
                pending.extend(&call.arguments.args);
            }
            // The setting as another module left it has been followed there.
            _ if followed.contains(last_name(part)) => {}
            Expr::Name(name) if let Some(values) = parts.0.remove(&*name.id) => {
                followed.insert(&name.id);
                pending.extend(values);
            }
            _ => notes.refer(ANY_APP, Kind::DjangoApp, part.start()),
        }
    }
}

/// For each variable, keyword and key, every expression that is assigned or added to it.
#[derive(Default)]
struct Parts<'a>(HashMap<&'a str, Vec<&'a Expr>>);

impl<'a> Parts<'a> {
    fn add(&mut self, target: &'a Expr, value: &'a Expr) {
        let name = match target {
            Expr::StringLiteral(key) => key.value.to_str(),
            Expr::Subscript(item) if item.slice.is_string_literal_expr() => {
                return self.add(&item.slice, value);
            }
            Expr::Subscript(item) => last_name(&item.value),
            _ => last_name(target),
        };
        if !name.is_empty() {
            self.0.entry(name).or_default().push(value);
        }
    }
}

impl<'a> Visitor<'a> for Parts<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assign(assign) => assign.targets.iter().for_each(|target| self.add(target, &assign.value)),
            Stmt::AugAssign(assign) => self.add(&assign.target, &assign.value),
            Stmt::AnnAssign(assign) => assign.value.iter().for_each(|value| self.add(&assign.target, value)),
            Stmt::For(each) => self.add(&each.target, &each.iter),
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Dict(dictionary) => {
                for item in &dictionary.items {
                    item.key
                        .iter()
                        .filter(|key| key.is_string_literal_expr())
                        .for_each(|key| self.add(key, &item.value));
                }
            }
            Expr::Call(call) => {
                if let Some(setting) = call.arguments.find_keyword(SETTING) {
                    self.0.entry(SETTING).or_default().push(&setting.value);
                }
                if let Expr::Attribute(method) = &*call.func
                    && matches!(method.attr.as_str(), "append" | "extend" | "insert")
                    && let Some(added) = call.arguments.args.last()
                {
                    self.add(&method.value, added);
                }
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }
}
