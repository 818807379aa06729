//! Works out the [`Value`] of an expression without running it, both for paths in code and for whole configs.
//! Start at [`Evaluator::value`].

use foldhash::HashMap;
use oxc_ast::ast::{
    Argument, ArrayExpressionElement, ArrowFunctionBody, BinaryOperator, Expression, FormalParameters,
    LogicalOperator, ObjectPropertyKind, Program, Statement, TemplateLiteral,
};

use super::bindings::{Binding, declared_by};
use super::{ANCHOR, GAP, Value};

const MAX_DEPTH: usize = 48;
/// A string with more alternatives or more bytes than these limits is treated as computed.
const MAX_SPELLINGS: usize = 16;
const MAX_TEXT: usize = 4096;

/// Evaluates the expressions of one file.
pub struct Evaluator<'a> {
    /// The names in scope.
    pub bindings: HashMap<&'a str, Binding<'a>>,
    /// The file's own path, starting with [`ANCHOR`].
    pub(super) file: String,
    /// Returns the exports of the module with a given specifier.
    pub(super) load: &'a dyn Fn(&str) -> Value,
    /// The parameters and constants of the calls that are being followed.
    locals: Vec<(&'a str, Value)>,
    depth: usize,
    fuel: usize,
}

impl<'a> Evaluator<'a> {
    /// Creates an evaluator that knows the top-level names of `program`. `path` is the file's path relative
    /// to the folder that [`ANCHOR`] represents.
    pub fn new(program: &'a Program<'a>, path: &str, load: &'a dyn Fn(&str) -> Value) -> Self {
        let mut bindings = HashMap::default();
        for statement in &program.body {
            declared_by(statement, &mut |name, binding| _ = bindings.insert(name, binding));
        }
        Self { bindings, file: format!("{ANCHOR}/{path}"), load, locals: Vec::new(), depth: 0, fuel: 0 }
    }

    /// Limits the next evaluation to following `fuel` names and calls, so that it ends even if they are
    /// cyclic.
    pub fn with_fuel(&mut self, fuel: usize) -> &mut Self {
        self.fuel = fuel;
        self
    }

    /// Evaluates `expression`. A function evaluates to what it returns.
    pub fn value(&mut self, expression: &'a Expression<'a>) -> Value {
        if self.depth >= MAX_DEPTH {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = self.evaluate(expression.get_inner_expression());
        self.depth -= 1;
        value
    }

    fn evaluate(&mut self, expression: &'a Expression<'a>) -> Value {
        match expression {
            Expression::StringLiteral(text) => Value::Text(text.value.to_string()),
            Expression::BooleanLiteral(flag) => Value::Bool(flag.value),
            Expression::NullLiteral(_) => Value::Absent,
            Expression::RegExpLiteral(literal) => Value::Regex(literal.regex.pattern.text.to_string()),
            Expression::TemplateLiteral(template) => self.template(template),
            Expression::Identifier(name) => self.named(name.name.as_str()),
            Expression::AwaitExpression(awaited) => self.value(&awaited.argument),
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
                let parts = [self.value(&sum.left), self.value(&sum.right)];
                fold(parts, |text, part| text + part)
            }
            Expression::ConditionalExpression(choice) => {
                Value::either(vec![self.value(&choice.consequent), self.value(&choice.alternate)])
            }
            Expression::LogicalExpression(choice) => {
                let is_and = choice.operator == LogicalOperator::And;
                let left = if is_and { Value::Absent } else { self.value(&choice.left) };
                Value::either(vec![left, self.value(&choice.right)])
            }
            Expression::ArrayExpression(list) => {
                let item = |item: &'a ArrayExpressionElement<'a>| match item {
                    ArrayExpressionElement::SpreadElement(spread) => self.value(&spread.argument),
                    _ => item.as_expression().map_or(Value::Absent, |item| self.value(item)),
                };
                Value::List(list.elements.iter().map(item).collect())
            }
            Expression::ObjectExpression(object) => object
                .properties
                .iter()
                .fold(Value::object([]), |object, entry| object.spread(self.entry(entry))),
            Expression::StaticMemberExpression(member) => {
                match (member.object.get_inner_expression(), member.property.name.as_str()) {
                    (Expression::ImportMeta(_), "url" | "filename" | "path") => self.named("__filename"),
                    (Expression::ImportMeta(_), "dirname" | "dir") => self.named("__dirname"),
                    (object, "execPath") if object.is_specific_id("process") => Value::Text("node".into()),
                    (object, key) => match self.value(object) {
                        url @ Value::Text(_) if matches!(key, "pathname" | "href") => url,
                        object => property(&object, key),
                    },
                }
            }
            Expression::CallExpression(call) => self.call(&call.callee, &call.arguments),
            Expression::NewExpression(call) => self.call(&call.callee, &call.arguments),
            Expression::ImportExpression(import) => {
                self.value(&import.source).text().map_or(Value::Unknown, self.load)
            }
            _ => self.apply(Binding::Constant(expression), &[]).unwrap_or(Value::Unknown),
        }
    }

