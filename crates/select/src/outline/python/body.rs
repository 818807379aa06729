//! Reads Python code for the names that it mentions, its functions, and whether running it has an effect.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{
    Decorator, Expr, ExprCall, InterpolatedStringElement, Keyword, PatternKeyword, Stmt, StmtClassDef,
    StmtFunctionDef,
};
use ruff_text_size::Ranged;

use super::known::{self, callee, last_name, root_name};
use super::scope::{self, Scope};
use super::{Reader, hashes};
use crate::outline::builder::{is_cache, words};
use crate::outline::model::{Name, Role, Use};
use crate::scan::python::is_standard;

impl<'a> Reader<'a> {
    /// The index in `scopes` of the function that has the variable `name`, or 0 for the file.
    pub(super) fn scope_of(&self, name: &str) -> usize {
        let decides = |scope: &Scope| scope.has(name) || scope.globals.contains(&name);
        self.scopes.iter().rposition(decides).filter(|&at| self.scopes[at].has(name)).unwrap_or(0)
    }

    fn name(&mut self, name: &str, usage: Use) {
        let usage = usage.min(self.usage);
        if let Some(import) = self.imported.get(name).cloned() {
            self.mention_origin(&import, usage);
        }
        if self.scope_of(name) == 0 {
            self.builder.mention(Name::local(name), usage);
            let is_in_class = self.builder.open.is_empty() && self.builder.statement().holder.is_some();
            if is_in_class || self.has_star_import {
                self.builder.mention(Name::member(name), usage);
            }
        }
    }

    /// Reads `a.b.c`, of whose value the code makes the `usage`.
    fn chain(&mut self, expression: &'a Expr, usage: Use) {
        match expression {
            Expr::Name(it) => self.name(&it.id, usage),
            Expr::Attribute(it) => {
                // Only what comes from an import is taken for a module.
                let import = root_name(expression).and_then(|root| self.imported.get(root));
                let usage = if import.is_some() { usage } else { Use::Part }.min(self.usage);
                let module = import.and_then(|import| {
                    if it.value.is_name_expr() { Some(import.name) } else { last_name(&it.value) }
                });
                let name = Name::member(&it.attr);
                self.builder.mention(name, usage.min(Use::Part));
                if let Some(module) = module {
                    self.builder.mention(name.within(module), usage);
                }
                // An instance's own attributes are those that code has set.
                let is_of_instance = &it.attr == "__dict__" && last_name(&it.value) == Some("self");
                self.builder.code().is_reflective |=
                    !is_of_instance && it.attr.starts_with("__") && known::is_reflection(&it.attr);
                self.chain(&it.value, Use::Part);
            }
            _ => self.visit_expr(expression),
        }
    }

    fn string(&mut self, text: &str) {
        self.builder.mention_words(text, self.usage.min(Use::Part));
        if self.usage == Use::Type {
            words(text).for_each(|word| self.name(word, Use::Type));
        }
        // It may be the path of a module, for a library to load.
        let usage = self.usage.min(if text.contains([' ', '/']) { Use::Part } else { Use::Whole });
        for (module, name) in words(text).zip(words(text).skip(1)).filter(|_| text.contains(['.', ':'])) {
            self.builder.mention(Name::member(name).within(module), usage);
        }
    }

    fn note_effect(&mut self) {
        if self.lambdas == 0 {
            self.builder.note_effect();
        }
    }

    /// Whether calling `function` is known to change nothing but its result.
    fn is_pure(&self, function: &Expr) -> bool {
        let Some(name) = last_name(function) else { return false };
        let holder = function.as_attribute_expr().map(|it| last_name(&it.value));
        match root_name(function).map(|root| (root, self.imported.get(root))) {
            Some((_, Some(import))) => {
                let is_trusted = is_standard(import.package())
                    || matches!(import.package(), "pytest" | "typing_extensions");
                let name = if holder.is_none() { import.name } else { name };
                is_trusted
                    && (known::is_pure(name)
                        || holder == Some(Some("mark"))
                        || holder == Some(Some("environ")) && name == "get")
            }
            _ if holder.is_some() => known::is_pure_method(name),
            _ => known::is_pure(name) && !self.scopes[0].has(name),
        }
    }

    fn call(&mut self, call: &'a ExprCall) {
        let (name, arguments) = (last_name(&call.func).unwrap_or_default(), &call.arguments.args);
        let literal =
            |at: usize| arguments.get(at).and_then(Expr::as_string_literal_expr).map(|it| it.value.to_str());
        let picks_by_name = matches!(name, "getattr" | "hasattr") && literal(1).is_none();
        self.builder.code().is_reflective |= picks_by_name || known::is_reflection(name);
        match (name, literal(0)) {
            ("globals" | "eval" | "exec" | "locals", _) => self.builder.mention(Name::EXPORTS, Use::Whole),
            ("import_module" | "__import__" | "importorskip", Some(module)) => {
                self.builder.mention_words(module, Use::Whole);
            }
            ("import_module" | "__import__", None) => self.builder.mention(Name::ANY_MODULE, Use::Whole),
            _ => {}
        }
        let is_given_a_function = arguments.iter().any(|it| last_name(it).is_some() || it.is_lambda_expr());
        // A wrapper that the project defines is traced like any code.
        let import = root_name(callee(&call.func)).and_then(|root| self.imported.get(root));
        if is_given_a_function
            && import.is_some_and(|it| !it.package().is_empty())
            && last_name(callee(&call.func)).is_some_and(is_cache)
            && self.builder.open.is_empty()
        {
            self.builder.set_role(Role::Cache);
        } else if !self.is_pure(&call.func) {
            self.note_effect();
        }
        self.chain(&call.func, Use::Part);
        self.visit_arguments(&call.arguments);
    }

