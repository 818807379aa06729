//! Evaluates expressions to strings and paths while visiting them. A value is recorded once no larger
//! expression builds on it, so `base / "a" / "b"` is one path.

use std::mem;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, FStringPart, InterpolatedStringElement, Number, Operator};
use ruff_text_size::Ranged;

use super::notes::Role;
use super::value::{Known, Value, anchor, text_of};
use super::{Extractor, is_named};
use crate::scan::python::facts::{Kind, parent_of};

const SCRATCH_FOLDERS: &[&str] = &["tmp_path", "tmpdir", "tmp_dir", "temp_dir", "tempdir"];

impl<'a> Extractor<'a> {
    /// Visits `expression` and returns its value, if known. Recording the value is left to the caller.
    pub(super) fn evaluate(&mut self, expression: &'a Expr) -> Known<'a> {
        match expression {
            Expr::StringLiteral(string) => return Some(Value::string(string.value.to_str())),
            Expr::FString(string) => return self.f_string(string),
            Expr::Name(name) if name.ctx.is_load() => return self.variable(&name.id),
            Expr::Name(name) => self.bind(&name.id, None),
            Expr::Attribute(attribute) => return self.attribute(attribute),
            Expr::Subscript(item) => return self.item(item),
            Expr::BinOp(operation) => return self.operation(operation),
            Expr::Call(call) => return self.call(call),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                self.sequence(elts);
            }
            Expr::Dict(dictionary) => dictionary.items.iter().for_each(|item| self.entry(item)),
            Expr::Lambda(lambda) => {
                for parameter in lambda.parameters.iter().flat_map(|parameters| parameters.iter()) {
                    self.bind(parameter.name(), None);
                }
                visitor::walk_expr(self, expression);
            }
            Expr::Compare(comparison) => {
                self.notes.compares_name |= compares_name(comparison);
                visitor::walk_expr(self, expression);
            }
            _ => visitor::walk_expr(self, expression),
        }
        None
    }

