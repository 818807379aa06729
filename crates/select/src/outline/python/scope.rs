//! Finds the names that Python code binds: the variables of a file or function, and what its imports stand for.

use foldhash::HashMap;
use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Comprehension, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

/// The variables of a file or a function.
#[derive(Default)]
pub struct Scope<'a> {
    /// The names that it binds, each once.
    pub names: Vec<&'a str>,
    /// The names that it declares `global`.
    pub globals: Vec<&'a str>,
    /// The names that it declares `nonlocal`.
    nonlocals: Vec<&'a str>,
}

impl<'a> Scope<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut scope = Self::default();
        scope.visit_body(body);
        scope.names.retain(|name| !scope.globals.contains(name) && !scope.nonlocals.contains(name));
        scope.names.sort_unstable();
        scope.names.dedup();
        scope
    }

    /// Also binds `names`.
    pub fn with(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.names.extend(names);
        self.names.sort_unstable();
        self
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.binary_search(&name).is_ok()
    }
}

impl<'a> Visitor<'a> for Scope<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(it) => self.names.push(&it.name),
            Stmt::ClassDef(it) => self.names.push(&it.name),
            Stmt::Global(it) => self.globals.extend(it.names.iter().map(|name| &**name)),
            Stmt::Nonlocal(it) => self.nonlocals.extend(it.names.iter().map(|name| &**name)),
            Stmt::Import(_) | Stmt::ImportFrom(_) => {
                self.names.extend(imports_of(statement).iter().map(|it| it.bound));
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_store() => self.names.push(&name.id),
            Expr::Lambda(_) => {}
            _ => visitor::walk_expr(self, expression),
        }
    }

    /// Its variables are its own.
    fn visit_comprehension(&mut self, _: &'a Comprehension) {}
}

/// One name of an import statement.
#[derive(Clone)]
pub struct Imported<'a> {
    /// The module, with the dots of a relative import.
    pub specifier: String,
    /// The name of the value where it comes from.
    pub name: &'a str,
    /// Its name here.
    pub bound: &'a str,
    pub range: TextRange,
}

impl Imported<'_> {
    /// The top package of the module, which is empty for a relative import.
    pub fn package(&self) -> &str {
        self.specifier.split('.').next().unwrap_or_default()
    }

    /// The module's own name.
    pub fn module(&self) -> &str {
        self.specifier.rsplit('.').next().unwrap_or_default()
    }
}

/// The names of `statement`, if it is an import.
pub fn imports_of(statement: &Stmt) -> Vec<Imported<'_>> {
    let range = statement.range();
    match statement {
        Stmt::Import(import) => (import.names.iter())
            .map(|alias| {
                let mut parts = alias.name.split('.');
                let name =
                    if alias.asname.is_some() { parts.next_back() } else { parts.next() }.unwrap_or_default();
                Imported {
                    specifier: alias.name.to_string(),
                    name,
                    bound: alias.asname.as_deref().unwrap_or(name),
                    range,
                }
            })
            .collect(),
        Stmt::ImportFrom(import) => (import.names.iter())
            .map(|alias| {
                // Each name of `from . import a, b` is likely to be a module of its own.
                let module = import.module.as_deref().unwrap_or(&alias.name);
                let specifier = ".".repeat(import.level as usize) + module;
                Imported {
                    specifier,
                    name: &alias.name,
                    bound: alias.asname.as_deref().unwrap_or(&alias.name),
                    range,
                }
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// Every import at any depth of `suite`, by the name that it binds.
pub fn imports_in(suite: &[Stmt]) -> HashMap<&str, Imported<'_>> {
    all_statements(suite).into_iter().flat_map(imports_of).map(|import| (import.bound, import)).collect()
}

/// The attributes to which a class at any depth of `suite` gives a value that can be filled.
pub fn class_attributes_in(suite: &[Stmt]) -> Vec<&str> {
    let is_container =
        |value: &Expr| matches!(value, Expr::Dict(_) | Expr::List(_) | Expr::Set(_) | Expr::Call(_));
    let has_container = |member: &&Stmt| match member {
        Stmt::Assign(it) => is_container(&it.value),
        Stmt::AnnAssign(it) => it.value.as_deref().is_some_and(is_container),
        _ => false,
    };
    let members =
        all_statements(suite).into_iter().filter_map(Stmt::as_class_def_stmt).flat_map(|class| &class.body);
    members.filter(has_container).flat_map(|member| Scope::of(std::slice::from_ref(member)).names).collect()
}

fn all_statements(suite: &[Stmt]) -> Vec<&Stmt> {
    struct All<'a>(Vec<&'a Stmt>);
    impl<'a> StatementVisitor<'a> for All<'a> {
        fn visit_stmt(&mut self, statement: &'a Stmt) {
            self.0.push(statement);
            statement_visitor::walk_stmt(self, statement);
        }
    }
    let mut all = All(Vec::new());
    all.visit_body(suite);
    all.0
}
