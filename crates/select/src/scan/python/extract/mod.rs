//! Parses a Python file into [`Facts`], in one parse and one visit. Start at [`extract`].
//!
//! This file handles statements. `expressions` and `calls` evaluate expressions to the strings and paths that
//! `value` defines, and `notes` records those that may name something. `listing` records how folders are
//! listed, and `installed_apps` follows that setting of Django.

mod calls;
mod expressions;
mod installed_apps;
mod listing;
mod notes;
mod value;

use std::mem;

use base::path;
use foldhash::{HashMap, HashSet};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, BoolOp, Expr, Stmt, UnaryOp};
use ruff_text_size::{Ranged, TextSize};

pub use self::installed_apps::ANY_APP;
use self::notes::{Notes, Role};
use self::value::{Known, Value};
use super::facts::{Facts, Kind, Runs, child_of};
use crate::conventions;

/// Parses the file called `name` into its facts. Returns `None` if it does not parse.
pub fn extract(name: &str, text: &str) -> Option<Facts> {
    let parsed = ruff_python_parser::parse_module(text).ok()?;
    let mut extractor = Extractor {
        name,
        notes: Notes::new(text),
        role: Role::Any,
        runs: Runs::Normally,
        is_in_function: false,
        is_in_class: false,
        is_conditional: false,
        functions: Vec::new(),
        globals: HashMap::default(),
        locals: HashMap::default(),
        imported: HashMap::default(),
        held: Vec::new(),
        read: HashSet::default(),
    };
    extractor.visit_body(parsed.suite());
    extractor.notes.end_body();
    extractor.is_in_function = true;
    for function in mem::take(&mut extractor.functions) {
        extractor.locals.clear();
        extractor.function(function);
        extractor.notes.end_body();
    }
    if text.contains(installed_apps::SETTING) {
        installed_apps::note(parsed.suite(), &mut extractor.notes);
    }
    Some(extractor.finish())
}

struct Extractor<'a> {
    name: &'a str,
    notes: Notes<'a>,
    /// What the strings now being visited are for.
    role: Role<'a>,
    runs: Runs,
    is_in_function: bool,
    is_in_class: bool,
    is_conditional: bool,
    /// Visited last, since they see constants that are defined below them.
    functions: Vec<&'a ast::StmtFunctionDef>,
    globals: HashMap<&'a str, Known<'a>>,
    locals: HashMap<&'a str, Known<'a>>,
    /// For each name that an import binds: the index of the import, and the name after `from ... import`.
    imported: HashMap<&'a str, (usize, Option<&'a str>)>,
    /// Paths stored in variables. One that is only a prefix of longer paths must not link to its whole
    /// folder.
    held: Vec<(&'a str, Value<'a>, TextSize)>,
    read: HashSet<&'a str>,
}

impl<'a> Visitor<'a> for Extractor<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Import(_) | Stmt::ImportFrom(_) => self.import(statement),
            Stmt::If(branches) => self.branches(branches),
            Stmt::FunctionDef(function) if self.is_in_function => self.function(function),
            Stmt::FunctionDef(function) => {
                self.notes.function(&function.name);
                self.notes.is_lazy |= !self.is_in_class && function.name.as_str() == "__getattr__";
                self.functions.push(function);
            }
            Stmt::ClassDef(_) => {
                let was_in_class = mem::replace(&mut self.is_in_class, true);
                visitor::walk_stmt(self, statement);
                self.is_in_class = was_in_class;
            }
            Stmt::Assign(ast::StmtAssign { targets, value, .. }) => {
                self.assign(&targets[0], value);
                targets[1..].iter().for_each(|target| self.visit_expr(target));
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                self.assign(target, value);
            }
            Stmt::AugAssign(ast::StmtAugAssign { target, value, .. }) => {
                self.visit_as(self.role_of_target(target), value);
                self.visit_expr(target);
            }
            Stmt::Expr(ast::StmtExpr { value, .. }) => match &**value {
                Expr::StringLiteral(docs) => self.notes.docstring(docs.value.to_str(), docs.start()),
                value => self.visit_expr(value),
            },
            _ => {
                let was_conditional = mem::replace(&mut self.is_conditional, true);
                visitor::walk_stmt(self, statement);
                self.is_conditional = was_conditional;
            }
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        if let Some(value) = self.evaluate(expression) {
            self.notes.note(&value, self.role, expression.start());
        }
    }

    /// A string in an annotation names a type, and loads nothing.
    fn visit_annotation(&mut self, _: &'a Expr) {}
}

