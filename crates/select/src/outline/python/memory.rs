//! Finds the Python functions whose work can outlast a call. In a process that tests share, the first test pays
//! for such work, and the later ones enter none of the code that did it.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Stmt, StmtFunctionDef};

use super::Reader;
use super::known::{callee, last_name};
use crate::outline::builder::is_cache;
use crate::outline::model::{Memory, Name};
use crate::scan::is_among;

const FILLING_METHODS: &str = "add append appendleft extend insert set setdefault update";

impl<'a> Reader<'a> {
    /// Notes what `function`, which is the open one, remembers.
    pub(super) fn note_memory(&mut self, function: &'a StmtFunctionDef) {
        let Some(&index) = self.builder.open.last() else { return };
        if function.decorator_list.iter().any(|it| last_name(callee(&it.expression)).is_some_and(is_cache)) {
            self.builder.remember(index, Memory::Shared, []);
        }
        let mut writes = Writes::default();
        writes.visit_body(&function.body);
        let has_own_container = |name: &str| {
            let default = function.parameters.find(name).and_then(|parameter| parameter.default());
            default
                .is_some_and(|it| matches!(it, Expr::Dict(_) | Expr::List(_) | Expr::Set(_) | Expr::Call(_)))
        };
        for target in &writes.targets {
            let (root, attributes) = path_of(target);
            let members = attributes.iter().map(|name| Name::member(name));
            let scope = root.map(|root| self.scope_of(root));
            let is_of_class = matches!(root, Some("cls" | "mcs" | "type"))
                || attributes.iter().any(|it| *it == "__class__" || self.class_attributes.contains(it));
            let is_lazy =
                &function.name != "__init__" && attributes.last().is_some_and(|it| writes.tests(it));
            match (root, scope) {
                (Some(root), Some(0)) if self.imported.contains_key(root) && !attributes.is_empty() => {
                    self.builder.remember(index, Memory::Shared, members.take(1));
                }
                (Some(root), Some(0)) if root != "type" => {
                    self.builder.remember(index, Memory::Shared, [Name::local(root), Name::member(root)]);
                }
                _ if is_of_class => self.builder.remember(index, Memory::Shared, members),
                (_, Some(scope)) if scope + 1 < self.scopes.len() => {
                    self.builder.remember(index, Memory::Closure(self.builder.open[scope - 1]), []);
                }
                (Some(root), _) if has_own_container(root) || root == "self" && is_lazy => {
                    self.builder.remember(index, Memory::Shared, [])
                }
                _ => {}
            }
        }
    }
}

/// The `a` and the `[c, b]` of `a.b[0].c`.
fn path_of(mut target: &Expr) -> (Option<&str>, Vec<&str>) {
    let mut attributes = Vec::new();
    loop {
        target = match target {
            Expr::Name(it) => return (Some(&it.id), attributes),
            Expr::Attribute(it) => {
                attributes.push(&*it.attr);
                &it.value
            }
            Expr::Subscript(it) => &it.value,
            Expr::Call(it) if matches!(last_name(&it.func), Some("type" | "globals")) => &it.func,
            _ => return (None, attributes),
        };
    }
}

/// What one function assigns to or fills.
#[derive(Default)]
struct Writes<'a> {
    targets: Vec<&'a Expr>,
    /// The expressions by which it may ask whether the work was done before.
    conditions: Vec<&'a Expr>,
}

impl Writes<'_> {
    fn tests(&self, attribute: &str) -> bool {
        let is_it = |part: &Expr| {
            last_name(part).or_else(|| Some(part.as_string_literal_expr()?.value.to_str())) == Some(attribute)
        };
        self.conditions.iter().any(|condition| any_over_expr(condition, is_it))
    }
}

impl<'a> Visitor<'a> for Writes<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => return,
            Stmt::If(it) => self.conditions.push(&it.test),
            Stmt::Return(it) => self.conditions.extend(it.value.as_deref()),
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_comprehension(&mut self, comprehension: &'a ruff_python_ast::Comprehension) {
        self.visit_expr(&comprehension.iter);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.targets.extend(match expression {
            Expr::Name(it) if it.ctx.is_store() => Some(expression),
            Expr::Attribute(it) if it.ctx.is_store() => Some(expression),
            Expr::Subscript(it) if it.ctx.is_store() => Some(expression),
            Expr::Call(call) => match &*call.func {
                Expr::Attribute(method) if is_among(&method.attr, FILLING_METHODS) => Some(&*method.value),
                Expr::Name(it) if it.id == "setattr" => call.arguments.args.first(),
                _ => None,
            },
            _ => None,
        });
        visitor::walk_expr(self, expression);
    }
}