    pub(super) fn class_head(&mut self, class: &'a StmtClassDef) {
        class.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        class.type_params.iter().for_each(|parameters| self.visit_type_params(parameters));
        class.arguments.iter().for_each(|arguments| self.visit_arguments(arguments));
    }

    fn function(&mut self, function: &'a StmtFunctionDef) {
        function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        function.type_params.iter().for_each(|parameters| self.visit_type_params(parameters));
        self.visit_parameters(&function.parameters);
        function.returns.iter().for_each(|annotation| self.visit_annotation(annotation));
        let parameters = || function.parameters.iter().map(|parameter| &**parameter.name());
        if function.name.starts_with("test") {
            // They name fixtures, which an import can replace.
            parameters().for_each(|fixture| self.builder.mention(Name::local(fixture), Use::Part));
        }

        let body = self.split_docstring(&function.body).1;
        let (start, end) = (function.start().to_u32(), function.end().to_u32());
        let first = function.body.first().map_or(end, |first| first.start().to_u32());
        self.builder.begin_function(Some(&function.name), start, first..end, hashes::of(body));
        self.scopes.push(Scope::of(body).with(parameters()));
        self.visit_body(body);
        self.note_memory(function);
        let code = self.builder.code();
        // A module that is only loaded, or asked for a fixed name, shows no other name.
        code.mentions.retain(|(name, _)| *name != Name::ANY_MODULE || code.is_reflective);
        self.scopes.pop();
        self.builder.end_function();
    }
}

impl<'a> Visitor<'a> for Reader<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => return self.function(function),
            Stmt::ClassDef(class) => {
                self.class_head(class);
                if class.arguments.is_some() {
                    self.note_effect();
                }
                let members = self.split_docstring(&class.body).1;
                return self.visit_body(members);
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) => {
                for import in scope::imports_of(statement) {
                    self.place(&import);
                    self.mention_origin(&import, Use::Part);
                }
                self.note_effect();
            }
            Stmt::Assign(_)
            | Stmt::AnnAssign(_)
            | Stmt::TypeAlias(_)
            | Stmt::If(_)
            | Stmt::Pass(_)
            | Stmt::Return(_) => {}
            _ => self.note_effect(),
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        let usage = std::mem::replace(&mut self.usage, Use::Type);
        self.visit_expr(annotation);
        self.usage = usage;
    }

    fn visit_decorator(&mut self, decorator: &'a Decorator) {
        let function = callee(&decorator.expression);
        if !self.is_pure(function) {
            let is_plain = decorator.expression.is_name_expr() && self.builder.open.is_empty();
            match self.origin(function).filter(|_| is_plain) {
                Some(origin) => self.builder.statement().decorators.push(origin),
                None => self.note_effect(),
            }
        } else if last_name(function) == Some("abstractmethod") && self.builder.open.is_empty() {
            self.builder.set_role(Role::Protocol);
        }
        self.chain(&decorator.expression, Use::Part);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_store() && self.builder.open.is_empty() => {
                // As in `total += 1`.
                if self.builder.statement().role == Role::Effect {
                    self.name(&name.id, Use::Part);
                }
            }
            Expr::Name(_) => self.chain(expression, Use::Whole),
            Expr::Attribute(it) => {
                if !it.ctx.is_load() {
                    self.note_effect();
                }
                self.chain(expression, Use::Whole);
            }
            Expr::StringLiteral(it) => self.string(it.value.to_str()),
            Expr::Lambda(it) => {
                it.parameters.iter().for_each(|parameters| self.visit_parameters(parameters));
                self.lambdas += 1;
                self.visit_expr(&it.body);
                self.lambdas -= 1;
            }
            _ => {
                match expression {
                    Expr::Call(call) => return self.call(call),
                    Expr::Subscript(it) if !it.ctx.is_load() => self.note_effect(),
                    Expr::Subscript(it) if last_name(&it.value) == Some("modules") => {
                        self.builder.mention(Name::ANY_MODULE, Use::Whole);
                    }
                    _ => {}
                }
                visitor::walk_expr(self, expression);
            }
        }
    }

    fn visit_keyword(&mut self, keyword: &'a Keyword) {
        self.builder.code().is_reflective |=
            keyword.arg.as_ref().is_some_and(|it| it.contains("spec") && known::is_reflection(it));
        visitor::walk_keyword(self, keyword);
    }

    fn visit_pattern_keyword(&mut self, keyword: &'a PatternKeyword) {
        self.builder.mention(Name::member(&keyword.attr), Use::Part);
        visitor::walk_pattern_keyword(self, keyword);
    }

    fn visit_interpolated_string_element(&mut self, element: &'a InterpolatedStringElement) {
        if let InterpolatedStringElement::Literal(text) = element {
            self.builder.mention_words(text, Use::Part);
        }
        visitor::walk_interpolated_string_element(self, element);
    }
}