    fn entry(&mut self, entry: &'a ObjectPropertyKind<'a>) -> Value {
        match entry {
            ObjectPropertyKind::SpreadProperty(spread) => self.value(&spread.argument),
            ObjectPropertyKind::ObjectProperty(property) => {
                let computed = || self.value(property.key.as_expression()?).text().map(str::to_owned);
                match property.key.static_name().map(String::from).or_else(computed) {
                    Some(key) => Value::object([(&key, self.value(&property.value))]),
                    None => Value::Unknown,
                }
            }
        }
    }

    /// Evaluates a template literal.
    pub fn template(&mut self, template: &'a TemplateLiteral<'a>) -> Value {
        let mut parts = Vec::new();
        for (at, quasi) in template.quasis.iter().enumerate() {
            parts.push(Value::Text(quasi.value.cooked.unwrap_or(quasi.value.raw).to_string()));
            parts.extend(template.expressions.get(at).map(|expression| self.value(expression)));
        }
        fold(parts, |text, part| text + part)
    }

    /// Evaluates an argument of a call. A spread argument is unknown.
    pub fn argument(&mut self, argument: &'a Argument<'a>) -> Value {
        argument.as_expression().map_or(Value::Unknown, |argument| self.value(argument))
    }

    /// Returns the value that `name` has in the current scope.
    pub fn named(&mut self, name: &str) -> Value {
        match name {
            "__filename" => return Value::Text(self.file.clone()),
            "__dirname" => return Value::Text(base::path::parent(&self.file).to_owned()),
            "undefined" => return Value::Absent,
            // Tests create whole projects in temporary folders, with the same file names as the real project.
            "tmp" | "tmpDir" | "tmpdir" | "tempDir" | "tmpRoot" | "tempRoot"
                if !matches!(self.bindings.get(name), Some(Binding::Constant(_))) =>
            {
                return Value::Text("/tmp".into());
            }
            _ if !self.burn() => return Value::Unknown,
            _ => {}
        }
        if let Some((_, value)) = self.locals.iter().rfind(|(local, _)| *local == name) {
            return value.clone();
        }
        self.bound(self.bindings.get(name).copied().unwrap_or(Binding::Unknown))
    }

    /// Returns the value of a name that has this `binding`.
    pub fn bound(&mut self, binding: Binding<'a>) -> Value {
        match binding {
            Binding::Unknown => Value::Unknown,
            Binding::Constant(expression) => self.value(expression),
            Binding::Variable(expression) => Value::either(vec![self.value(expression), Value::Unknown]),
            Binding::Property(object, key) => property(&self.value(object), key),
            Binding::Item(list) => Value::either(self.value(list).items().into_iter().cloned().collect()),
            Binding::Function(_) => self.apply(binding, &[]).unwrap_or(Value::Unknown),
            Binding::Import(specifier, None) => (self.load)(specifier),
            Binding::Import(specifier, Some(name)) => property(&(self.load)(specifier), name),
        }
    }

