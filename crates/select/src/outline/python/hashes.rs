//! Hashes Python code without the bodies of the functions in it. Each hash comes without docstrings, and with
//! them.

use ruff_python_ast::comparable::ComparableStmt;
use ruff_python_ast::helpers::any_over_body;
use ruff_python_ast::visitor::transformer::{self, Transformer};
use ruff_python_ast::{AtomicNodeIndex, Expr, Stmt, StmtClassDef, StmtPass};

use crate::graph::digest;
use crate::outline::builder::short;
use crate::scan::python::WithoutDocstrings;

pub fn of(statements: &[Stmt]) -> [u64; 2] {
    let hash =
        |statements: &[Stmt]| short(digest(&statements.iter().map(ComparableStmt::from).collect::<Vec<_>>()));
    let mut statements = statements.to_vec();
    WithoutBodies.visit_body(&mut statements);
    let documented = hash(&statements);
    WithoutDocstrings.visit_body(&mut statements);
    [hash(&statements), documented]
}

/// Hashes a class without its members.
pub fn of_class_head(class: &StmtClassDef) -> [u64; 2] {
    let mut head = class.clone();
    head.body.truncate(docstring(&class.body).is_some().into());
    of(&[Stmt::ClassDef(head)])
}

pub fn docstring(body: &[Stmt]) -> Option<&str> {
    Some(body.first()?.as_expr_stmt()?.value.as_string_literal_expr()?.value.to_str())
}

/// Leaves of each body what can be seen without running it: the docstring, and a mark if it is a generator.
struct WithoutBodies;

impl Transformer for WithoutBodies {
    fn visit_stmt(&self, statement: &mut Stmt) {
        let Stmt::FunctionDef(function) = statement else { return transformer::walk_stmt(self, statement) };
        // A `yield` in an inner function is not this one's.
        function.body.iter_mut().for_each(|inner| self.visit_stmt(inner));
        let is_generator =
            any_over_body(&function.body, |it| matches!(it, Expr::Yield(_) | Expr::YieldFrom(_)));
        function.body.truncate(docstring(&function.body).is_some().into());
        let mark = StmtPass { node_index: AtomicNodeIndex::default(), range: function.range };
        function.body.extend(is_generator.then_some(Stmt::Pass(mark)));
    }
}