    /// Evaluates each of `expressions`, without recording their values.
    pub(super) fn evaluate_all(&mut self, expressions: &'a [Expr]) -> Vec<Known<'a>> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    /// Records a value that no larger expression builds on. Always returns `None`.
    pub(super) fn discard(&mut self, value: Known<'a>, source: &Expr) -> Known<'a> {
        self.notes.note(&value?, self.role, source.start());
        None
    }

    /// Visits list elements or arguments, each of which may set the role of the next, as `"-m"` does.
    pub(super) fn sequence(&mut self, elements: &'a [Expr]) {
        let outer = self.role;
        for element in elements {
            let value = self.evaluate(element);
            let next = match text_of(value.as_ref()) {
                "-m" => Role::Reference(Kind::Main),
                "-p" | "--app" | "--settings" => Role::Reference(Kind::Module),
                name @ ("PYTHONPATH" | "DJANGO_SETTINGS_MODULE" | "FLASK_APP") => self.role_of_name(name),
                _ => outer,
            };
            if value.is_none() && self.role == Role::Reference(Kind::Main) {
                self.notes.computed(element.start());
            } else if value.is_none() && self.role == Role::Export {
                self.notes.note(&Value::string("*"), Role::Export, element.start());
            }
            self.discard(value, element);
            self.role = next;
        }
        self.role = outer;
    }

    fn entry(&mut self, item: &'a ast::DictItem) {
        let key = item.key.as_ref().and_then(Expr::as_string_literal_expr).map(|key| key.value.to_str());
        let role = match (self.role, key) {
            (Role::PackageFolder(_), Some(package)) => Role::PackageFolder(package),
            (Role::EntryPoint(_), Some(group)) => Role::EntryPoint(group),
            (Role::Any, Some(key)) => self.role_of_name(key),
            (role, _) => role,
        };
        item.key.iter().for_each(|key| self.visit_as(Role::Any, key));
        self.visit_as(role, &item.value);
    }

    fn f_string(&mut self, string: &'a ast::ExprFString) -> Known<'a> {
        let mut parts = Vec::new();
        for part in &string.value {
            match part {
                FStringPart::Literal(literal) => parts.push(Some(Value::string(literal.as_str()))),
                FStringPart::FString(part) => {
                    parts.extend(part.elements.iter().map(|element| match element {
                        InterpolatedStringElement::Literal(literal) => Some(Value::string(&*literal.value)),
                        InterpolatedStringElement::Interpolation(hole) => self.evaluate(&hole.expression),
                    }));
                }
            }
        }
        Value::concat(&parts, "")
    }

    fn variable(&mut self, name: &'a str) -> Known<'a> {
        match name {
            "__file__" => Some(Value::path(format!("{}/{}", anchor::HERE, self.name))),
            "__path__" => Some(Value::path(anchor::HERE.to_string())),
            "__package__" => Some(Value::naming(".")),
            "__name__" => Some(Value::naming(&self.own_module())),
            _ => {
                let Some(value) = self.locals.get(name).or_else(|| self.globals.get(name))? else {
                    return scratch_folder(name);
                };
                if value.is_path {
                    self.read.insert(name);
                }
                Some(value.clone())
            }
        }
    }

    fn attribute(&mut self, attribute: &'a ast::ExprAttribute) -> Known<'a> {
        let owner = &*attribute.value;
        let module = || self.module_of(owner);
        let known = match attribute.attr.as_str() {
            "parent" if is_named(owner, "__spec__") => Some(Value::naming(".")),
            "name" if is_named(owner, "__spec__") => Some(Value::naming(&self.own_module())),
            "parent" => return Some(self.evaluate(owner)?.parent()),
            // One file's name says nothing of its folder.
            "name" | "stem" | "suffix" => return self.evaluate(owner).and(None),
            "pardir" => Some(Value::string("..")),
            "sep" => Some(Value::string("/")),
            "__name__" | "__package__" => module().map(|module| Value::naming(&module)),
            "__path__" => module().map(|module| Value::folder_of(&module)),
            "__file__" => {
                module().map(|it| Value::path(format!("{}/__init__.py", Value::folder_of(&it).text)))
            }
            name => scratch_folder(name),
        };
        known.or_else(|| {
            self.visit_expr(owner);
            None
        })
    }

    fn item(&mut self, item: &'a ast::ExprSubscript) -> Known<'a> {
        const MAX_CLIMB: u8 = 32;
        let index = item.slice.as_number_literal_expr().and_then(|number| match &number.value {
            Number::Int(index) => index.as_u8().filter(|&index| index < MAX_CLIMB),
            _ => None,
        });
        match (&*item.value, index) {
            (Expr::Attribute(list), Some(index)) if list.attr.as_str() == "parents" => {
                Some((0..=index).fold(self.evaluate(&list.value)?, |path, _| path.parent()))
            }
            (list, Some(0)) if is_named(list, "__path__") => self.evaluate(list),
            (Expr::Call(call), Some(0)) if splits_own_name(call) => {
                Some(Value::naming(&parent_of(&self.own_module())))
            }
            (list, _) => {
                self.visit_expr(list);
                self.visit_as(Role::Any, &item.slice);
                None
            }
        }
    }

    fn operation(&mut self, operation: &'a ast::ExprBinOp) -> Known<'a> {
        let (left, right) = (self.evaluate(&operation.left), &*operation.right);
        match (operation.op, left) {
            (Operator::Div, left) => Value::join(&[left, self.evaluate(right)]),
            (Operator::Add, left) => Value::concat(&[left, self.evaluate(right)], ""),
            (Operator::Mod, Some(template)) => {
                let arguments =
                    right.as_tuple_expr().map_or(std::slice::from_ref(right), |tuple| &tuple.elts);
                Some(template.percent(&self.evaluate_all(arguments)))
            }
            (_, left) => {
                self.visit_expr(right);
                self.discard(left, &operation.left)
            }
        }
    }

    /// Evaluates `expression` without the role that the strings around it have.
    pub(super) fn evaluate_apart(&mut self, expression: &'a Expr) -> Known<'a> {
        let outer = mem::replace(&mut self.role, Role::Any);
        let value = self.evaluate(expression);
        self.role = outer;
        value
    }
}

/// Returns a temporary folder if that is what a variable called `name` usually holds.
pub(super) fn scratch_folder<'a>(name: &str) -> Known<'a> {
    SCRATCH_FOLDERS.contains(&name).then(|| Value::path(anchor::SCRATCH.to_string()))
}

/// `__name__.rpartition(".")` or `__name__.rsplit(".", 1)`.
fn splits_own_name(call: &ast::ExprCall) -> bool {
    call.func.as_attribute_expr().is_some_and(|method| {
        is_named(&method.value, "__name__") && matches!(method.attr.as_str(), "rpartition" | "rsplit")
    })
}

/// `entry.name == wanted`.
fn compares_name(comparison: &ast::ExprCompare) -> bool {
    let is_name = |side: &Expr| side.is_attribute_expr() && is_named(side, "name");
    match (&*comparison.ops, &*comparison.comparators) {
        ([ast::CmpOp::Eq], [right]) => is_name(&comparison.left) && right.is_name_expr(),
        _ => false,
    }
}