impl<'a> Extractor<'a> {
    fn visit_as(&mut self, role: Role<'a>, expression: &'a Expr) {
        let outer = mem::replace(&mut self.role, role);
        self.visit_expr(expression);
        self.role = outer;
    }

    fn import(&mut self, statement: &'a Stmt) {
        let first = self.notes.facts.imports.len();
        self.notes.import(statement, self.runs, statement.start());
        let bound = |alias: &'a ast::Alias| alias.asname.as_ref().unwrap_or(&alias.name).as_str();
        match statement {
            Stmt::Import(import) => {
                self.imported
                    .extend(import.names.iter().zip(first..).map(|(it, at)| (bound(it), (at, None))));
            }
            Stmt::ImportFrom(import) => {
                self.imported
                    .extend(import.names.iter().map(|it| (bound(it), (first, Some(it.name.as_str())))));
            }
            _ => {}
        }
    }

    /// Returns the full dotted name that `expression` refers to, if that may be a module.
    fn module_of(&self, expression: &Expr) -> Option<String> {
        match expression {
            Expr::Name(name) => {
                let imports = &self.notes.facts.imports;
                let is_package = |module: &str| module.split('.').next() == Some(&name.id);
                match self.imported.get(&*name.id) {
                    Some(&(at, Some(taken))) => Some(child_of(&imports[at].module, taken)),
                    Some(&(at, None)) => Some(imports[at].module.clone()),
                    None => imports.iter().any(|it| is_package(&it.module)).then(|| name.id.to_string()),
                }
            }
            Expr::Attribute(attribute) => Some(child_of(&self.module_of(&attribute.value)?, &attribute.attr)),
            _ => None,
        }
    }