    fn burn(&mut self) -> bool {
        self.fuel.checked_sub(1).map(|left| self.fuel = left).is_some()
    }

    /// Evaluates what `function` returns for `arguments`. `None` if it is not a function or the fuel is used
    /// up.
    pub(super) fn apply(&mut self, function: Binding<'a>, arguments: &[Value]) -> Option<Value> {
        let (parameters, body, result): (&FormalParameters, &[Statement], _) = match function {
            Binding::Constant(Expression::FunctionExpression(function)) => {
                return self.apply(Binding::Function(function), arguments);
            }
            Binding::Function(function) => (&function.params, &function.body.as_ref()?.statements, None),
            Binding::Constant(Expression::ArrowFunctionExpression(arrow)) => match &arrow.body {
                ArrowFunctionBody::FunctionBody(body) => (&arrow.params, &body.statements, None),
                body => (&arrow.params, &[], body.as_expression()),
            },
            _ => return None,
        };
        self.burn().then_some(())?;
        let outer = self.locals.len();
        for (at, parameter) in parameters.items.iter().enumerate() {
            let argument = arguments.get(at).filter(|_| parameter.pattern.is_binding_identifier());
            for name in parameter.pattern.get_binding_identifiers() {
                self.locals.push((name.name.as_str(), argument.cloned().unwrap_or(Value::Unknown)));
            }
        }
        let mut results: Vec<_> = result.map(|result| self.value(result)).into_iter().collect();
        let is_plain = self.run(body, &mut results);
        self.locals.truncate(outer);
        let result = Value::either(results);
        Some(if is_plain { result } else { result.opened() })
    }

    /// Gathers what `statements` may return. `false` if they do more than declare, branch and return.
    fn run(
        &mut self,
        statements: impl IntoIterator<Item = &'a Statement<'a>>,
        results: &mut Vec<Value>,
    ) -> bool {
        statements.into_iter().fold(true, |is_plain, statement| {
            let is_followed = match statement {
                Statement::ReturnStatement(exit) => {
                    results.push(exit.argument.as_ref().map_or(Value::Absent, |result| self.value(result)));
                    true
                }
                Statement::BlockStatement(block) => self.run(&block.body, results),
                Statement::IfStatement(branch) => {
                    self.run(std::slice::from_ref(&branch.consequent), results)
                        & self.run(branch.alternate.as_slice(), results)
                }
                _ => {
                    declared_by(statement, &mut |name, binding| {
                        let value = self.bound(binding);
                        self.locals.push((name, value));
                    });
                    statement.is_declaration()
                }
            };
            is_plain && is_followed
        })
    }
}

/// A property of a value or a module. A `module.exports` is its own default.
fn property(object: &Value, key: &str) -> Value {
    object.get(key).or(if key == "default" { object.clone() } else { Value::Unknown })
}

/// Joins `parts` with `append`, for every combination of the strings that they may be.
pub(super) fn fold(parts: impl IntoIterator<Item = Value>, append: fn(String, &str) -> String) -> Value {
    let mut texts = vec![String::new()];
    for part in parts {
        let mut spellings = part.spellings();
        if texts.len() * spellings.len() > MAX_SPELLINGS || spellings.iter().any(|text| text.len() > MAX_TEXT)
        {
            spellings = vec![GAP.into()];
        }
        texts = match &*spellings {
            [only] => texts.into_iter().map(|text| append(text, only)).collect(),
            _ => texts
                .iter()
                .flat_map(|text| spellings.iter().map(|part| append(text.clone(), part)))
                .collect(),
        };
    }
    Value::either(texts.into_iter().map(Value::Text).collect())
}