    fn branches(&mut self, branches: &'a ast::StmtIf) {
        let (outer, was_conditional) = (self.runs, mem::replace(&mut self.is_conditional, true));
        let others = branches.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body));
        let mut is_decided = false;
        for (test, body) in std::iter::once((Some(&*branches.test), &branches.body)).chain(others) {
            if let Some(test) = test {
                self.visit_expr(test);
            }
            let outcome = test.and_then(at_run_time);
            self.runs = if is_decided || outcome == Some(false) { Runs::InTypeCheckers } else { outer };
            self.visit_body(body);
            is_decided |= outcome == Some(true);
        }
        (self.runs, self.is_conditional) = (outer, was_conditional);
    }

    fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        self.visit_parameters(&function.parameters);
        self.locals.extend(function.parameters.iter().map(|parameter| (parameter.name().as_str(), None)));
        self.visit_body(&function.body);
    }

    fn assign(&mut self, target: &'a Expr, source: &'a Expr) {
        /// Longer strings are text, and doubling them again and again would exhaust memory.
        const MAX_KEPT: usize = 260;
        let role = self.role_of_target(target);
        let outer = mem::replace(&mut self.role, role);
        let value = self.evaluate(source);
        self.role = outer;

        let name = target.as_name_expr().map(|name| name.id.as_str());
        match (name, &value) {
            (Some(name), Some(value)) if value.is_path && role == Role::Any => {
                let may_be_imported = !self.is_in_function && !conventions::is_test_name(self.name);
                self.held.push((if may_be_imported { "" } else { name }, value.clone(), source.start()));
            }
            (_, Some(value)) => self.notes.note(value, role, source.start()),
            (Some("__all__"), None) if !matches!(source, Expr::List(_) | Expr::Tuple(_)) => {
                self.notes.note(&Value::string("*"), role, source.start());
            }
            (_, None) => {}
        }
        match name {
            Some(name) => self.bind(name, value.filter(|value| value.text.len() <= MAX_KEPT)),
            None => self.visit_expr(target),
        }
    }

    /// A name that is given two values may hold either, so it is unknown from then on.
    fn bind(&mut self, name: &'a str, value: Known<'a>) {
        let scope = if self.is_in_function { &mut self.locals } else { &mut self.globals };
        let bound = scope.entry(name).or_insert_with(|| value.clone());
        if *bound != value {
            // Later code may extend either path, so both are linked with everything beneath them.
            for path in [bound.take(), value].into_iter().flatten().filter(|value| value.is_path) {
                if let Some((name, ..)) = self.held.iter_mut().rfind(|(_, held, _)| *held == path) {
                    *name = "";
                }
            }
        }
    }

    fn role_of_target(&self, target: &Expr) -> Role<'a> {
        match target {
            Expr::Name(name) => self.role_of_name(&name.id),
            Expr::Attribute(attribute)
                if attribute.attr.as_str() == "path" && is_named(&attribute.value, "sys") =>
            {
                Role::SearchPath
            }
            Expr::Attribute(attribute) => self.role_of_name(&attribute.attr),
            Expr::Subscript(item) => match &*item.slice {
                Expr::StringLiteral(key) => self.role_of_name(key.value.to_str()),
                _ => self.role_of_target(&item.value),
            },
            _ => Role::Any,
        }
    }

    /// Returns the role of the strings in a variable, keyword argument or dictionary key with this name.
    fn role_of_name(&self, name: &str) -> Role<'a> {
        match name {
            "__all__" => Role::Export,
            "collect_ignore" | "collect_ignore_glob" if self.is_conditional || self.is_in_function => {
                Role::Nothing
            }
            "collect_ignore" | "collect_ignore_glob" => Role::Uncollected,
            "PYTHONPATH" | "__path__" => Role::SearchPath,
            "cwd" => Role::WorkingFolder,
            "pytest_plugins" | "DJANGO_SETTINGS_MODULE" | "ROOT_URLCONF" | "FLASK_APP" => {
                Role::Reference(Kind::Module)
            }
            "package_dir" => Role::PackageFolder(""),
            "entry_points" | "ENTRY_POINTS" => Role::EntryPoint(""),
            _ if name.ends_with("_APPS") || name.ends_with("_apps") => Role::Reference(Kind::DjangoApp),
            _ => Role::Any,
        }
    }

    /// The file's `__name__`.
    fn own_module(&self) -> String {
        let stem = path::stem(self.name);
        format!(".{}", if stem == "__init__" { "" } else { stem })
    }

    fn finish(mut self) -> Facts {
        for (name, value, at) in &self.held {
            if !self.read.contains(name) {
                self.notes.held_path(value, *at);
            }
        }
        self.notes.finish()
    }
}

/// Whether `expression` is `name` or ends in `.name`.
fn is_named(expression: &Expr, name: &str) -> bool {
    last_name(expression) == name
}

fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}

/// Returns the run-time value of a condition on `TYPE_CHECKING`, or `None` if that does not decide it.
fn at_run_time(test: &Expr) -> Option<bool> {
    match test {
        Expr::UnaryOp(negation) if negation.op == UnaryOp::Not => {
            at_run_time(&negation.operand).map(|it| !it)
        }
        Expr::BoolOp(chain) => {
            let decisive = chain.op == BoolOp::Or;
            chain.values.iter().any(|value| at_run_time(value) == Some(decisive)).then_some(decisive)
        }
        _ => is_named(test, "TYPE_CHECKING").then_some(false),
    }
}
